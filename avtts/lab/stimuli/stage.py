"""Where things are on a screen, in degrees of visual angle."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from avtts.errors import AvttsError
from avtts.lab.stimuli.folder import check_values
from avtts.media.colour import planes, to_yuv
from avtts.media.frames import Frame, scaling

PICTURE_SHAPE = 1.4
"""The greatest width of the picture, over its height."""


@dataclass(frozen=True)
class Stage:
    """A flat screen with square pixels, seen from straight in front of its middle."""

    screen_width_cm: float = 53.0
    distance_cm: float = 80.0
    resolution: tuple[int, int] = (1920, 1080)
    picture_degrees: float = 10.0
    """The height of the speaker's picture."""

    def __post_init__(self) -> None:
        check_values("--screen-width", [self.screen_width_cm], 5, 2000)
        check_values("--distance", [self.distance_cm], 10, 2000)
        check_values("--picture-height", [self.picture_degrees], 1, 90)
        if not all(64 <= side <= 7680 and side % 2 == 0 for side in self.resolution):
            raise AvttsError(
                "--resolution needs two even numbers from 64 to 7680, as in 1920x1080."
            )
        if not 8 <= self.picture_height <= self.resolution[1]:
            raise AvttsError(
                f"A picture of {self.picture_degrees:g} degrees would be {self.picture_height} of "
                f"the screen's {self.resolution[1]} pixels high. Change --picture-height, or check "
                "--screen-width and --distance, which are in centimetres."
            )

    def pixels(self, degrees: float) -> float:
        """How far from the middle a direction meets the screen."""
        centimetres = self.distance_cm * math.tan(math.radians(degrees))
        return centimetres * self.resolution[0] / self.screen_width_cm

    @property
    def picture_height(self) -> int:
        return 2 * round(self.pixels(self.picture_degrees / 2))

    def check_fits(self, degrees: float) -> None:
        if abs(self.pixels(degrees)) + self.picture_height / 2 > self.resolution[0] / 2:
            raise AvttsError(
                f"A face at {degrees:g} degrees would not fit on a screen {self.screen_width_cm:g} "
                f"cm wide at {self.distance_cm:g} cm. Choose nearer --positions, a shorter "
                "--distance or a smaller --picture-height."
            )

    def cut_out(self, frame: Frame, middle: float, widest: float) -> np.ndarray:
        """A frame at its size on the screen, reaching equally far to each side of x = `middle`.

        It is narrow enough to be shown whole at `widest` degrees.
        """
        height = self.picture_height
        step = frame.size[1] / height
        reach = min(
            min(middle + 0.5, frame.size[0] - middle - 0.5) / step,
            PICTURE_SHAPE * height / 2,
            self.resolution[0] / 2 - abs(self.pixels(widest)),
        )
        width = 2 * max(int(reach), 1)
        view = scaling(step, step)
        view[0, 2] = middle - step * (width - 1) / 2
        return frame.crop(view, (width, height))

    def placed(self, pictures: Iterable[np.ndarray], degrees: float) -> Iterator[np.ndarray]:
        """Each yuv420p picture on a black screen, with its middle at `degrees`."""
        width, height = self.resolution
        black = to_yuv(np.zeros((height, width, 3), np.uint8))
        for picture in pictures:
            left = round(((width - picture.shape[1]) / 2 + self.pixels(degrees)) / 2)
            top, screen = (height - self.picture_height) // 4, black.copy()
            for whole, part, scale in zip(planes(screen), planes(picture), (2, 1, 1), strict=True):
                whole[scale * top :, scale * left :][: len(part), : part.shape[1]] = part
            yield screen
