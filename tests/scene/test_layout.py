from hypothesis import given
from hypothesis import strategies as st

from avtts.scene.composition import Area
from avtts.scene.layout import FaceShape, deck_layout, face_layout, slide_box
from avtts.scene.settings import Backdrop, SceneSettings

sizes = st.tuples(*[st.integers(32, 1152).map(lambda half: 2 * half)] * 2)


@st.composite
def faces(draw):
    width, height = draw(st.tuples(*[st.integers(64, 640).map(lambda half: 2 * half)] * 2))
    span = min(width, height) * draw(st.floats(0.15, 0.45))
    x, y = (
        draw(st.floats(0.8 * span, width - 0.8 * span)),
        draw(st.floats(0.3 * span, height - 1.3 * span)),
    )
    return FaceShape((width, height), (complex(span), complex(x, y)))


scenes = st.builds(
    SceneSettings,
    st.none() | sizes,
    st.sampled_from([None, Backdrop()]),
    st.just(True),
    st.sampled_from([None, "mouth"]),
)


def inside(box, size):
    fits = min(box) >= 0 and box.right <= size[0] and box.bottom <= size[1]
    return fits and min(box[2:]) > 0 and not any(number % 2 for number in box)


def overlap(a, b):
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom


def mouth_on_screen(face, placement):
    (view, place), lips = placement, face.box((-0.4 + 0.55j, 0.4 + 1.05j))
    assert view.left <= lips.left and lips.right <= view.right
    assert view.top <= lips.top and lips.bottom <= view.bottom
    x, y = place.width / view.width, place.height / view.height
    left, top = place.left + (lips.left - view.left) * x, place.top + (lips.top - view.top) * y
    return Area(left, top, lips.width * x, lips.height * y)


@given(faces(), scenes)
def test_the_mouth_is_on_the_screen_and_never_under_a_caption(face, settings):
    layout = face_layout(face, settings)
    assert inside(layout.face.view, face.size) and inside(layout.face.place, layout.size)
    assert not overlap(mouth_on_screen(face, layout.face), layout.captions.box)


@given(faces(), scenes, st.sampled_from(["corner", "side"]), sizes)
def test_so_it_is_with_a_deck_whose_slide_is_whole(face, settings, kind, slide):
    layout = deck_layout(face, settings, kind)
    box = slide_box(slide, layout)
    assert inside(layout.face.place, layout.size) and inside(box, layout.size)
    assert not overlap(mouth_on_screen(face, layout.face), layout.captions.box)
    assert layout.face.place.bottom == layout.size[1]
    if kind == "side" or layout.size[1] > layout.size[0]:
        assert not overlap(box, layout.face.place) and not overlap(box, layout.captions.box)


def test_a_slide_moves_up_or_aside_to_clear_a_presenter_in_the_corner():
    face = FaceShape((512, 512), (complex(110), complex(256, 230)))
    for screen, slide in ((1080, 1080), (16, 9)), ((1920, 1080), (4, 3)), ((1920, 1080), (3, 1)):
        layout = deck_layout(face, SceneSettings(screen), "corner")
        box = slide_box(slide, layout)
        assert not overlap(box, layout.face.place) and inside(box, screen)
        assert box.width == screen[0] or box.height == screen[1]
