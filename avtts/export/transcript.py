"""What a player needs beside the video, as records that come while the speech is still made."""

from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import tee
from typing import Any

from avtts.export.captions import with_offsets
from avtts.export.marks import as_json
from avtts.export.subtitles import cues, word_groups
from avtts.timeline import Timeline
from avtts.timing import TimedWord
from avtts_frontend import written_words

Record = dict[str, Any]


def transcript(text: str, timelines: Iterable[Timeline]) -> Iterator[Record]:
    """The passages, written words and cues of a speech, in the order of their starts."""
    placed, again = tee(with_offsets(timelines))
    shown, cued = tee(word for timeline, offset in again for word in timeline.words(offset))
    return merge(
        _passages(placed),
        _words(text, shown),
        ({"type": "cue", **as_json(cue)} for cue in cues(text, cued)),
        key=lambda record: record["start"],
    )


def _passages(placed: Iterable[tuple[Timeline, float]]) -> Iterator[Record]:
    for number, (timeline, start) in enumerate(placed):
        end, bookmark = start + timeline.duration, (number, timeline.clock.frame)
        yield {"type": "passage", "start": start, "end": end, "bookmark": bookmark}


def _words(text: str, words: Iterable[TimedWord]) -> Iterator[Record]:
    """Without markup. What is shown and not said, such as an emoji, takes no time."""
    end = 0.0
    for written, spoken in word_groups(written_words(text), words):
        start, end = (spoken[0].start, spoken[-1].end) if spoken else (end, end)
        yield {
            "type": "word",
            "text": " ".join(word.text + " |" * word.ends_cell for word in written),
            "start": round(start, 4),
            "end": round(end, 4),
            "ends_block": written[-1].ends_block,
        }
