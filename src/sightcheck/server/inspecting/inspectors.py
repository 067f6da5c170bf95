"""The models that answer the service's inspections, besides its verifier."""

from dataclasses import dataclass, field
from functools import partial

from sightcheck.core.errors import InputError
from sightcheck.core.sections.policy import ModelParams
from sightcheck.inspection.casting import check_fallback, open_fallback
from sightcheck.inspection.inspector import DEFAULT_MODEL, open_inspection_model
from sightcheck.inspection.scales import Scale, open_scale
from sightcheck.models import embedding
from sightcheck.models.backbone import model_folder
from sightcheck.models.conversation import ChatModel
from sightcheck.server.model_thread import ModelThread


@dataclass
class Inspectors:
    model: ChatModel | None = None  # a local one is loaded for the first job
    fallback: ChatModel | None = None
    local_name: str | None = DEFAULT_MODEL  # None at an endpoint
    picture_size: int | None = None
    small: bool | None = None
    scale: Scale = field(default_factory=partial(open_scale, "nbi"))
    check_citations: bool = False
    _loaded: bool = False

    def load(self, thread: ModelThread) -> ChatModel:
        """Only the jobs' thread calls this. It downloads first, so that /v1/verify does not wait for that."""
        if not self._loaded:
            for name in filter(None, (self.local_name, embedding.MODEL)):
                model_folder(ModelParams(name=name))
            thread.between_batches(self._load)
        assert self.model
        return self.model

    def _load(self) -> None:
        # Without the disk cache, which would keep something of each upload for good.
        self.model = self.model or open_inspection_model(
            self.local_name, picture_size=self.picture_size, disk_cache=False
        )
        embedding.embed(["A bridge."])
        self._loaded = True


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
    check_fallback(fallback, fallback_url)
    if fallback and not fallback_url:
        raise InputError("--fallback needs --fallback-url: the service asks a fallback only at an endpoint.")
    # Its own key, since the generator's is for another provider.
    remote = open_inspection_model(model, url, picture_size=picture_size, role="inspector") if url else None
    return Inspectors(
        remote,
        open_fallback(fallback, fallback_url),
        None if url else model or DEFAULT_MODEL,
        picture_size,
        small,
        open_scale(scale or "nbi"),
        check_citations,
    )
