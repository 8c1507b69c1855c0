"""Readings that SSML's `say-as` asks for."""

import re
import unicodedata

from avtts_frontend.characters import GREEK, fold_text, plain_letters
from avtts_frontend.normalise.codes import telephone
from avtts_frontend.normalise.dates import date, year
from avtts_frontend.normalise.money import CURRENCIES
from avtts_frontend.normalise.numerals import NUMBER, cardinal, decimal, digits, fraction, ordinal
from avtts_frontend.normalise.roman import roman_value
from avtts_frontend.normalise.rules import spell
from avtts_frontend.normalise.times import clock, count
from avtts_frontend.normalise.web import SIGN_NAMES

_SPELLING = ("characters", "spell-out", "verbatim", "letters", "digits", "number_digit")
_AS_USUAL = ("unit", "currency", "address", "url", "email", "interjection", "name")
KINDS = (
    *(*_SPELLING, *_AS_USUAL, "cardinal", "number", "ordinal", "fraction", "date", "time"),
    *("duration", "telephone", "expletive", "bleep"),
)


def say_as(content: str, kind: str, layout: str) -> str | None:
    """What is said for `content`, or None where the usual reading serves or it is not that kind."""
    if kind in ("expletive", "bleep"):
        return "beep"
    if kind in _SPELLING or (kind, layout) == ("number", "digits"):
        return " ".join(map(_character, unicodedata.normalize("NFC", content)))
    content = fold_text(content).strip()
    if kind in ("time", "duration"):
        return _time(content, layout, is_duration=kind == "duration")
    if kind == "telephone":
        return telephone(plain_letters(content))
    if kind == "date":
        return _date(content, layout)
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
    if re.fullmatch(r"\?{4}\d{4}|\d{6}\?\?", content):  # Polly's way to leave out a part.
        order = "md" if content[0] == "?" else "ym"
        content = f"{content.strip('?')[:-2]}-{content.strip('?')[-2:]}"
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


def _character(character: str) -> str:
    plain = fold_text(character).strip()
    if plain_letters(plain).isalpha() and plain_letters(plain).isascii():
        return spell(plain_letters(plain))
    if character.isspace():
        return ","
    named = (
        digits(plain) or SIGN_NAMES.get(plain) or CURRENCIES.get(plain) or GREEK.get(plain.lower())
    )
    return named or re.sub("[^a-z]", " ", unicodedata.name(character, "").lower())


def _time(content: str, layout: str, is_duration: bool) -> str | None:
    """A time of day, or a length of time such as 1'21" or one whose layout is "ms"."""
    if length := re.fullmatch(r"""(\d{1,4})'(?: ?(\d\d?)(?:"|'')?)?""", content):
        content, layout, is_duration = ":".join(filter(None, length.groups())), "ms", True
    parts = re.fullmatch(r"(?i)(\d{1,4}(?:[:.]\d\d?){0,2}) ?(?:([ap])\.?(?:m\.?)?)?", content)
    if not parts:
        return None
    fields = re.split("[:.]", parts[1])
    units = [unit for unit in ("hour", "minute", "second") if unit[0] in (layout or "hms")]
    if is_duration or (units and units[0] != "hour"):
        counts = zip(map(int, fields), units, strict=False)
        return " ".join(count(number, unit) for number, unit in counts if number) or "zero"
    if len(fields[0]) > 2:
        fields = [fields[0][:-2], fields[0][-2:]]
    hour, minute, second = map(int, [*fields, "0", "0"][:3])
    half = parts[2] or ""
    if "12" in layout and (hour > 12 or not hour):
        hour, half = hour % 12 or 12, "p" if hour else "a"
    words = clock(hour, minute, bool(half))
    if "24" in layout and not half and not minute:
        words = f"{cardinal(hour)} hundred"
    words += " and " + count(second, "second") if second else ""
    return f"{words} {spell(half + 'm')}" if half else words
