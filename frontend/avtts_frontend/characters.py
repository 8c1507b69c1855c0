"""Unicode as people type it, folded into the few characters that the rules know."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import Edit, Excerpt
from avtts_frontend.source import place
from avtts_frontend.vocabulary import table

GREEK = table("""α alpha, β beta, γ gamma, δ delta, ε epsilon, ζ zeta, η eta, θ theta, ι iota,
    κ kappa, λ lambda, μ mu, ν nu, ξ xi, ο omicron, π pi, ρ rho, σ sigma, τ tau, υ upsilon, φ phi,
    χ chi, ψ psi, ω omega""")

_KEPT = "–—°±×÷≤≥≠≈√∞§¶©→′″¢‰⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_FOLDED = {
    **dict.fromkeys("‘’‚‛ʼʻʹ´", "'"),
    **dict.fromkeys("“”„‟«»‹›「」", '"'),
    **dict.fromkeys("‐‑−﹣", "-"),
    **dict.fromkeys("•·│", " | "),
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
    "⇒": "→",
    "⟶": "→",
    "∆": "Δ",
    "⋅": "×",
    "‼": "!",
    "⁉": "?",
}
_UNACCENTED = table("ß ss, æ ae, œ oe, þ th, ð th, ı i, ŋ ng, ə e, ĸ k")
_UNUSUAL = re.compile(
    r"\\?_\(ツ\)_/|\(ツ\)|(?:[A-Za-z](?=[\u0300-\u036f])|[^ -~])[\u0300-\u036f]*+",
)
_SPACES = re.compile("  +")
_GREEK_LETTER = re.compile("[Ά-Ψα-ώἀ-ῼ]")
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


def folded(excerpt: Excerpt, text: str) -> Excerpt:
    """An excerpt of `text` with plain quotes and single spaces, and without emoji or decoration.

    Raises `TextError` at the first word in a script that cannot be read.
    """
    excerpt = excerpt.edited(_edits(excerpt, text))
    return excerpt.edited((*match.span(), " ") for match in _SPACES.finditer(excerpt.text))


def fold_text(text: str) -> str:
    """The same for a short text whose places do not matter."""
    return folded(Excerpt.plain(text), text).text


def _edits(excerpt: Excerpt, text: str) -> Iterator[Edit]:
    muted = [token.span for token in excerpt.directions if token.kind == "mute"]
    for match in _UNUSUAL.finditer(excerpt.text):
        start, end = match.span()
        new = _fold(match[0][:4] if match[0][0].isalpha() else match[0][:7])
        if new and new.lower() in GREEK and _GREEK_LETTER.match(excerpt.text, end):
            new = None  # One letter is a symbol, but two are a word.
        if new is None:
            if not any(first <= excerpt.starts[start] < last for first, last in muted):
                raise _unreadable(excerpt, start, text)
            new = " "
        if new != match[0]:
            yield start, end, new


def _unreadable(excerpt: Excerpt, at: int, text: str) -> TextError:
    start = end = at
    while start and excerpt.text[start - 1].isalpha():
        start -= 1
    while end == at or (
        end < min(len(excerpt.text), at + 30) and unicodedata.category(excerpt.text[end])[0] in "LM"
    ):
        end += 1
    span, character = excerpt.span(start, end), excerpt.text[at]
    if not character.isalpha():
        problem = "a damaged character at {}. Type it again, or save the text as UTF-8."
        return TextError("There is " + problem.format(place(text, excerpt.starts[at])), span)
    return TextError(
        f'Cannot read "{excerpt.text[start:end]}" at {place(text, span[0])}: only English in Latin '
        "letters can be read. Spell it as it sounds, or remove it.",
        span,
    )
