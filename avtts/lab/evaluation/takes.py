"""A natural recording, in a form that can be measured just as synthetic speech is."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from avtts.face.frame_plan import FramePlan
from avtts.face.interface import plan_face
from avtts.face.recorded import RecordedFace
from avtts.media.formats import FORMATS
from avtts.sink.encoding import Chunk, Tracks, encode_file
from avtts.speak.speech import Speech
from avtts.store.media import Media
from avtts.timeline import Clock, Timeline
from avtts.timing import TimedPhone, TimedWord, timed_phones, timed_words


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
        face, frames = RecordedFace(self.media), self.stored_frames()
        mouths = FramePlan(np.column_stack([frames, frames]), np.zeros(len(frames)))
        silence = Timeline.idle(self.media, Clock(face.screen.fps), len(frames))
        plan = plan_face(face, silence, moving=False)._replace(mouths=mouths)
        chunk = Chunk(self.audio, face.drawings(plan))
        encode_file(Tracks([chunk], self.sample_rate, face.screen), path, FORMATS["mp4"])


Spoken = Speech | Take


def read_take(media: Media, number: int) -> Take:
    """Utterance `number` of a voice."""
    text, alignment = media.utterance(number)
    start, pictures = int(media.starts[number]), media.pictures
    if pictures and pictures.first_frames[number] < pictures.first_frames[number + 1]:
        start = int(pictures.times[pictures.first_frames[number]])
    bounds = (alignment.bounds - (start - media.starts[number]) / media.sample_rate).tolist()
    phones, words = timed_phones(alignment.phrases, bounds), timed_words(alignment.phrases, bounds)
    return Take(media, number, text, start, list(phones), list(words))
