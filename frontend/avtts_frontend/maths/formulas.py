"""Formulas that stand in prose with nothing to mark them, such as "x² + y² = r²"."""

import re
from collections.abc import Iterator
from functools import lru_cache

from avtts_frontend.dictionary import is_known
from avtts_frontend.maths import signs
from avtts_frontend.maths.latex import LOWERED, RAISED
from avtts_frontend.normalise.measures import unit_name
from avtts_frontend.records import Span
from avtts_frontend.vocabulary import FUNCTION_WORDS, SHORT_WORDS, word_set

_BINARY = "".join({*signs.RELATIONS, *signs.OPERATORS, "^", "|"} - {*"#&@¬∀∃∄∠∡△∂∇∴∵~↑↓"})
_LEADING = "".join({*signs.LARGE, *signs.ROOTS, *"¬∀∃∄∠∡△∂∇"})
_ONLY_IN_MATHS = "".join({*_BINARY, *_LEADING} - {*"-–−+/⁄*×·|→←↔⇒^<>="})
_NAMES = signs.FUNCTIONS.keys() | signs.BOUNDS.keys() | {"mod"}
_CHUNK = re.compile(r"(?:[^\s\0,;.?\"“”]|[,.](?=\w)|\.\.\.)++")
_OPERATOR = re.compile(f"[{re.escape(_BINARY)}]|[<>!:]=|[-=]>|mod")
_FORMULA = re.compile(
    rf"[\dA-Za-zΑ-ω𝐀-𝟿ℎȳŷ¼-¾.,:_!%°'′’″()[\]{{}}⌊⌋⌈⌉⟨⟩‖\u0302-\u0307\u20d7{RAISED}{LOWERED}"
    rf"{re.escape(_BINARY + _LEADING + ''.join(signs.CONSTANTS).replace('$', ''))}]+"
)
_TELLING = re.compile(
    rf"[{re.escape(_ONLY_IN_MATHS)}{LOWERED}ℝℕℤℚℂ∅⌊⌈‖\u0302-\u0307]"
    r"|[\w)\]|!'′°%] ?(?:[<>!:]?=|[<>]) ?[-−+(\[{|.\w∞]|[\w)] ?[<>]?=$|(?<![\w|])\|[^|\s][^"
    r"|]*\|(?![\w|])"
    rf"|(?:(?<![^\W\d])[A-Za-zΑ-ω]|\))[\^{RAISED}]|\^[({{]|\b[fghPOΘΩ]['′]*\([^)]|\b(?:sin|cos|tan|log|ln)\("
    r"|(?:\b\d*[b-z]|[Α-ω)]) [-+−×·*/] [\w(]|[\w)] [+−×·*] (?:\d*[b-z]\b|\()|"
    r"(?<![A-Za-z])[a-z] [→⇒] |\bn!|\d − \d"
    r"|\b(?:sin|cos|tan|log|ln) (?:\d*[b-zΑ-ω]\b|\d+°)|\b\d+[a-z][-+−]\d+\b|\bd[a-z]/d[a-z]\b"
    r"|\d[⁻⁺]?[ⁿⁱˣʸᵏ]|[A-Za-z][²³⁴]?[⁺⁻](?![⁰-⁹¹²³])|[A-Za-z]′|Δ[A-Za-z]/|[-+−]\w+\)/|/\(\w+[-+−]|^lim\b"
    r"|\d!(?:[/(]\(?|| [-+−×*/] )\d+!"
    r"|(?:\d|\ba) [-−] [b-z]$|\b[a-z] [←↔] [a-z]\b"
)
_WORDS = word_set("is it of or to in on if as be by so we no an at do")
_DIFFERENTIAL = re.compile(r"d[a-zθ]")
_ION = re.compile(r"\d?(?:[A-Z][a-z]?[₀-₉]*+)++[²³⁴]?[⁺⁻]")
_AFTER_FACTORIAL = re.compile(
    r"[,.?)]| (?:is|equals|means|and|or|grows|ways|arrangements|permutations|order(?:ing)?s"
    r"|possible|different)\b"
)
_MAX_BRACKET = 24
"""Written words."""


def formulas(text: str) -> Iterator[Span]:
    """The ranges of a text that are formulas."""
    run: list[re.Match[str]] = []
    depth = 0
    for chunk in _CHUNK.finditer(text):
        gap = text[run[-1].end() : chunk.start()] if run else ""
        is_inside = depth > 0 and len(run) < _MAX_BRACKET and gap.strip() in ("", ",")
        joins = bool(run) and (is_inside or (not gap.strip() and _joins(run, chunk[0])))
        is_maths = _is_maths(chunk[0], beside_sign=joins and _wants_more(run[-1][0]))
        is_measured = text[max(0, chunk.start() - 2) : chunk.start()].rstrip()[-1:].isdigit()
        if is_measured and _is_unit(text, chunk.start()):
            yield from _trimmed(run, text)
            run, depth = [], 0
            continue
        if not (joins and is_maths):
            yield from _trimmed(run, text)
            run, depth = [], 0
            has_sign = _OPERATOR.match(text, chunk.end() + 1) and chunk[0].lower() not in _WORDS
            is_maths = _is_maths(chunk[0], bool(has_sign))
        if is_maths:
            run.append(chunk)
            depth += _opened(chunk[0])
    yield from _trimmed(run, text)


def with_signs(text: str) -> str:
    """A text with the proper signs for those of a keyboard in "2 x 3 = 6" and "△ABC ~ △DEF"."""
    text = text.replace(" ~ △", " ∼ △")
    return re.sub(r"(?<=[\d)] )x(?= [\d(][-+x\d ().]{0,40}=)", "×", text)


def _opened(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


@lru_cache(maxsize=4096)
def _wants_more(chunk: str) -> bool:
    name = re.match("[A-Za-z]*", chunk)
    is_function = name and name[0] in _NAMES and not chunk.endswith(")")
    is_large = chunk[0] in signs.LARGE or chunk.startswith("lim")
    return bool(
        _OPERATOR.fullmatch(chunk) or chunk[-1] in _LEADING + "=" or is_function or is_large
    )


def _joins(run: list[re.Match[str]], chunk: str) -> bool:
    """Whether a written word goes on with a formula. Two values side by side do not."""
    return bool(
        _wants_more(run[-1][0])
        or _OPERATOR.fullmatch(chunk)
        or _DIFFERENTIAL.fullmatch(chunk)
        or (len(run) > 1 and run[-2][0] == "lim")
        or re.match(r"(?:sin|cos|tan|log|ln)\b|\(mod$", chunk)
    )


@lru_cache(maxsize=4096)
def _is_maths(chunk: str, beside_sign: bool) -> bool:
    """Whether a written word may be part of a formula. Beside a sign, "ma" is a product."""
    if not _FORMULA.fullmatch(chunk.rstrip(":")) or re.search(
        r"\d:\d\d|[A-Za-z]\.[A-Za-z]|--", chunk
    ):
        return False
    if re.search(
        r"°[CF]|\d[eE][-+]?\d|[Α-ω]{3}|[a-z]['’][a-z]|==|[a-z]_[a-z]{2}|^<[A-Za-z/].*>", chunk
    ):
        return False
    if _ION.fullmatch(chunk.strip("()")):
        return True
    if re.fullmatch(r"[\d.]+[A-Za-z]{2,4}[²³]?", chunk) and unit_name(chunk.lstrip("0123456789.")):
        return False
    for letters in re.findall("[A-Za-z]{2,}", chunk):
        if letters in _NAMES or (_DIFFERENTIAL.fullmatch(letters) and letters != "do"):
            continue
        if letters[:3] in ("sin", "cos", "tan", "log") and not is_known(letters):
            continue
        is_word = letters.lower() in (SHORT_WORDS if len(letters) > 2 else _WORDS)
        is_bare = letters == chunk.strip("()")
        if len(letters) > 3 + (letters.isupper() and not is_known(letters)):
            return False
        if (
            (is_word and (len(letters) > 2 or not beside_sign))
            and not letters.isupper()
            and (is_bare or len(letters) > 2)
        ):
            return False
        if is_bare and not beside_sign and not re.search("[A-Z].*[A-Z]", letters):
            return False
    return True


def _trimmed(run: list[re.Match[str]], text: str) -> Iterator[Span]:
    """A run's range without what belongs to the prose around it, if it is a formula."""
    if run and re.fullmatch(r"[-−]?[\d.,]+", run[-1][0]) and _is_unit(text, run[-1].end() + 1):
        run = run[:-1]
    if (
        len(run) > 1
        and run[-1][0] in FUNCTION_WORDS
        and re.match(" [a-z]{3}", text[run[-1].end() :][:4])
    ):
        run = run[:-1] if run[-1][0] not in ("a", "i") or run[-2][0] in "-–" else run
    while run and run[-1][0] in "-–|":
        run = run[:-1]
    if not run:
        return
    start, end = run[0].start(), run[-1].end()
    end -= text[end - 1] == ":"
    while start < end and text[start] in "([" and _opened(text[start:end]) > 0:
        start += 1
    while start < end and text[end - 1] in ")]" and _opened(text[start:end]) < 0:
        end -= 1
    if text[start:end].endswith("!") and _exclaims(text, start, end):
        end -= 1
    if _TELLING.search(text[start:end]) or re.fullmatch(r"\d+!", text[start:end]):
        yield start, end


def _is_unit(text: str, at: int) -> bool:
    symbol = re.match(r"(°?[A-Za-zμΩ]{1,5}[²³]?)(?![\w(])", text[at : at + 8])
    return bool(symbol and symbol[1] not in ("in", "c") and unit_name(symbol[1]))


def _exclaims(text: str, start: int, end: int) -> bool:
    """Whether the "!" that ends a formula is punctuation, as in "So x = 5!"."""
    goes_on = _AFTER_FACTORIAL.match(text, end)
    return not (
        goes_on or "!" in text[start : end - 1] or re.search(r"(?:\b[nk]|\))!$", text[start:end])
    )
