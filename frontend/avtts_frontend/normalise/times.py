"""Times of day, and durations."""

import re

from avtts_frontend.normalise.numerals import cardinal, decimal, plural, two_digits
from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    full_stop,
    rule,
    spell,
    word_after,
    word_before,
)

_HALF = r"(?i: ?([ap])(?:\.m\.?|m\b|\. m\.))"
_ZONE = r"(?i: ?([ecmp]\.?[sd]\.?t|gmt|utc)\b)?"


def clock(hour: int, minute: int, has_half: bool) -> str:
    if minute or has_half:
        return f"{cardinal(hour)} {two_digits(minute)}"
    return "midnight" if not hour else cardinal(hour) + (" o'clock" if hour <= 12 else " hundred")


@rule("digit", rf"([01]?\d|2[0-4])(?:[:.]?([0-5]\d)(?::([0-5]\d))?)?{_HALF}{_ZONE}(?![A-Za-z])")
def _with_half_of_day(match: Match) -> str:
    words = clock(int(match[1]), int(match[2] or 0), has_half=True)
    if seconds := int(match[3] or 0):
        words += f" and {count(seconds, 'second')}"
    goes_on = re.fullmatch(r"\w+day|Eastern|Central|Mountain|Pacific", word_after(match))
    stop = "" if goes_on else full_stop(match, before_names=True)
    return f"{words} | {spell(match[4] + 'm' + (match[5] or ''))}{stop}"


@rule("digit", r"(\d\d?):([0-5]\d):([0-5]\d)(\.\d{1,9})?(Z?)\b(?!:\d)")
def _with_seconds(match: Match) -> str:
    hours, minutes, seconds = (int(match[group]) for group in (1, 2, 3))
    last = f"{decimal(f'{seconds}{match[4]}')} seconds" if match[4] else count(seconds, "second")
    words = f"{count(minutes, 'minute')} and {last} {spell('UTC' * len(match[5]))}"
    return f"{count(hours, 'hour')} {words}" if hours else words


@rule("digit", r"(\d\d?):([0-5]\d\.\d{1,3})\b(?!\.\d)")
def _race_time(match: Match) -> str:
    return f"{count(int(match[1]), 'minute')} {decimal(match[2].removeprefix('0'))} seconds"


@rule("digit", r"(\d{1,3}):([0-5]\d)(?!\d|:\d)")
def _time_of_day(match: Match) -> str | None:
    hour, minute = int(match[1]), int(match[2])
    if word_after(match) in ("ratio", "scale", "split") or word_before(match, 2) == "ratio":
        return None
    # "9:00-11:00 a.m." and "9:00 o'clock" say the rest themselves.
    is_said = re.match(rf" o'clock| ?(?:[-–]|to) ?\d\d?(?::\d\d)?{_HALF}", after(match))
    words = clock(hour, minute, bool(is_said))
    return "oh " * (match[1][0] == "0" and minute > 0 and "hours" in after(match)[:6]) + words


@rule("digit", r"(2[0-3]|1?\d)\.([0-5][05])\b(?!\.\d|%)")
def _time_with_period(match: Match) -> str | None:
    cued = re.search(
        r"(?i)\b(?:meet|start|begin|open|close|arrive|leave|end|you)(?:s|e?d) at $", before(match)
    )
    cued = cued or re.search(r"(?:^|[.?!] )At $", before(match))
    cued = cued or re.match(r" (?:in the (?:morning|afternoon|evening)|tonight)\b", after(match))
    return clock(int(match[1]), int(match[2]), has_half=False) if cued else None


@rule("digit", r"(?=\d+[hm] ?\d+[ms])(?:(\d{1,3})h ?)?(\d\d?)m(?:in)?(?: ?(\d\d?)s)?\b")
def _duration(match: Match) -> str:
    parts = zip(match.groups(), ("hour", "minute", "second"), strict=True)
    return " ".join(count(int(number), unit) for number, unit in parts if number)


def count(number: int, unit: str) -> str:
    return f"{cardinal(number)} {unit if number == 1 else plural(unit)}"
