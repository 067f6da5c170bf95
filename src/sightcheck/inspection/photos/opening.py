"""From a path to the photos that it holds."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.files import read_json, write_json
from sightcheck.core.pictures import SUFFIXES, check_picture
from sightcheck.core.progress import say, track
from sightcheck.inspection.cache import source_folder
from sightcheck.inspection.photos.collection import MAX_PHOTOS, Photos, printable

GRAPH_FILE = "scene_graph.json"
NAMED_FILES = 5
_NO_EVIDENCE = re.compile(rf"thumbs\.db|desktop\.ini|(readme|licen[cs]e)(\.txt|\.md)?|{GRAPH_FILE}", re.I)


def open_photos(path: str | os.PathLike[str], cache: Path | None = None) -> Photos:
    """Nothing is written beside `path`: what runs keep goes under `cache`, by default the user's."""
    path = Path(path)
    if path.is_dir():
        photos = _from_folder(path, cache)
    elif not path.exists():
        raise InputError(f"{path}: no such folder or file.")
    elif path.suffix.lower() == ".pdf":
        from sightcheck.inspection.photos.report import report_photos

        photos = report_photos(path, cache)
    elif path.suffix.lower() in SUFFIXES:
        check_picture(path)
        photos = Photos({printable(path.name): path}, path)
    else:
        raise InputError(f"{path}: not a folder of photos, a photo or a PDF report. Unpack an archive first.")
    for notice in photos.notices:
        say(notice)
    return photos


def _from_folder(folder: Path, cache: Path | None) -> Photos:
    from sightcheck.data.readers.folder import Folder

    if bridges := [inner for inner in sorted(folder.glob("*/")) if _is_bridge(inner)][1:]:
        raise InputError(f"{folder}: holds {len(bridges) + 1} bridges. Name one, such as {bridges[0]}.")
    listing = Folder(folder / "images" if _is_bridge(folder) else folder)
    if len(listing.pictures) > MAX_PHOTOS:
        raise InputError(
            f"{folder}: holds {len(listing.pictures):,} photos, and the limit is {MAX_PHOTOS:,}. "
            "Name the folder of one structure."
        )
    named = {printable(file.relative_to(listing.root).as_posix()): file for file in listing.pictures}
    files, notices = _readable(named, source_folder(cache, folder) / "readable.json")
    others = [file for file in listing.files if _is_other(file)]
    if not files:
        raise InputError(_why_none(folder, notices, others))
    if others:
        notices.append(_about_others(others))
    graph_file = folder / GRAPH_FILE
    return Photos(files, folder, tuple(notices), graph_file if graph_file.is_file() else None)


def _readable(named: dict[str, Path], record: Path) -> tuple[dict[str, Path], list[str]]:
    """With a notice for each of the others. Checking is slow, so `record` lists the files that passed."""
    files, notices, before, passed = {}, [], set[str](), set[str]()
    with suppress(OSError, ValueError):
        before = set(read_json(record))
    for name in track(sorted(named, key=_counting_order), "Reading photos"):
        try:
            if (stamp := _stamp(named[name])) not in before:
                check_picture(named[name])
        except InputError as error:
            notices.append(printable(f"Left out {error}"))
        else:
            files[name] = named[name]
            passed.add(stamp)
    if passed != before:
        with suppress(OSError):  # without room, the next run only takes longer
            write_json(record, sorted(passed))
    return files, notices


def _stamp(file: Path) -> str:
    """It changes with any write, and with the file's permissions."""
    try:
        status = file.stat()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _is_bridge(folder: Path) -> bool:
    marked = any(os.access(folder / name, os.F_OK) for name in (GRAPH_FILE, "qa_pairs.json"))
    return marked and (folder / "images").is_dir()


def _is_other(file: Path) -> bool:
    return file.suffix.lower() not in SUFFIXES and not _NO_EVIDENCE.fullmatch(file.name)


def _about_others(files: list[Path]) -> str:
    """A camera's raw files and videos are evidence too, so the user must know that they were not seen."""
    if len(files) <= NAMED_FILES:
        listed = ", ".join(file.name for file in files)
    else:
        kinds = Counter(file.suffix.lower() or "without a suffix" for file in files)
        listed = ", ".join(f"{count} {suffix}" for suffix, count in kinds.most_common())
    return printable(f"Not read as photos: {listed}.")


def _why_none(folder: Path, faults: list[str], others: list[Path]) -> str:
    if faults:
        return "\n".join([f"{folder}: none of its {len(faults)} photos can be read.", *faults[:NAMED_FILES]])
    if reports := [file for file in others if file.suffix.lower() == ".pdf"]:
        return f"{folder}: holds no photos. For those in a report, name its file: {reports[0]}."
    return f"{folder}: holds no photos ({', '.join(sorted(SUFFIXES))})."


def _counting_order(name: str) -> list[str | int]:
    """2.jpg comes before 10.jpg."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
