"""Real Kubernetes and S3 servers, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from urllib.request import urlopen

import pytest


@pytest.fixture(scope="session")
def control_plane(shared_data, tmp_path_factory):
    """A real API server with KubeRay's CRDs and the shipped namespace and RBAC. Nothing acts on objects.

    `account` and `admin` are the kubeconfigs of the shipped service account and of `kubectl`.
    """
    script, folder = shared_data.parent / "tools/k8s-control-plane.sh", tmp_path_factory.mktemp("kubernetes")
    if not script.is_file() or not shutil.which("micromamba"):
        pytest.skip("the control plane needs tools/k8s-control-plane.sh beside the test data, and micromamba")
    admin, account, base = folder / "kubeconfig", folder / "account", Path(__file__).parents[2] / "k8s/base"

    def kubectl(*arguments, input=None, check=True):
        options = [f"--kubeconfig={admin}", f"--cache-dir={folder / 'cache'}", "--namespace=sightcheck"]
        command = [folder / "bin/kubectl", *options, *arguments]
        done = subprocess.run(command, input=input, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    subprocess.run(["bash", script, "start", folder], check=True)
    try:
        kubectl("apply", "-f", base / "namespace.yaml", "-f", base / "rbac.yaml")
        settings = json.loads(kubectl("config", "view", "--raw", "-o", "json").stdout)
        settings["users"][0]["user"] = {"token": kubectl("create", "token", "sightcheck").stdout.strip()}
        account.write_text(json.dumps(settings))
        yield SimpleNamespace(
            admin=admin, account=account, namespace="sightcheck", kubectl=kubectl, folder=folder
        )
    finally:
        subprocess.run(["bash", script, "stop", folder], check=True)


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """MinIO on loopback, with an empty `bucket`. `environment` points any S3 client at it, and no further."""
    tools = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sightcheck-tools/bin"
    if not (minio := shutil.which("minio") or shutil.which("minio", path=tools)):
        pytest.skip("minio is not installed")
    import boto3

    folder, key, secret = tmp_path_factory.mktemp("minio"), "tester", os.urandom(16).hex()
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    url = f"http://{address}"
    settings = {"ROOT_USER": key, "ROOT_PASSWORD": secret, "UPDATE": "off", "BROWSER": "off"}
    variables = {"HOME": str(folder)} | {f"MINIO_{name}": value for name, value in settings.items()}
    environment = {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [minio, "server", "--quiet", "--address", address, folder / "data"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None, "minio did not start"
                with suppress(OSError), urlopen(f"{url}/minio/health/cluster"):
                    break
                time.sleep(0.1)
            with patch.dict(os.environ, environment):
                client = boto3.Session().client("s3")
            client.create_bucket(Bucket="bucket")
            yield SimpleNamespace(url=url, bucket="bucket", environment=environment, client=client)
        finally:
            server.kill()
