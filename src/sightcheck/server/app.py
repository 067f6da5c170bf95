"""The HTTP application. A router included here is behind the token and the limits."""

from fastapi import FastAPI
from fastapi.middleware import Middleware

from sightcheck.server import probes, verifying
from sightcheck.server.access import Access
from sightcheck.server.admission import Admission, Lingering
from sightcheck.server.errors import answer_failures
from sightcheck.server.inspecting import routes as inspecting
from sightcheck.server.metrics import Counting
from sightcheck.server.navigating import routes as navigating
from sightcheck.server.page import correcting, routes
from sightcheck.server.rate import RateLimit
from sightcheck.server.refining import routes as refining
from sightcheck.server.service import Service


def create_app(service: Service, token: str | None) -> FastAPI:
    app = FastAPI(
        title="sightcheck",
        version="1",
        docs_url=None,  # both of FastAPI's viewers load their code from a CDN
        redoc_url=None,
        middleware=[
            Middleware(Lingering),
            Middleware(Counting, service.metrics),
            Middleware(RateLimit, service.limits.rate),
            Middleware(Access, token),
            Middleware(Admission, service.limits, service.metrics, inspecting.ROUTE),
        ],
    )
    app.state.service = service
    answer_failures(app)
    if service.verifies:
        for part in (verifying, refining, inspecting, correcting, routes):
            app.include_router(part.router)
    app.include_router(navigating.router)
    app.include_router(probes.router)
    return app
