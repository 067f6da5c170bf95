"""Build train, val and test samples from users' sources."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_folder, write_json
from sightcheck.core.reading.text import Problem
from sightcheck.core.sample_files import write_samples
from sightcheck.core.samples import (
    GENERATED,
    GENERATED_INSPECTIONS,
    GENERATED_SOURCES,
    GENERATED_SUITE,
    SPLITS,
    Sample,
    Split,
)
from sightcheck.core.sections.data import BuildParams
from sightcheck.core.workers import Workers, start_workers
from sightcheck.data.annotations import Source
from sightcheck.data.bridges.source import generate_inspections
from sightcheck.data.claims.material import Material, make_samples
from sightcheck.data.corrected_source import add_corrections
from sightcheck.data.corrections import holds_corrections
from sightcheck.data.generated_source import generate
from sightcheck.data.given_source import PreparedRow, balance, prepare_rows
from sightcheck.data.omissions import omissions
from sightcheck.data.photo_source import PreparedPhoto, prepare_photos
from sightcheck.data.picture_store import THREADS
from sightcheck.data.readers import is_embedded, read_source
from sightcheck.data.readers.origins import generated_origins
from sightcheck.data.scenes.classes import check_class_settings
from sightcheck.data.splits import Fingerprint, find_leaks
from sightcheck.data.suite.source import generate_suite
from sightcheck.data.summary import FORMAT_KEY, BuildSummary, SplitCounts, list_problems

SUMMARY, IMAGES = "summary.json", "images"
BUILT = frozenset({SUMMARY, IMAGES, *(f"{split}.parquet" for split in SPLITS)})


def build_samples(params: BuildParams, out: Path, seed: int, corrections: Path | None = None) -> BuildSummary:
    """Write the three Parquet files, `images` and summary.json. A failure leaves `out` as it was.

    `corrections` is a folder of them to read besides any among the sources.
    """
    paths = [
        Path(name).expanduser() for name in dict.fromkeys(params.sources) if name not in GENERATED_SOURCES
    ]
    _refuse_sources_inside(out, paths)
    _refuse_other_contents(out)
    corrected = list(filter(holds_corrections, [*paths, *filter(None, [corrections])]))
    sources = [read_source(path) for path in paths if path not in corrected]
    pictures = {photo.path for source in sources for photo in source.photos}
    pictures |= {path for source in sources for row in source.claims for path in row.pictures}
    _refuse_sources_inside(out, pictures)
    check_class_settings(params, sources)
    with atomic_folder(out) as draft:
        (draft / IMAGES).mkdir()
        build = _Build(params, seed, generated_origins(pictures))
        needed = {draft, *(path.parent for path in pictures)}
        with start_workers(params.workers, needed, threads=THREADS) as workers:
            if GENERATED in params.sources:
                build.add_materials(GENERATED, generate(params, draft / IMAGES, seed, workers))
            if GENERATED_SUITE in params.sources:
                for split, twins in generate_suite(params, draft / IMAGES, seed, workers):
                    build.samples[split] += twins
            if GENERATED_INSPECTIONS in params.sources:
                for split, twins in generate_inspections(params, draft / IMAGES, seed, workers):
                    build.samples[split] += twins
            build.add_sources(sources, draft / IMAGES, workers)
        build.refuse_empty_splits()
        build.add_corrections(corrected, draft / IMAGES)
        used = {path for samples in build.samples.values() for sample in samples for path in sample.images}
        for path in set((draft / IMAGES).iterdir()) - used:
            path.unlink()
        for split, samples in build.samples.items():
            write_samples(draft / f"{split}.parquet", samples)
        counts = {split: SplitCounts.of(samples) for split, samples in build.samples.items()}
        folders = frozenset(path.parent for path in pictures if not is_embedded(path))
        summary = BuildSummary(counts, build.set_aside, build.dropped, build.not_made, folders)
        write_json(draft / SUMMARY, summary.as_json())
    return summary


@dataclass(slots=True)
class _Build:
    params: BuildParams
    seed: int
    origins: Mapping[Path, str]  # the generated source of those given pictures that have one
    samples: dict[Split, list[Sample]] = field(default_factory=lambda: {split: [] for split in SPLITS})
    set_aside: list[Problem] = field(default_factory=list)
    not_made: list[str] = field(default_factory=list)
    prints: list[Fingerprint] = field(default_factory=list)  # of the sources' own pictures
    dropped: int = 0

    def add_sources(self, sources: Sequence[Source], images: Path, workers: Workers) -> None:
        drawn = {sample.group: sample.source for samples in self.samples.values() for sample in samples}
        photos = []
        for source in sources:
            prepared, problems = prepare_photos(source, self.params, images, self.seed, workers)
            photos.append(prepared)
            self.set_aside += source.problems + problems
        rows, problems = prepare_rows(sources, self.origins, self.params, images, workers)
        self.set_aside += problems
        prints = [photo.fingerprint for prepared in photos for photo in prepared]
        prints += dict.fromkeys(one for row in rows for one in row.fingerprints)
        self.prints = prints
        leaks = find_leaks(prints, self.params.duplicate_similarity)
        if len(leaks) > len(prints) / 10:
            self.not_made.append(
                f"{len(leaks):,} of {len(prints):,} pictures look like one in another split. If they only "
                "share a background, as from a fixed camera, raise build.duplicate_similarity."
            )
        first_copies: dict[str, str] = {}
        for source, prepared in zip(sources, photos, strict=True):
            if prepared:
                materials = self._distinct(prepared, leaks, first_copies)
                origins = {one.material.group: self.origins.get(one.path) for one in prepared}
                made = self.add_materials(source.name, materials, origins)
                self.not_made += omissions(source, made, [one.group for one in materials], self.params)
        self._add_rows(rows, leaks, drawn)

    def add_materials(
        self, source: str, materials: Sequence[Material], origins: Mapping[str, str | None] | None = None
    ) -> list[Sample]:
        """`origins` has the generated source of a group, which its samples name in place of `source`."""
        made = []
        for split in SPLITS:
            claims = (
                self.params.claims_per_picture
                if split == "train"
                else self.params.held_out_claims_per_picture
            )
            # In the order of their content, so that renaming or moving photos changes nothing.
            ordered = sorted((one for one in materials if one.split == split), key=lambda one: one.group)
            samples = make_samples(ordered, source, split, claims, Random(f"{self.seed} {split}"))
            if origins and any(origins.values()):
                samples = [replace(one, source=origins.get(one.group) or source) for one in samples]
            self.samples[split] += samples
            made += samples
        return made

    def add_corrections(self, folders: Sequence[Path], images: Path) -> None:
        similarity, rng = self.params.duplicate_similarity, Random(f"{self.seed} corrections")
        corrected = add_corrections(folders, self.samples, self.prints, images, similarity, rng)
        self.samples["train"] = corrected.train
        self.set_aside += corrected.set_aside
        self.dropped += corrected.displaced

    def refuse_empty_splits(self) -> None:
        if empty := [split for split, samples in self.samples.items() if not samples]:
            advice = (
                "Each split needs true and false samples, and photos fall into splits by chance. "
                "Add photos, or raise a share, as in `--set build.val_share=0.3` or build.test_share."
            )
            lines = [f"{', '.join(self.params.sources)}: no samples for {' or '.join(empty)}. {advice}"]
            if self.dropped:
                lines.append(f"Rows dropped for want of rows with the other label: {self.dropped:,}.")
            if self.set_aside:
                lines += ["Set aside:", list_problems(self.set_aside)]
            raise InputError("\n".join([*lines, *self.not_made]))

    def _distinct(
        self, photos: Sequence[PreparedPhoto], leaks: dict[Fingerprint, str], first_copies: dict[str, str]
    ) -> list[Material]:
        materials = []
        for photo in photos:
            place, pixels = photo.fingerprint.place, photo.fingerprint.pixels
            if photo.fingerprint in leaks:
                self.set_aside.append(Problem(place, leaks[photo.fingerprint]))
            elif pixels in first_copies:
                self.set_aside.append(Problem(place, f"the same picture as {first_copies[pixels]}"))
            else:
                first_copies[pixels] = place
                materials.append(photo.material)
        return materials

    def _add_rows(
        self, rows: Sequence[PreparedRow], leaks: dict[Fingerprint, str], drawn: Mapping[str, str]
    ) -> None:
        """`drawn` has the source of each group that this build drew. A copy could land in another split."""
        sound: dict[Split, list[Sample]] = {split: [] for split in SPLITS}
        for row in rows:
            if cause := next((leaks[one] for one in row.fingerprints if one in leaks), None):
                self.set_aside.append(Problem(row.place, f"its picture is {cause}"))
            elif row.sample.source in GENERATED_SOURCES and (source := drawn.get(row.sample.group)):
                self.set_aside.append(Problem(row.place, f"the source `{source}` draws the same scene"))
            else:
                sound[row.split].append(row.sample)
        for split, samples in sound.items():
            balanced = balance(samples, Random(f"{self.seed} {split}"))
            self.dropped += len(samples) - len(balanced)
            self.samples[split] += balanced


def _refuse_sources_inside(out: Path, paths: Iterable[Path]) -> None:
    folder = out.resolve()
    for path in paths:
        if path.resolve().is_relative_to(folder):
            raise InputError(f"{out}: building here would replace the source {path}. Choose another folder.")


def _refuse_other_contents(out: Path) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise InputError(f"{out}: a file is in the way. Name a folder.")
    names = {path.name for path in out.iterdir()}
    built = SUMMARY in names and FORMAT_KEY.encode() in (out / SUMMARY).read_bytes()
    if others := sorted(names - BUILT if built else names):
        raise InputError(
            f"{out}: holds {others[0]}, which no build wrote and a build would delete. "
            "Choose a new or empty folder."
        )
