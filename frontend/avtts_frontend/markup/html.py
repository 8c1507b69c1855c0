"""What HTML's elements mean to someone who reads a page aloud."""

import re
from collections.abc import Mapping
from html import unescape

from avtts_frontend.vocabulary import word_set

TAG = re.compile(
    r"<(?P<closing>/?)(?P<name>[A-Za-z][\w:.-]{0,40}+)"
    r"(?P<attributes>(?:\s*+(?<=[\s\"'])[^\s\"'<>/=]++"
    r"(?:\s*+=\s*+(?:\"[^\"]*+\"|'[^']*+'|“[^”<>]*+”|(?:[^\s\"'<>/]|/(?!>))++))?+)*+)\s*+(?P<empty>/?)>"
)
_ATTRIBUTE = re.compile(r"([^\s=]+)(?:\s*=\s*(?:\"([^\"]*)\"|'([^']*)'|“([^”]*)”|(\S+)))?")

HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
PARAGRAPHS = HEADINGS | word_set("""p div section article main header footer aside nav blockquote
    ul ol dl table figure details hr pre body center address form fieldset""")
LINES = word_set("li dt dd tr caption figcaption summary legend")
CELLS = word_set("td th")
CODE = word_set("code samp tt pre")
EMPHASIS = {"em": "moderate", "i": "moderate", "strong": "strong", "b": "strong"}
VOID = word_set("area base br col embed hr img input link meta param source track wbr")
RAW = word_set("style script textarea title")
"""No tag inside these is one."""
_HIDDEN = RAW | word_set("""head template noscript svg iframe object canvas video del s strike rt rp
    select button nav dialog think thinking""")
_AROUND_PAGES = word_set("footer aside")
KNOWN = (
    PARAGRAPHS | LINES | CELLS | CODE | VOID | _HIDDEN | {*EMPHASIS}
    | word_set("""html a span u ins mark small big sub sup kbd var abbr cite dfn q time font label
    thead tbody tfoot colgroup picture ruby audio math""")
)  # fmt: skip
FLAGS = word_set("hidden open controls autoplay loop muted checked disabled async defer nowrap")
"""Attributes that need no value."""

_HIDDEN_CLASSES = word_set("""sr-only visually-hidden screen-reader-text d-none headerlink noprint
    mw-editsection reference skip-link navbox katex-html line-through
    invisible is-hidden visuallyhidden""")
_HIDDEN_ROLES = word_set("navigation banner contentinfo search dialog doc-noteref")


def attributes_of(tag: re.Match[str]) -> dict[str, str]:
    found = _ATTRIBUTE.findall(tag["attributes"])
    return {name.lower(): unescape("".join(value)) for name, *value in found}


def is_hidden(name: str, attributes: Mapping[str, str], in_page: bool) -> bool:
    """Whether an element is unseen, struck out, or no part of what a page says, CSS apart."""
    classes = attributes.get("class", "").split()
    return (
        name in _HIDDEN
        or (in_page and name in _AROUND_PAGES)
        or "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or attributes.get("role") in _HIDDEN_ROLES
        or not _HIDDEN_CLASSES.isdisjoint(classes)
        or ("hidden" in classes and not any(":" in name for name in classes))
    )
