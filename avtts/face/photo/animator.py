"""Draw a portrait with any mouth and expression."""

import cv2
import numpy as np

from avtts.face.expression import Expression
from avtts.face.eyes import Eyes
from avtts.face.head import Head, wears_glasses
from avtts.face.photo.articulation import Articulation
from avtts.face.photo.mouth import Mouth
from avtts.face.photo.portrait import Portrait
from avtts.face.plate import split
from avtts.face.warp import lay
from avtts.media.colour import planes


class Animator:
    """It keeps nothing from frame to frame, so threads may share one."""

    def __init__(self, portrait: Portrait, matte: np.ndarray) -> None:
        face, self.size = portrait.landmarks, portrait.size
        self._plate, opacity = split(portrait.picture, matte, 1 / face.pixel)
        self._mouth = Mouth(portrait, [opacity])
        glasses = wears_glasses(planes(portrait.picture)[0], face)
        self._eyes, self._head = Eyes(face, self.size, glasses), Head(face, self.size, glasses)
        self._picture = portrait.picture

    def draw(self, mouth: Articulation, expression: Expression) -> np.ndarray:
        """A new yuv420p picture."""
        person = [plane.copy() for plane in self._mouth.still]
        self._mouth.draw(person, mouth)
        self._eyes.draw(person[:3], expression)
        *colours, opacity = self._head.moved(person, expression)
        picture = self._picture.copy()
        target = self._head.of(planes(picture))
        for plane, behind in zip(target, self._head.of(planes(self._plate)), strict=True):
            plane[:] = behind
        lay(target, colours, cv2.resize(opacity, None, fx=2, fy=2))
        return picture
