"""Visual prosody: how the head, brows and gaze follow speech. Times are the passage's.

Nods fall on pitch accents, and posture changes between phrases (Graf et al. 2002; Hadar et al.
1983). Brows rise on focus and questions (Ekman 1979; Cavé et al. 1996). A speaker looks away as a
long phrase starts, and back well before it ends (Kendon 1967).
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from avtts.face.motion.channels import Channels
from avtts.face.motion.cues import Accent, TimedPhrase
from avtts_frontend.accents import FOCUS, NUCLEAR, PLAIN

NOD, STRONGEST = 0.034, 2.6
"""Radians for a plain accent, and the strength beyond which it grows no more."""
NOD_DOWN, NOD_UP, NOD_GAP = 0.22, 0.32, 0.42
"""Seconds of its two strokes, and between two nods at the least."""
WIND_UP = 0.25
"""The share of a nod by which the head lifts before it."""
PLAIN_NODS, NUCLEAR_BROWS, LOOKS_AWAY = 0.6, 0.4, 0.3
"""How often a plain accent has a nod, a nuclear one raises the brows, and the gaze leaves."""
TURN, ROLL, LEAN, TILT = 0.028, 0.012, 0.012, 0.014
"""The largest change of posture."""
POSTURE_SECONDS = 0.6
BROWS = 0.03
LONG_PHRASE, AWAY = 1.6, 0.022
"""Seconds, and how far the irises go."""

Random: TypeAlias = "np.random.Generator"  # Quoted, as sound alone need not import it.


def nod(channels: Channels, phrases: Sequence[TimedPhrase], random: Random) -> None:
    """The head is lowest in the accented vowel. Each nod has its own size, pace and slant."""
    for time, strength in _nodded(phrases, random):
        size = NOD * min(strength, STRONGEST) ** 0.6 * random.uniform(0.7, 1.3)
        pace, (slant, tilt) = random.uniform(0.9, 1.2), random.uniform(-1, 1, 2)
        down, up = NOD_DOWN * pace, NOD_UP * pace
        channels.gesture(time - down, time - down, up, down, nod=-WIND_UP * size)
        channels.gesture(
            time, time, down, up, nod=size, turn=0.3 * slant * size, roll=0.1 * tilt * size
        )


def _nodded(phrases: Sequence[TimedPhrase], random: Random) -> Iterator[Accent]:
    """Of accents that crowd each other, the strongest."""
    crowd: list[Accent] = []
    for accent in (accent for phrase in phrases for accent in phrase.accents):
        if accent.strength < PLAIN or (accent.strength < NUCLEAR and random.random() > PLAIN_NODS):
            continue
        if crowd and accent.time - crowd[-1].time < NOD_GAP:
            accent = max(crowd.pop(), accent, key=lambda each: each.strength)
        crowd.append(accent)
    yield from crowd


def change_posture(channels: Channels, phrases: Sequence[TimedPhrase], random: Random) -> None:
    """Each phrase is said from its own posture, mostly to the other side than the last one."""
    side = random.choice([-1, 1])
    for phrase in phrases:
        side *= -1 if random.random() < 0.75 else 1
        turn, roll, lean = side * random.uniform([0.3, -1, 0], 1) * [TURN, ROLL, LEAN]
        first = phrase.start + 0.6 * POSTURE_SECONDS
        last = max(phrase.end - 0.4 * POSTURE_SECONDS, first)
        posture = {"turn": turn, "roll": roll, "shift": lean, "nod": random.uniform(-TILT, TILT)}
        channels.gesture(first, last, POSTURE_SECONDS, POSTURE_SECONDS, **posture)
        if phrase.kind == "question":  # The chin lifts and the head tilts, awaiting the answer.
            end = phrase.end
            channels.gesture(end - 0.1, end, 0.45, 0.4, nod=-0.4 * NOD, roll=side * ROLL)


def raise_brows(channels: Channels, phrases: Sequence[TimedPhrase], random: Random) -> None:
    for phrase in phrases:
        held = phrase.end
        if phrase.kind in ("question", "wh-question") and phrase.accents:
            # From the last accent of a yes-no question, and from the start of any other.
            asks_yes_or_no = phrase.kind == "question"
            held = phrase.accents[-1].time if asks_yes_or_no else phrase.accents[0].time
            size = BROWS if asks_yes_or_no else 0.7 * BROWS
            channels.gesture(held, phrase.end, 0.2, 0.3, brows=size)
        for time, strength in phrase.accents:
            if strength >= FOCUS or (strength >= NUCLEAR and phrase.kind == "exclamation"):
                size = BROWS
            elif strength >= NUCLEAR and random.random() < NUCLEAR_BROWS:
                size = BROWS / 2
            else:
                continue
            size *= 1 if time < held else 0.3
            channels.gesture(time - 0.04, time + 0.12, 0.18, 0.35, brows=size)
    np.minimum(channels.values["brows"], 1.3 * BROWS, out=channels.values["brows"])


def look_away(channels: Channels, phrases: Sequence[TimedPhrase], random: Random) -> None:
    for phrase in phrases:
        if phrase.end - phrase.start > LONG_PHRASE and random.random() < LOOKS_AWAY:
            gaze = AWAY * complex(random.choice([-1, 1]), random.uniform(-0.2, 0.4))
            back = phrase.start + random.uniform(0.35, 0.7)
            channels.gesture(phrase.start, back, 0.06, 0.06, gaze=gaze)
