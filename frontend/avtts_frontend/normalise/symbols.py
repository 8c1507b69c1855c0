"""Signs that are said: arithmetic, ranges, slashes, and the rest of the keyboard."""

import re

from avtts_frontend.normalise.money import CURRENCIES
from avtts_frontend.normalise.numerals import decimal, plural
from avtts_frontend.normalise.rules import Match, after, before, rule, word_after, word_before
from avtts_frontend.vocabulary import FUNCTION_WORDS, PRONOUNS, table, word_set

_SIGNS = table("""& and, && and, @ at, % percent, ‰ per mille, + plus, ++ plus plus, = equals,
    == equals, != is not equal to, ≠ is not equal to, ≈ approximately, <= less than or equal to,
    ≤ less than or equal to, >= greater than or equal to, ≥ greater than or equal to,
    ± plus or minus, +/- plus or minus, ÷ divided by, √ the square root of, ∞ infinity, ° degrees,
    § section, §§ sections, ¶ paragraph, °C degrees Celsius, °F degrees Fahrenheit""")
_ALTERNATIVES = PRONOUNS | word_set("his her hers yes no true false either or sir madam")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_ENDS_AMOUNT = re.compile(
    r"""(?:\d(?:st|nd|rd|th|'?s|[%°"']|°[CF]| ?[AaPp]\.?[Mm]\.?|[a-zA-Z]{1,2})?|noon)( ?)$"""
)
_CALENDAR = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"


@rule("sign", r"(?<![^ ])(?:[:;=][-']?[()DPpO/|\]]+|</?3+|\^_*\^|-_-)(?![^ .,!?])")
def _emoticon(match: Match) -> str | None:
    return None if match[0] == "<3" and re.match(r" (?!you|u\b)[a-z]|\.\d", after(match)) else ""


@rule("sign", r"(?<![^ (])'(em|cause|til|n)\b'?")
def _elided(match: Match) -> str | None:
    return (
        None if match[0] == "'cause'" else {"n": "and", "til": "till"}.get(match[1], "'" + match[1])
    )


@rule("sign", r"(?<=[a-z])\((e?s)\)")
def _optional_plural(_: Match) -> str:
    return "'s"


@rule("sign", r"[-–](?![-–])")
def _dash(match: Match) -> str | None:
    left, right = before(match), after(match)
    if re.match(r"[$£€¥]?\.?\d", right) and re.search(r"(?:^|[ (\[=:,/^~×])$", left):
        return "minus"
    if (amount := _ENDS_AMOUNT.search(left)) and re.match(
        rf" ?(?:[$£€¥]?\.?\d|noon|midnight|present|{_CALENDAR})", right
    ):
        if re.match(r" ?[\d.]+ ?=", right) or re.search(r"= ?[\d.]+ ?$", left):
            return "minus"
        is_code = re.search(r"[A-Za-z]\d+[A-Za-z]*$|-\d+$", left) and not re.search(
            r"\b[QH]\d$", left
        )
        if not is_code and bool(amount[1]) == right.startswith(" "):
            return "to"
    if re.search(
        rf"\b{_CALENDAR}(?:[a-z]*day|uary|ruary|ch|il|e|y|ust|[a-z]*ber|s|t)?\.? ?$", left
    ) and re.match(rf" ?{_CALENDAR}", right):
        return "to"
    if re.search(r"\b[A-Z]$", left) and re.match(r"Z\b", right):
        return "to"
    return (
        "minus" if re.search(r"\b[b-z] $", left) and re.match(r" (?:[b-z]|\d+)\b", right) else None
    )


@rule("sign", r"(?<=\d):(?=\d)")
def _ratio(_: Match) -> str:
    return "to"


@rule("sign", r"\^(-?\d{1,6}|\(?[a-z]\b\)?)|(⁻?[⁰¹²³⁴-⁹]{1,6})")
def _power(match: Match) -> str:
    exponent = (match[1] or match[2]).translate(_SUPERSCRIPTS).strip("()")
    if match[2] and re.search(r"[A-Za-z]{4}$|[.,;\"]$", before(match)):
        return ""  # It points to a footnote.
    if exponent in ("2", "3"):
        return "squared" if exponent == "2" else "cubed"
    size = f"{exponent}." if exponent.isalpha() else decimal(exponent.lstrip("-"))
    return f"to the power of {'minus' * exponent.startswith('-')} {size}"


@rule("sign", r"[-=]{1,2}>|→")
def _arrow(match: Match) -> str:
    return "to" if before(match).strip() and after(match).strip() else ""


@rule("sign", r"[<>](?!=)")
def _comparison(match: Match) -> str | None:
    is_spaced = before(match).endswith(" ") and after(match).startswith(" ")
    is_tight = (
        re.search(r"\b\w$", before(match))
        and re.match(r"\w\b(?!>)", after(match))
        and "<" not in before(match)[-2:]
    )
    if is_spaced or is_tight or re.match(r"[$£€]?\.?\d", after(match)):
        return "less than" if match[0] == "<" else "greater than"
    return None


@rule("sign", r"[*×]")
def _times(match: Match) -> str | None:
    left, right = before(match), after(match)
    is_product = re.search(r"(?:[\d)]|\b[A-Za-z]) ?$", left) and re.match(
        r" ?(?:[\d(]|[A-Za-z]\b)", right
    )
    if match[0] == "*":
        return "times" if is_product and left.endswith(" ") == right.startswith(" ") else None
    is_size = re.match(r" ?[\d.]+ ?(?:[cm]?m|in|ft|px|pixels|grid|×)\b", right) or re.search(
        r"\d{3} ?$", left
    )
    return (
        "by"
        if is_size and "=" not in right
        else "times"
        if is_product or left[-1:].isdigit()
        else None
    )


@rule("sign", r"/")
def _slash(match: Match) -> str:
    left, right = re.findall(r"\w*$", before(match))[0], re.findall(r"^\w*", after(match))[0]
    if re.search(r"\d ?$", before(match)) and re.match(r" ?[\d.]+ ?=", after(match)):
        return "divided by"
    if left.lower() in _ALTERNATIVES and right.lower() in _ALTERNATIVES:
        return "or"
    if (
        left.isalpha()
        and left.islower()
        and right
        in (
            "h",
            "hr",
            "hour",
            "day",
            "week",
            "month",
            "year",
            "s",
            "sec",
            "second",
            "min",
            "minute",
        )
        and left not in ("day", "week", "month", "night", "hour")
    ):
        return "per"
    is_pair = left.isupper() and right.isupper() and max(len(left), len(right)) <= 3
    return "" if is_pair or before(match).endswith("<") or after(match).startswith(">") else "slash"


@rule("sign", r"\\(?=[\w])")
def _backslash(_: Match) -> str:
    return "backslash"


@rule("sign", r"\.(?=[a-z]|NET\b)")
def _dot(match: Match) -> str | None:
    is_slip = before(match)[-1:].isalpha() and word_after(match) in FUNCTION_WORDS - {"in", "is"}
    return None if is_slip or before(match).endswith(".") else "dot"


@rule("sign", "#")
def _hash(match: Match) -> str | None:
    if re.search(r"\b[A-G]$", before(match)):
        return "sharp"
    if re.match(r" ?\d| of\b", after(match)):
        return "" if word_before(match).lower() in ("apt", "apt.", "suite", "number") else "number"
    return "hashtag" if after(match)[:1].isalpha() else None


@rule("sign", r"~(?= ?[$£€]?\.?\d)")
def _about(match: Match) -> str:
    return "to" if before(match)[-1:].isdigit() else "about"


@rule("sign", r"©|\([cC]\)(?= \d{4})")
def _copyright(match: Match) -> str:
    return "" if word_before(match).lower() == "copyright" else "copyright"


@rule("sign", r"[=+&@%]{3,}")
def _decoration(_: Match) -> str:
    return ""


@rule("sign", r"\+/-|[!<>=]=|&&|\+\+|§§|°[CF]\b|.")
def _sign(match: Match) -> str | None:
    if currency := CURRENCIES.get(match[0]):
        return "" if match[0] in (before(match)[-1:], after(match)[:1]) else plural(currency)
    return _SIGNS.get(match[0])
