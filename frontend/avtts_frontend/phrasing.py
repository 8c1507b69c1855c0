"""Tokens into sentences and phrases."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from avtts_frontend.records import Mark, PhraseKind
from avtts_frontend.tokens import SPOKEN, Style, Token
from avtts_frontend.unknown_words import with_ending
from avtts_frontend.vocabulary import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    QUESTION_WORDS,
)

MAX_SENTENCE = 60
"""Words. A longer sentence comes in parts."""
MAX_PHRASE = 16
"""Words. A longer stretch without punctuation is broken where a reader would breathe."""
_MIN_PHRASE = 4

# How well a break goes before a word.
_BREAK_BEFORE = {
    **dict.fromkeys(DETERMINERS, 1.0),
    **dict.fromkeys(AUXILIARIES, 2.0),
    **dict.fromkeys(PREPOSITIONS, 2.5),
    **dict.fromkeys(CONJUNCTIONS | QUESTION_WORDS, 5.0),
    "and": 3.5,
    "or": 3.0,
    "that": 3.5,
    "as": 3.0,
    "to": 2.0,
    "of": 0.5,
    "than": 1.0,
}
_BREAK_BEFORE_SIGN = {"equals": 9, "is": 7, "plus": 6, "minus": 6, "times": 5, "over": 5}
_LEADING_WORDS = (FUNCTION_WORDS - {"it", "me", "him", "us", "them", "you"}) | {"not", "very"}


@dataclass(slots=True)
class Clause:
    """A phrase whose words have no phones yet."""

    words: list[Token]
    punctuation: str = ""
    pause: float | None = None


@dataclass(slots=True)
class Draft:
    """A sentence whose words have no phones yet."""

    clauses: list[Clause] = field(default_factory=list)
    end: int = 0
    """Where its last punctuation mark ends."""
    marks: list[Mark] = field(default_factory=list)
    pause_before: float = 0.0
    complete: bool = False
    ends_paragraph: bool = False
    ends_text: bool = False
    heading: bool = False


def drafts(tokens: Iterable[Token], ends_text: bool = True) -> Iterator[Draft]:
    """Group tokens into sentences. Each is held until the next word, as pauses may follow it."""
    draft, count, style, heading = Draft(), 0, Style(), False
    marks: list[str] = []
    for token in tokens:
        if marks and token.kind == "pause":
            paused = draft.clauses[-1].pause if draft.clauses else draft.pause_before
            draft.marks += [Mark(name, count, paused or 0.0) for name in marks]
            marks = []
        if token.kind == "ending" and not _takes_ending(draft):
            token = Token("letter", "s", token.span)
        if token.kind in SPOKEN:
            if draft.complete:
                yield _phrased(draft)
                draft, count = Draft(), 0
            elif count == MAX_SENTENCE:
                part, draft = _parted(_phrased(draft))
                yield part
                count = sum(len(clause.words) for clause in draft.clauses)
            if marks:
                draft.marks += [Mark(name, count) for name in marks]
                marks = []
            if not draft.clauses or draft.clauses[-1].punctuation:
                draft.clauses.append(Clause([]))
            draft.clauses[-1].words.append(
                token._replace(style=style) if style != token.style else token
            )
            draft.heading = heading
            count += 1
        elif token.kind == "style":
            style = Style(**style._asdict() | {token.text: token.value})
        elif token.kind == "heading":
            heading = True
        elif token.kind == "mark":
            marks.append(token.text)
        elif draft.clauses:
            _punctuate(draft, token)
        elif token.kind == "pause":
            draft.pause_before += token.value
        heading = heading and token.kind != "paragraph"
    if draft.clauses:
        draft.marks += [Mark(name, count, draft.clauses[-1].pause) for name in marks]
        if ends_text:
            draft.complete = draft.ends_paragraph = draft.ends_text = True
        yield _phrased(draft)


def _takes_ending(draft: Draft) -> bool:
    return bool(draft.clauses) and not draft.clauses[-1].words[-1].text.endswith(("'s", "sss"))


def _punctuate(draft: Draft, token: Token) -> None:
    clause = draft.clauses[-1]
    if token.kind == "ending":
        word = clause.words[-1]
        clause.words[-1] = word._replace(
            text=word.text + token.text,
            span=(word.span[0], token.span[1]),
            phones=word.phones and with_ending(word.phones, "s"),
        )
        return
    if token.kind == "pause":
        clause.pause = (clause.pause or 0.0) + token.value
    if token.text and not draft.complete:
        draft.end = token.span[1]
    if clause.punctuation not in ("?", "!") or token.text == "?":
        clause.punctuation = token.text or clause.punctuation or ","
    draft.complete |= token.kind in ("stop", "paragraph")
    draft.ends_paragraph |= token.kind == "paragraph"


def _phrased(draft: Draft) -> Draft:
    draft.clauses = [part for clause in draft.clauses for part in _breaths(clause)]
    return draft


def _breaths(clause: Clause) -> list[Clause]:
    """A clause in parts of at most `MAX_PHRASE` words."""
    words = clause.words
    if len(words) <= MAX_PHRASE:
        return [clause]

    def fitness(place: int) -> float:
        before, after = words[place - 1], words[place]
        return (
            _BREAK_BEFORE.get(after.text.lower(), 0.0) * (after.kind == "word")
            - 4 * (before.text.lower() in _LEADING_WORDS)
            - 2 * (before.text.istitle() and after.text.istitle())
            - (_cost_within(before.text, after.text) if before.span == after.span else 0)
            - 5 * abs(place / len(words) - 0.5)
        )

    place = max(range(_MIN_PHRASE, len(words) - _MIN_PHRASE + 1), key=fitness)
    rest = Clause(words[place:], clause.punctuation, clause.pause)
    return _breaths(Clause(words[:place], " ")) + _breaths(rest)


def _cost_within(before: str, after: str) -> float:
    """Of a break inside one written form. A long formula is best broken before a sign."""
    return 9 if before in _BREAK_BEFORE_SIGN else 6 - _BREAK_BEFORE_SIGN.get(after, 0)


def _parted(draft: Draft) -> tuple[Draft, Draft]:
    """Part a sentence that has grown too long, at punctuation in its second half if it has any."""
    clauses = draft.clauses
    places = range(len(clauses) // 2 + 1, len(clauses))
    cut = max((i for i in places if clauses[i - 1].punctuation != " "), default=len(clauses) - 1)
    count = sum(len(clause.words) for clause in clauses[:cut])
    earlier = [mark for mark in draft.marks if mark.word < count + (mark.delay is not None)]
    later = [replace(mark, word=mark.word - count) for mark in draft.marks[len(earlier) :]]
    first = Draft(clauses[:cut], 0, earlier, draft.pause_before, heading=draft.heading)
    return first, Draft(clauses[cut:], 0, later)


def phrase_kind(draft: Draft, number: int) -> PhraseKind:
    """How one of a sentence's clauses ends."""
    punctuation = draft.clauses[number].punctuation
    if punctuation == "!":
        return "exclamation"
    if punctuation != "?":
        is_last = draft.complete and number == len(draft.clauses) - 1
        return "statement" if is_last or punctuation == ";" else "continuation"
    # The question starts at the last clause to open like one: "When you left, did it rain?"
    for index in range(number, -1, -1):
        if index and draft.clauses[index - 1].punctuation == " ":
            continue
        words = [word.text.lower() for word in draft.clauses[index].words[:4]]
        for word in words:
            if word.partition("'")[0] in QUESTION_WORDS:
                relative = index and word in ("who", "which", "where", "when")
                if not (relative and draft.clauses[0].words[0].text.lower() in AUXILIARIES):
                    return "wh-question"
            elif word in AUXILIARIES or word.endswith("n't"):
                return _choice_or_yes_no(draft.clauses[index : number + 1])
            if word not in PREPOSITIONS and word not in ("and", "but", "so", "then", "well"):
                break
    return _choice_or_yes_no(draft.clauses[: number + 1])


def _choice_or_yes_no(question: list[Clause]) -> PhraseKind:
    words = [word.text.lower() for clause in question for word in clause.words]
    if "or" not in words:
        return "question"
    from avtts_frontend.choices import offers_choice

    return "wh-question" if offers_choice(words) else "question"
