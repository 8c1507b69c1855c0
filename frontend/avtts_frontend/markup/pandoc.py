"""The divs and spans of Pandoc, R Markdown and Quarto: `::: {.hidden}` and `[words]{.hidden}`."""

import re

SPAN_ATTRIBUTES = r"\{[ ]?(?:[.#]|[\w-]++=)[^{}\r\n]{0,300}+"
"""As far as the closing brace."""
_ATTRIBUTE = re.compile(r"([.#]?)([\w-]++)(?:=(?:\"([^\"]*+)\"|'([^']*+)'|([^\s}]*+)))?")
_DIV_FENCE = re.compile(r"(?<![^\r\n])[ \t>]*+:::++([^\r\n]*+)")


def attributes_of(written: str) -> dict[str, str]:
    """As HTML would have them. A bare word is a class, and Quarto's `content-hidden` hides."""
    attributes, classes = {}, []
    for sign, name, *value in _ATTRIBUTE.findall(written):
        if sign == "#":
            attributes["id"] = name
        elif any(value):
            attributes[name] = "".join(value)
        else:
            classes.append("hidden" if name == "content-hidden" else name)
    return attributes | {"class": " ".join([*classes, attributes.get("class", "")])}


def div_end(text: str, at: int) -> int | None:
    """The end of the line that closes the div which is open at `at`, if one does."""
    depth = 1
    for fence in _DIV_FENCE.finditer(text, at):
        depth += 1 if fence[1].strip() else -1
        if not depth:
            return fence.end()
    return None
