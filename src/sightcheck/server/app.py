"""The HTTP application. A router included here is behind the token and the limits."""

from fastapi import FastAPI
from fastapi.middleware import Middleware

from sightcheck.server import probes, verifying
from sightcheck.server.access import Access
from sightcheck.server.admission import Admission, Lingering
from sightcheck.server.errors import answer_failures
from sightcheck.server.inspecting import routes as inspecting
from sightcheck.server.metrics import Counting
from sightcheck.server.page import correcting, routes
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
            Middleware(Access, token),
            Middleware(Admission, service.limits, service.metrics, inspecting.ROUTE),
        ],
    )
    app.state.service = service
    answer_failures(app)
    app.include_router(verifying.router)
    app.include_router(refining.router)
    app.include_router(inspecting.router)
    app.include_router(probes.router)
    app.include_router(correcting.router)
    app.include_router(routes.router)
    return app
