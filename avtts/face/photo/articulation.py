"""The position of the lips, jaw and tongue in each frame, from phones and their times.

Each phone pulls each part of the mouth towards a target, firmly where that part makes the sound
and hardly at all where it does not. The path is the smoothest that obeys those pulls, which gives
coarticulation: a quick vowel falls short, and a k takes its lips from its neighbours.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from avtts_frontend.phones import SILENCE, VOWELS, bare, viseme

STEP = 0.01
"""Seconds between the points of the path, roughly."""


class Articulation(NamedTuple):
    """Lengths are in eye spans; the rest run from 0 to 1."""

    opening: float = 0.0
    """The gap between the lips. Below zero, they are pressed together."""
    jaw: float = 0.0
    """How far the lower teeth have dropped."""
    rounding: float = 0.0
    """Below zero, the lips are spread."""
    lift: float = 0.0
    """How far the upper lip rises to bare the teeth."""
    tuck: float = 0.0
    """The lower lip goes under the upper teeth."""
    tongue_out: float = 0.0
    tongue_up: float = 0.0


# A diphthong has a second line, for its end. The last three columns are the pulls.
_TABLE = """
    phones    opening  jaw  rounding  lift   on lips  on jaw  on rounding
    SIL         0      0      0       0         1      1       0.3
    P,B,M      -0.03   0.015  0       0         8      0.4     0.05
    F,V         0.028  0.005 -0.1     0.022     8      2       0.6
    TH,DH       0.072  0.058  0       0.010     1.5    2       0.1
    T,D,N       0.046  0.018  0       0.008     0.5    1       0.03
    L           0.082  0.062  0       0.008     0.5    0.8     0.03
    S,Z         0.046  0.004 -0.25    0.012     1.5    4       0.15
    SH,ZH,CH,JH 0.064  0.006  0.5     0.022     1.5    4       1
    K,G,NG      0.062  0.040  0       0.006     0.25   0.3     0.02
    HH          0.100  0.065  0       0.006     0.05   0.05    0.01
    Y           0.058  0.028 -0.2     0.010     0.5    0.6     0.1
    R           0.048  0.032  0.55    0.012     1      0.6     0.8
    ER          0.068  0.040  0.45    0.012     1      0.8     0.7
    W           0.030  0.030  1.05    0.002     3      0.6     3
    UW          0.046  0.042  1       0.004     1.5    0.8     2
    UH          0.066  0.050  0.65    0.006     1      1       1
    OW          0.108  0.090  0.65    0.006     1      1       1.2
    OW          0.052  0.052  1       0.004     1      1       1.5
    OY          0.115  0.092  0.8     0.008     1      1       1.5
    OY          0.078  0.040 -0.15    0.010     1      1       0.7
    AO          0.116  0.098  0.65    0.006     1      1       1.2
    AA          0.160  0.122  0.12    0.006     1      1       0.6
    AW          0.162  0.120 -0.1     0.010     1      1       0.6
    AW          0.070  0.065  0.8     0.004     1      1       1
    AY          0.164  0.120 -0.05    0.010     1      1       0.6
    AY          0.100  0.058 -0.35    0.012     0.7    0.7     0.6
    AE          0.152  0.108 -0.4     0.014     1      1       0.7
    AH          0.124  0.088  0       0.008     1      1       0.4
    AH0         0.084  0.054  0       0.006     0.5    0.5     0.08
    EH          0.130  0.086 -0.3     0.012     1      1       0.6
    EY          0.126  0.080 -0.45    0.014     1      1       0.7
    EY          0.090  0.046 -0.6     0.014     1      1       0.7
    IH          0.098  0.055 -0.3     0.012     0.8    0.8     0.4
    IY          0.084  0.038 -0.75    0.016     1      1       0.9
"""
TARGETS: dict[str, list[np.ndarray]] = {}
for _names, *_numbers in map(str.split, _TABLE.strip().splitlines()[1:]):
    for _name in _names.split(","):
        TARGETS.setdefault(_name, []).append(np.array(_numbers, float))

GESTURES = {"F": 4, "V": 4, "TH": 5, "DH": 5, "L": 6}
"""The place in `Articulation` of the gesture that only these phones make."""
STIFFNESS = (40, 70, 140, 90, 6, 6, 8)
"""Each part's resistance to acceleration."""
DRAG = 2.0
UNSTRESSED = 0.8
ROUNDED = ("UW", "UH", "OW", "OY", "AO", "W")
ANTICIPATION = 0.12
"""Seconds before a rounded vowel from which the consonants are rounded too."""
REST_AFTER = 0.15
"""Seconds from speech beyond which the mouth is at rest."""
TOUCHING = -0.02
"""The opening of lips that have just met."""
FIXED = 1e4
"""A pull that nothing resists."""


def articulate(
    phones: Sequence[str], bounds: Sequence[float], count: int, fps: float, lead: float = 0
) -> list[Articulation]:
    """The articulation in `count` frames, which are `lead` frames ahead of the sound.

    `bounds` are the (phones + 1,) times of the phones, in seconds from the first frame.
    """
    steps = max(round(1 / fps / STEP), 1)
    # The path starts and ends at rest, beyond the frames and the phones.
    before = int(REST_AFTER * fps) + 3
    total = max(count, int(bounds[-1] * fps)) + 2 * before
    times = (np.arange(total * steps) / steps - before + lead) / fps
    targets, pulls = np.zeros((2, len(times), len(Articulation._fields)))
    targets[:], pulls[:] = _pull(SILENCE, 1)
    for phone, (start, end) in zip(phones, pairwise(np.searchsorted(times, bounds)), strict=True):
        targets[start:end], pulls[start:end] = _pull(phone, end - start)

    speaking, moving = np.zeros((2, len(times)), bool)
    for phone, (start, end) in zip(phones, pairwise(bounds), strict=True):
        if phone == SILENCE:
            continue
        moves, rounds, starts, ends, rests = np.searchsorted(
            times, [start - REST_AFTER, start - ANTICIPATION, start, end, end + REST_AFTER]
        )
        speaking[starts:ends] = moving[moves:rests] = True
        if bare(phone) in ROUNDED:
            early = rounds + np.flatnonzero(pulls[rounds:starts, 2] < 0.2)
            targets[early, 2], pulls[early, 2] = TARGETS[bare(phone)][0][2], 0.4
    pulls[~speaking] *= 0.02
    # However short these phones are, a frame must show them. Shut lips win a frame that is shared.
    for shape in ("TH", "FF", "PP"):
        for phone, (start, end) in zip(phones, pairwise(bounds), strict=True):
            if viseme(phone) == shape:
                frame = (round((0.55 * start + 0.45 * end) * fps - lead) + before) * steps
                targets[frame, 0], pulls[frame, 0] = max(TARGETS[phone][0][0], TOUCHING), FIXED
    targets[~moving], pulls[~moving] = 0, FIXED

    path = np.column_stack(list(map(_smoothest, targets.T, pulls.T, STIFFNESS)))
    path[~moving] = 0
    return [Articulation(*values) for values in path[before * steps :: steps][:count].tolist()]


@lru_cache(maxsize=2048)
def _pull(phone: str, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """A phone's targets and pulls, each of shape (steps, parts)."""
    lines = TARGETS.get(phone) or TARGETS[bare(phone)]
    progress = ((np.arange(steps) + 0.5) / max(steps, 1))[:, None]
    line = lines[0] + (lines[-1] - lines[0]) * np.clip((progress - 0.35) / 0.5, 0, 1)
    targets = np.pad(line[:, :4], ((0, 0), (0, 3)))
    pulls = np.pad(line[:, [4, 5, 6, 4]], ((0, 0), (0, 3)), constant_values=0.5)
    if phone.endswith("0") and phone not in TARGETS:
        targets[:, :2] *= UNSTRESSED
    if bare(phone) in VOWELS:
        pulls *= np.sin(np.pi * progress) + 0.2
    elif viseme(phone) == "PP":
        pulls[:, 0] *= progress[:, 0] < (0.6 if phone == "P" else 0.8)  # Then they are released.
    if phone in GESTURES:
        targets[:, GESTURES[phone]], pulls[:, GESTURES[phone]] = 1, 4
    return targets, pulls


def _smoothest(targets: np.ndarray, pulls: np.ndarray, stiffness: float) -> list[float]:
    """The path with the least sum of pulled error, speed and acceleration, each squared.

    Its equations are a symmetric band of five diagonals, solved by elimination. SciPy has such a
    solver, but importing it takes longer than drawing a sentence.
    """
    near, far = -DRAG - 4 * stiffness, stiffness
    diagonal, forces = pulls + 2 * DRAG + 6 * stiffness, pulls * targets
    rows = [(0.0, 0.0, 0.0)] * 2  # Each point is a - b * the next point - c * the one after.
    for own, force in zip(diagonal.tolist(), forces.tolist(), strict=True):
        (a2, b2, c2), (a1, b1, c1) = rows[-2:]
        link = near - far * b2
        pivot = own - far * c2 - link * b1
        rows.append(
            ((force - far * a2 - link * a1) / pivot, (near - link * c1) / pivot, far / pivot)
        )
    path = [0.0, 0.0]
    for a, b, c in reversed(rows[2:]):
        path.append(a - b * path[-1] - c * path[-2])
    return path[:1:-1]
