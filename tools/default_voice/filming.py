"""Give a corpus of sounds a face: a clip of each take, drawn as `--face PHOTO` draws it."""

import shutil
from collections.abc import Iterable, Iterator
from functools import cache, partial
from math import ceil
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from scipy.io import wavfile

from avtts.aligner import SAMPLE_RATE, align
from avtts.errors import AvttsError, UnusableRecording
from avtts.face.photo.articulation import Articulation, articulate
from avtts.face.photo.mouth import Mouth
from avtts.face.photo.portrait import read_portrait
from avtts.files import whole_file
from avtts.jobs import Crashed, Workers
from avtts.media.colour import joined, planes
from avtts.media.decode_sound import read_sound
from avtts.media.pcm import SYNTHETIC
from avtts_frontend import read

FPS = 25
PIXELS = 512 * 512
BACKGROUND_SECONDS = 2
X264 = {"preset": "ultrafast", "qp": "12", "threads": "1"}
"""Nearly lossless and very fast: these files only carry the frames to the build."""


def film_corpus(sounds: Path, corpus: Path, portrait: Path, workers: Workers) -> Iterator[str]:
    """Bring `corpus` up to date with each NAME.wav and NAME.txt. Yields why any was left out."""
    _mouth(portrait)  # Fail before the long work.
    corpus.mkdir(parents=True, exist_ok=True)
    takes = sorted(sounds.glob("*.wav"))
    if not takes:
        raise AvttsError(f"{sounds} has no WAV files. Give a folder of takes and their words.")
    for clip in corpus.glob("*.mp4"):
        take = sounds / f"{clip.stem}.wav"
        if not take.exists() or take.stat().st_mtime > clip.stat().st_mtime:
            _discard(clip)
    new = [take for take in takes if not (corpus / f"{take.stem}.mp4").exists()]
    for take, result in workers.run(partial(_film, corpus, portrait), new):
        if isinstance(result, Crashed):
            raise AvttsError(f"Cannot film {take.name}: {result.reason}. Run it again to resume.")
        if result:
            yield f"Left out {take.name}: {result}."


def film_background(path: Path, portrait: Path) -> None:
    """Write the clip for `avtts build --background`. It is still: speaking moves the head."""
    frames = _frames(portrait, [Articulation()] * (BACKGROUND_SECONDS * FPS))
    _write_clip(path, frames, np.zeros(BACKGROUND_SECONDS * SAMPLE_RATE, np.int16), SAMPLE_RATE)


def _discard(clip: Path) -> None:
    with av.open(clip) as file:
        if file.metadata.get("comment") != SYNTHETIC:
            raise AvttsError(f"{clip} was not filmed by this tool. Give another folder to work in.")
    clip.unlink()
    clip.with_suffix(".txt").unlink(missing_ok=True)


def _film(corpus: Path, portrait: Path, take: Path) -> UnusableRecording | None:
    words = take.with_suffix(".txt")
    phrases = [phrase for sentence in read(words.read_text("utf-8")) for phrase in sentence.phrases]
    try:
        alignment = align(read_sound(take, SAMPLE_RATE), phrases)
    except UnusableRecording as error:
        return error
    sample_rate, pcm = wavfile.read(take)
    count = ceil(len(pcm) * FPS / sample_rate)
    mouths = articulate(alignment.phones, alignment.bounds.tolist(), count, FPS)
    shutil.copy(words, corpus)
    _write_clip(corpus / f"{take.stem}.mp4", _frames(portrait, mouths), pcm, sample_rate)
    return None


def _frames(portrait: Path, mouths: Iterable[Articulation]) -> Iterator[np.ndarray]:
    mouth = _mouth(portrait)
    still = joined(mouth.still)
    for articulation in mouths:
        picture = still.copy()
        if any(articulation):
            mouth.draw(mouth.still, planes(picture), articulation)
        yield picture


@cache
def _mouth(portrait: Path) -> Mouth:
    return Mouth(read_portrait(portrait, PIXELS))


def _write_clip(
    path: Path, frames: Iterable[np.ndarray], pcm: np.ndarray, sample_rate: int
) -> None:
    """Write yuv420p frames and 16-bit samples as an MP4. The sound is lossless."""
    with whole_file(path) as draft, av.open(str(draft), "w", "mp4") as file:
        file.metadata["comment"] = SYNTHETIC
        stream = file.add_stream("libx264", FPS, dict(X264))
        context = stream.codec_context
        context.color_range, context.colorspace = ColorRange.MPEG, Colorspace.ITU709
        sound = file.add_stream("flac", sample_rate, layout="mono", format="s16")
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_numpy_buffer(picture, "yuv420p")
            frame.pts = number
            if not number:
                context.width, context.height = frame.width, frame.height
            file.mux(stream.encode(frame))
        samples = av.AudioFrame.from_ndarray(pcm[None], "s16", "mono")
        samples.sample_rate, samples.pts = sample_rate, 0
        file.mux([*stream.encode(), *sound.encode(samples), *sound.encode()])
