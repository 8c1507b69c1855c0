import numpy as np
import pytest

from avtts.analysis.speakers import low_and_high_speakers


def pitches(*sittings, seed):
    """Each sitting is a count of utterances, its semitones over 110 Hz, and their spread."""
    random = np.random.default_rng(seed)
    return 110 * 2 ** (
        np.concatenate([random.normal(*each[1:], each[0]) for each in sittings]) / 12
    )


@pytest.mark.parametrize(
    "sittings",
    [
        [(1, 0, 1)],
        [(10, 0, 2)],
        [(20, 0, 1), (20, 5, 1)],
        [(100, 0, 1), (100, 4, 1), (100, 8, 1)],
        [(500, 0, 2), (200, 6, 3)],
        [(500, 0, 1), (6, -12, 1)],
        [(30, 0, 1), (3, 9, 1)],
        [(30, np.nan, 1)],
    ],
    ids=["one", "lively", "raised", "rising", "acted", "creak", "exclamations", "whispers"],
)
def test_one_speaker_over_several_sittings_is_one(sittings):
    assert not any(low_and_high_speakers(pitches(*sittings, seed=seed)) for seed in range(50))


@pytest.mark.parametrize(("men", "women"), [(5, 5), (300, 300), (500, 20), (8, 100)])
def test_a_man_and_a_woman_are_two(men, women):
    for seed in range(20):
        both = pitches((men, 0, 0.9), (1, np.nan, 0), (women, 9.5, 0.9), seed=seed)
        low, high = low_and_high_speakers(both)
        assert (low.max(), high.min()) == (men - 1, men + 1)
