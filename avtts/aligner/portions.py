"""Cut a long sound into portions of its text, each short enough to align in one pass."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise, starmap
from pathlib import Path
from typing import NamedTuple

from avtts.aligner.follow import best_chain, follow, seconds_of_speech
from avtts.aligner.forced import LONGEST_PASS, NO_WORDS
from avtts.aligner.listen import listen
from avtts.aligner.recogniser import Token
from avtts.aligner.script import Entry, Script, entries_of, phrases_of, read_script
from avtts.analysis.levels import SAMPLE_RATE
from avtts.errors import UnusableRecording
from avtts.media.decode_sound import stream_sound
from avtts.media.formats import Samples
from avtts_frontend import Lexicon, Phrase

MARGIN = 0.6
"""Seconds of silence that an utterance keeps on each side, at most."""
WORTH_TELLING = 1.0
"""Seconds. Shorter sounds between portions are left out without a word."""
CLEAR_PAUSE = 0.4
"""Seconds. In a pause this long the mouth comes to rest, so a cut there cannot be seen."""
SHORTEST_PORTION = 3.0
"""Seconds. Less is too little to judge whether the words are the right ones."""
LONGEST_SMALL_PART = 6.0
"""Seconds of a `Division`'s parts."""


class Portion(NamedTuple):
    """Some seconds of a sound, and what they say. Speech outside the text has no phrases."""

    start: float
    end: float
    text: str = ""
    """That to which the words' spans refer."""
    phrases: Sequence[Phrase] = ()


class Division(NamedTuple):
    """A portion, and its parts, which show where it is wrong. They may be cut within a phrase."""

    whole: Portion
    parts: Sequence[Portion]


class _Cut(NamedTuple):
    """A place between two words, in the text and in the sound."""

    word: int
    speech_ends: float
    speech_starts: float

    @property
    def middle(self) -> float:
        return (self.speech_ends + self.speech_starts) / 2

    @property
    def pause(self) -> float:
        return self.speech_starts - self.speech_ends


def find_portions(
    sound: Iterable[Samples],
    since: float,
    text: str,
    lexicon: Lexicon | None,
    whole_lines: bool,
) -> tuple[list[Portion], float]:
    """What is read of a script, among retakes and chatter, and the time at which the sound ends."""
    script = read_script(text, lexicon)
    if not script.entries:
        raise UnusableRecording(NO_WORDS)
    tokens, end = listen(sound, since, script)
    pauses = [since, *((a.end + b.start) / 2 for a, b in pairwise(tokens)), end]
    matches, portions = follow(tokens, script), []

    def is_read(words: range) -> bool:
        is_whole = script.starts_line(words.start) and script.starts_line(words.stop)
        return bool(words) and (is_whole or not whole_lines)

    for read, group in groupby(matches, lambda match: is_read(match.words)):
        if read:
            for heard, words, _ in group:
                start = round(max(pauses[heard.start], tokens[heard.start].start - MARGIN), 2)
                stop = round(min(pauses[heard.stop], tokens[heard[-1]].end + MARGIN), 2)
                portions.append(Portion(start, stop, *script.excerpt(words.start, words.stop)))
        else:
            stray = [tokens[token] for match in group for token in match.tokens]
            if seconds_of_speech(stray) >= WORTH_TELLING or len(stray) == len(tokens):
                portions.append(Portion(stray[0].start, stray[-1].end))
    return portions, end


def divide_text(path: Path, text: str, phrases: Sequence[Phrase], since: float) -> list[Division]:
    """Share out all the words that are read straight through from `since`. Silence gets none."""
    entries = entries_of(phrases)
    tokens, duration = listen(stream_sound(path, SAMPLE_RATE, since), since, Script(text, entries))
    pins = best_chain(tokens, [entry.name for entry in entries])
    tokens = [token for place, token in enumerate(tokens) if place in pins or not token.faint]
    if not tokens:
        return []
    first, last = _Cut(0, since, tokens[0].start), _Cut(len(entries), tokens[-1].end, duration)
    cuts = [first, *_certain_cuts(tokens, entries), last]

    def portion(a: _Cut, b: _Cut) -> Portion:
        start = max(since if a is first else a.middle, a.speech_starts - MARGIN)
        end = min(duration if b is last else b.middle, b.speech_ends + MARGIN)
        return Portion(start, end, text, phrases_of(entries[a.word : b.word]))

    divisions = []
    for a, b in pairwise(_chosen(cuts, LONGEST_PASS - 2 * MARGIN)):
        within = cuts[bisect_left(cuts, a) : bisect_right(cuts, b)]
        parts = starmap(portion, pairwise(_chosen(within, LONGEST_SMALL_PART)))
        divisions.append(Division(portion(a, b), list(parts)))
    return divisions


def _certain_cuts(tokens: Sequence[Token], entries: Sequence[Entry]) -> Iterator[_Cut]:
    """The places where the two words on one side, and one on the other, were heard as written."""
    pins, latest = best_chain(tokens, [entry.name for entry in entries]), 0
    for token, word in sorted(pins.items()):
        backed = pins.get(token - 2) == word - 2 or pins.get(token + 1) == word + 1
        if word > latest and pins.get(token - 1) == word - 1 and backed:
            yield _Cut(latest := word, tokens[token - 1].end, tokens[token].start)


def _chosen(cuts: Sequence[_Cut], longest: float) -> Iterator[_Cut]:
    """Cut at clear pauses, and otherwise at the longest one that keeps a portion to `longest`."""
    start = 0
    while start < len(cuts) - 1:
        yield cuts[start]
        best = start + 1
        for number in range(start + 1, len(cuts)):
            cut, best_pause = cuts[number], cuts[best].pause
            seconds = cut.speech_ends - cuts[start].speech_starts
            if seconds > longest:
                break
            if number == len(cuts) - 1 or (
                cut.pause >= CLEAR_PAUSE and seconds >= SHORTEST_PORTION
            ):
                best = number
                break
            if cut.pause >= best_pause:
                best = number
        start = best
    yield cuts[-1]
