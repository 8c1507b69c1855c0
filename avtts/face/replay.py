"""Replay what was recorded of a person's upper face, in an order that the clock alone decides.

Every stretch begins and ends where it matches the background, so any may follow any other. A
*round* shows each once, in a new order and with new gaps. Everything runs forwards.
"""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from avtts.face.expression import Expression
from avtts.face.figure import Puppet
from avtts.face.motion.chance import chance
from avtts.face.person import Person
from avtts.face.upper_face import opacities
from avtts.face.warp import lay

PASSING = 0.16
"""Seconds in which a stretch takes over from the background, and gives way to it."""
GAP, ROUND_GAP = 0.1, 1.5
"""Seconds of the background alone, for each stretch and for each round."""
MOVEMENT = 0.6
"""The share of the head's recorded movement that is kept. It belonged to other words."""


class Replay:
    """Use one for each thread."""

    def __init__(self, person: Person, fps: float) -> None:
        self._person, self._fps = person, fps
        self._opacity, self._blink_opacity = opacities(person.pose, person.box)
        self._read_stretch, self._read_blink = person.new_reader(), person.new_reader()
        self._lengths = np.array([len(stretch) for stretch in person.stretches], int)
        self._gaps = round((ROUND_GAP + GAP * len(self._lengths)) * fps)
        self._round: tuple[int | None, list[int], list[int]] = None, [], []

    def frame(
        self, puppet: Puppet, number: int, expression: Expression, blinks: Sequence[int]
    ) -> Expression:
        """Lay the upper face of frame `number` on a puppet. Returns what is then left to draw."""
        person, layers = self._person, []
        if shown := self._stretch_at(number):
            stretch, place = shown
            strength = min(min(place + 1, len(stretch) - place) / (PASSING * self._fps), 1)
            layers.append((self._read_stretch(stretch, stretch[place]), strength * self._opacity))
            x, y, roll = (MOVEMENT * strength * person.movement[stretch[place]]).tolist()
            shift, roll = expression.shift + complex(x, y), expression.roll + roll
            expression = expression._replace(shift=shift, roll=roll)
        if shown := self._blink_at(number, blinks):
            blink, place = shown
            strength = min((len(blink) - place) / 3, 1)
            layers.append((self._read_blink(blink, blink[place]), strength * self._blink_opacity))
        for layer, opacity in layers:
            lay(puppet.change(person.box.slices), layer, opacity.astype(np.float32, copy=False))
        return expression._replace(lids=0.0) if person.blinks else expression

    def _stretch_at(self, number: int) -> tuple[range, int] | None:
        """The stretch that shows in a frame, and how far into it that is."""
        turn, place = divmod(number, int(self._lengths.sum()) + self._gaps)
        if turn != self._round[0]:
            draws = turn * len(self._lengths) + np.arange(len(self._lengths))
            order = chance("stretch", draws).argsort()
            gaps = np.sort(1 + chance("gap", draws) * (self._gaps - 1)).astype(int)
            starts = gaps + self._lengths[order].cumsum() - self._lengths[order]
            self._round = turn, order.tolist(), starts.tolist()
        _, numbers, firsts = self._round
        if begun := bisect_right(firsts, place):
            stretch, place = self._person.stretches[numbers[begun - 1]], place - firsts[begun - 1]
            return (stretch, place) if place < len(stretch) else None
        return None

    def _blink_at(self, number: int, blinks: Sequence[int]) -> tuple[range, int] | None:
        """Likewise of a blink. Its first frame still has open eyes, and is never shown."""
        recorded, begun = self._person.blinks, bisect_right(blinks, number - 1)
        if recorded and begun and (place := number - blinks[begun - 1]) < len(recorded[0]):
            return recorded[int(chance("which", blinks[begun - 1])[0] * len(recorded))], place
        return None
