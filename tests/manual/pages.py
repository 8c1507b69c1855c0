"""The README and the manual, as their code blocks and links."""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
_NOT_RUN = re.compile(r"<!-- Not run: (\S.*?) -->\s*", re.DOTALL)


class Block(NamedTuple):
    place: str
    language: str
    code: str
    excuse: str | None
    """The reason in a `<!-- Not run: ... -->` just before it."""


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    before = ""
    for token in tokens(page):
        if token.type in ("fence", "code_block"):
            excuse = _NOT_RUN.fullmatch(before)
            place = f"{page.relative_to(ROOT).as_posix()}:{token.map[0] + 1}"
            yield Block(place, token.info, token.content, excuse and excuse[1])
        before = token.content if token.type == "html_block" else ""


def links(page):
    for token in tokens(page):
        for child in token.children or ():
            if target := child.attrGet("href") or child.attrGet("src"):
                yield target


def tables(page):
    """Each as its rows, and each row as the Markdown of its cells, by their headings."""
    for table in SyntaxTreeNode(tokens(page)).children:
        if table.type == "table":
            rows = (row for part in table.children for row in part.children)
            header, *body = ([cell.children[0].content for cell in row.children] for row in rows)
            yield [dict(zip(header, row, strict=True)) for row in body]


def anchors(page):
    """Those that GitHub gives the headings."""
    found = tokens(page)
    headings = (found[i + 1].content for i, each in enumerate(found) if each.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
