"""The comments of a Markdown deck, which hold its notes and its directives."""

import re
from collections.abc import Iterator
from inspect import cleandoc
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from avtts.deck.inline import Html
from avtts.errors import AvttsError

_OPEN, _CLOSE = "<!--", "-->"
_COMMENT = re.compile(r"(?<![`\\])<!--(?:(?!<!--|-->|```|~~~).)*+-->", re.DOTALL)
_FOLD = "\uffff"
"""Not a character, so it can stand for the end of a line."""
_DIRECTIVES = re.compile(
    r"(?:_?(?:marp|theme|style|headingDivider|lang|size|math|title|author|description|keywords|url"
    r"|image|paginate|header|footer|class|color|transition|background[A-Z]\w+) *:"
    r"|fit$|prettier-ignore|markdownlint-|lint (?:dis|en)able).*"
    r"(?:\n+(?:[a-z_$][\w-]* *:|[ \t#}-]).*)*+"
)
"""A comment that starts so is for a program, as far as its lines look like YAML."""


def parse_with_comments(parser: MarkdownIt, text: str) -> Node:
    """Markdown would end a comment with its heading, paragraph or item, and show the rest.

    So each is folded into one line while it is parsed.
    """
    tokens = parser.parse(_COMMENT.sub(lambda found: found[0].replace("\n", _FOLD), text))
    for block in tokens:
        for token in (block, *(block.children or ())):
            token.content = token.content.replace(_FOLD, "\n")
    return Node(tokens)


def notes_in(blocks: list[Node]) -> Iterator[str]:
    for node in (node for block in blocks for node in block.walk()):
        if _leaves_comment_open(node):
            raise AvttsError(f"A comment is never closed. End it with {_CLOSE}.")
        if node.type in ("html_block", "html_inline"):
            yield from filter(None, map(_without_directives, Html(node.content).comments))


def _leaves_comment_open(node: Node) -> bool:
    """It would show on the slide, or take in the slides up to the end of the next comment."""
    if node.type == "inline":
        written = re.search(rf"(?<![`\\]){_OPEN}", node.content)
        return bool(written) and any(n.type == "text" and _OPEN in n.content for n in node.walk())
    if node.type in ("html_block", "html_inline"):
        return any(_CLOSE not in rest for rest in node.content.split(_OPEN)[1:])
    return False


def _without_directives(comment: str) -> str:
    lines = dedent(comment.lstrip(" ")).strip()
    directives = _DIRECTIVES.match(lines)
    return cleandoc(lines[directives.end() :] if directives else comment).strip()
