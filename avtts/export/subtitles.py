"""Subtitles in SRT and WebVTT, with the text as it was written."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import accumulate, chain, pairwise
from typing import Literal, NamedTuple

from avtts.timing import Cue, TimedWord
from avtts_frontend import WrittenWord, written_words
from avtts_frontend.normalise.measures import is_unit
from avtts_frontend.vocabulary import CONJUNCTIONS, FUNCTION_WORDS, PREPOSITIONS

MAX_LINE = 42
"""Characters. A cue has one line or two."""
MIN_SECONDS, MAX_SECONDS = 1.0, 7.0
MAX_SILENCE = 1.0
"""Seconds. No cue stays up through a longer pause."""
_MAX_HELD = 80
"""Items of an endless sentence that are laid out at a time."""

_INVISIBLE = re.compile("[\xad\u200b\ufeff\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SENTENCE_END = re.compile(r"""[.?!…]["'”’)\]]*$""")
_AMOUNT = re.compile(r"[\d¼-¾⁰¹²³⁴-⁹](?: (?:[mb]illion|thousand|square|cubic|sq|degrees|fl))?$")
# SRT has no escapes. An invisible word joiner keeps tags, overrides and arrows from being obeyed.
_SRT_MARKUP = re.compile(r"<(?=\s*[/A-Za-z])|\{(?=\\|\w:)|\\(?=[Nnh])|--(?=>)")


class _Item(NamedTuple):
    """Written text with its times, in seconds."""

    text: str
    start: float
    end: float
    ends: Literal["", "sentence", "block"] = ""


def subtitles(
    text: str, words: Iterable[TimedWord], format: Literal["srt", "vtt"]
) -> Iterator[str]:
    """The parts of a subtitle file for `text`, whose spoken words are `words`, in order."""
    return subtitle_file(cues(text, words), format)


def cues(text: str, words: Iterable[TimedWord]) -> Iterator[Cue]:
    return cues_of(written_words(text), words)


def cues_of(written: Iterable[WrittenWord], words: Iterable[TimedWord]) -> Iterator[Cue]:
    """A brief one stays up for longer, if there is time before the next."""
    spoken = (cue for run in _runs(_with_units(_items(written, words))) for cue in _cues(run))
    for cue, following in pairwise(chain(spoken, [None])):
        assert cue is not None
        end = max(cue.end, min(cue.start + MIN_SECONDS, following.start)) if following else cue.end
        yield Cue(cue.text, cue.start, max(end, cue.start + 0.001))


def subtitle_file(cues: Iterable[Cue], format: Literal["srt", "vtt"]) -> Iterator[str]:
    if format == "vtt":
        yield "WEBVTT\n\n"
    for number, cue in enumerate(cues, 1):
        times = f"{_timestamp(cue.start)} --> {_timestamp(cue.end)}"
        if format == "vtt":
            yield f"{times}\n{escape(cue.text, quote=False)}\n\n"
        else:
            shown = _SRT_MARKUP.sub("\\g<0>\u2060", cue.text)
            yield f"{number}\n{times.replace('.', ',')}\n{shown}\n\n"


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def word_groups(
    shown_words: Iterable[WrittenWord], words: Iterable[TimedWord]
) -> Iterator[tuple[list[WrittenWord], list[TimedWord]]]:
    """The shortest runs of written words that share no spoken word, each with its spoken words."""
    remaining = iter(words)
    word = next(remaining, None)
    written: list[WrittenWord] = []
    spoken: list[TimedWord] = []
    for shown in shown_words:
        if spoken and shown.span[0] >= spoken[-1].span[1]:
            yield written, spoken
            written, spoken = [], []
        written.append(shown)
        while word and word.span[0] < shown.span[1]:
            spoken.append(word)
            word = next(remaining, None)
        if not spoken:
            yield written, spoken
            written = []
    if written:
        yield written, spoken


def _items(shown_words: Iterable[WrittenWord], words: Iterable[TimedWord]) -> Iterator[_Item]:
    """Timed text. What is not spoken, such as a dash or an emoji, goes with its neighbour."""
    held: _Item | None = None
    leading = ""
    for written, spoken in word_groups(shown_words, words):
        shown = _INVISIBLE.sub("", " ".join(word.text + " |" * word.ends_cell for word in written))
        ends: Literal["", "sentence", "block"] = "block" if written[-1].ends_block else ""
        if spoken:
            yield from _wrapped(held) if held else ()
            # An abbreviation's period is part of its spoken word's span.
            if _SENTENCE_END.search(shown) and spoken[-1].span[1] < written[-1].span[1]:
                ends = ends or "sentence"
            held, leading = _Item(leading + shown, spoken[0].start, spoken[-1].end, ends), ""
        elif held and held.ends != "block":
            ends = ends or ("sentence" if _SENTENCE_END.search(shown) else "")
            fits = shown and len(held.text) + len(shown) < MAX_LINE
            held = held._replace(
                text=f"{held.text} {shown}" if fits else held.text, ends=ends or held.ends
            )
        else:
            leading = (
                ""
                if ends or len(leading + shown) > MAX_LINE // 2
                else f"{leading}{shown} ".lstrip()
            )
    yield from _wrapped(held) if held else ()


def _with_units(items: Iterable[_Item]) -> Iterator[_Item]:
    """Items in which a number and its unit are one, so that nothing breaks between them."""
    held: _Item | None = None
    for item in items:
        if (
            held
            and not held.ends
            and _AMOUNT.search(held.text)
            and is_unit(re.split(r"[^\w%°²³]", item.text)[0])
            and len(held.text) + len(item.text) < MAX_LINE
            and item.start - held.end <= MAX_SILENCE
        ):
            item = item._replace(text=f"{held.text} {item.text}", start=held.start)
        elif held:
            yield held
        held = item
    if held:
        yield held


def _wrapped(item: _Item) -> Iterator[_Item]:
    """An item in parts that fit a line, which share its time. A single word stays whole."""
    if len(item.text) <= MAX_LINE:
        yield item
        return
    parts = textwrap.wrap(item.text, MAX_LINE, break_long_words=False, break_on_hyphens=False)
    step = (item.end - item.start) / len(parts)
    for number, part in enumerate(parts, 1):
        end = item.start + number * step
        yield _Item(part, end - step, end, item.ends if number == len(parts) else "")


def _runs(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Items that may share cues: a sentence, with any before it that is too brief to be read."""
    run: list[_Item] = []
    for item in items:
        if run and (
            run[-1].ends == "block"
            or (run[-1].ends and run[-1].end - run[0].start >= MIN_SECONDS)
            or item.start - run[-1].end > MAX_SILENCE
            or len(run) == _MAX_HELD
        ):
            yield run
            run = []
        run.append(item)
    if run:
        yield run


def _cues(run: Sequence[_Item]) -> Iterator[_Item]:
    """A run as one cue if it fits, and else as the cues of its two best halves."""
    lines = _lines(run)
    if len(run) == 1 or (lines and run[-1].end - run[0].start <= MAX_SECONDS):
        yield _Item(lines or run[0].text, run[0].start, run[-1].end)
        return
    place = _best_break(run, range(1, len(run)))
    yield from _cues(run[:place])
    yield from _cues(run[place:])


def _lines(run: Sequence[_Item]) -> str:
    """A run on one or two lines, or nothing if it needs more."""
    texts = [item.text for item in run]
    if len(whole := " ".join(texts)) <= MAX_LINE:
        return whole
    widths = enumerate(accumulate(len(text) + 1 for text in texts[:-1]), 1)
    places = [place for place, width in widths if len(whole) - MAX_LINE <= width <= MAX_LINE + 1]
    if not places:
        return ""
    place = _best_break(run, places)
    return " ".join(texts[:place]) + "\n" + " ".join(texts[place:])


def _best_break(run: Sequence[_Item], places: Sequence[int]) -> int:
    """Prefer punctuation, then the start of a clause, then the middle."""
    widths = [0, *accumulate(len(item.text) + 1 for item in run)]

    def fitness(place: int) -> float:
        before, after = run[place - 1], run[place].text.lower()
        return (
            2 * bool(before.ends)
            + 3 * (before.text[-1] in ",;:—–)|" or bool(before.ends))
            + 1.5 * (after in CONJUNCTIONS)
            + (after in PREPOSITIONS and after != "of")
            - 2 * (before.text.lower() in FUNCTION_WORDS)
            - 2 * (before.text.istitle() and run[place].text.istitle() and not before.ends)
            - 12 * abs(widths[place] / widths[-1] - 0.5)
        )

    return max(places, key=fitness)
