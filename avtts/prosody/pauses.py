"""How long each pause lasts. A speaker rests longer after a long phrase than after a short one."""

from typing import NamedTuple

from avtts.prosody.settings import ProsodySettings
from avtts_frontend import Phrase, Sentence

LEAD_SECONDS = 0.24
"""The silence before a sentence, in which the mouth leaves its rest."""
BREATH_SECONDS = 0.4
"""The least pause between two breath groups, in which the mouth comes to rest."""
_SENTENCE, _PARAGRAPH, _HEADING = 0.56, 0.34, 0.6
"""The usual pause after a sentence, and what the end of a paragraph or of a heading adds."""
_SHORTEST_PAUSE = 0.52
"""Between sentences, at any rate: time for the mouth to come to rest and to leave it."""
_LEAST_BREAK = 0.01
"""Even a break of nothing has a sample or more, so that each phone has a length."""
_FULL_STOP = 1.8
"""Within a passage, the pause after a statement or question, as times the speaker's usual one."""
_USUAL_PHRASE, _USUAL_SENTENCE = 16, 20
"""In phones: the lengths after which a pause is the usual one."""
_GROWTH, _VARIATION = 0.3, (0.7, 1.45)
"""A pause grows with this power of the length before it, between these factors."""


class Margins(NamedTuple):
    """The seconds of a passage before its first word, and after its last."""

    before: float
    after: float
    breathes: bool = False
    """Whether a breath may be drawn at its end."""


def phrase_pause(phrase: Phrase, usual: float, settings: ProsodySettings) -> float:
    """The seconds after a phrase within a passage, given the speaker's `usual` ones."""
    longer = 1 if phrase.kind == "continuation" else _FULL_STOP
    return phrase.pause or usual * longer * _variation((phrase,), _USUAL_PHRASE, settings)


def shared_pause(sentence: Sentence, settings: ProsodySettings) -> tuple[float, float]:
    """The seconds of the pause after a sentence that go with it, and with the next one."""
    pause = sentence.phrases[-1].pause
    if pause is None:
        pause = _pause_after(sentence, settings)
    elif sentence.ends_text:  # A closing break is all its own, and leaves the mouth time to shut.
        return max(pause, _SHORTEST_PAUSE - LEAD_SECONDS), 0.0
    pause = max(pause, _LEAST_BREAK)
    lead = min(LEAD_SECONDS, pause / 2)
    return pause - lead, lead


def _pause_after(sentence: Sentence, settings: ProsodySettings) -> float:
    variation = _variation(sentence.phrases, _USUAL_SENTENCE, settings)
    if sentence.ends_text:
        return max((_SENTENCE + _PARAGRAPH) / settings.rate, _SHORTEST_PAUSE)
    if sentence.phrases[-1].kind == "continuation" and not sentence.ends_paragraph:
        return BREATH_SECONDS * max(variation**0.5, 1) / min(settings.rate, 1)
    more = (_HEADING if sentence.heading else _PARAGRAPH) * sentence.ends_paragraph
    if settings.gap is not None:
        return settings.gap + more / settings.rate
    usual = _SENTENCE * (max(variation, 1) if more else variation)
    return max((usual + more) / settings.rate, _SHORTEST_PAUSE)


def _variation(phrases: tuple[Phrase, ...], usual: int, settings: ProsodySettings) -> float:
    if not settings.expressive:
        return 1.0
    phones = sum(len(word.phones) for phrase in phrases for word in phrase.words)
    return min(max((phones / usual) ** _GROWTH, _VARIATION[0]), _VARIATION[1])
