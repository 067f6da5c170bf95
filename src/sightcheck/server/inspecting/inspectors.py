"""The models that answer the service's inspections, besides its verifier."""

from dataclasses import dataclass, field
from functools import partial

from sightcheck.core.errors import InputError
from sightcheck.core.sections.policy import ModelParams
from sightcheck.inspection.inspector import DEFAULT_MODEL, open_fallback, open_inspection_model
from sightcheck.inspection.scales import Scale, open_scale
from sightcheck.models import embedding
from sightcheck.models.backbone import model_folder
from sightcheck.models.conversation import ChatModel
from sightcheck.server.model_thread import ModelThread


@dataclass
class Inspectors:
    name: str = DEFAULT_MODEL
    endpoint: ChatModel | None = None  # without it, the model runs here
    fallback: ChatModel | None = None
    picture_size: int | None = None
    small: bool | None = None
    scale: Scale = field(default_factory=partial(open_scale, "nbi"))
    check_citations: bool = False

    def model_for_job(self, thread: ModelThread) -> ChatModel:
        """The first job loads the weights. /v1/verify waits for that, but not for their download."""
        for name in [embedding.MODEL] + ([] if self.endpoint else [self.name]):
            model_folder(ModelParams(name=name))
        return thread.between_batches(self._open)

    def _open(self) -> ChatModel:
        embedding.embed(["A bridge."])
        # Anew for each job, and with no cache on disk, so that its pictures' features go with the job.
        return self.endpoint or open_inspection_model(
            self.name, picture_size=self.picture_size, disk_cache=False
        )


def open_inspectors(
    model: str | None,
    url: str | None,
    fallback: str | None,
    fallback_url: str | None,
    picture_size: int | None,
    small: bool | None,
    scale: str | None,
    check_citations: bool,
) -> Inspectors:
    """What costs nothing is opened now, so that a mistake shows at the start."""
    if fallback and not fallback_url:
        raise InputError("--fallback needs --fallback-url: the service asks a fallback only at an endpoint.")
    # Its own key, since the generator's is for another provider.
    remote = open_inspection_model(model, url, picture_size=picture_size, role="inspector") if url else None
    return Inspectors(
        model or DEFAULT_MODEL,
        remote,
        open_fallback(fallback, fallback_url),
        picture_size,
        small,
        open_scale(scale or "nbi"),
        check_citations,
    )
