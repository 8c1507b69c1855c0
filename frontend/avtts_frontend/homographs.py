"""Which of its two pronunciations a homograph has, by logistic regression on its context.

Each homograph has weights of its own. Those that differ as verb and non-verb also share weights,
which is how "They desert the camp" comes out right although "desert" is nearly always a noun.
`tools/train_homographs.py` makes the weights.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from avtts_frontend.dictionary import DATA
from avtts_frontend.records import Pronunciation
from avtts_frontend.tagging import chances
from avtts_frontend.unknown_words import with_ending
from avtts_frontend.vocabulary import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    word_set,
)

FORMAT = 1
WEIGHTS = DATA / "homograph_weights.jsonl"
SHARED = "*"
"""The name of the shared weights."""

Features = dict[str, float]

_NEAR = 10
"""Words on each side that may tell the subject."""
_WINDOW = 3
_VERB_SLOT = "verb slot"
_DOUBT = 0.002
"""Added to the tagger's chances, so that their log odds have a bound."""
_MAX_VERB_SLOT = math.log((1 + _DOUBT) / _DOUBT) / 2
_CLASSES = {
    **dict.fromkeys(PREPOSITIONS - {"to"}, "preposition"),
    **dict.fromkeys(DETERMINERS - {"that"}, "determiner"),
    **dict.fromkeys(AUXILIARIES, "modal"),
    **dict.fromkeys(word_set("ca wo 'll 'd cannot"), "modal"),
    **dict.fromkeys(word_set("am is are was were be been being 'm 're get got gets"), "be"),
    **dict.fromkeys(word_set("have has had having 've"), "have"),
    **dict.fromkeys(word_set("i we they you"), "subject"),
    **dict.fromkeys(word_set("he she it"), "singular"),
    **dict.fromkeys(word_set("me him us them itself himself herself themselves"), "object"),
}
_SKIPPED = word_set("not n't never also just already often always still ever then even")


class Homograph(NamedTuple):
    stem: str
    """The word whose weights it uses."""
    ways: tuple[Pronunciation, Pronunciation]
    second_is_verb: bool
    second_label: str


@cache
def homographs() -> dict[str, Homograph]:
    table = {}
    for line in (DATA / "homographs.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            word, first, second, kind, label = line.split(" | ")
            ways = tuple(first.split()), tuple(second.split())
            table[word] = Homograph(word, ways, kind.startswith("verb"), label)
            if kind.endswith("+s"):
                ways = with_ending(ways[0], "s"), with_ending(ways[1], "s")
                table[word + "s"] = table[word]._replace(ways=ways)
    return table


@cache
def _lines() -> dict[str, str]:
    """One line of JSON for each homograph, so that only those in use are parsed."""
    header, *lines = WEIGHTS.read_text("utf-8").splitlines()
    names = json.loads(header)
    assert names["format"] == FORMAT
    return dict(zip(names["lines"], lines, strict=True))


@cache
def _weights(name: str) -> Features:
    return dict(json.loads(_lines()[name]))


def choose(word: str, words: Sequence[str], tags: Sequence[str], place: int) -> Pronunciation:
    """The phones of the homograph `word`, which stands at `place` in a tagged sentence."""
    homograph = homographs()[word]
    grammar, subject = _context(words, tags, place)
    own, shared = _weights(homograph.stem), _weights(SHARED) if homograph.second_is_verb else {}
    score = _score(own, grammar) + _score(own, subject) + _score(shared, grammar)
    # The verb slot takes as long as all the rest, so it is found only where it could tip the score.
    weight = own.get(_VERB_SLOT, 0.0) + shared.get(_VERB_SLOT, 0.0)
    if abs(score) <= abs(weight) * _MAX_VERB_SLOT:
        score += weight * _verb_slot(words, place)
    return homograph.ways[score > 0]


def _score(weights: Features, found: Features) -> float:
    return sum([weights[name] * value for name, value in found.items() if name in weights])


def features(words: Sequence[str], tags: Sequence[str], place: int) -> tuple[Features, Features]:
    """What tells a word's part of speech, and what tells the subject of its sentence."""
    grammar, subject = _context(words, tags, place)
    return grammar | {_VERB_SLOT: _verb_slot(words, place)}, subject


def _form(word: str) -> str:
    return "s" if word.endswith("s") and not word.endswith("ss") else "ed" * word.endswith("ed")


def _context(words: Sequence[str], tags: Sequence[str], place: int) -> tuple[Features, Features]:
    lower = list(map(str.lower, words))
    # By distance from the homograph: the words, their tags, and their classes.
    w = dict(enumerate(["^", "^", *lower, "^", "^"][place : place + 5], -2))
    t = dict(enumerate(["^", "^", *tags, "^", "^"][place : place + 5], -2))
    c = {d: _CLASSES.get(w[d]) or (w[d] if w[d] in FUNCTION_WORDS else t[d]) for d in w}
    form = _form(w[0])
    capital = words[place][0].isupper() and t[-1] not in ("^", "``", ":")

    earlier = [i for i in range(place - 1, -1, -1) if lower[i] not in _SKIPPED and tags[i] != "RB"]
    head = _CLASSES.get(lower[earlier[0]], tags[earlier[0]]) if earlier else "^"
    verb = next((_CLASSES.get(lower[i], "") + tags[i] for i in earlier if tags[i][0] in "VMT"), "^")
    later = next((tag for tag in tags[place + 1 :] if tag in ("VBD", "VBZ", "VBP", "MD")), "^")
    joined = tags[earlier[1]] if head == "CC" and len(earlier) > 1 else ""
    names = [
        *(f"w{d}={w[d]}" for d in (-2, -1, 1, 2)),
        *(f"t{d}={t[d]}" for d in (-2, -1, 0, 1, 2)),
        *(f"c-1={c[-1]}", f"c1={c[1]}", f"c-1={c[-1]},{form}", f"t0={t[0]},{form}"),
        *(f"c-2,-1={c[-2]},{c[-1]}", f"c-1,1={c[-1]},{c[1]}", f"c1,2={c[1]},{c[2]}"),
        *(f"w-2,-1={w[-2]},{w[-1]}", f"w1,2={w[1]},{w[2]}", f"end-1={w[-1][-2:]},{form}"),
        *(f"head={head}", f"head={head},{form}", f"verb={verb}", f"later={later}"),
        *(f"verb,head={verb},{head}", f"verbs={verb == '^'},{later == '^'},{head}"),
        *(f"joined={joined}", f"capital={capital}", f"first={t[-1] == '^'}", "bias"),
    ]
    subject = {
        f"near={lower[other]}": 1 / (0.4 + 0.1 * distance)
        for distance in range(_NEAR, 0, -1)
        for other in (place - distance, place + distance)
        if 0 <= other < len(words) and lower[other] not in FUNCTION_WORDS
    }
    return dict.fromkeys(names, 1.0), subject


def _verb_slot(words: Sequence[str], place: int) -> float:
    """How well a verb fits here, by the tagger's view of a word that is noun and verb alike."""
    start = max(0, place - _WINDOW)
    stand_in = {"": "change", "s": "changes", "ed": "changed"}[_form(words[place].lower())]
    window = [*words[start:place], stand_in, *words[place + 1 : place + 1 + _WINDOW]]
    chance = sum(chances(window, place - start, ("VB", "VBP", "VBZ", "VBD")))
    return math.log((chance + _DOUBT) / (1 + _DOUBT - chance)) / 2
