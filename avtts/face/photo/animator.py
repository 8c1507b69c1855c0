"""Draw a portrait with any mouth and expression."""

import numpy as np

from avtts.face.expression import Expression
from avtts.face.eyes import Eyes
from avtts.face.head import Head, wears_glasses
from avtts.face.matte import person_matte
from avtts.face.photo.articulation import Articulation
from avtts.face.photo.mouth import Mouth
from avtts.face.photo.portrait import Portrait
from avtts.face.plate import lay_person, split
from avtts.media.colour import planes, to_rgb


class Animator:
    """It keeps nothing from frame to frame, so threads may share one."""

    def __init__(self, portrait: Portrait) -> None:
        face, self.size = portrait.landmarks, portrait.size
        self.pose = face.pose
        matte = person_matte(to_rgb(portrait.picture))
        plate, opacity = split(portrait.picture, matte, 1 / face.pixel)
        self._mouth = Mouth(portrait, [opacity, matte])
        glasses = wears_glasses(planes(portrait.picture)[0], face)
        self._eyes, self._head = Eyes(face, self.size, glasses), Head(face, self.size, glasses)
        self._stage = portrait.picture.copy()
        """The photo, with the person painted out wherever the head can move."""
        for staged, behind in zip(
            *map(self._head.of, map(planes, (self._stage, plate))), strict=True
        ):
            staged[:] = behind

    def draw(self, mouth: Articulation, expression: Expression) -> np.ndarray:
        """A new yuv420p picture."""
        return self._on_plate(*self._person(self._mouth.still[:-1], mouth, expression))

    def draw_with_matte(
        self, mouth: Articulation, expression: Expression
    ) -> tuple[np.ndarray, np.ndarray]:
        """The same, and its uint8 (height, width) matte of the person."""
        *person, moved = self._person(self._mouth.still, mouth, expression)
        matte = self._mouth.still[-1].copy()
        self._head.of([matte])[0][:] = moved
        return self._on_plate(*person), matte

    def _person(
        self, still: list[np.ndarray], mouth: Articulation, expression: Expression
    ) -> list[np.ndarray]:
        """The part of each plane that the head can reach."""
        person = [plane.copy() for plane in still]
        self._mouth.draw(person, mouth)
        self._eyes.draw(person[:3], expression)
        return self._head.moved(person, expression)

    def _on_plate(self, *person: np.ndarray) -> np.ndarray:
        picture = self._stage.copy()
        lay_person(self._head.of(planes(picture)), person)
        return picture
