"""Prometheus metrics. No label takes a value that a client chose, so the series stay few."""

import time
from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sightcheck.verifier.verdict import Verdict

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
JOB_SECONDS = (1, 5, 15, 60, 300, 900, 3600)
SIZES = (1, 2, 4, 8, 16, 32, 64)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        own: dict = {"namespace": "sightcheck", "registry": self.registry}
        self.requests = Counter("requests", "HTTP requests", ["route", "status"], **own)
        self.seconds = Histogram("request_seconds", "Time to answer", ["route"], buckets=SECONDS, **own)
        self.queue = Gauge("queued_requests", "Requests arriving, waiting or being answered", **own)
        self.batches = Histogram("batch_requests", "Requests answered together", buckets=SIZES, **own)
        self._verdicts = Counter("verdicts", "Verdicts given", ["ok", "case"], **own)
        self.model = Info("model", "The version that answers", **own)
        self.switches = Counter("model_switches", "Attempts to follow the alias", ["outcome"], **own)
        self.behind = Gauge("model_switch_failed", "1 while the alias names a version that failed", **own)
        self.unreachable = Gauge("registry_unreachable", "1 while MLflow does not answer", **own)
        self.jobs = Counter("jobs", "Jobs that have ended", ["kind", "status"], **own)
        self.job_seconds = Histogram("job_seconds", "Time to run a job", ["kind"], buckets=JOB_SECONDS, **own)
        self.answers = Counter("inspection_answers", "Questions that jobs have ended", ["standing"], **own)
        self.open_jobs = Gauge("open_jobs", "Jobs waiting or running", **own)
        self.job_bytes = Gauge("job_storage_bytes", "Bytes in the jobs' folder", **own)
        self.episodes = Counter("episodes", "Navigation episodes that have ended", ["ending"], **own)
        self.open_episodes = Gauge("open_episodes", "Navigation episodes that are open", **own)

    def count_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        for verdict in verdicts:
            case = "unreadable" if not verdict.readable else "unfamiliar" if verdict.notice else "familiar"
            self._verdicts.labels(str(verdict.ok).lower(), case).inc()


class Counting:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        status, started = 500, time.monotonic()

        async def noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noted)
        finally:
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.monotonic() - started)
