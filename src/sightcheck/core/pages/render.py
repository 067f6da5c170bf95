"""Fill a template that extends `page.html`."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from sightcheck.core import drawing
from sightcheck.core.files import write_text
from sightcheck.core.pictures import data_url
from sightcheck.core.statistics import excludes_zero, format_interval, format_number


def write_page(path: Path, template: Path, **values: object) -> None:
    write_text(path, render(template, **values))


def render(template: Path, **values: object) -> str:
    environment = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": format_number, "interval": format_interval, "embedded": embedded}
    environment.tests["clear_of_zero"] = excludes_zero
    environment.globals["drawing"] = drawing
    return environment.get_template(template.name).render(values)


def inline_script(file: Path) -> dict[str, str]:
    """A page's one script, and the digest by which its policy lets no other run."""
    script = file.read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return {"script": script, "script_digest": digest}


def embedded(image: Image.Image) -> str:
    return data_url(image, "JPEG", quality=82, subsampling=0)  # subsampled colour would smear thin outlines
