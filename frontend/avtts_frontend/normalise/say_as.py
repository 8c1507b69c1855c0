"""Readings that SSML's `say-as` asks for."""

import re

from avtts_frontend.characters import fold_text, plain_letters
from avtts_frontend.errors import TextError
from avtts_frontend.normalise.codes import telephone
from avtts_frontend.normalise.dates import date, year
from avtts_frontend.normalise.numerals import NUMBER, decimal, digits, fraction, ordinal
from avtts_frontend.normalise.roman import roman_value
from avtts_frontend.normalise.rules import spell
from avtts_frontend.normalise.web import SIGN_NAMES

_SPELLING = ("characters", "spell-out", "verbatim", "letters", "digits")
_AS_USUAL = ("time", "unit", "currency", "address", "url", "email", "interjection")
_KINDS = (*_SPELLING, "cardinal", "number", "ordinal", "fraction", "date", "telephone", *_AS_USUAL)


def say_as(content: str, kind: str, layout: str) -> str | None:
    """What is said for `content`, or None where the usual reading serves or it is not that kind."""
    kind = kind.strip().lower()
    if kind not in _KINDS:
        raise TextError(f'<say-as> cannot interpret as "{kind}". Use {", ".join(_KINDS)}.')
    content = fold_text(content).strip()
    if kind in _SPELLING or (kind, layout) == ("number", "digits"):
        characters = re.findall("[a-z]|[^a-z]", plain_letters(content))
        return " ".join(
            spell(c) if c.isalpha() and c.isascii() else digits(c) or SIGN_NAMES.get(c, "")
            for c in characters
        )
    if kind == "telephone":
        return telephone(plain_letters(content))
    if kind == "date":
        return _date(content, layout.lower())
    parts = re.fullmatch(r"(?:(\d{1,9})[+ ])?(\d{1,9})/([1-9]\d{0,8})", content)
    if kind == "fraction" and parts:
        return fraction(int(parts[2]), int(parts[3]), parts[1])
    content = str(roman_value(content.upper()) or content)
    if kind == "ordinal" and re.fullmatch(r"\d[\d,]{0,18}", content):
        return ordinal(int(content.replace(",", "")))
    if kind in ("cardinal", "number") and (
        signed := re.fullmatch(f"(-?)0*?(?!0\\d)({NUMBER})", content)
    ):
        return "minus " * len(signed[1]) + decimal(signed[2])
    return None


def _date(content: str, layout: str) -> str | None:
    """A date whose layout is such as "dmy" or "yyyymmdd"."""
    order = "".join(dict.fromkeys(re.findall("[dmy]", layout)))
    if re.fullmatch(r"\d{8}", content):
        order = order if len(order) == 3 else "ymd"
        sizes = "".join(r"(\d{4})" if field == "y" else r"(\d\d)" for field in order)
        content = re.sub(sizes, r"\1-\2-\3", content)
    fields = re.split("[-/. ]", content)
    if len(fields) != len(order) or not all(re.fullmatch(r"\d{1,4}", field) for field in fields):
        return None
    parts = dict(zip(order, fields, strict=True))
    if "m" in parts:
        return date(int(parts["m"]), int(parts.get("d", 0)), parts.get("y", ""), order[0] == "d")
    return (
        year(content) if order == "y" else f"the {ordinal(int(content))}" if order == "d" else None
    )
