"""Strings of digits that are names and not amounts: telephone numbers, versions, and the like."""

import re

from avtts_frontend.normalise.numerals import cardinal, decimal, digits, in_pairs
from avtts_frontend.normalise.rules import (
    Match,
    before,
    is_plural,
    preceded,
    rule,
    spell,
    word_after,
    word_before,
)
from avtts_frontend.normalise.words import in_capitals
from avtts_frontend.vocabulary import word_set

_VERSIONED = word_set("""version v. ver. release python ubuntu ios macos android java node ruby php
    linux section chapter figure fig. table clause rule equation""")
_DATE = (
    r"(?:[12]\d{3}[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.][12]\d{3}|\d\d-\d\d-\d\d|\d\d\.0\d\.\d\d)"
    r"(?![-.]?\d)"
)
_CALLING = re.compile(
    r"(?i)\b(?:call|phone|tel|telephone|dial|fax|text|number|mobile|cell|reach)\b"
)


def telephone(written: str) -> str:
    """Groups of digits and letters, with a break after each."""
    groups = re.findall(r"\+?\d+|[A-Za-z]+", written)
    return " , ".join(_group(group, is_early=number < 2) for number, group in enumerate(groups))


def _group(group: str, is_early: bool) -> str:
    if group.isalpha():
        return in_capitals(group.upper(), shouted=True)
    if is_early and group in ("800", "900"):
        return cardinal(int(group))
    return "plus " * group.startswith("+") + digits(group)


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


@rule("digit", rf"(?!{_DATE})\d{{1,10}}(?:-\d{{1,10}}){{2,7}}(?:-X)?\b")
def _serial_number(match: Match) -> str:
    groups = match[0].split("-")
    is_count = all(len(group) <= 2 and group.isdigit() for group in groups)
    return " ".join(map(decimal, groups)) if is_count else telephone(match[0])


@rule("letter", r"(?<!\w)(?:v|[vV]\.? ?(?=\d+\.\d))(?=\d)")
def _version_sign(match: Match) -> str:
    return "" if word_before(match).lower() == "version" else "version"


@rule("digit", rf"(?!{_DATE})\d{{1,4}}(?:\.(?:\d{{1,6}}|x\b)){{1,5}}(?!\d)")
def _version(match: Match) -> str | None:
    """The parts of a version are whole numbers: 3.11 is "three point eleven"."""
    if re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+\.000", match[0]):
        return decimal(match[0].replace(".", ""))  # Thousands, as much of Europe groups them.
    parts = match[0].split(".")
    is_cued = word_before(match).lower() in _VERSIONED or preceded(match, r"\b[vV]")
    if len(parts) == 2 and parts[1] != "x" and not is_cued:
        return None
    return " point ".join("X." if part == "x" else decimal(part) for part in parts)


@rule("digit", r"([45]0\d) ?\(([a-z])\)(?:\((\d)\))?")
def _tax_code(match: Match) -> str:
    return f"{in_pairs(match[1])} {spell(match[2])} {cardinal(int(match[3])) if match[3] else ''}"


@rule("digit sign", r"0x([\da-fA-F]{1,16})\b|#(?=[a-fA-F]*\d)(?=\d*[a-fA-F])([\da-fA-F]{6})\b")
def _hexadecimal(match: Match) -> str:
    characters = (spell(character) or digits(character) for character in match[1] or match[2])
    return ("zero X. " if match[1] else "hash ") + " ".join(characters)
