"""A scene of several parts: a backdrop, perhaps a slide, the face, and captions."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import repeat

from PIL.Image import Image

from avtts.face.interface import Face, plan_face
from avtts.media.formats import Screen
from avtts.scene.captions import caption_overlays
from avtts.scene.composition import Composition, Frame, Overlay, Underlay
from avtts.scene.layout import FaceShape, SceneLayout, deck_layout, face_layout
from avtts.scene.presenter import Presenter
from avtts.scene.scene import Scene
from avtts.scene.settings import Backdrop, DeckLayout, SceneSettings
from avtts.scene.underlays import backdrop_underlay, slide_underlay
from avtts.timeline import Timeline

DECK_BACKDROP = Backdrop((62, 78, 102))
_SHARP_STEP, _SHARP_SHARE = 70, 0.012
"""Text has steps of this many levels in at least this share of the pixels around it."""

_DrawFace = Callable[[], Overlay]


class ComposedScene(Scene):
    def __init__(
        self,
        face: Face | None,
        moving: bool,
        settings: SceneSettings,
        fps: Fraction,
        deck: DeckLayout | None = None,
    ) -> None:
        """Only a `deck` can do without a face."""
        layout = _layout(face, settings, deck)
        if deck and face and layout.face:
            face = face.reduced(layout.face.place.height / layout.face.view.height)
            layout = _layout(face, settings, deck)
        self.layout = layout
        backdrop = settings.backdrop or (DECK_BACKDROP if deck else Backdrop())
        moving_tops = [layout.face.place.top] if layout.face else []
        moving_tops += [layout.captions.box.top] * settings.captions
        still_rows = min(moving_tops, default=layout.size[1]) if deck else 0
        self.screen = Screen(*layout.size, fps, backdrop.transparent, still_rows)
        self._backdrop = backdrop_underlay(backdrop, layout.size)
        self._face, self._moving, self.mute = face, moving, settings.mute
        self._cut_out = bool(settings.backdrop or (deck and not settings.crop))
        self._presenter = layout.face and Presenter(layout.face, layout.size, not settings.crop)

    def with_slide(self, slide: Image) -> Underlay:
        return slide_underlay(self._backdrop, slide, self.layout)

    def hides_detail(self, underlay: Underlay) -> bool:
        """Whether the presenter's head is in front of text, or of anything as sharp."""
        if not (self.layout.face and self.layout.covered):
            return False
        luma = self.layout.face.place.of(underlay.planes)[0].astype(int)
        head = luma[len(luma) // 10 : -len(luma) // 5, luma.shape[1] // 5 : -luma.shape[1] // 5]
        return bool((abs(head[:, 2:] - head[:, :-2]) > _SHARP_STEP).mean() > _SHARP_SHARE)

    def compositions(self, timeline: Timeline, underlay: Underlay | None = None) -> Iterator[Frame]:
        underlay = underlay or self._backdrop
        captions = caption_overlays(timeline, self.layout.captions)
        for face, caption in zip(self._faces(timeline, underlay), captions, strict=True):
            yield partial(_composed, underlay, face, caption)

    def _faces(self, timeline: Timeline, underlay: Underlay) -> Iterator[_DrawFace | None]:
        face, presenter = self._face, self._presenter
        if not (face and presenter):
            return repeat(None, timeline.frame_count)
        plan = plan_face(face, timeline, self._moving)
        if self._cut_out:
            return (partial(presenter.laid_on, underlay, draw) for draw in face.cutouts(plan))
        return (partial(presenter.framed, draw) for draw in face.drawings(plan))


def _composed(underlay: Underlay, face: _DrawFace | None, caption: Overlay | None) -> Composition:
    return Composition(underlay, tuple(filter(None, [face and face(), caption])))


def _layout(face: Face | None, settings: SceneSettings, deck: DeckLayout | None) -> SceneLayout:
    shape = FaceShape(face.screen[:2], face.pose) if face else None
    if deck:
        return deck_layout(shape, settings, deck)
    assert shape
    return face_layout(shape, settings)
