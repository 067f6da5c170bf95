"""The connection to Kubernetes. Objects are plain dictionaries, with the field names of the manifests."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import urllib3
from kubernetes import config
from kubernetes.client import ApiClient, Configuration
from kubernetes.client.exceptions import ApiException

from sightcheck.core.errors import InputError, SightcheckError

Object = dict[str, Any]
TIMEOUT = (10, 60)  # seconds to connect, and to wait for an answer
ADVICE = {
    401: " Log in to the cluster again.",
    403: " k8s/base/rbac.yaml lists the rights that sightcheck needs.",
}


class _Retry(urllib3.Retry):
    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        """A busy API server gives 429 before it does anything, so a write is sent again too."""
        return status_code == 429 or super().is_retry(method, status_code, has_retry_after)


class KubernetesError(SightcheckError):
    """`status` is the HTTP status, or 0 when no answer came."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status in (0, 429) or self.status >= 500


@dataclass(frozen=True)
class Cluster:
    client: ApiClient
    namespace: str

    def path(self, api_version: str, *parts: str) -> str:
        """In the namespace, as in `path("apps/v1", "deployments", "verifier")`."""
        root = "apis" if "/" in api_version else "api"
        return "/".join(("", root, api_version, "namespaces", self.namespace, *parts))

    def request(self, method: str, path: str, body: Object | None = None, **query: object) -> Object:
        """PATCH is a JSON merge patch."""
        return json.loads(self.raw(method, path, body, **query))

    def find(self, path: str) -> Object | None:
        try:
            return self.request("GET", path)
        except KubernetesError as error:
            if error.status != 404:
                raise
            return None

    def raw(self, method: str, path: str, body: Object | None = None, **query: object) -> bytes:
        if method in ("POST", "PUT", "PATCH"):
            query["fieldValidation"] = "Strict"  # or a misspelt field is silently dropped
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        with self._naming_failures():
            call = self.client.param_serialize(
                method,
                path,
                query_params=list(query.items()),
                header_params={"Content-Type": kind},
                body=body,
                auth_settings=["BearerToken"],
            )
            response = self.client.call_api(*call, _request_timeout=TIMEOUT)
            content = response.read()
            if response.status >= 300:
                raise ApiException(http_resp=response)
        return content

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        where = f"Kubernetes at {self.client.configuration.host}"
        try:
            yield
        except ApiException as error:
            try:
                cause = json.loads(error.body or "")["message"]
            except (ValueError, KeyError, TypeError):  # a proxy's page, or a TLS failure
                cause = error.reason
            status = error.status or 0
            raise KubernetesError(f"{where}: {cause}.{ADVICE.get(status, '')}", status) from None
        except urllib3.exceptions.HTTPError as error:
            raise KubernetesError(f"{where} does not answer: {getattr(error, 'reason', error)}") from None


def connect(namespace: str) -> Cluster:
    """As kubectl does: KUBECONFIG or ~/.kube/config, and in a pod without either, its service account."""
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    settings = Configuration()
    settings.host = ""  # the client's default is localhost, which is nobody's cluster
    settings.retries = _Retry(total=10, connect=3, read=3, other=3, raise_on_status=False)  # 10 as kubectl
    named = os.environ.get("KUBECONFIG") or str(Path.home() / ".kube/config")
    has_file = any(Path(file).expanduser().is_file() for file in named.split(os.pathsep))
    in_pod = "KUBERNETES_SERVICE_HOST" in os.environ and not os.environ.get("KUBECONFIG")
    if not has_file and not in_pod:
        raise InputError(
            f"No Kubernetes cluster: {named} is not there. Set KUBECONFIG to your cluster's file."
        )
    source = named if has_file else "This pod's service account"
    try:
        if has_file:
            config.load_kube_config(named, client_configuration=settings)
        else:
            config.load_incluster_config(settings)
    except Exception as error:  # the client checks little, and a YAML error would quote the file's secrets
        cause = error if isinstance(error, config.ConfigException | OSError) else "not a valid kubeconfig."
        raise InputError(f"{source}: {cause}") from None
    if not settings.host:
        raise InputError(f"{source}: the current context's cluster names no server.")
    return Cluster(ApiClient(settings), namespace)
