"""Draw a portrait with any mouth and expression."""

from functools import partial

import numpy as np

from avtts.face.expression import Expression
from avtts.face.figure import Figure, Puppet
from avtts.face.matte import person_matte
from avtts.face.photo.articulation import Articulation
from avtts.face.photo.mouth import Mouth
from avtts.face.photo.portrait import Portrait
from avtts.media.colour import joined, to_rgb
from avtts.pool import Pool


class Animator:
    """No frame depends on another, and threads may share one."""

    def __init__(self, portrait: Portrait) -> None:
        self.portrait, self.size, self.pose = portrait, portrait.size, portrait.landmarks.pose
        self._mouth, matte = Mouth(portrait), person_matte(to_rgb(portrait.picture))
        self._figure = Figure(joined(self._mouth.still), portrait.landmarks, matte)
        self._puppets = [Pool(partial(Puppet, self._figure, cut_out)) for cut_out in (False, True)]

    def draw(self, mouth: Articulation, expression: Expression) -> np.ndarray:
        """A new yuv420p picture."""
        return self._drawn(mouth, expression)

    def draw_with_matte(
        self, mouth: Articulation, expression: Expression
    ) -> tuple[np.ndarray, np.ndarray]:
        """The person alone, and their uint8 (height, width) matte."""
        matte = np.empty(self.size[::-1], np.uint8)
        return self._drawn(mouth, expression, matte), matte

    def _drawn(
        self, mouth: Articulation, expression: Expression, matte: np.ndarray | None = None
    ) -> np.ndarray:
        with self._puppets[matte is not None].lent() as puppet:
            if any(mouth):
                puppet.change(self._mouth.part)
                self._mouth.draw(puppet.still, puppet.planes, mouth)
            return puppet.draw(expression, matte=matte)
