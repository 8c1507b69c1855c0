"""Unicode as people type it, folded into the few characters that the rules know."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import Edit, Excerpt
from avtts_frontend.source import place
from avtts_frontend.tokens import Token
from avtts_frontend.vocabulary import table

GREEK = table("""α alpha, β beta, γ gamma, δ delta, ε epsilon, ζ zeta, η eta, θ theta, ι iota,
    κ kappa, λ lambda, μ mu, ν nu, ξ xi, ο omicron, π pi, ρ rho, σ sigma, τ tau, υ upsilon, φ phi,
    χ chi, ψ psi, ω omega""")

_KEPT = "–—°±×÷≤≥≠≈√∞§¶©→′″¢‰⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_MATHS = "←↔↑↓¬⇒⇔⟹⟺↦⇌ℝℕℤℚℂ⩽⩾⟂"
_FOLDED = {
    **dict.fromkeys("‘’‚‛ʼʻʹ´", "'"),
    **dict.fromkeys("“”„‟«»‹›「」", '"'),
    **dict.fromkeys("‐‑−﹣", "-"),
    **dict.fromkeys("•·│\x1f", " | "),
    **dict.fromkeys("™℠®ℹªˈˌː", " "),
    **dict.fromkeys("º˚", "°"),
    "‒": "–",
    "―": "—",
    "⸺": "—",
    "⁄": "/",
    "∕": "/",
    "№": "No. ",
    "‽": "?",
    "。": ". ",
    "、": ", ",
    "⟶": "→",
    "∆": "Δ",
    "⋅": "×",
    "‼": "!",
    "⁉": "?",
}
_VERDICTS = dict.fromkeys("✓✔✅☑", "yes") | dict.fromkeys("✗✘✕✖❌", "no")
_UNACCENTED = table("ß ss, æ ae, œ oe, þ th, ð th, ı i, ŋ ng, ə e, ĸ k")
_UNUSUAL = re.compile(
    r"\\?_\(ツ\)_/|\(ツ\)|(?:[A-Za-z](?=[\u0300-\u036f])|[^ -~])[\u0300-\u036f]*+",
)
_SPACES = re.compile("  +")
_DAMAGED = "\ufffd"


@lru_cache(maxsize=4096)
def plain_letters(word: str) -> str:
    """A word in lower case and without accents. What is not a Latin letter stays as it is."""
    word = word.lower()
    if word.isascii():
        return word
    letters = []
    for letter in word:
        named = re.match(
            r"LATIN \w+ LETTER (?:\w+ )*?(\w)(?: WITH|$)", unicodedata.name(letter, "")
        )
        if not unicodedata.combining(letter):
            letters.append(_UNACCENTED.get(letter) or (named[1].lower() if named else letter))
    return "".join(letters).translate(str.maketrans(_UNACCENTED))


@lru_cache(maxsize=4096)
def _fold(cluster: str) -> str | None:
    """What stands for a character and its accents, or None if it cannot be read."""
    if "ツ" in cluster[1:]:
        return " "
    first = unicodedata.normalize("NFC", cluster)[0]
    category = unicodedata.category(first)
    if first in _FOLDED:
        return _FOLDED[first]
    if first in _KEPT or (category == "Sc" and unicodedata.is_normalized("NFKC", first)):
        return first
    if first in _MATHS or "∀" <= first <= "⋿":
        return first
    if category in ("Cf", "Mn", "Me"):
        return ""
    if category == "Nd":
        return str(unicodedata.digit(first))
    if category == "Cs" or first == _DAMAGED:
        return None
    simpler = unicodedata.normalize("NFKC", first)
    is_text = category[0] != "S" or first in "℃℉" or "㎀" <= first <= "㏟" or "！" <= first <= "￦"
    if simpler != first and is_text:
        parts = [part if part.isascii() else _fold(part) for part in simpler]
        return None if None in parts else " " * ("⁄" in simpler) + "".join(filter(None, parts))
    if category[0] != "L":
        return " "
    return first if first.lower() in GREEK or plain_letters(first).isascii() else None


def folded(excerpt: Excerpt) -> Excerpt:
    """An excerpt with plain quotes and single spaces, and without emoji or decoration.

    Greek and Cyrillic words are in Latin letters. Words in other scripts give way to directions.
    """
    if not (excerpt.text.isascii() and excerpt.text.isprintable()):
        if any("ƀ" <= character < "\u2000" or character >= "Ⰰ" for character in set(excerpt.text)):
            from avtts_frontend.scripts import romanised

            excerpt = romanised(excerpt, lambda cluster: _fold(cluster) is not None)
        excerpt = excerpt.edited(_edits(excerpt.text))
    return excerpt.edited((*match.span(), " ") for match in _SPACES.finditer(excerpt.text))


def fold_text(text: str) -> str:
    """The same for a short text whose places do not matter. It may raise `TextError`."""
    excerpt = folded(Excerpt.plain(text))
    for token in excerpt.directions:
        raise unreadable(text, token)
    return excerpt.text


def unreadable(text: str, token: Token) -> TextError:
    """The error for an "unreadable" token of a text."""
    where = place(text, token.span[0])
    if not any(map(str.isalpha, token.text)):
        problem = (
            f"There is a damaged character at {where}. Type it again, or save the text as UTF-8."
        )
        return TextError(problem, token.span)
    return TextError(
        f'Cannot read "{token.text[:30]}" at {where}: only Latin, Greek and Cyrillic letters can '
        "be read. Spell it as it sounds, or remove it.",
        token.span,
    )


def _fills_cell(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 40) : match.start()].rstrip(" ")
    after = match.string[match.end() : match.end() + 40].lstrip(" \ufe0f")
    return before.endswith("\x1f") and after[:1] in "\x1f"


def _edits(text: str) -> Iterator[Edit]:
    for match in _UNUSUAL.finditer(text):
        if match[0] in _VERDICTS and _fills_cell(match):
            yield *match.span(), _VERDICTS[match[0]]
            continue
        new = _fold(match[0][:4] if match[0][0].isalpha() else match[0][:7])
        if new != match[0]:
            yield *match.span(), " " if new is None else new
