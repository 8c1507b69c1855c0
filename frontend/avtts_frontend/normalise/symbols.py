"""Signs that are said: arithmetic, ranges, slashes, and the rest of the keyboard."""

import re

from avtts_frontend.normalise.measures import per
from avtts_frontend.normalise.money import CURRENCIES
from avtts_frontend.normalise.numerals import decimal, plural
from avtts_frontend.normalise.rules import (
    Match,
    after,
    before,
    followed,
    preceded,
    rule,
    word_after,
    word_before,
)
from avtts_frontend.vocabulary import FUNCTION_WORDS, PRONOUNS, table, word_set

_SIGNS = table("""& and, && and, @ at, % percent, ‰ per mille, + plus, ++ plus plus, = equals,
    == equals, != is not equal to, ≠ is not equal to, ≈ approximately, <= less than or equal to,
    ≤ less than or equal to, >= greater than or equal to, ≥ greater than or equal to,
    ± plus or minus, +/- plus or minus, ÷ divided by, √ the square root of, ∞ infinity, ° degrees,
    § section, §§ sections, ¶ paragraph, °C degrees Celsius, °F degrees Fahrenheit""")
_BETWEEN_VALUES = table(r"** to the power of, || or, % mod, ~ is similar to, \ minus")
_ARROWS = table("← left arrow, ↔ to and from, ↑ up arrow, ↓ down arrow")
_ALTERNATIVES = PRONOUNS | word_set("his her hers yes no true false either or sir madam")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_ELIDED = table("n and, til till, em 'em, cause 'cause")
_PERIODS = word_set("h hr hour day week month year s sec second min minute")
_RESULT = r" ?[\d.]+ ?=| [\d.]+ (?:equals|makes|is [-\d]+(?:[.,?!]| and\b|$))"
_AMOUNT = r"[$£€¥]?\.?\d"
_END_OF_AMOUNT = r"""(?:\d(?:[%°"']|°[CF]|'s| ?[AaPp]\.?[Mm]\.?|[a-zA-Z]{1,2})?|noon)"""
_DAY_OR_MONTH = (
    "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"(?:[a-z]*day|[a-z]*ber|r?uary|ch|il|ust|[eyst])?\b"
)


def _in_equation(match: Match) -> bool:
    """Whether a sign stands between the words of such as "speed = distance / time"."""
    return preceded(match, r" = (?:[\w()]+ (?:[\w()]+ )?[-+*/×] )*[\w()]+ (?:[\w()]+ )?")


def _negates_letter(match: Match) -> bool:
    """Whether such as "-x" is a value, where no command comes before it and no option is meant."""
    is_value = preceded(
        match,
        r"\b(?i:is|equals|be|becomes|gives|get|add|subtract|by|of|to|from|then|and|or|so) |\(",
    )
    cues = r"(?i)\b(?:flags?|options?|switch|commands?|run|pass|use|type)\b| --?[a-z]{2}"
    around = re.split(r"[.?!] ", before(match))[-1] + re.split(r"[.?!] ", after(match))[0]
    return is_value and followed(match, r"[abckmnpqtxyz]\b") and not re.search(cues, around)


@rule("sign", r"(?<![^ ])(?:[:;=][-']?[()DPpO/|\]]+|</?3+|\^_*\^|-_-)(?![^ .,!?])")
def _emoticon(match: Match) -> str | None:
    return None if match[0] == "<3" and followed(match, r" (?!you|u\b)[a-z]|\.\d") else ""


@rule("sign", r"(?<![^ (])'(?:(n)\b'?|(em|cause|til)\b(?!'))")
def _elided(match: Match) -> str:
    return _ELIDED[match[1] or match[2]]


@rule("sign", r"(?<=[a-z]{2})\(s\)")
def _optional_plural(_: Match) -> str:
    return "-s"


@rule("sign", r"(?<![^ (\[=:,/^~×])[-–](?=[$£€¥]?\.?\d)|(?<=UTC|GMT)[-–](?=\d)")
def _negative(_: Match) -> str:
    return "minus"


@rule("sign", r"(?<==)-|(?<== )-(?=\w)")
def _negated(_: Match) -> str:
    return "minus"


@rule(
    "sign", r"(?<![^ (])--?(?=[a-z][\w-]*+(?:[ =,.)]|$))|(?<![^ (])~(?=/)|(?<![^ (])\*(?=\.[a-z])"
)
def _of_a_command(match: Match) -> str | None:
    """An option, a home folder or a wildcard, though no backticks mark it as code."""
    if match[0][0] != "-":
        return "tilde" if match[0] == "~" else "star"
    if match[0] == "-" and _negates_letter(match):
        return "minus"
    is_option = followed(match, r"[a-z]{1,2}\b(?<!\bs)" if match[0] == "-" else "[a-z]{2}")
    is_aside = word_after(match) in FUNCTION_WORDS - {"a", "i"} or followed(match, r"[\w -]*\w--")
    return "dash " * len(match[0]) if is_option and not is_aside and before(match) else None


@rule("sign", r"(?<![^ ])\(i\)")
def _first_item(match: Match) -> str | None:
    return None if "(h)" in before(match) else ", one ,"


@rule("sign", r"(?<![^ /\"'(])\.\.?(?=/)")
def _folder(match: Match) -> str:
    return "dot " * len(match[0])


@rule("sign", r"(?<!\w)\$(?=[A-Za-z_{])")
def _variable(match: Match) -> str | None:
    return "dollar" if followed(match, r"\{|[A-Za-z_]{3}") else None


@rule("sign", r"(?<= [A-D])-(?![^ .,;)])(?! (?:and|or|to) )")
def _low_grade(_: Match) -> str:
    return "minus"


@rule("sign", r"(?<![^\d ])[-–](?=[\d ])")
def _subtraction(match: Match) -> str | None:
    is_asked = preceded(match, r"\b(?i:what is|what's|calculate|compute|evaluate|out) [\d.]+ ?")
    is_sum = preceded(match, r"\d ?") and (is_asked or followed(match, _RESULT))
    is_algebra = preceded(match, r"\b[b-z] |= ?[\w.]+ ") and followed(match, r" (?:[b-z]\b|\d)")
    return "minus" if is_sum or is_algebra or _in_equation(match) else None


@rule("sign", r"[-–](?=( ?)(?:[$£€¥\dA-Z.]|noon|midnight|present))")
def _range(match: Match) -> str | None:
    """A range has a space on both sides of its dash, or on neither."""
    space = match[1]
    if followed(match, f" ?(?:{_AMOUNT}|noon|midnight|present|{_DAY_OR_MONTH})"):
        is_code = preceded(match, r"(?:[A-GI-PR-Za-z]|-|\bNo\. ?)\d+[A-Za-z]*")
        if preceded(match, _END_OF_AMOUNT + space) and not is_code:
            return "to"
    if followed(match, r" ?\d\d? [A-Z]") and preceded(match, rf"\d {_DAY_OR_MONTH}\.?{space}"):
        return "to"
    if followed(match, f" ?{_DAY_OR_MONTH}") and preceded(match, rf"\b{_DAY_OR_MONTH}\.?{space}"):
        return "to"
    return "to" if followed(match, r"Z\b") and preceded(match, r"\bA") else None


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


@rule("sign", r"(?<=[\w)] )(?:\*\*|\|\||[%~\\])(?= [\w(])")
def _between_values(match: Match) -> str | None:
    """Signs that are operators only between two single letters or numbers."""
    value = r"(?:\d+|[A-Za-z])"
    if not (
        preceded(match, rf"(?<!\w){value} ") and followed(match, rf" {value}(?!\w| [a-z]{{4}})")
    ):
        return None
    is_range = match[0] == "~" and preceded(match, r"\d ")
    return "to" if is_range else _BETWEEN_VALUES[match[0]]


@rule("sign", r"(?<![^ (])!(?=[a-z])")
def _not(match: Match) -> str | None:
    is_test = preceded(match, r"\b(?:if|while|return) \(?|&& |\|\| |= ")
    return "not" if is_test or followed(match, r"[a-z]\b|[a-z]+[A-Z_(]") else None


@rule("sign", r"(?<=\d{3})\.\.\.(?= [a-z=≈])")
def _endless(match: Match) -> str | None:
    return "and so on ," if preceded(match, r"\d\.\d+") else None


@rule("sign", "[←↔↑↓]")
def _other_arrow(match: Match) -> str:
    """Arrows that open or end a line only point the way."""
    if match[0] in "↑↓" and not preceded(match, r"(?i:press|the) "):
        is_trend = followed(match, r" ?\d") or preceded(match, r"\w ?")
        return ("up" if match[0] == "↑" else "down") * is_trend
    return _ARROWS[match[0]] * bool(before(match).strip() and after(match).strip())


@rule("sign", r"[-=]{1,2}>|[→⇒]")
def _arrow(match: Match) -> str:
    return "to" if before(match).strip() and after(match).strip() else ""


@rule("sign", r"(?<= )[<>](?= )|[<>](?=[$£€]?\.?\d)|(?<=(?<![\w</])\w)[<>](?=\w\b(?!>))")
def _comparison(match: Match) -> str:
    return "less than" if match[0] == "<" else "greater than"


@rule("sign", r"(?<= )\*(?= )|(?<! )\*(?! )|×")
def _times(match: Match) -> str | None:
    is_size = followed(match, r" ?[\d.]+ ?(?:[cm]?m|in|ft|px|pixels|grid|×)\b| ?\d{3}")
    if match[0] == "×" and preceded(match, r"\w ?"):
        return "by" if is_size and not followed(match, r"[\d. ×]*=") else "times"
    has_factors = preceded(match, r"(?:[\d)]|\b\w) ?") and followed(match, r" ?(?:[\d(]|\w\b)")
    return "times" if has_factors or _in_equation(match) else None


@rule("sign", r"(?<=[a-z])/([a-z]{1,6})\b(?!/)")
def _per_period(match: Match) -> str | None:
    is_rate = match[1] in _PERIODS and re.split(r"\W", before(match))[-1] not in _PERIODS
    return per(match[1]) if is_rate else None


@rule("sign", r"/(?=(\w*))")
def _slash(match: Match) -> str:
    left, right = re.split(r"\W", before(match))[-1], match[1]
    if left.isdigit() and followed(match, r"-(?!\w)"):
        return ""  # It closes a sum of rupees.
    if _in_equation(match) or (preceded(match, r"\d ?") and followed(match, r" ?[\d.]+ ?=")):
        return "divided by"
    if left.lower() in _ALTERNATIVES and right.lower() in _ALTERNATIVES:
        return "" if right.lower() == "or" else "or"
    is_pair = left.isupper() and right.isupper() and max(len(left), len(right)) <= 3
    return "" if is_pair or preceded(match, "<") or followed(match, ">") else "slash"


@rule("sign", r"(?<=\w)\.(?=\d)")
def _point(match: Match) -> str | None:
    """As in "A.2" and "1.0-rc.1". After an ordinary word, the digit points to a footnote."""
    return "point" if preceded(match, r"\d|\b[A-Z]|\d-[a-z]+") else None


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
    if match[0] in _SIGNS or not (match[0] in "¬⟂" or "ℂ" <= match[0] <= "⫿"):
        return _SIGNS.get(match[0])
    from avtts_frontend.maths.signs import sign_name

    return sign_name(match[0])
