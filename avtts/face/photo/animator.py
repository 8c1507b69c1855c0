"""Draw a portrait with any mouth and expression."""

import threading
from functools import cache, partial

import numpy as np

from avtts.face.expression import Expression
from avtts.face.figure import Figure, Puppet
from avtts.face.matte import person_matte
from avtts.face.photo.articulation import Articulation
from avtts.face.photo.mouth import Mouth
from avtts.face.photo.portrait import Portrait
from avtts.media.colour import joined, to_rgb


class Animator:
    """No frame depends on another, and threads may share one."""

    def __init__(self, portrait: Portrait) -> None:
        self.portrait, self.size, self.pose = portrait, portrait.size, portrait.landmarks.pose
        self._mouth, matte = Mouth(portrait), person_matte(to_rgb(portrait.picture))
        self._figure = Figure(joined(self._mouth.still), portrait.landmarks, matte)
        self._thread = threading.local()

    def draw(self, mouth: Articulation, expression: Expression) -> np.ndarray:
        """A new yuv420p picture."""
        return self._speaking(mouth, cut_out=False).draw(expression)

    def draw_with_matte(
        self, mouth: Articulation, expression: Expression
    ) -> tuple[np.ndarray, np.ndarray]:
        """The person alone, and their uint8 (height, width) matte."""
        matte = np.empty(self.size[::-1], np.uint8)
        return self._speaking(mouth, cut_out=True).draw(expression, matte=matte), matte

    def _speaking(self, mouth: Articulation, cut_out: bool) -> Puppet:
        """This thread's puppet, with its lower face moved."""
        if not hasattr(self._thread, "puppet"):
            self._thread.puppet = cache(partial(Puppet, self._figure))
        puppet: Puppet = self._thread.puppet(cut_out)
        if any(mouth):
            puppet.change(self._mouth.part)
            self._mouth.draw(puppet.still, puppet.planes, mouth)
        return puppet
