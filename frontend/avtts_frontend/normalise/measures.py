"""Numbers with units."""

import re

from avtts_frontend.normalise.numerals import NUMBER, SCALES, cardinal, decimal, fraction, plural
from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    full_stop,
    is_attribute,
    is_plural,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.vocabulary import FUNCTION_WORDS, LABELS, table, word_set

UNITS = table("""% percent, ‰ per mille, ° degree, °C degree Celsius, °F degree Fahrenheit,
    deg degree, km kilometer, m meter, cm centimeter, mm millimeter, μm micrometer, nm nanometer,
    mi mile, yd yard, ft foot, in inch, ha hectare, kg kilogram, g gram, mg milligram, μg microgram,
    mcg microgram, t ton, lb pound, oz ounce, l liter, L liter, ml milliliter, cl centiliter,
    dl deciliter, μl microliter, cc C. C. 's, gal gallon, qt quart, pt point, tsp teaspoon,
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
    pc piece, pct percent""")
"""A symbol in lower case of two letters or more stands for every case that has no entry."""

_UNIT = r"(?:°(?: ?[CF]\b)?|[%‰]|(?:(?:sq|cu|fl)\.? ?)?[A-Za-zμΩ]{1,5}(?:[²³]|\^?[23]\b)?(?![^\W¹]|'[a-z]))"
PER = r"(?: ?/ ?([A-Za-zμ]{1,12}[²³2]?)\b)?"
"""A pattern for the "/month" that may follow an amount. Its group is for `per`."""

_FULL_NAMES = word_set("mile meter inch foot kilometer pound hour minute second day week year")
_SHORT_SCALES = table("M million, m million, mn million, B billion, bn billion")
_AFTER_INCHES = word_set("x by long wide tall high thick deep")
_TAKE_PERIOD = word_set(
    "in ft yd mi lb lbs oz gal qt tsp tbsp sec secs min mins hr hrs wk mo yr yrs"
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


def per(symbol: str | None) -> str:
    """What is said for the group of `PER`."""
    if not symbol:
        return ""
    return "per " + (unit_name(symbol) or {"d": "day"}.get(symbol) or symbol.rstrip("²³2"))


@rule("digit", r"""(\d\d?)['′](?:[ -]?(\d\d?(?:\.\d)?)(?:["″]|''|(?![\w']))|(?![\w']))""")
def _feet_and_inches(match: Match) -> str | None:
    if "°" in before(match)[-3:]:
        seconds = f"{decimal(match[2])} seconds" if match[2] else ""
        return f"{cardinal(int(match[1]))} minutes {seconds}"
    if match[2]:
        return f"{cardinal(int(match[1]))} foot {decimal(match[2])}"
    if re.search(r"(?<!\w)'", before(match)):
        return None
    return (
        f"{cardinal(int(match[1]))} {'foot' if match[1] == '1' or is_attribute(match) else 'feet'}"
    )


@rule("digit", rf'({NUMBER})(?:″|"(?!\w))')
def _inches(match: Match) -> str | None:
    is_quoted = re.search(
        r'(?:^|[ (])"[^"]*$', match.string[max(0, match.start() - 400) : match.start()]
    )
    if match[0].endswith('"') and (is_quoted or len(match[1]) > 4):
        return None
    return f"{decimal(match[1])} {'inch' if match[1] == '1' or is_attribute(match) else 'inches'}"


@rule(
    "digit sign",
    rf"(?:(?:(\d{{1,3}}) )?(\d\d?)/([2-9]|16|32)|({NUMBER})(?: ({SCALES}))?)([ -]?)({_UNIT}){PER}(\.(?![\w.]))?",
)
def _measure(match: Match) -> str | None:
    whole, top, bottom, amount, scale, gap, symbol, below, period = match.groups()
    name = unit_name(symbol)
    if (
        not name
        or (before(match)[-1:].isalpha() and before(match)[-1] != "x")
        or not _is_unit(match, symbol, gap)
    ):
        return None
    if symbol == "m" and not gap and is_plural(word_after(match)) and not period:
        return None
    singular = gap == "-" or (
        amount == "1" and not scale and not re.search(r"\d ?[-–] ?$", before(match))
    )
    if not (singular or (is_attribute(match) and not period) or name == "per mille"):
        name = (
            name
            if name.endswith("'s")
            else plural(name).replace("second squareds", "seconds squared")
        )
    if amount:
        words = f"{decimal(amount)} | {scale}" if scale else decimal(amount)
    elif whole:
        words = f"{cardinal(int(whole))} and {fraction(int(top), int(bottom))}".replace(
            "one half", "a half"
        )
    else:
        name = unit_name(symbol) or name
        article = "an" if name.startswith(("inch", "ounce", "hour", "amp")) else "a"
        words = fraction(int(top), int(bottom))
        if gap != "-" and not is_attribute(match) and name.isalpha() and name != "percent":
            words = f"half {article}" if words == "one half" else f"{words} of {article}"
    may_go_on = (below or symbol.split()[-1]).lower() in _TAKE_PERIOD
    stop = full_stop(match, before_names=True) if may_go_on else " ." * bool(period)
    return f"{words} | {name} {per(below)}{stop}"


def _is_unit(match: Match, symbol: str, gap: str) -> bool:
    """Whether letters that could be a unit are one here."""
    following = word_after(match)
    if symbol.lower() == "in":
        if match[9]:
            return (
                not gap
                or bool(following[:1].islower())
                or word_before(match) in ("x", "by", "ft", "ft.", "is")
            )
        return not gap or following in _AFTER_INCHES or word_before(match) in ("ft", "ft.")
    if len(symbol) > 1:
        return symbol not in (
            "MS",
            "Ms",
            "MI",
            "MA",
            "PA",
            "MO",
            "HP",
            "PC",
            "PCs",
            "PT",
            "Ha",
            "Mo",
            "NM",
            "ATM",
            "ATMs",
            "HR",
        ) or (symbol == "HP" and not following)
    if not symbol.isalpha() or symbol == "Ω":
        return True
    if word_before(match).lower().rstrip(".") in LABELS | {
        "seat",
        "apt",
        "apartment",
        "room",
        "flat",
    }:
        return False
    if symbol == "A":
        return not gap and (
            not following or following in FUNCTION_WORDS or following in ("fuse", "charger")
        )
    if symbol == "s":
        is_count = "." not in match[0][:-1] and len(match[4] or "") > 2
        return bool(gap) or not (is_count or word_before(match) in ("the", "and", "of", "all"))
    return gap != "-" and not (
        symbol.isupper() and ((match[9] and following) or after(match)[:1] == "-")
    )


@rule("digit", rf"({NUMBER})/([A-Za-zμ]{{1,12}}[²³]?)\b")
def _rate(match: Match) -> str | None:
    is_unit = unit_name(match[2]) or (match[2].islower() and len(match[2]) > 2)
    return f"{decimal(match[1])} {per(match[2])}" if is_unit else None


@rule("digit", rf"({NUMBER})(?:(M|m|B|mn)| ?(bn))\b")
def _short_scale(match: Match) -> str | None:
    is_count = match[3] or "." in match[1] or is_plural(word_after(match))
    return f"{decimal(match[1])} {_SHORT_SCALES[match[2] or match[3]]}" if is_count else None
