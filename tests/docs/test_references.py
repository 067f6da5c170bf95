"""Whatever the manual names must exist: links, commands, options, settings, scripts and imports."""

import ast
import re
import shlex
from contextlib import suppress
from functools import cache, reduce
from itertools import pairwise
from operator import getitem

import pytest
from ruamel.yaml.comments import CommentedMap
from typer.main import get_command

from sightcheck.cli.main import app
from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.overrides import override
from sightcheck.core.params import Params, read_yaml, setting_names, yaml
from tests.docs.pages import PAGES, ROOT, blocks_of, inline_of, tokens_of

SIGHTCHECK = get_command(app)
DATA_LANGUAGES = {"", "json", "yaml", "csv"}
OF_THE_REPOSITORY = re.compile(r"(benchmarks|docs|k8s|src|tests)/[\w./-]+")
each_page = pytest.mark.parametrize("page", PAGES)


@cache
def anchors_of(page):
    """As GitHub makes them."""
    titles = [after.content for token, after in pairwise(tokens_of(page)) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    links = [link.attrs["href"] for link in inline_of(page, "link_open")]
    for link in links + [picture.attrs["src"] for picture in inline_of(page, "image")]:
        if "://" not in link:
            file, _, anchor = link.partition("#")
            yield ((ROOT / page).parent / file).resolve() if file else ROOT / page, anchor


def find_command(words):
    """The command that the first words name, and the words after it."""
    command = SIGHTCHECK
    while words and hasattr(command, "get_command") and not words[0].startswith("-"):
        command, words = command.get_command(None, words[0]), words[1:]
        assert command, "no such command"
    return command, words


def check_settings(words):
    """They must fit the defaults, with one policy or the other."""
    assignments = [value for option, value in pairwise(words) if option in ("--set", "-S")]
    if assignments := [one for one in assignments if not one.startswith("KEY=")]:
        with suppress(InputError):
            return override(paths.PARAMS, CommentedMap(), assignments)
        return override(paths.PARAMS, CommentedMap(policy=CommentedMap(kind="tokens")), assignments)


@each_page
def test_links_lead_to_a_file_and_its_heading(page):
    for file, anchor in links_of(page):
        assert file.exists()
        assert not anchor or anchor in anchors_of(file), file


def test_every_page_is_two_links_from_the_readme():
    near = {file for file, _ in links_of("README.md") if file.suffix == ".md"}
    reached = near | {file for page in near for file, _ in links_of(page)}
    assert {ROOT / page for page in PAGES if page.startswith("docs/")} <= reached


def test_the_pages_that_the_source_names_exist():
    folders = ("src", "benchmarks", "stages", "flows", "k8s")
    files = [file for top in folders for kind in ("*.py", "*.yaml") for file in (ROOT / top).rglob(kind)]
    named = {page for file in files for page in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8"))}
    assert named and named <= set(PAGES)


@each_page
def test_shell_blocks_parse_with_the_real_command_line(page):
    assert {token.info for token in tokens_of(page) if token.type == "fence"} <= {
        "sh",
        "python",
        *DATA_LANGUAGES,
    }
    for line in (line for block in blocks_of(page) if block.language == "sh" for line in block.commands):
        words = shlex.split(line, comments=True)
        check_settings(words)
        assert all((ROOT / word).exists() for word in words if OF_THE_REPOSITORY.fullmatch(word)), line
        # At the line's start, after variables, or after the `--` of `kubectl exec`.
        if typed := re.match(r"(\w+=\S+ +|.* -- )*(\.venv/bin/)?sightcheck ", line):
            command, arguments = find_command(shlex.split(line[typed.end() :], comments=True))
            command.make_context(line, arguments)


@each_page
def test_python_blocks_compile_and_their_imports_of_sightcheck_work(page):
    for block in (block for block in blocks_of(page) if block.language == "python"):
        for node in ast.parse(block.text).body:
            if re.match(r"(from|import) sightcheck\b", line := ast.unparse(node)):
                exec(line, {})


@each_page
def test_the_commands_options_and_settings_in_running_text_exist(page):
    dotted = re.compile(rf"({'|'.join(Params.model_fields)})(\.(?!(py|json|parquet|db|yaml|md)\b)[a-z_]+)+")
    for text in (span.content for span in inline_of(page, "code_inline")):
        if text.startswith("sightcheck "):
            command, _ = find_command(text.split()[1:])
            known = {name for option in command.params for name in option.opts + option.secondary_opts}
            assert set(re.findall(r"--[\w-]+", text)) <= known | {"--help"}, text
        if re.search("(--set|-S) ", text):
            check_settings(shlex.split(text))
        if setting := dotted.match(text):
            assert setting[0] in setting_names()
        if OF_THE_REPOSITORY.fullmatch(text):
            assert (ROOT / text).exists()


def test_every_command_has_its_section():
    def names(command):
        if not hasattr(command, "list_commands"):
            return [""]
        inner = {name: command.get_command(None, name) for name in command.list_commands(None)}
        return [f"-{name}{rest}" for name in inner for rest in names(inner[name])]

    assert {f"sightcheck{name}" for name in names(SIGHTCHECK)} <= anchors_of("docs/commands.md")


def test_every_setting_has_its_row_and_its_default():
    text = (ROOT / "docs/params.md").read_text("utf-8").partition("## `seed`")[2]
    rows = {name: yaml().load(value) for name, value in re.findall(r"(?m)^\| `(\S+)` \| `(.+?)` \| \S", text)}
    written = read_yaml(ROOT / paths.PARAMS)
    assert rows == {name: reduce(getitem, name.split("."), written) for name in Params().flat()}
