"""Which of a source's pictures sightcheck drew itself, so that their figures are never shown as photos'."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from sightcheck.core.generated import lies_in_stamped
from sightcheck.core.sample_files import is_parquet_of, read_samples
from sightcheck.core.samples import GENERATED, GENERATED_SOURCES, SPLITS

_ANY_FORMAT = '"sightcheck'  # how the key in every stamp begins


def generated_origins(pictures: Iterable[Path]) -> dict[Path, str]:
    """The generated source of each picture that has one.

    The picture's own folder decides. A table's word does not: `generated` may be its name for a model's work.
    """
    folders = defaultdict(list)
    for picture in pictures:
        folders[picture.parent].append(picture)
    origins: dict[Path, str] = {}
    for folder, held in folders.items():
        real = folder.resolve()
        if lies_in_stamped(real, _ANY_FORMAT):
            origins |= dict.fromkeys(held, GENERATED)
        elif drawn := _drawn_by_build(real):
            origins |= {picture: drawn[picture.name] for picture in held if picture.name in drawn}
    return origins


def _drawn_by_build(images: Path) -> dict[str, str]:
    return {
        picture.name: sample.source
        for path in filter(is_parquet_of, (images.parent / f"{split}.parquet" for split in SPLITS))
        for sample in read_samples(path)
        if sample.source in GENERATED_SOURCES
        for picture in sample.images
        if picture.parent == images
    }
