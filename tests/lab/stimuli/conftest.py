"""Clips such as a user would bring, filmed of the tiny voice."""

from fractions import Fraction

import numpy as np
import pytest

from avtts import Voice
from avtts.media.colour import to_yuv
from avtts.media.encode import Encoder
from avtts.media.formats import FORMATS, Screen
from tests.small_builds import TINY_VOICE


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """Makes a clip of some text. `left` adds that many grey pixels beside the face."""
    folder, voice = tmp_path_factory.mktemp("clips"), Voice.load(TINY_VOICE)

    def make(name, text, pause=300, fps=25, left=0, face=True, **options):
        speech = voice.say(f'<speak><break time="{pause}ms"/>{text}</speak>', **options)
        frames = np.pad(list(speech.frames()), ((0, 0), (0, 0), (left, 0), (0, 0)), "constant")
        frames[:, :, : left if face else None] = 90
        shown = np.round(np.arange(int((len(frames) - 1) * fps / 25)) * 25 / fps).astype(int)
        screen = Screen(128 + left, 128, Fraction(fps))
        with Encoder(folder / name, FORMATS["mp4"], speech.sample_rate, screen) as encoder:
            encoder.write(speech.audio, map(to_yuv, frames[shown]))
        return folder / name

    return make


@pytest.fixture(scope="session")
def syllable_clips(film):
    return {"ba": film("b.mp4", "ba", pause=330), "ga": film("g.mp4", "ga", pause=910)}
