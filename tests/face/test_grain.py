import cv2
import numpy as np

from avtts import Voice
from avtts.face.grain import restore_grain


def test_grain_is_carried_over_and_an_edge_is_not():
    background = np.random.default_rng(0).normal(150, 2, (60, 60)).round().astype(np.uint8)
    background[40:43] = 60
    mouth = np.full_like(background, 120)
    restore_grain(mouth, background)
    assert np.corrcoef(mouth[:30].ravel(), background[:30].ravel())[0, 1] > 0.9
    assert abs(mouth[:30].mean() - 120) < 0.2
    assert (mouth[38:45] == 120).all()


def test_the_skin_around_the_default_mouth_is_as_sharp_as_the_cheeks():
    def detail(frame, x, y):
        place = scale * complex(x, y) + shift
        grey = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        skin = cv2.getRectSubPix(grey, (14, 14), (round(place.real), round(place.imag)))
        return np.median(abs(cv2.Laplacian(skin, cv2.CV_32F)))

    voice = Voice.load()
    scale, shift = voice.media.pictures.poses[0]
    frames = list(voice.say("Some bees sit in the sun.", head="still").frames())
    cheeks, mouth = (
        np.mean([detail(frame, side * x, y) for frame in frames for side in (-1, 1)])
        for x, y in ((0.42, 0.42), (0.33, 0.87))
    )
    assert mouth > 0.75 * cheeks
