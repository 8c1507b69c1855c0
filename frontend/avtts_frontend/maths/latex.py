"""A formula's LaTeX or Unicode, as lexemes to be read, and as plain text to be shown."""

import re
import unicodedata

from avtts_frontend.maths.signs import (
    COMMANDS,
    FRACTIONS,
    PROSE,
    UNSAID,
    UNSAID_WITH_ARGUMENT,
)
from avtts_frontend.vocabulary import table

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱˣʸᵃᵇᶜᵏᵐᵗᵀ"
LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋ₐₑₓₖₘₙₜᵢⱼ"
GROUP = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
"""A pattern for braces, which may hold one more pair."""

_DIGRAPHS = table("<=> ⇌, <= ≤, >= ≥, != ≠, -> →, => ⇒, := ≔, ... …, +/- ±, == =, ** ^, '' ″")
_LEXEME = re.compile(
    rf"\\(?:{'|'.join(UNSAID_WITH_ARGUMENT)})\*?\s*{GROUP}|\\(?:left|right)\.|(?P<rows>\\\\)(?:\[\w+\])?"
    rf"|(?P<whole>\\(?:{'|'.join(PROSE)}|ce|end)\*?\s*{GROUP}|\\begin\s*\{{[\w*]+\}})"
    r"(?:(?<=array\})\{[^{}]*+\})?|\\(?P<command>[A-Za-z]+|.)"
    r"|(?P<plain>\d{1,3}(?:(?:,|\{,\}|\\,)\d{3})+(?!\d)(?:\.\d+)?|\d*\.\d+|\d+|[A-Za-z]+"
    rf"|{'|'.join(map(re.escape, _DIGRAPHS))}|\S)",
    re.DOTALL,
)
_SCRIPTS = re.compile(f"([{RAISED}]+)|[{LOWERED}]+")
_REPEATING = re.compile(r"(\d\.\d*+)\\(?:overline|bar|dot)\{(\d+)\}")
_UNSHOWN = ("ce", "underbrace", "overbrace")
_COMBINING = table("\u0304 bar, \u0305 bar, \u0302 hat, \u0303 tilde, \u0307 dot, \u20d7 vec")


def lexemes(formula: str) -> list[str]:
    """Numbers, runs of letters, signs and commands. A command for a sign becomes that sign."""
    formula = _SCRIPTS.sub(
        lambda match: f"{'^' if match[1] else '_'}{{{unicodedata.normalize('NFKC', match[0])}}}",
        re.sub("[𝐀-𝟿ℎ¼-¾⅐-⅞]", _plain, formula),
    )
    formula = re.sub(
        f"(.)([{''.join(_COMBINING)}])",
        lambda match: f"\\{_COMBINING[match[2]]}{{{match[1]}}}",
        re.sub("[ȳŷẋẏ]", lambda match: unicodedata.normalize("NFD", match[0]), formula),
    )
    formula = _REPEATING.sub(r"\1\2 \\text{repeating}", formula)
    found = []
    for match in _LEXEME.finditer(formula.replace("~", " ") if "\\" in formula else formula):
        command, plain = match["command"], match["plain"]
        if command and command not in UNSAID and not command.isspace():
            found.append(COMMANDS.get(command, match[0]))
        elif plain:
            found.append(_DIGRAPHS.get(plain) or re.sub(r"\{,\}|\\,", ",", plain))
        elif kept := match["whole"] or match["rows"]:
            found.append(kept)
    return found


def _plain(match: re.Match[str]) -> str:
    """For a letter in a mathematical typeface, or a fraction in one character."""
    top, bar, bottom = unicodedata.normalize("NFKC", match[0]).partition("⁄")
    return rf"\frac{{{top}}}{{{bottom}}}" if bar else top


def shown(formula: str) -> str:
    """A formula on one line, without commands, as for a subtitle."""
    text = re.sub(rf"\\(?:{'|'.join(UNSAID_WITH_ARGUMENT)}|begin|end)\*?{GROUP}|&", " ", formula)
    text = re.sub(rf"\\[dt]?binom({GROUP})({GROUP})", r"C(\1, \2)", text.replace("^{′}", "′"))
    for mark, name in _COMBINING.items():
        text = re.sub(rf"\\{name}\{{(\w)\}}", rf"\1{mark}", text)
    text = re.sub(r"\\mathbb\s*\{?([RNZQC])\}?", lambda match: COMMANDS[match[1]], text)
    for _ in range(3):
        text = re.sub(
            rf"\\(?:{'|'.join(FRACTIONS)})\s*({GROUP})\s*({GROUP})",
            lambda match: f"{_bracketed(match[1])}/{_bracketed(match[2])}",
            text,
        )
        text = re.sub(rf"([_^]|\\sqrt)({GROUP})", lambda m: m[1] + _bracketed(m[2]), text)
    text = re.sub(r"\\([A-Za-z]+|.)|[{}]", _shown_command, text.replace("\\\\", "; "))
    text = re.sub(r"\^(\d)(?!\d)", lambda match: RAISED[int(match[1])], text.replace("^∘", "°"))
    text = re.sub(r"_(\d)(?!\d)", lambda match: LOWERED[int(match[1])], text)
    return " ".join(text.replace("⦃", "{").replace("⦄", "}").split())


def _bracketed(group: str) -> str:
    return f"{{{group[1:-1]}}}" if re.fullmatch(r"\{\\?[\w.]*\}", group) else f"({group[1:-1]})"


def _shown_command(match: re.Match[str]) -> str:
    name = match[1] or ""
    if not name.isalpha() or name in ("quad", "qquad"):
        return COMMANDS.get(name, " " if name else "")
    return (
        ""
        if name in UNSAID or name in PROSE or name in _UNSHOWN
        else COMMANDS.get(name, f"{name} ")
    )
