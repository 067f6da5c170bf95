"""The manual's pages, read as Markdown."""

from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [
    "README.md",
    "CHANGELOG.md",
    *sorted(str(page.relative_to(ROOT)) for page in (ROOT / "docs").rglob("*.md")),
]


@dataclass(frozen=True)
class Block:
    language: str
    text: str

    @property
    def commands(self):
        """Those of a shell block, with continued lines joined."""
        lines = self.text.replace("\\\n", " ").splitlines()
        return [command for line in lines for command in line.split(" && ") if command.strip()]


def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse((ROOT / page).read_text("utf-8"))


def blocks_of(page):
    """Its shell and Python."""
    fences = [Block(token.info, token.content) for token in tokens_of(page) if token.type == "fence"]
    return [block for block in fences if block.language in ("sh", "python")]


def inline_of(page, kind):
    return [child for token in tokens_of(page) for child in token.children or () if child.type == kind]
