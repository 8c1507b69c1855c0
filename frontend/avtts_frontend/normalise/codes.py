"""Strings of digits that are names and not amounts: telephone numbers, versions, and the like."""

import re

from avtts_frontend.normalise.numerals import cardinal, decimal, digits, in_pairs
from avtts_frontend.normalise.rules import (
    Match,
    before,
    is_plural,
    rule,
    spell,
    word_after,
    word_before,
)
from avtts_frontend.normalise.words import in_capitals
from avtts_frontend.vocabulary import word_set

_VERSIONED = word_set("""version v. ver. release python ubuntu ios macos android java node ruby php
    linux section chapter figure fig. table clause rule equation""")
_CALLING = re.compile(
    r"(?i)\b(?:call|phone|tel|telephone|dial|fax|text|number|mobile|cell|reach)\b"
)


def telephone(written: str) -> str:
    """Groups of digits and letters, with a break after each."""
    groups = re.findall(r"\+?\d+|[A-Za-z]+", written)
    return " , ".join(
        in_capitals(group.upper(), shouted=True)
        if group.isalpha()
        else f"{digits(group[0])} hundred"
        if group in ("800", "900") and number < 2
        else "plus " * (group[0] == "+") + digits(group)
        for number, group in enumerate(groups)
    )


@rule("digit", r"(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})(?::(\d{2,5}))?\b(?!\.\d)")
def _internet_address(match: Match) -> str | None:
    if word_before(match).lower() in _VERSIONED:
        return None
    port = f" colon {digits(match[5])}" if match[5] else ""
    return " dot ".join(map(digits, match.groups()[:4])) + port


@rule(
    "digit sign",
    r"(?:(?:\+\d{1,3}[-. ]?|1[-. ]?)?(?:\(\d{3}\)[- ]?|\d{3}[-. ])\d{3}[-. ]\d{4}(?:-\d{1,4})?"
    r"|\+\d{1,3}(?:[-. ]?\(\d{1,4}\)[- ]?\d{1,8})?(?:[-. ]\d{1,8}){2,6}|\+\d{1,3}[- ]?\d{7,12}"
    r"|\(?0\d{1,4}\)?[ -]\d{3,4}[ -]?\d{3,4}|\d{4}(?:[ -]\d{4}){3}|\d{3}-\d\d-\d{4}|\d{5}-\d{4}"
    r"|(?:1-)?[89]\d\d(?:-[A-Z\d]{1,10}){0,2}-[A-Z]{2,10}(?:-[A-Z\d]{1,10})?)\b",
)
def _telephone(match: Match) -> str | None:
    are_years = re.fullmatch(r"(?:(?:19|20)\d\d ?){4}", match[0])
    return None if are_years else telephone(match[0])


@rule("digit", r"([2-9]\d\d)-(\d{4})\b(?!-\d)")
def _local_telephone(match: Match) -> str | None:
    is_range = (match[1].endswith("0") and match[2].endswith("0")) or is_plural(word_after(match))
    return None if is_range and not _CALLING.search(before(match)) else telephone(match[0])


@rule("digit", r"\d{1,10}(?:-\d{1,10}){2,7}(?:-X)?\b")
def _serial_number(match: Match) -> str | None:
    groups = match[0].split("-")
    if (
        max(map(len, groups)) <= 2
        and "0" not in (groups[0][0], groups[1][0])
        and len(match[0]) != 8
    ):
        return " ".join(map(decimal, groups))
    is_date = len(groups) == 3 and sorted(map(len, groups))[1] <= 2 and len(match[0]) <= 10
    return None if is_date else telephone(match[0])


@rule("digit letter", r"([vV]\.? ?)?(\d{1,4}(?:\.(?:\d{1,6}|x\b)){0,5})(?!\d)")
def _version(match: Match) -> str | None:
    parts = match[2].split(".")
    cued = word_before(match).lower() in _VERSIONED
    if match[1]:
        if before(match)[-1:].isalnum() or (len(parts) == 1 and (match[1] != "v" or cued)):
            return None
    elif len(parts) == 1 or not (cued or "x" in parts or (len(parts) > 2 and not _is_date(parts))):
        return None
    words = (spell(part) if part == "x" else decimal(part) for part in parts)
    return "version " * (bool(match[1]) and not cued) + " point ".join(words)


def _is_date(parts: list[str]) -> bool:
    sizes = [len(part) for part in parts]
    return len(parts) == 3 and (
        (sizes == [2, 2, 2] and parts[1][0] == "0") or (4 in (sizes[0], sizes[2]) and sizes[1] <= 2)
    )


@rule("digit", r"([45]0\d) ?\(([a-z])\)(?:\((\d)\))?")
def _tax_code(match: Match) -> str:
    return f"{in_pairs(match[1])} {spell(match[2])} {cardinal(int(match[3])) if match[3] else ''}"


@rule("digit sign", r"0x([\da-fA-F]{1,16})\b|#(?=[a-fA-F]*\d)(?=\d*[a-fA-F])([\da-fA-F]{6})\b")
def _hexadecimal(match: Match) -> str:
    characters = (spell(character) or digits(character) for character in match[1] or match[2])
    return ("zero X. " if match[1] else "hash ") + " ".join(characters)
