import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from sightcheck.cli.exits import FULL_DISK, plain_failures
from sightcheck.core.errors import InputError
from sightcheck.core.tracking import naming_failures

FULL = Path("/dev/full")  # every write to it finds no space


@naming_failures()
def fill_a_database():
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("PRAGMA max_page_count = 1; CREATE TABLE runs (id)")


def blame_the_input():
    try:
        FULL.write_text("text")
    except OSError:
        raise InputError("out: cannot be written.") from None


def write_weights():
    from safetensors import SafetensorError

    raise SafetensorError("Error while serializing: I/O error: No space left on device (os error 28)")


@pytest.mark.parametrize(
    "write",
    [
        lambda: Image.new("RGB", (8, 8)).save(FULL, "JPEG"),
        lambda: pq.write_table(pa.table({"a": np.arange(9)}), pa.OSFile(str(FULL), "w")),
        write_weights,
        fill_a_database,
        blame_the_input,
    ],
)
def test_a_full_disk_reads_the_same_whichever_library_meets_it(write, capsys):
    with pytest.raises(SystemExit) as ended, plain_failures():
        write()
    assert ended.value.code == 1
    assert capsys.readouterr().err.startswith(f"Error: {FULL_DISK}\n")


def test_a_bug_keeps_its_traceback_and_a_message_cannot_steer_the_terminal(capsys):
    with pytest.raises(KeyError), plain_failures():
        raise KeyError("bug")
    with pytest.raises(SystemExit, match="2"), plain_failures():
        raise InputError("a\x1b[2J.png: no such file.")
    assert capsys.readouterr().err == "Error: a[2J.png: no such file.\n"
