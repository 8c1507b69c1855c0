"""Where HTML's elements end, and which of them are seen."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from avtts_frontend.markup import html
from avtts_frontend.markup.style_sheets import StyleSheet
from avtts_frontend.records import Span

_COMMENT = r"<!--(?s:.*?)(?:-->|\Z)"
_TAG_OR_COMMENT = re.compile(f"{_COMMENT}|{html.TAG.pattern}")
_CONTAINERS = {"p": "div", "li": "ul|ol", "dd": "dl", "dt": "dl", "td": "table", "tr": "table"}
"""Elements that need no closing tag: the next of their kind ends them, as their container does."""


class Outline:
    """Asked about a text's elements in their order."""

    def __init__(self, text: str, whole: bool, in_page: bool) -> None:
        self._text, self._whole, self._in_page = text, whole, in_page
        self.sheet = StyleSheet()
        self._absent: set[str] = set()
        self._unbalanced: set[str] = set()
        """Elements for which a search has failed, so that it is not made again and again."""

    def is_hidden(self, name: str, attributes: Mapping[str, str]) -> bool:
        if "mathml" in attributes.get("class", ""):
            return False  # It is hidden from the eye, which is given a picture of it.
        return html.is_hidden(name, attributes, self._in_page) or self.sheet.hides(name, attributes)

    def closing(self, name: str, start: int) -> Span | None:
        """Where the tag is that closes an element whose content begins at `start`."""
        if name in self._absent:
            return None
        is_raw, container = name in html.RAW, _CONTAINERS.get(name)
        names = re.escape(name) + (f"|{container}" if container else "")
        pattern = rf"<(/?)({names})(?=[\s/>])[^<>]*+>" + ("" if is_raw else f"|{_COMMENT}")
        depth, inner, first = 1, 0, None
        for tag in re.compile(pattern, re.IGNORECASE).finditer(self._text, start):
            if not tag[2]:
                continue
            is_own = tag[2].lower() == name
            inner += 0 if is_own else -1 if tag[1] else 1
            if container and (inner < 0 or (is_own and not inner and not tag[1])):
                return tag.start(), tag.start()
            if is_own and not inner:
                first = first or (tag.span() if tag[1] else None)
                depth += -1 if tag[1] else not tag[0].endswith("/>")
                if not depth or (first and (is_raw or name in self._unbalanced)):
                    return tag.span()
        (self._unbalanced if first else self._absent).add(name)
        return first if self._whole else None

    def hidden_end(self, name: str, start: int) -> int:
        """Where a hidden element ends. One that is never closed ends with its parent."""
        if closing := self.closing(name, start):
            return closing[1]
        opened: Counter[str] = Counter()
        for tag in _TAG_OR_COMMENT.finditer(self._text, start):
            if inner := (tag["name"] or "").lower():
                opened[inner] += -1 if tag["closing"] else 1
                if opened[inner] < 0 or (name, inner) == ("head", "body"):
                    return tag.start()
        return start if name == "head" else len(self._text)

    def walk(self, at: int, end: int) -> Iterator[tuple[Span, str | None]]:
        """The opening tags that are seen, with their names, and what is hidden, with None."""
        while tag := _TAG_OR_COMMENT.search(self._text, at, end):
            at = tag.end()
            if not tag["name"]:
                yield tag.span(), None
                continue
            name, attributes = tag["name"].lower(), html.attributes_of(tag)
            if tag["closing"]:
                self.sheet.leave(name)
            elif tag["empty"] or name in html.VOID:
                continue
            elif self.is_hidden(name, attributes) and (self._in_page or self.closing(name, at)):
                at = min(self.hidden_end(name, at), end)
                yield (tag.start(), at), None
            else:
                yield tag.span(), name
                self.sheet.enter(name, attributes)

    def seen(self, start: int, end: int) -> str:
        """Some of the text, with spaces in place of what is hidden."""
        parts = []
        for (first, last), name in self.walk(start, end):
            if name is None:
                parts += [self._text[start:first], " " * (last - first)]
                start = last
        return "".join(parts) + self._text[start:end]
