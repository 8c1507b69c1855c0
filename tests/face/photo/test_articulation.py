import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import solveh_banded

from avtts.face.photo.articulation import DRAG, REST_AFTER, _smoothest, articulate
from avtts_frontend.phones import PHONES, VOWELS

FPS = 25
SPOKEN = [phone + "1" * (phone in VOWELS) for phone in PHONES[1:]]
utterances = st.lists(
    st.tuples(st.sampled_from(SPOKEN), st.floats(0.045, 0.3)), min_size=1, max_size=12
)


def poses(phones, bounds, fps=FPS):
    return articulate(phones, bounds, int(np.ceil(bounds[-1] * fps)), fps)


def timed(utterance):
    phones, lengths = zip(("SIL", 0.35), *utterance, ("SIL", 0.35), strict=True)
    return phones, np.cumsum([0, *lengths])


@given(utterances, st.sampled_from([24, 25, 30000 / 1001]))
def test_the_lips_shut_on_every_p_b_and_m(utterance, fps):
    phones, bounds = timed([*utterance, ("M", 0.03), ("F", 0.01), ("AA1", 0.1)])
    path = poses(phones, bounds, fps)
    for phone, start, end in zip(phones, bounds, bounds[1:], strict=False):
        if phone in ("P", "B", "M"):
            frames = path[int(start * fps) : int(np.ceil(end * fps)) + 1]
            assert min(pose.opening for pose in frames) <= 0


@given(utterances)
def test_the_mouth_rests_away_from_speech(utterance):
    phones, bounds = timed(utterance)
    for frame, pose in enumerate(poses(phones, bounds)):
        if not bounds[1] - REST_AFTER - 1e-6 < frame / FPS < bounds[-2] + REST_AFTER + 1e-6:
            assert not any(pose)


def test_a_short_vowel_opens_between_two_closures():
    path = poses(*timed([("B", 0.08), ("EH1", 0.07), ("M", 0.08)]))
    assert max(pose.opening for pose in path) > 0.05


def test_a_consonant_is_rounded_before_a_rounded_vowel():
    during_s = round(0.44 * FPS)
    sue, see = (poses(*timed([("S", 0.14), (v, 0.2)]))[during_s] for v in ("UW1", "IY1"))
    assert sue.rounding > 0.5 and see.rounding < 0


def test_the_path_is_the_one_that_scipy_finds():
    targets, pulls = np.random.default_rng(0).random((2, 60)) ** 4
    bands = [pulls + 2 * DRAG + 6 * 40, np.full(60, -DRAG - 4 * 40), np.full(60, 40)]
    expected = solveh_banded(bands, pulls * targets, lower=True)
    np.testing.assert_allclose(_smoothest(targets, pulls, 40), expected, atol=1e-9)
