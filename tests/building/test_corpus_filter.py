from pathlib import Path

import pytest

from avtts.building.corpus_filter import CorpusFilter, list_reasons
from avtts.building.words import AlignedRecording
from avtts.corpus.claims import NO_RECORDING
from avtts.corpus.records import Recording, Segment, Unrecorded
from avtts.errors import AvttsError
from avtts.store.records import LeftOut


def take(name, duration, kept, reasons=()):
    """A take that keeps `kept` segments of two seconds."""
    segments = tuple(Segment(3.0 * n, 3.0 * n + 2, "", None) for n in range(kept))
    recording = Recording(name, Path(name), None, "")
    return AlignedRecording(recording, duration=duration, segments=segments, reasons=reasons)


def test_a_part_of_a_take_is_named_with_its_times():
    corpus_filter = CorpusFilter([take("clip", 3, 1), take("long", 12, 4)], []).without(
        {0: "bad", 2: "worse"}
    )
    assert corpus_filter.left_out == [
        LeftOut("clip", "bad"),
        LeftOut("long", "0:03 to 0:05: worse"),
    ]
    assert [segment.start for _, segment in corpus_filter.kept] == [0, 6, 9]


def test_stray_files_and_retakes_do_not_fail_a_long_take():
    strays = [LeftOut(f"stray{n}", "it has no transcript") for n in range(5)]
    assert CorpusFilter([take("long", 1200, 200, ("chatter",) * 300)], strays).without({}).kept


@pytest.mark.parametrize(
    "takes",
    [
        [take("long", 1200, 30, ("chatter",))],
        [take("good", 3, 1), take("empty", 0, 0, ("unread",)), take("cut", 0, 0, ("unread",))],
        [take("empty", 0, 0, ("unread",))],
    ],
)
def test_a_corpus_that_is_mostly_unusable_fails_with_the_reason(takes):
    with pytest.raises(AvttsError, match=takes[-1].reasons[0]):
        CorpusFilter(takes, []).without({})


def test_a_list_may_name_more_than_was_recorded():
    unread = [Unrecorded(f"prompt{n}", NO_RECORDING) for n in range(9)]
    assert CorpusFilter([take("clip", 3, 1)], unread).without({}).kept


def test_many_reasons_are_told_by_kind():
    parts = [LeftOut(name, f"{name}.mp4 cannot be read") for name in "abcd"]
    parts += [LeftOut("take", f'0:0{n} to 0:09: wrong near "{"x" * n}"') for n in range(1, 6)]
    assert list_reasons(parts).splitlines() == [
        '  take: 0:01 to 0:09: wrong near "x" (and 4 more like it)',
        "  a: a.mp4 cannot be read (and 3 more like it)",
    ]
