"""The style sheets that a file links to, which may hide some of its text. Nothing is fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from avtts_frontend.errors import TextError
from avtts_frontend.markup import format_of, html
from avtts_frontend.markup.style_sheets import StyleSheet
from avtts_frontend.source import read_text

_MAX_SHEETS = 100
_MAX_BYTES = 20_000_000

_IN_PAGES = (
    r"(?is)<!--.*?(?:-->|\Z)|<(script|template|noscript)\b.*?(?:</\1|\Z)"
    r"|(?P<link><link\s[^<>]*+>)|(?P<style><style\b[^<>]*+>)(?=(?P<css>(?:[^<]|<!--)*+))"
)
_IN_MARKDOWN = _IN_PAGES + r"|(?P<fence>`{3,}+|~{3,}+).*?(?P=fence)|`[^`\n]*+`"
_IMPORT = re.compile(r"(?is)/\*.*?(?:\*/|\Z)|@import\s*+(?:url\(\s*+)?[\"']?([^\"');]++)([^;{}]*+)")


def with_linked_styles(text: str, folder: Path) -> str:
    """A text with the hiding rules of each sheet in a `<style>`, on the line that links to it."""
    sheets = _Sheets()

    def with_rules(found: re.Match[str]) -> str:
        tag = html.TAG.match(found["link"] or found["style"] or "")
        attributes = html.attributes_of(tag) if tag else {}
        if "disabled" in attributes or not _is_for_screens(attributes.get("media", "")):
            return found[0]
        sheet = StyleSheet()
        if found["style"]:
            sheet.add("\n".join(sheets.imported(found["css"], folder)))
        elif attributes.get("rel", "").lower().split() == ["stylesheet"]:
            sheet.add("\n".join(sheets.at(attributes.get("href", ""), folder)))
        rules = "".join(sheet.source).replace("<", " ")
        return f"<style>{rules}</style>{found[0]}" if rules else found[0]

    patterns = {"html": _IN_PAGES, "markdown": _IN_MARKDOWN}
    pattern = patterns.get(format_of(text))
    return re.sub(pattern, with_rules, text) if pattern else text


class _Sheets:
    """Reads each file once. One that is missing hides nothing, as in a browser."""

    def __init__(self) -> None:
        self._read: set[Path] = set()

    def at(self, address: str, folder: Path) -> Iterator[str]:
        """The CSS at an address, after all that it imports."""
        with suppress(OSError, ValueError, TextError):
            path = _file_at(address.strip(), folder)
            if path and path not in self._read and len(self._read) < _MAX_SHEETS:
                self._read.add(path)
                css = read_text(path) if path.stat().st_size <= _MAX_BYTES else ""
                yield from self.imported(css, path.parent)
                yield css

    def imported(self, css: str, folder: Path) -> Iterator[str]:
        for address, media in _IMPORT.findall(css):
            if address and _is_for_screens(media):
                yield from self.at(address, folder)


def _is_for_screens(media: str) -> bool:
    return "print" not in media.lower() or "screen" in media.lower()


def _file_at(address: str, folder: Path) -> Path | None:
    """An address that starts with "/" is from the site's root, which is some folder above."""
    parts = urlsplit(address.replace("\\", "/"))
    if parts.netloc or parts.scheme not in ("", "file"):
        return None
    name, folder = unquote(parts.path), folder.absolute()
    roots = [folder, *folder.parents] if name.startswith("/") else [folder]
    paths = (root / name.lstrip("/") for root in roots)
    return next((path.resolve() for path in paths if path.is_file()), None)
