"""What stands within a block of Markdown: runs of styled text, and pictures."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode as Node


class TextRun(NamedTuple):
    text: str
    styles: frozenset[str] = frozenset()
    """By their HTML tags, such as strong, em, code, s and a."""


class Illustration(NamedTuple):
    address: str
    keywords: str
    """Marp's, such as "bg right" or "w:300"."""


class Html(HTMLParser):
    """The text, pictures and comments of some HTML. Its other tags do nothing."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.content: list[TextRun | Illustration] = []
        self.comments: list[str] = []
        self.feed(source)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "img":
            keywords = " ".join(
                f"{key}:{given[key]}" for key in ("width", "height") if key in given
            )
            self.content.append(Illustration(given.get("src") or "", keywords))
        elif tag == "br" or (tag in ("p", "li", "tr", "div") and self.content):
            self.content.append(TextRun("\n"))

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem and data.strip():  # That is a style or a script.
            self.content.append(TextRun(re.sub(r"\s+", " ", data)))

    def handle_comment(self, data: str) -> None:
        self.comments.append(data)


def content(node: Node, styles: frozenset[str] = frozenset()) -> Iterator[TextRun | Illustration]:
    """As in Marp, the end of a line breaks it."""
    match node.type:
        case "image":
            yield Illustration(str(node.attrs["src"]), node.content)
        case "html_inline" | "html_block":
            yield from Html(node.content).content
        case "softbreak" | "hardbreak":
            yield TextRun("\n")
        case "text" | "code_inline" | "fence" | "code_block":
            yield TextRun(node.content, styles | {node.tag})
        case _:
            for child in node.children:
                yield from content(child, styles | {node.tag})


def runs(node: Node) -> list[TextRun]:
    return [each for each in content(node) if isinstance(each, TextRun)]


def figures(node: Node) -> list[Illustration]:
    return [each for each in content(node) if isinstance(each, Illustration)]


def plain_text(node: Node) -> str:
    return "".join(run.text for run in runs(node)).strip()
