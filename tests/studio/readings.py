"""Clips of the tiny voice reading, as a browser would send them."""

import tempfile
from fractions import Fraction
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from avtts import Voice
from avtts.media.colour import to_yuv
from avtts.media.encode import Encoder
from avtts.media.formats import FORMATS, Screen
from avtts.studio.session import script
from tests.small_builds import TINY_VOICE

SAMPLE_RATE = 24000
SENTENCE = "We bought cheese, eggs, ham, and fresh milk."
NUMBER = script().index(SENTENCE) + 1


@cache
def reading(text=SENTENCE):
    speech = Voice.load(TINY_VOICE).say(text, approximate=True)
    return speech.audio, np.array(list(speech.frames()))


def same(values):
    return values


@cache
def clip(sound=same, pictures=same, kind="mp4", fps=25, text=SENTENCE):
    """The bytes of a reading, with its sound or its frames changed."""
    samples, frames = reading(text)
    screen = Screen(128, 128, Fraction(fps))
    with tempfile.TemporaryDirectory() as folder:
        with Encoder(Path(folder, "clip"), FORMATS[kind], SAMPLE_RATE, screen) as encoder:
            encoder.write(sound(samples), map(to_yuv, pictures(frames)))
        return Path(folder, "clip").read_bytes()


def retake():
    """Another good reading, in the other kind of file."""
    return clip(kind="webm")


def slip():
    """A reading with two wrong words."""
    return clip(text=SENTENCE.replace("ham", "jam").replace("milk", "fish"))


@cache
def stranger(shared):
    """The right words, from another person's face."""
    photo = cv2.imread(str(shared / "face/photos/1043.jpg"))[..., ::-1]
    face = cv2.resize(photo, (128, 128), interpolation=cv2.INTER_AREA)
    return clip(pictures=lambda frames: [face] * len(frames))
