"""Fill a template that extends `page.html`."""

import base64
import hashlib
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from sightcheck.core import drawing
from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.core.pictures import data_url, scaled_down
from sightcheck.core.regions import Region
from sightcheck.core.safe_text import encodable
from sightcheck.core.statistics import excludes_zero, format_interval, format_number


def write_page(path: Path, template: Path, **values: object) -> None:
    write_text(path, render(template, **values))


def render(template: Path, **values: object) -> str:
    page = _environment(template.parent).get_template(template.name).render(values)
    return encodable(page)


@cache
def _environment(folder: Path) -> Environment:
    """Kept, since compiling a template takes longer than filling it."""
    environment = Environment(
        loader=FileSystemLoader([folder, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": format_number, "interval": format_interval, "embedded": embedded}
    environment.tests["clear_of_zero"] = excludes_zero
    environment.globals["drawing"] = drawing
    return environment


def inline_script(file: Path) -> dict[str, str]:
    """A page's one script, and the digest by which its policy lets no other run."""
    script = file.read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return {"script": script, "script_digest": digest}


def embedded(image: Image.Image) -> str:
    return data_url(image, "JPEG", quality=82, subsampling=0)  # subsampled colour would smear thin outlines


def embedded_file(
    file: Path, longest_side: int, predicted: tuple[Region, ...] = (), truths: tuple[Region, ...] = ()
) -> str | None:
    """None if it is gone or damaged, since the rest of a trace is still worth reading."""
    try:
        return _embedded_file(file, file.stat().st_mtime_ns, longest_side, predicted, truths)
    except (OSError, InputError):
        return None


@lru_cache(maxsize=128)  # the service's tabs ask for every picture again with each new step
def _embedded_file(
    file: Path, _changed: int, side: int, predicted: tuple[Region, ...], truths: tuple[Region, ...]
) -> str:
    return embedded(drawing.draw_regions([scaled_down(file, side)], predicted, truths))
