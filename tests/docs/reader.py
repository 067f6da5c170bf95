"""Someone who types a page's blocks in order, as they stand."""

import io
import os
import re
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from unittest.mock import patch

import pytest

from sightcheck.cli.main import main
from tests.docs.pages import blocks_of

ADDRESS = re.compile(r"https?://[^/\s]+")
SERVE = """
from sightcheck.cli.main import main
from sightcheck.verifier import base
base.PICTURE_SIZE = 64  # as in this process
main()
"""


class Reader(ExitStack):
    """Each block is either run or skipped, and is named by some of its words so that none is passed over."""

    def __init__(self, page, home):
        super().__init__()
        self.blocks, self.home = blocks_of(page), home
        self.servers = {}  # the test's own, by the address that the page gives

    def skip(self, words, reason):
        assert reason
        self._next(words)

    def run(self, words):
        """What a shell block printed, or the names that a Python block made."""
        block = self._next(words)
        if block.language == "python":
            with patch("pathlib.Path.home", return_value=self.home):
                exec(block.text, names := {})
            return names
        return "".join(map(self._command, block.commands))

    def _next(self, words):
        assert words in self.blocks[0].text, f"This block is neither run nor skipped:\n{self.blocks[0].text}"
        return self.blocks.pop(0)

    def _command(self, line):
        expanded = self._program(["bash", "-c", f"printf '%s\\0' {line}"], HOME=str(self.home))
        # An address with no stand-in is a KeyError, so nothing is ever sent to it.
        words = [
            ADDRESS.sub(lambda found: self.servers[found[0]], word) for word in expanded.split("\0")[:-1]
        ]
        match words:
            case ["cd", folder]:
                os.chdir(folder)
                return ""
            case ["sightcheck", "serve", *options]:
                return self._serve(options)
            case ["sightcheck", *_]:
                return self._sightcheck(words)
        return self._program(words)

    def _program(self, words, **variables):
        done = subprocess.run(words, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _sightcheck(self, words):
        """In this process, which saves seconds of imports a command."""
        with (
            patch("sys.argv", words),
            redirect_stdout(io.StringIO()) as out,
            pytest.raises(SystemExit) as end,
        ):
            main()
        assert end.value.code == 0, words
        return out.getvalue()

    def _serve(self, options):
        command = [sys.executable, "-c", SERVE, "serve", *options, "--port", "0"]
        server = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.callback(server.kill)
        ready = server.stdout.readline()
        self.servers["http://127.0.0.1:8000"] = ADDRESS.search(ready)[0]
        return ready
