"""Numbers with units."""

import re
from functools import cache

from avtts_frontend.normalise.numerals import NUMBER, SCALES, decimal, fraction, plural
from avtts_frontend.normalise.rules import (
    Match,
    followed,
    full_stop,
    is_attribute,
    is_plural,
    preceded,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.vocabulary import LABELS, table, word_set

UNITS = table("""% percent, ‰ per mille, ° degree, °C degree Celsius, °F degree Fahrenheit,
    deg degree, km kilometer, m meter, cm centimeter, mm millimeter, μm micrometer, nm nanometer,
    mi mile, yd yard, ft foot, in inch, ha hectare, kg kilogram, g gram, mg milligram, μg microgram,
    mcg microgram, t ton, lb pound, oz ounce, l liter, L liter, ml milliliter, cl centiliter,
    dl deciliter, μl microliter, cc C. C., gal gallon, qt quart, pt point, tsp teaspoon,
    tbsp tablespoon, floz fluid ounce, s second, sec second, ms millisecond, μs microsecond,
    ns nanosecond, min minute, h hour, hr hour, wk week, mo month, yr year, mph mile per hour,
    kph kilometer per hour, kmh kilometer per hour, mpg mile per gallon, kn knot,
    rpm revolution per minute, bpm beat per minute, fps frame per second, wpm word per minute,
    dpi dot per inch, ppm part per million, ppb part per billion, psi pound per square inch,
    Hz hertz, khz kilohertz, mhz megahertz, ghz gigahertz, W watt, mW milliwatt, kw kilowatt,
    MW megawatt, GW gigawatt, Wh watt hour, kwh kilowatt hour, mwh megawatt hour, gwh gigawatt hour,
    twh terawatt hour, V volt, mV millivolt, kv kilovolt, A amp, mA milliamp, mah milliamp hour,
    Ah amp hour, Ω ohm, kΩ kilo ohm, MΩ mega ohm, μF microfarad, J joule, kj kilojoule,
    MJ megajoule, cal calorie, kcal kilocalorie, eV electron volt, N newton, Nm newton meter,
    Pa pascal, kpa kilopascal, hpa hectopascal, MPa megapascal, atm atmosphere,
    mmhg millimeter of mercury, hp horsepower, db decibel, mol mole, mmol millimole, px pixel,
    MP megapixel, kb kilobyte, mb megabyte, gb gigabyte, tb terabyte, PB petabyte, Mb megabit,
    Gb gigabit, kib kibibyte, mib mebibyte, gib gibibyte, kbit kilobit, mbit megabit, gbit gigabit,
    bps bit per second, kbps kilobit per second, mbps megabit per second, gbps gigabit per second,
    c cup, pc piece, pct percent, req request, rad radian""")
"""A symbol in lower case of two letters or more stands for every case that has no entry."""

_UNIT = (
    r"°(?: ?[CF]\b)?|[%‰]"
    r"|(?:(?:sq|cu|fl)\.? ?)?[A-Za-zμΩ]{1,5}(?:[²³]|\^?[23]\b)?(?![^\W¹]|'[a-z])"
)
PER = r"(?: ?/ ?([A-Za-zμ]{1,12}[²³2]?)\b)?"
"""A pattern for the "/month" that may follow an amount. Its group is for `per`."""

_FULL_NAMES = word_set("""mile meter inch foot kilometer pound hour minute second day week year cup
    teaspoon tablespoon ounce pint quart gallon liter acre""")
_TEMPERATURES = table("F Fahrenheit, C Celsius")
_SHORT_SCALES = table("M million, m million, mn million, B billion, bn billion")
_NOT_UNITS = word_set("MS Ms MI MA PA MO Mo PC PCs PT Ha NM ATM ATMs HR HRs")
_NUMBERED = LABELS | word_set("seat apt apt. apartment room flat")
_TAKE_PERIOD = word_set(
    "c in ft yd yds mi lb lbs oz gal qt tsp tbsp sec secs min mins hr hrs wk mo yr yrs"
)


def unit_name(symbol: str) -> str | None:
    """The singular name of a unit's symbol, such as "km²"."""
    parts = re.fullmatch(r"(?:(sq|cu)\.? ?)?(.+?)\^?([²³23]?)", symbol)
    if not parts:
        return None
    base = re.sub("[. ]", "", parts[2])
    name = UNITS.get(base) or (len(base) > 1 and UNITS.get(base.lower()))
    if not name and base.endswith("s") and len(base) > 2 and base not in ("ins", "has"):
        name = UNITS.get(base[:-1].lower())
    name = name or (base if parts[1] and base.removesuffix("s") in _FULL_NAMES else None)
    power = parts[1] or parts[3]
    if not name or not power:
        return name or None
    if name == "second":
        return "second squared"
    return ("square " if power in ("sq", "²", "2") else "cubic ") + name.removesuffix("s")


def is_unit(word: str) -> bool:
    """Whether a word, after a number, is the symbol or the name of what that measures."""
    name = word.lower().replace("tre", "ter")
    return word != "in" and bool(unit_name(word) or name in _unit_words())


@cache
def _unit_words() -> frozenset[str]:
    others = "dollar euro cent rupee am pm k square cubic celsius fahrenheit kelvin byte bit"
    names = {name.split()[0].lower() for name in UNITS.values()} | _FULL_NAMES
    names |= {*others.split(), *SCALES.split("|")}
    return frozenset(names | set(map(plural, names)))


def per(symbol: str | None) -> str:
    """What is said for the group of `PER`."""
    if not symbol:
        return ""
    return "per " + (unit_name(symbol) or {"d": "day"}.get(symbol) or symbol.rstrip("²³2"))


def _counted(match: Match, amount: str, name: str) -> str:
    """A unit's name in the singular or the plural, as its amount and its place call for."""
    is_one = amount == "1" and not preceded(match, r"\d ?[-–] ?")
    return name if is_one or (is_attribute(match) and match[0][-1] != ".") else plural(name)


@rule("digit", r"""(\d\d?)['′](?:[ -]?(\d\d?(?:\.\d)?)(?:["″]|''|(?![\w']))|(?![\w']))""")
def _feet_and_inches(match: Match) -> str | None:
    if preceded(match, "° ?"):
        return f"{decimal(match[1])} minutes " + (
            f"{decimal(match[2])} seconds" if match[2] else ""
        )
    if preceded(match, "[A-Z]"):
        return None  # A quarter of a year, as in "Q1'24".
    if match[2]:
        return f"{decimal(match[1])} foot {decimal(match[2])}"
    is_quoted = preceded(match, r"(?<!\w)'.*")
    return None if is_quoted else f"{decimal(match[1])} {_counted(match, match[1], 'foot')}"


def _part_of(top: str, bottom: str, name: str) -> str:
    """Such as "half an inch" and "three quarters of a cup"."""
    words = fraction(int(top), int(bottom))
    article = "an" if name.startswith(("inch", "ounce", "hour", "amp", "acre")) else "a"
    return f"half {article} | {name}" if words == "one half" else f"{words} of {article} | {name}"


@rule("digit", r"(?<![\d/])([1-7])/([2-8]) (?:(an?)|([a-z]{3,10}?)s?)\b(?!-)")
def _part_of_named_unit(match: Match) -> str | None:
    if match[3]:
        return f"half | {match[3]}" if match[0].startswith("1/2") else None
    is_part = match[4] in _FULL_NAMES and match[1] < match[2] and not is_attribute(match)
    return _part_of(match[1], match[2], match[4]) if is_part else None


@rule("digit", r"(\d{1,3}) ?(?:degrees )?([FC])\b(?![-+#&/']|\.\w)")
def _temperature(match: Match) -> str | None:
    is_cued = preceded(match, r"\b(?:to|at|of|is|was|about|around|above|below) -?")
    if "degrees" not in match[0] and not (is_cued and len(match[1]) > 1):
        return None
    name = f"degree {_TEMPERATURES[match[2]]}"
    return f"{decimal(match[1])} | {_counted(match, match[1], name)}"


@rule("digit", rf'(?:(?:(\d\d?)[ -])?(\d\d?)/([248]|16|32)|({NUMBER}))(?:″|"(?!\w))')
def _inches(match: Match) -> str | None:
    whole, top, bottom, amount = match.groups()
    quote = match.string.rfind('"', max(0, match.start() - 200), match.start())
    is_quoted = quote >= 0 and match.string[quote - 1 : quote] in " (["
    if match[0].endswith('"') and (is_quoted or len(amount or "") > 3):
        return None
    if not (amount or whole or is_attribute(match)):
        return _part_of(top, bottom, "inch")
    words = decimal(amount) if amount else fraction(int(top), int(bottom), whole)
    name = _counted(match, amount, "inch")
    return f"{words.removesuffix('s') if name == 'inch' else words} {name}"


@rule(
    "digit sign",
    rf"(?:(?:(?P<whole>\d{{1,3}}) )?(?P<top>\d\d?)/(?P<bottom>[2-9]|16|32)"
    rf"|(?P<amount>{NUMBER})(?P<scale> (?:{SCALES}))?)"
    rf"(?P<gap>[ -]?)(?P<symbol>{_UNIT})(?P<rest>{PER}(?:\.(?![\w.,;]))?)",
)
def _measure(match: Match) -> str | None:
    name, amount, below = unit_name(match["symbol"]), match["amount"], match[9]
    if not name or not _is_unit(match):
        return None
    if amount:
        words = decimal(amount) + (f" | {match['scale']}" if match["scale"] else "")
    else:
        words = fraction(int(match["top"]), int(match["bottom"]), match["whole"])
    if match["gap"] == "-":
        pass
    elif amount or match["whole"]:
        name = _counted(match, f"{amount}{match['scale'] or ''}", name)
    elif name.isalpha() and name != "percent" and not is_attribute(match):
        words, name = _part_of(match["top"], match["bottom"], name).split(" | ")
    may_go_on = (below or match["symbol"].split()[-1]).lower() in _TAKE_PERIOD
    stop = full_stop(match, before_names=True) if may_go_on else " ." * match[0].endswith(".")
    return f"{words} | {name} {per(below)}{stop}"


def _is_unit(match: Match) -> bool:
    """Whether letters that could be a unit are one here."""
    symbol, gap, has_period = match["symbol"], match["gap"], match[0].endswith(".")
    if preceded(match, "[A-Za-wyz]|[A-Z]-") and symbol.isalpha():
        return False  # It is the end of a name, such as "B2m".
    if symbol.lower() == "in":
        is_length = preceded(match, r"\b(?:ft\.?|x|by) ") and (has_period or not word_after(match))
        is_length |= followed(match, " [a-z]" if has_period else r" (?:x|long|wide|tall|thick)\b")
        return not gap or is_length
    if len(symbol) > 1 or not symbol.isascii() or not symbol.isalpha():
        return symbol not in _NOT_UNITS
    if gap == "-" or word_before(match).lower() in _NUMBERED:
        return False
    if symbol == "c":
        return bool(gap) and has_period and followed(match, " [a-z]")
    if symbol == "A":
        return not gap and ("." in (match["amount"] or "") or followed(match, " (?:fuse|charger)"))
    if symbol == "s":  # Or else a plural, as in "747s".
        return bool(gap) or not (
            re.fullmatch(r"[\d,]{3,}s\.?", match[0]) or preceded(match, "the ")
        )
    if symbol == "m":  # Or else millions.
        return bool(gap) or has_period or not is_plural(word_after(match))
    return symbol.islower() or not followed(match, " [A-Za-z]" if has_period and gap else "-")


@rule("letter", rf"(?<=[\d⁰¹²³⁴-⁹] )({_UNIT}){PER}")
def _unit_after_formula(match: Match) -> str | None:
    """The unit of an amount that another rule has read: "120/80 mmHg" and "3e8 m/s"."""
    name = unit_name(match[1])
    is_clear = match[2] or (len(match[1]) > 1 and match[1].lower() != "in")
    is_formula = preceded(match, r"\d(?:[eE^/]-?\d+|[⁻⁰¹²³⁴-⁹]+) ")
    if not (name and is_clear and is_formula) or match[1] in _NOT_UNITS:
        return None
    return f"{plural(name)} {per(match[2])}"


@rule("digit", rf"({NUMBER})/([A-Za-zμ]{{1,12}}[²³]?)\b")
def _rate(match: Match) -> str | None:
    is_unit = unit_name(match[2]) or (match[2].islower() and len(match[2]) > 2)
    return f"{decimal(match[1])} {per(match[2])}" if is_unit else None


@rule("digit", rf"({NUMBER})(?:(M|m|B|mn)| ?(bn))\b")
def _short_scale(match: Match) -> str | None:
    is_count = match[3] or "." in match[1] or is_plural(word_after(match))
    return f"{decimal(match[1])} {_SHORT_SCALES[match[2] or match[3]]}" if is_count else None
