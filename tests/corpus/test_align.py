import csv
from dataclasses import replace

import numpy as np
import pytest

from avtts.aligner import align, check_fit, doubted
from avtts.aligner.boundaries import refined
from avtts.aligner.viterbi import Heard
from avtts.corpus.records import Segment
from avtts.corpus.takes import read_transcript
from avtts.errors import UnusableRecording
from avtts.media.decode_sound import read_sound
from tests.corpus.making import RATE, vowel, word_starts


def aligned_with(recording, text=None):
    return align(read_sound(recording.sound, RATE), read_transcript(text or recording.text, None))


def test_words_start_when_grid_says(shared, aligned):
    with (shared / "data/grid/words.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    errors = [
        (word_starts(stretch) - [float(r["start"]) for r in rows if r["clip"] == recording.name])[
            1:
        ]
        for recording, stretch in aligned
    ]
    assert np.mean(np.abs(errors) <= 0.05) >= 0.9
    assert abs(np.median(errors)) < 0.015


def test_an_alignment_covers_its_stretch(aligned):
    for _, stretch in aligned:
        alignment = stretch.alignment
        lengths = np.diff(alignment.bounds)
        assert len(alignment.phones) == len(alignment.scores) == len(lengths)
        assert alignment.bounds[[0, -1]] == pytest.approx(
            [0, stretch.end - stretch.start], abs=1e-5
        )
        assert lengths.min() > 0
        assert max(lengths[0], lengths[-1]) < 0.61


def test_the_pronunciation_is_the_one_that_was_said(grid):
    words = aligned_with(next(r for r in grid if " Z " in r.text)).phrases[0].words
    assert words[3].phones == ("Z", "EH1", "D")


def test_the_result_does_not_depend_on_what_came_before(grid, arctic):
    first = aligned_with(grid[0])
    aligned_with(arctic[0])
    again = aligned_with(grid[0])
    assert np.array_equal(first.bounds, again.bounds)
    assert np.array_equal(first.scores, again.scores)


def test_speech_may_touch_both_ends(clip):
    text, samples, stretch = clip
    start, end = (round((stretch.start + t) * RATE) for t in stretch.alignment.bounds[[1, -2]])
    alignment = align(samples[start:end], read_transcript(text, None))
    assert (np.diff(alignment.bounds) > 0).all()
    check_fit(alignment)


def test_long_sound_is_aligned_in_parts_with_its_pauses(aligned):
    recordings, stretches = zip(*aligned[:11], strict=True)
    sounds = [read_sound(recording.sound, RATE) for recording in recordings]
    offsets = np.cumsum([0, *map(len, sounds)]) / RATE
    text = " ".join(recording.text for recording in recordings)
    whole = align(np.concatenate(sounds), read_transcript(text, None))
    wanted = np.concatenate([word_starts(s) + o for s, o in zip(stretches, offsets, strict=False)])
    assert np.mean(np.abs(word_starts(Segment(0, 0, "", whole)) - wanted) < 0.04) > 0.85
    assert sum(phrase.pause > 0.5 for phrase in whole.phrases) == 11


def test_a_pass_may_end_where_there_is_no_pause(arctic):
    recording, alone = arctic[40], aligned_with(arctic[40])
    start, end = (round(time * RATE) for time in alone.bounds[[1, -2]])
    samples = np.tile(read_sound(recording.sound, RATE)[start:end], 25)
    whole = align(samples, read_transcript(" ".join([recording.text] * 25), None))
    starts = word_starts(Segment(0, 0, "", whole)).reshape(25, -1)
    assert len(samples) > 45 * RATE
    assert np.diff(starts, axis=0) == pytest.approx((end - start) / RATE, abs=0.06)
    assert whole.phones.count("SIL") == 2
    check_fit(whole)


@pytest.mark.parametrize(("text", "reason"), [("...", "no words"), ("word " * 99, "too short")])
def test_a_text_that_cannot_fit_is_refused(text, reason):
    with pytest.raises(UnusableRecording, match=reason):
        align(vowel()[0], read_transcript(text, None))


@pytest.mark.parametrize("error", [-0.015, 0.015])
def test_boundaries_move_to_where_the_sound_changes(error):
    hiss = np.diff(np.random.default_rng(0).normal(0, 0.01, 3201)).astype(np.float32)
    quiet = hiss / 300
    samples = np.concatenate([quiet, hiss, vowel(0.2, 200)[0], quiet])
    heard = [Heard(w, p, 0, 0, 0) for w, p in [(None, "SIL"), (0, "S"), (0, "AA"), (None, "SIL")]]
    bounds = refined(samples, heard, np.array([0, 0.15, 0.4 + error, 0.65, 0.8]))
    assert bounds == pytest.approx([0, 0.2, 0.4, 0.6, 0.8], abs=0.008)


@pytest.mark.parametrize("start", [0.005, 0.2])
def test_a_stop_gives_the_pause_before_it_back(start):
    samples = np.concatenate([np.zeros(9600, np.float32), vowel(0.2)[0]])
    heard = [Heard(w, p, 0, 0, 0) for w, p in [(None, "SIL"), (0, "P"), (0, "AA")]]
    assert refined(samples, heard, np.array([0, start, 0.6, 0.8]))[1] == pytest.approx(0.4)


def test_wrong_texts_are_doubted_and_right_ones_are_not(aligned, grid):
    right = [stretch.alignment for _, stretch in aligned]
    assert doubted(right) == {}
    recording = grid[5]
    words = recording.text.split()
    one_wrong = " ".join([*words[:4], "zero" if words[4] == "six" else "six", words[5]])
    wrong = [aligned_with(recording, text) for text in (one_wrong, grid[800].text)]
    reasons = doubted(right + wrong)
    assert set(reasons) == {30, 31}


def test_the_word_that_fits_badly_is_named(aligned):
    right = [stretch.alignment for _, stretch in aligned]
    first, second = right[0].phrases[0].words[:2]
    scores = right[0].scores.copy()
    scores[1 + len(first.phones) :][: len(second.phones)] -= 6
    reasons = doubted([replace(right[0], scores=scores), *right[1:]])
    assert reasons == {0: f'its words differ from its text near "{second.text}"'}


def test_wrong_texts_are_doubted_even_if_all_are_wrong(aligned):
    wrong = [replace(s.alignment, scores=s.alignment.scores - 4) for _, s in aligned]
    assert len(doubted(wrong)) == len(wrong)
