"""Three made-up words, each with a tune of its own and a way of opening the mouth."""

import numpy as np

from avtts.lab.recognition.records import RATE, Mouth, Token

VOCABULARY = ("rise", "fall", "arch")
SHAPES = {"rise": (0, 0.5, 1), "fall": (1, 0.5, 0), "arch": (0, 1, 0)}
SECONDS = 1.2


def lips(half_width, upper, lower):
    """A contour of 20 points on two parabolas."""
    x = np.r_[np.linspace(-1, 1, 11), np.linspace(0.8, -0.8, 9)]
    return half_width * x + 1j * (1 - x**2) * np.r_[[-upper] * 11, [lower] * 9]


def toy_tokens(each, seed=0):
    random = np.random.default_rng(seed)
    return [_token(word, f"{seed}-{n}", random) for n in range(each) for word in VOCABULARY]


def _token(word, name, random):
    start = random.uniform(0.3, 0.5)
    end = start + random.uniform(0.25, 0.35)

    def course(times):
        return np.interp(times, np.linspace(start, end, 3), SHAPES[word], left=-1, right=-1)

    tune = course(np.arange(round(SECONDS * RATE)) / RATE)
    phase = 2 * np.pi * np.cumsum(random.uniform(0.9, 1.1) * (600 + 400 * tune)) / RATE
    sound = 0.1 * np.sin(phase) * (tune >= 0) + random.normal(0, 0.001, len(tune))
    times = np.arange(0, SECONDS, 0.04)
    openings = 0.05 * (course(times) + 1) + random.uniform(0, 0.01, len(times))
    contours = np.array([lips(0.3, opening / 2, opening) for opening in openings])
    dark = abs(np.arange(24)[:, None] - 12) < 80 * openings[:, None, None]
    images = (150 - 100 * dark + random.integers(10, size=(len(times), 24, 24))).astype(np.uint8)
    mouth = Mouth(times, np.ones(len(times), bool), contours, images)
    return Token(word, f"{word}-{name}", start, end, mouth, sound.astype(np.float32))
