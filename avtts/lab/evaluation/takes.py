"""A natural recording, in a form that can be measured just as synthetic speech is."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from avtts.export.records import TimedPhone, TimedWord
from avtts.speak.speech import Speech
from avtts.store.media import Media
from avtts_frontend.features import word_ranges
from avtts_frontend.phones import viseme


@dataclass(frozen=True, eq=False)
class Take:
    """One utterance of a voice. Times count from its first frame, if it has pictures."""

    media: Media
    number: int
    text: str
    start: int
    """On the voice's sample axis."""
    phones: list[TimedPhone]
    words: list[TimedWord]

    @property
    def sample_rate(self) -> int:
        return self.media.sample_rate

    @property
    def audio(self) -> NDArray[np.float32]:
        return self.media.sound(self.start, int(self.media.starts[self.number + 1]))

    def stored_frames(self) -> NDArray[np.int64]:
        """The stored frame that is nearest in time to each frame of a steady video."""
        pictures = self.media.pictures
        assert pictures
        first, stop = pictures.first_frames[self.number : self.number + 2]
        times, step = pictures.times[first:stop], float(self.sample_rate / pictures.fps)
        wanted = np.arange(self.start, times[-1] + step / 2, step)
        return first + ((times[1:] + times[:-1]) / 2).searchsorted(wanted)

    def save(self, path: Path) -> None:
        """Write an MP4 of the recorded mouth, on the background and with the codec of speech."""
        from avtts.media.encode import FORMATS, Encoder, Screen
        from avtts.render.face import Face

        pictures = self.media.pictures
        assert pictures
        face, screen = Face(pictures), Screen(*pictures.size, pictures.fps)
        frames = (face.draw(n, [(frame, 1.0)]) for n, frame in enumerate(self.stored_frames()))
        with Encoder(path, FORMATS["mp4"], self.sample_rate, screen) as encoder:
            encoder.write(self.audio, frames)


Spoken = Speech | Take


def read_take(media: Media, number: int) -> Take:
    """Utterance `number` of a voice."""
    text, alignment = media.utterance(number)
    start, pictures = int(media.starts[number]), media.pictures
    if pictures and pictures.first_frames[number] < pictures.first_frames[number + 1]:
        start = int(pictures.times[pictures.first_frames[number]])
    bounds = (alignment.bounds - (start - media.starts[number]) / media.sample_rate).tolist()
    phones = [
        TimedPhone(phone, viseme(phone), *times)
        for phone, times in zip(alignment.phones, pairwise(bounds), strict=True)
    ]
    said = (word for phrase in alignment.phrases for word in phrase.words)
    words = [
        TimedWord(word.text, word.span, bounds[first], bounds[stop])
        for word, (first, stop) in zip(said, word_ranges(alignment.phrases), strict=True)
    ]
    return Take(media, number, text, start, phones, words)
