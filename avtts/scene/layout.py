"""Where the face, the slide and the captions go."""

from typing import NamedTuple

from avtts.geometry import Pose
from avtts.scene.composition import Area
from avtts.scene.settings import DeckLayout, SceneSettings, Size

DECK_SIZE, MOUTH_SIZE = (1920, 1080), (640, 480)

# Parts of face space, by their upper left and lower right corners.
_HEAD = -1.45 - 1.5j, 1.45 + 1.7j
_BUST = -1.8 - 1.7j, 1.8 + 2.1j
_MOUTH_VIEW = -0.6 + 0.33j, 0.6 + 1.23j
_LOWEST_LIP = 1.08j
"""With the mouth wide open and the head bowed."""

CORNER, SIDE, UPRIGHT = 0.31, 0.25, 0.44
"""The presenter's share of the height in a corner, the width beside, and the height below."""
_LINE_EMS, _BAND_EMS = 24, 3.4
"""A full line of a caption is this wide, and two with their margins are this high."""


class FaceShape(NamedTuple):
    size: Size
    pose: Pose

    def box(self, part: tuple[complex, complex]) -> Area:
        """The pixels of the picture that show a part of face space."""
        scale, shift = self.pose
        middle, half = sum(part) / 2 * scale + shift, (part[1] - part[0]) / 2 * abs(scale)
        low, high = middle - half, middle + half
        left, top = max(_even(low.real), 0), max(_even(low.imag), 0)
        right, bottom = min(_even(high.real), self.size[0]), min(_even(high.imag), self.size[1])
        return Area(left, top, right - left, bottom - top)


class Placement(NamedTuple):
    view: Area
    """Of the face's own picture."""
    place: Area
    """Where that goes on the screen."""


class Band(NamedTuple):
    """The room for captions, which stand on its lower edge."""

    box: Area
    font_pixels: int


class SceneLayout(NamedTuple):
    size: Size
    face: Placement | None
    captions: Band
    slide: Area | None = None
    """A slide is fitted inside it."""

    @property
    def covered(self) -> int:
        """The pixels at the right of the slide's room, of which the presenter covers some."""
        if not (self.face and self.slide) or self.face.place.top >= self.slide.bottom:
            return 0
        return max(self.slide.right - self.face.place.left, 0)


def face_layout(face: FaceShape, settings: SceneSettings) -> SceneLayout:
    """The face fills the screen as far as it can with the head, or else the mouth, whole."""
    size = width, height = settings.size or (MOUTH_SIZE if settings.crop else face.size)
    band = _band(Area(0, 0, width, height), size)
    placement = _filling(face, settings, Area(0, 0, width, height))
    view, place = placement
    lip = (face.pose[0] * _LOWEST_LIP + face.pose[1]).imag
    if (
        settings.captions
        and place.top + (lip - view.top) * place.height / view.height > band.box.top
    ):
        placement = _filling(face, settings, Area(0, 0, width, band.box.top))
    return SceneLayout(size, placement, band)


def _filling(face: FaceShape, settings: SceneSettings, area: Area) -> Placement:
    wanted = face.box(_MOUTH_VIEW if settings.crop else _HEAD)
    zoom = min(area.width / wanted.width, area.height / wanted.height)
    if not settings.crop:
        zoom = min(zoom, max(area.width / face.size[0], area.height / face.size[1]))
    width, height = (
        min(max(_even(room / zoom), 2), most)
        for room, most in zip(area[2:], face.size, strict=True)
    )
    left = min(max(_even(wanted.left + (wanted.width - width) / 2), 0), face.size[0] - width)
    top = min(max(_even(wanted.top + (wanted.height - height) / 2), 0), face.size[1] - height)
    stands = settings.backdrop and not settings.crop  # A person who is cut out must not float.
    place = fitted((width, height), area, down=1 if stands else 0.5, slack=2 * zoom)
    return Placement(Area(left, top, width, height), place)


def deck_layout(face: FaceShape | None, settings: SceneSettings, kind: DeckLayout) -> SceneLayout:
    """On a screen that is higher than wide, the slide is above the presenter."""
    size = width, height = settings.size or DECK_SIZE
    screen = Area(0, 0, width, height)
    if face is None:
        return SceneLayout(size, None, _band(screen, size), screen)
    view = face.box(_MOUTH_VIEW if settings.crop else _BUST)
    if height > width:
        room = _even(height * UPRIGHT)
        place = fitted(view[2:], Area(0, height - room, width, room), down=1)
        band = _band(Area(0, 0, width, place.top), size)
        top = _even(height * 0.03)
        bottom = band.box.top if settings.captions else place.top - top
        return SceneLayout(size, Placement(view, place), band, Area(0, top, width, bottom - top))
    side = _even(height * CORNER if kind == "corner" else min(width * SIDE, height))
    place = fitted(view[2:], Area(width - side, height - side, side, side), down=1)
    band = _band(Area(0, 0, width - side, height), size)
    if kind == "side":
        margin = _even(height * 0.025)
        bottom = band.box.top if settings.captions else height - margin
        screen = Area(margin, margin, width - side - margin, bottom - margin)
    return SceneLayout(size, Placement(view, place), band, screen)


def slide_box(size: Size, layout: SceneLayout) -> Area:
    """Where a slide of this shape goes. It moves up or aside, where that clears the presenter."""
    assert layout.slide
    box = fitted(size, layout.slide, slack=2)
    if layout.face and box.bottom > layout.face.place.top:
        if (top := layout.face.place.top - box.height) >= layout.slide.top:
            return box._replace(top=top)
        clear = max(layout.face.place.left - box.width, layout.slide.left)
        return box._replace(left=min(box.left, clear))
    return box


def fitted(size: Size, area: Area, down: float = 0.5, slack: float = 0) -> Area:
    """The largest box of a shape in an area: in the middle across, and a share of the way `down`.

    It is stretched over a gap of up to `slack` pixels, which would show as a line.
    """
    zoom = min(area.width / size[0], area.height / size[1])
    width, height = (
        room if room - side * zoom <= slack else max(_even(side * zoom), 2)
        for side, room in zip(size, area[2:], strict=True)
    )
    left, top = (area.width - width) / 2, (area.height - height) * down
    return Area(area.left + _even(left), area.top + _even(top), width, height)


def _band(area: Area, screen: Size) -> Band:
    pixels = int(min(area.width / _LINE_EMS, screen[1] / 24))
    height = _even(pixels * _BAND_EMS)
    return Band(Area(area.left, area.bottom - height, area.width, height), pixels)


def _even(pixels: float) -> int:
    return 2 * round(pixels / 2)
