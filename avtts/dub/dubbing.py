"""From a sound and its text to a video of a voice's face saying it."""

import math
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from avtts.dub.hearing import Part, hear
from avtts.dub.mouths import Mouths
from avtts.dub.timing import fit_timeline
from avtts.errors import AvttsError, UnusableRecording
from avtts.files import whole_file
from avtts.media.encode import FORMATS, Format
from avtts.media.soundtrack import Soundtrack, lay_sound, read_soundtrack
from avtts.progress import Progress, no_progress
from avtts.render.sound import Sound
from avtts.render.timeline import frame_start
from avtts.speak.output import VIDEO_FORMATS, Outputs, write_outputs
from avtts.speak.passage import Passage
from avtts.speak.settings import FilePath, make_settings
from avtts.speak.voice import Voice
from avtts_frontend import Lexicon, TextError, read

COMMENT = "Synthetic face, dubbed with avtts"


def dub_speech(
    audio: FilePath,
    text: str,
    path: FilePath,
    *,
    voice: Voice | FilePath | None = None,
    marks: FilePath | None = None,
    subtitles: FilePath | None = None,
    lexicon: FilePath | Lexicon | None = None,
    approximate: bool = False,
    force: bool = False,
    lossless: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write an .mp4 or .webm of a voice's face saying `text` in time with the file `audio`.

    The sound stays as it is. If it does not say `text`, nothing is written, and the error is an
    `avtts.dub.hearing.Mismatch`; `force` lets pass any text that can be aligned at all. With
    `lossless` an .mp4 holds FLAC, which fewer players take than AAC. The other keywords are those
    of `Voice.write`.
    """
    audio, outputs = Path(audio), Outputs.of(path, subtitles, marks)
    voice = voice if isinstance(voice, Voice) else Voice.load(voice)
    _check_files(audio, outputs, voice)
    format = _format(outputs.speech, lossless)
    settings = make_settings(lexicon=lexicon, approximate=approximate)
    mouths = Mouths(voice, settings)
    phrases = [phrase for sentence in read(text, settings.lexicon) for phrase in sentence.phrases]
    if not phrases:
        raise TextError("The text has no words. Give the words that are spoken in the sound.")
    mouths.shown(text, phrases)

    try:
        sound = read_soundtrack(audio)
        progress("Listening", 0, 1)
        parts, duration = hear(audio, text, phrases, force)
        progress("Listening", 1, 1)
        passages = _passages(voice, mouths, text, parts, duration, progress)
        _write(text, passages, sound, voice, outputs, format)
    except UnusableRecording as error:
        raise AvttsError(f"Cannot dub {audio}: {error}. Give a recording of speech.") from None


def _check_files(audio: Path, outputs: Outputs, voice: Voice) -> None:
    if outputs.speech.suffix.lower()[1:] not in VIDEO_FORMATS:
        raise AvttsError(f"A dub is a video. End the name {outputs.speech} with .mp4 or .webm.")
    outputs.check(voice.media)
    if not audio.is_file():
        raise AvttsError(f"There is no file {audio}. Name the sound first, and then its text.")
    if outputs.speech.exists() and outputs.speech.samefile(audio):
        raise AvttsError(f"The dub would replace {audio}. Give it another name.")


def _format(video: Path, lossless: bool) -> Format:
    format = FORMATS[video.suffix.lower()[1:]]
    if lossless and format.container != "mp4":
        raise AvttsError(f"A .webm cannot hold lossless sound. End the name {video} with .mp4.")
    return format._replace(sound_codec="flac") if lossless else format


def _write(
    text: str,
    passages: Iterable[Passage],
    sound: Soundtrack,
    voice: Voice,
    outputs: Outputs,
    format: Format,
) -> None:
    """Write the mute video and its companions as drafts, then lay the sound under it."""
    with ExitStack() as stack:
        names = [name for name in (outputs.speech, outputs.subtitles, outputs.marks) if name]
        drafts = [stack.enter_context(whole_file(name)) for name in names]
        folder = stack.enter_context(TemporaryDirectory(prefix=".dub", dir=drafts[0].parent))
        mute = {name: Path(folder, "mute" + name.suffix) for name in names}
        companions = (name and mute[name] for name in (outputs.subtitles, outputs.marks))
        write_outputs(text, passages, voice.media, Outputs(mute[outputs.speech], *companions))
        lay_sound(mute[outputs.speech], sound, drafts[0], format, COMMENT)
        for name, draft in zip(names[1:], drafts[1:], strict=True):
            shutil.copyfile(mute[name], draft)


def _passages(
    voice: Voice,
    mouths: Mouths,
    text: str,
    parts: Iterable[Part],
    duration: float,
    progress: Progress,
) -> Iterator[Passage]:
    """Mute passages that fill `duration` seconds. Each ends in the middle of a pause."""
    media, frame = voice.media, 0
    assert media.pictures
    fps, rate = media.pictures.fps, media.sample_rate
    for part, following in pairwise(chain(parts, [None])):
        assert part
        bounds = part.start + part.alignment.bounds
        if following:
            middle = (bounds[-2] + following.start + following.alignment.bounds[1]) / 2
            stop = max(round(middle * fps), frame + 1)
            end = frame_start(stop, fps, rate)
        else:
            stop, end = math.ceil(round(duration * fps, 6)), round(duration * rate)
        start = frame_start(frame, fps, rate)
        # Where speech runs on across the cut, rounding to frames takes a little of a phone.
        order = np.arange(len(bounds))
        bounds = np.clip(bounds * rate - start, 2 * order, end - start - 2 * order[::-1])
        bounds[[0, -1]] = 0, end - start

        selection = mouths.select(text, part.alignment)
        timeline, first_steps = fit_timeline(voice.index, selection, bounds, rate)
        silence = np.broadcast_to(np.float32(0), end - start)
        sound = Sound(silence, timeline, first_steps, (np.empty(0), np.empty(0)))
        yield Passage(media, selection, sound, frame, stop - frame)
        frame = stop
        progress("Dubbing", end / rate, duration)
