"""Draw the README's picture from the workspace's verifier. Run it after `make run`.

Each panel is the test split's first sample of its kind on a scene not yet shown, whatever the answer.
"""

import textwrap
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from sightcheck import Verdict, Verifier
from sightcheck.core import paths
from sightcheck.core.drawing import draw_regions
from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import Sample

OUT = Path("docs/verdicts.png")
SHOWN = [("position", True), ("attribute", False), ("object", False), ("count", False)]
SIDE, MARGIN, CAPTION = 256, 12, 92


def choose(samples: list[Sample]) -> list[Sample]:
    chosen: list[Sample] = []
    for kind, label in SHOWN:
        scenes = {sample.group for sample in chosen}
        fitting = (s for s in samples if (s.kind, s.label) == (kind, label) and (label or s.boxes))
        chosen.append(next(sample for sample in fitting if sample.group not in scenes))
    return chosen


def panel(sample: Sample, verdict: Verdict) -> Image.Image:
    sheet = Image.new("RGB", (SIDE, SIDE + CAPTION), "white")
    sheet.paste(draw_regions(sample.images, verdict.regions, longest_side=SIDE))
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(16)
    pen.rectangle((0, 0, SIDE - 1, SIDE - 1), outline="silver")
    pen.multiline_text((0, SIDE + 6), textwrap.fill(f'"{sample.claim}"', 32), "black", font)
    answer = f"{verdict.ok}, with confidence {verdict.confidence:.2f}"
    pen.text((0, SIDE + CAPTION - 20), answer, "#0a6b2d" if verdict.ok else "#c2005f", font)
    return sheet


def main() -> None:
    verifier, samples = Verifier.load(paths.VERIFIER), choose(read_samples(paths.TEST))
    sheet = Image.new("RGB", (MARGIN + len(samples) * (SIDE + MARGIN), SIDE + CAPTION + 2 * MARGIN), "white")
    for index, sample in enumerate(samples):
        verdict = verifier.check(sample.images, sample.claim)
        print(f"{sample.claim} Truth: {sample.label}. Answer: {verdict.as_json()}")
        sheet.paste(panel(sample, verdict), (MARGIN + index * (SIDE + MARGIN), MARGIN))
    sheet.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(OUT, optimize=True)


if __name__ == "__main__":
    main()
