"""Ask the live service what a user would."""

import time
from typing import Any

import urllib3

from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import Sample
from sightcheck.server.access import TOKEN_VARIABLE, read_token
from sightcheck.training.order import balanced_subset

CLAIMS, POLL_SECONDS = 8, 0.5
TIMEOUT = urllib3.Timeout(connect=10, read=300)


def served_version(url: str) -> str | None:
    """None while the service is not ready."""
    try:
        return _call("GET", url, "/readyz").get("model_version")
    except SightcheckError:
        return None


def check_service(url: str, version: str, seconds: float) -> str:
    """Waits until that version is ready and answers claims from the test split, and says how it did."""
    waiting, right = balanced_subset(read_samples(paths.TEST), CLAIMS), []
    deadline = time.monotonic() + seconds
    while waiting:
        try:
            _require_version(_call("GET", url, "/readyz"), version)
            right.append(_verdict(url, waiting[-1], version) == waiting[-1].label)
            waiting.pop()
        except InputError:
            raise
        except SightcheckError as error:
            if time.monotonic() >= deadline:
                raise SightcheckError(
                    f"Version {version} is not live at {url} after {seconds:g} s: {error}"
                ) from None
            time.sleep(POLL_SECONDS)
    return f"Version {version} answered {len(right)} test claims at {url}, {sum(right)} of them rightly."


def _verdict(url: str, sample: Sample, version: str) -> bool:
    pictures = [("image", (path.name, path.read_bytes())) for path in sample.images]
    answer = _call("POST", url, "/v1/verify", [*pictures, ("claim", sample.claim)])
    _require_version(answer, version)
    if not isinstance(answer.get("ok"), bool):
        raise SightcheckError("its answer holds no verdict.")
    return answer["ok"]


def _require_version(answer: dict[str, Any], version: str) -> None:
    if (served := answer.get("model_version")) != version:
        failed = " It could not load the new one." if answer.get("failed_version") == version else ""
        raise SightcheckError(f"the service has version {served}.{failed}")


def _call(method: str, url: str, route: str, fields: Any = None) -> dict[str, Any]:
    token = read_token()
    headers = {"Authorization": f"Bearer {token}"} if token and fields else {}
    try:
        response = urllib3.request(
            method, url.rstrip("/") + route, fields=fields, headers=headers, timeout=TIMEOUT, retries=False
        )
        if response.status in (401, 403):  # no fault of the model's
            raise InputError(f"{url} refuses the check. Set {TOKEN_VARIABLE} to the service's token.")
        if response.status != 200:
            raise SightcheckError(f"{route} answers {response.status}: {response.data[:200]!r}")
        return dict(response.json())
    except urllib3.exceptions.HTTPError as error:
        raise SightcheckError(f"the service does not answer ({type(error).__name__}).") from None
    except (ValueError, TypeError):
        raise SightcheckError(f"{route} does not answer as `sightcheck serve` does.") from None
