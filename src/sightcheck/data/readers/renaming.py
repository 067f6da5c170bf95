"""What a picture was called before a labelling tool renamed it."""

import re
from pathlib import Path
from urllib.parse import parse_qs, unquote

from sightcheck.core.reading.values import folded

_ADDRESS = re.compile(r"[a-z][-+a-z0-9]+://|/data/|/storage-data/", re.IGNORECASE)
_DOWNLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}__")  # Label Studio's, in its exports
_UPLOAD_PREFIX = re.compile(r"^(?!20\d\d[01]\d[0-3]\d)[0-9a-f]{8}-")  # its too; a date is the user's own
_ROBOFLOW_COPY = re.compile(r"(.+?)(?:_(?:jpe?g|png|bmp|webp|heic|tiff?)){0,9}\.rf\.[0-9a-z]+", re.IGNORECASE)


def path_in_address(name: str) -> str | None:
    if not _ADDRESS.match(name):
        return None
    path, _, query = name.partition("?")
    stated = parse_qs(query)  # Label Studio's local files, and its uploads to a bucket
    return "/" + (stated.get("d") or stated.get("filepath") or [unquote(path)])[0].replace("\\", "/")


def has_tool_prefix(stem: str) -> bool:
    return bool(_DOWNLOAD_PREFIX.match(stem) or _UPLOAD_PREFIX.match(stem))


def as_uploaded(stem: str) -> str:
    """Label Studio keeps only a name's letters, digits, dots and dashes, and writes a space as _."""
    stem = re.split(r"[/\\]", unquote(_DOWNLOAD_PREFIX.sub("", stem)))[-1]
    return re.sub(r"[^-\w.]", "", folded(stem).strip().replace(" ", "_"))


def without_upload_prefix(stem: str) -> str:
    return _UPLOAD_PREFIX.sub("", stem)


def augmented_from(picture: Path) -> str | None:
    """The photo of which this is one of Roboflow's copies, which differ too much to match by pixels."""
    copy = _ROBOFLOW_COPY.fullmatch(picture.stem)
    return f"roboflow:{folded(copy[1])}" if copy else None
