"""Health, readiness and metrics."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from sightcheck.server.schemas import Readiness
from sightcheck.server.service import Serving

router = APIRouter()


@router.get("/healthz")
async def health() -> dict[str, bool]:
    """The process answers."""
    return {"alive": True}


@router.get("/readyz", responses={503: {"model": Readiness}})
def readiness(serving: Serving, response: Response) -> Readiness:
    """A verifier answers. Trouble with the alias is shown, but the service stays ready through it."""
    served, standing = serving.model.served if serving.verifies else None, serving.standing
    if not (ready := served is None or served.is_up()):
        response.status_code = 503
    return Readiness(
        ready=ready,
        model_version=served.version if served else None,
        failed_version=standing.failed_version,
        registry_reachable=standing.registry_reachable,
    )


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(serving: Serving) -> Response:
    """In Prometheus's text format."""
    return Response(generate_latest(serving.metrics.registry), media_type=CONTENT_TYPE_LATEST)
