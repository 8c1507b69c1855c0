"""A Word document's body as a web page, with a line for each paragraph.

Headers, footers, comments and footnotes are left out, as is deleted, hidden and struck-out text.
"""

import re
import zlib
from collections.abc import Iterator
from functools import cache
from html import escape
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from avtts_frontend.errors import TextError
from avtts_frontend.maths.equations import from_omml, local_name
from avtts_frontend.vocabulary import table, word_set

MAX_XML_BYTES = 100_000_000
"""Of a document's text and its formatting, unpacked. That is thousands of pages."""

_MAX_BASES = 12
_LEFT_OUT = word_set("del moveFrom Fallback pPr rPr sdtPr rt")
_AROUND = table("tbl table, tr tr, tc td")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_HIDING = word_set("vanish strike dstrike")
_FORMATS = table("b b, i i, superscript sup, subscript sub")


def as_page(data: bytes, name: str) -> str:
    try:
        with ZipFile(BytesIO(data)) as archive:
            parts = {
                part.rpartition("/")[2]: part for part in archive.namelist() if part.count("/") == 1
            }
            main = next(part for part in parts if re.fullmatch(r"document\d*\.xml", part))
            document = _parsed(archive, parts[main], name)
            styles, numbering = (
                _parsed(archive, parts[part], name) if part in parts else Element("none")
                for part in ("styles.xml", "numbering.xml")
            )
        return "<html>" + "".join(_Converter(styles, _Numbering(numbering)).html(document))
    except (BadZipFile, StopIteration, ParseError, RuntimeError, EOFError, zlib.error):
        raise TextError(
            f"{name} is not a Word document, or is damaged or has a password. "
            "Save it again as .docx, or as plain text."
        ) from None


def _parsed(archive: ZipFile, part: str, name: str) -> Element:
    if archive.getinfo(part).file_size > MAX_XML_BYTES:
        raise TextError(f"{name} holds over {MAX_XML_BYTES // 10**6} MB of text. Split it up.")
    xml = archive.read(part)
    if b"<!DOCTYPE" in xml.replace(b"\0", b""):
        raise ParseError("Word declares no entities")
    return fromstring(xml)


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _properties(element: Element | None, path: str) -> dict[str, str]:
    found = () if element is None else element.iterfind(path)
    return {local_name(child): _attribute(child, "val") for child in found}


def _by(attribute: str, element: Element, path: str) -> dict[str, Element]:
    return {_attribute(child, attribute): child for child in element.iterfind(path)}


class _Numbering:
    """The labels of lists' items, which Word works out and does not store."""

    def __init__(self, numbering: Element) -> None:
        self._kinds = _by("abstractNumId", numbering, "{*}abstractNum")
        self._lists = _by("numId", numbering, "{*}num")
        self._counts: dict[str, dict[int, int]] = {}
        """For each kind of list, the last number at each level."""
        self._begun: set[str] = set()

    def label(self, list_id: str, level: int) -> str:
        """That of a list's next item, such as "2." or "b)". A bullet has none."""
        kind = _properties(self._lists.get(list_id), "*").get("abstractNumId", "")
        if kind not in self._kinds:
            return ""
        found = _by("ilvl", self._kinds[kind], "{*}lvl")
        levels = [_properties(found.get(str(depth)), "*") for depth in range(9)]
        counts = self._counts.get(kind, {})
        counts = self._counts[kind] = {key: count for key, count in counts.items() if key <= level}
        restart = _properties(self._lists[list_id], "{*}lvlOverride/*").get("startOverride")
        if restart and list_id not in self._begun:
            counts[level] = _number(restart) - 1
        self._begun.add(list_id)
        counts[level] = counts.get(level, _number(levels[level].get("start", "1")) - 1) + 1
        if levels[level].get("numFmt") in ("bullet", "none"):
            return ""

        def written(placeholder: re.Match[str]) -> str:
            depth = int(placeholder[1]) - 1
            count, format = counts.get(depth, 1), levels[depth].get("numFmt", "")
            return chr(ord("A") + (count - 1) % 26) if format.endswith("Letter") else str(count)

        return re.sub("%([1-9])", written, levels[level].get("lvlText", "")[:100])


def _number(written: str) -> int:
    return int(written[:6]) if written.isdecimal() else 0


class _Converter:
    def __init__(self, styles: Element, numbering: _Numbering) -> None:
        self._styles, self._numbering = _by("styleId", styles, "{*}style"), numbering
        self._inherited = cache(self._of_style)

    def _of_style(self, name: str, path: str) -> dict[str, str]:
        """Some of a style's properties, with those of the styles that it is based on."""
        properties: dict[str, str] = {}
        for _ in range(_MAX_BASES):
            properties = _properties(self._styles.get(name), path) | properties
            name = _properties(self._styles.get(name), "*").get("basedOn", "")
        return properties

    def html(self, element: Element, in_cell: bool = False, outer: str = "") -> Iterator[str]:
        """`outer` is the style of the paragraph around."""
        name = local_name(element)
        if name in _LEFT_OUT or element.find("{*}trPr/{*}del") is not None:
            return
        if name == "r":
            yield self._run(element, outer)
        elif name == "oMath":
            yield f'<math alttext="{escape(from_omml(element))}"></math>'
        elif name == "p":
            yield self._paragraph(element, in_cell)
        else:
            yield f"<{_AROUND[name]}>" if name in _AROUND else ""
            for child in element:
                yield from self.html(child, in_cell or name == "tc", outer)

            yield f"</{_AROUND[name]}>" if name in _AROUND else ""

    def _paragraph(self, paragraph: Element, in_cell: bool) -> str:
        settings = _properties(paragraph, "{*}pPr/*")
        style = settings.get("pStyle", "")
        kind = _properties(self._styles.get(style), "*").get("name", style).lower()
        if re.match(r"toc ?\d", kind):
            return "\n"
        text = "".join(part for child in paragraph for part in self.html(child, outer=style))
        text = re.sub(r"</(b|i|su[bp]|code)><\1>", "", text)  # Word splits runs at will.
        listed = self._inherited(style, "{*}pPr/{*}numPr/*")
        listed = listed | _properties(paragraph, "{*}pPr/{*}numPr/*")
        if listed and text.strip():
            level = min(_number(listed.get("ilvl", "")), 8)
            label = self._numbering.label(listed.get("numId", ""), level)
            text = f"{escape(label)} {text}".lstrip()
        is_item = "numPr" in settings or kind.startswith("list")
        tag = "h1" if re.match("heading|title|subtitle", kind) else "li" if is_item else "p"
        # Word turns a typed line of --- into a border under the paragraph above.
        rule = "<hr>" * (list(_properties(paragraph, "{*}pPr/{*}pBdr/*")) == ["bottom"])
        return f"{text}\n" if in_cell else f"<{tag}>{text}</{tag}>{rule}\n"

    def _run(self, run: Element, outer: str) -> str:
        own = _properties(run, "{*}rPr/*")
        styled = self._inherited(own.get("rStyle", ""), "{*}rPr/*") | own
        inherited = self._inherited(outer, "{*}rPr/*")
        if not _HIDING.isdisjoint(_turned_on(inherited | styled)):
            return ""
        text = "".join(
            escape(child.text or "", quote=False)
            if local_name(child) == "t"
            else _CHARACTERS.get(local_name(child)) or "".join(self.html(child))
            for child in run
        )
        looks = f"{own.get('rStyle', '')} {outer}".lower()
        if re.search("code|verbatim", looks) and text.strip() and "<" not in text:
            return f"<code>{text}</code>"
        for format in [styled.get("vertAlign", ""), *sorted(_turned_on(styled))]:
            if format in _FORMATS and text.strip():
                text = f"<{_FORMATS[format]}>{text}</{_FORMATS[format]}>"
        return text


def _turned_on(properties: dict[str, str]) -> set[str]:
    return {name for name, value in properties.items() if value not in ("0", "false", "off")}
