"""Numbers in words."""

import re

from avtts_frontend.vocabulary import sequence, table

NUMBER = r"(?:(?:[1-9]\d{0,2}(?:,\d{3}){1,6}(?!\d)|\d{1,40})(?:\.\d{1,40})?|(?<![\w.])\.\d{1,40})"
"""A pattern for an integer or a decimal, with or without commas."""
SCALES = "thousand|million|billion|trillion"

_SMALL = sequence("""zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""")
_TENS = sequence("zero ten twenty thirty forty fifty sixty seventy eighty ninety")
_THOUSANDS = sequence("one thousand million billion trillion quadrillion quintillion")
_ORDINALS = table("""one first, two second, three third, five fifth, eight eighth, nine ninth,
    twelve twelfth""")
_PLURALS = table("foot feet, half halves, ty ties, x xes, ch ches, krona kronor, krone kroner")
_UNCOUNTED = sequence("hertz horsepower percent mille squared yen won yuan baht rand .")
_MAX_CARDINAL = 3 * len(_THOUSANDS)
"""Digits. Longer numbers are read one digit at a time."""


def cardinal(number: int, joint: str = "and ") -> str:
    """A whole number. Only a last part below a hundred has `joint` before it."""
    if number < 20:
        return _SMALL[number]
    if number < 100:
        return _TENS[number // 10] + f" {_SMALL[number % 10]}" * (number % 10 > 0)
    power = (len(str(number)) - 1) // 3
    count, rest = divmod(number, 1000**power if power else 100)
    words = f"{cardinal(count, '')} {_THOUSANDS[power] if power else 'hundred'}"
    return f"{words} {joint * (rest < 100)}{cardinal(rest, joint)}" if rest else words


def ordinal(number: int) -> str:
    *words, last = cardinal(number, "").split()
    return " ".join([*words, _ORDINALS.get(last) or re.sub("y$", "ie", last) + "th"])


def digits(written: str) -> str:
    """Each digit by itself."""
    return " ".join(_SMALL[int(digit)] for digit in written if digit.isdecimal())


def decimal(written: str) -> str:
    """Anything that matches `NUMBER`."""
    whole, _, part = written.replace(",", "").partition(".")
    is_amount = 0 < len(whole) <= _MAX_CARDINAL and (whole[0] != "0" or len(whole) == 1)
    words = cardinal(int(whole)) if is_amount else digits(whole)
    return f"{words} point {digits(part)}".strip() if part else words


def in_pairs(written: str) -> str:
    """Up to four digits as years, times and house numbers are said: "nineteen oh five"."""
    if len(written) > 4 or written[0] == "0":
        return digits(written)
    high, low = divmod(int(written), 100)
    if not high or (high % 10 == 0 and low < 10):
        return cardinal(int(written), "")
    return f"{cardinal(high)} {two_digits(low) or 'hundred'}"


def two_digits(number: int) -> str:
    """The end of a year or a time: "oh five", "fifteen", and nothing for 0."""
    return "" if not number else "oh " * (number < 10) + cardinal(number)


def plural(words: str) -> str:
    """The plural of a number or a unit: "nineteen eighties", "miles per hour"."""
    head, *rest = re.split("(?= per | of | Celsius| Fahrenheit)", words, maxsplit=1)
    if head.endswith(_UNCOUNTED):
        return words
    ending = next((ending for ending in _PLURALS if head.endswith(ending)), "")
    return head.removesuffix(ending) + _PLURALS.get(ending, "s") + "".join(rest)


def fraction(top: int, bottom: int, whole: str | None = None) -> str:
    """Such as "two thirds", or with a whole number "one and a half"."""
    name = {2: "half", 4: "quarter"}.get(bottom) or ordinal(bottom)
    name = name.removeprefix("one ") if bottom in (100, 1000) else name
    count = "a" if whole and top == 1 and bottom <= 6 else cardinal(top)
    return (
        f"{decimal(whole)} and " if whole else ""
    ) + f"{count} {plural(name) if top != 1 else name}"
