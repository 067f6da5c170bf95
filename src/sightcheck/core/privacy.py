"""Keep libraries from phoning home, and secrets out of addresses."""

import os
import re

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "GX_ANALYTICS_ENABLED": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_NO_USAGE_STATS": "1",
}
PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")


def switch_off_telemetry() -> None:
    """Libraries read these on import, and child processes inherit them."""
    os.environ.update(NO_TELEMETRY)


def keep_loopback_off_proxies() -> None:
    """Prefect's and MLflow's clients would send a proxy what is meant for servers on this machine."""
    if not any(os.environ.get(name) or os.environ.get(name.upper()) for name in PROXY_VARIABLES):
        return
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if exempt != "*":
        hosts = dict.fromkeys(filter(None, [*exempt.split(","), "127.0.0.1", "localhost"]))
        os.environ.update(dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(hosts)))


def is_plain_address(url: str) -> bool:
    """An HTTP address with no password and no query, so that it can be logged and committed."""
    return bool(re.fullmatch(r"https?://[^\s@?#/]+(/[^\s@?#]*)?", url))
