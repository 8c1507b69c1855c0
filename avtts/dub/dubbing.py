"""From a sound and its text to a video of a voice's face saying it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avtts.aligner import Portion
from avtts.dub.hearing import AlignedPortion, Mismatch, hearing
from avtts.dub.transcript import save_transcript
from avtts.errors import AvttsError, UnusableRecording
from avtts.export.captions import with_cues
from avtts.face.mouth_selection import MouthSelector
from avtts.media.formats import Format
from avtts.media.soundtrack import Soundtrack, read_soundtrack
from avtts.progress import Progress, no_progress
from avtts.scene.scene import Scene
from avtts.scene.settings import Crop, Size
from avtts.selection.context import COLUMN, feature_array
from avtts.sink.encoding import Chunk, Tracks, encode_file
from avtts.sink.outputs import Outputs, drafts
from avtts.speak.faces import ChosenVoice
from avtts.speak.options import FilePath, HeadChoice
from avtts.speak.settings import make_settings
from avtts.speak.voice import Voice
from avtts.store.media import Media
from avtts.timeline import Clock, Timeline, TimeMap, frame_start
from avtts_frontend import Lexicon, TextError, read
from avtts_frontend.markup.transcripts import spoken_part

COMMENT = "Synthetic face, dubbed with avtts"
_LOSSLESS = {"mp4": "flac", "mov": "pcm_s24le"}


class Dubbed(NamedTuple):
    """What became of `transcribe`."""

    transcript: Path | None
    left_out: tuple[Portion, ...]
    """Where the aligner did not confirm the recognised words, and so the mouth rests."""


def dub_speech(
    audio: FilePath,
    text: str | None,
    path: FilePath,
    *,
    voice: Voice | FilePath | None = None,
    face: FilePath | bytes | None = None,
    head: HeadChoice | None = None,
    size: str | Size | None = None,
    backdrop: FilePath | bytes | None = None,
    captions: bool = False,
    crop: Crop | None = None,
    mute: bool = False,
    format: str | None = None,
    marks: FilePath | None = None,
    subtitles: FilePath | None = None,
    lexicon: FilePath | Lexicon | None = None,
    approximate: bool = False,
    transcribe: bool = False,
    force: bool = False,
    lossless: bool = False,
    progress: Progress = no_progress,
) -> Dubbed:
    """Write an .mp4, .webm or .mov of a face saying `text` in time with the file `audio`.

    The sound stays as it is. If it does not say `text`, nothing is written, and the error is an
    `avtts.dub.hearing.Mismatch`; `force` lets pass any text that can be aligned at all. With
    `lossless` an .mp4 holds FLAC, which fewer players take than AAC. The other keywords are those
    of `Voice.write`.

    With `transcribe`, `text` is None: the words are recognised, and saved beside the video.
    """
    if transcribe == (text is not None):
        raise AvttsError(
            "Give the words that are spoken, as TEXT or -f FILE, or else --transcribe."
        )
    settings = make_settings(
        face=face,
        head=head,
        lexicon=lexicon,
        approximate=approximate,
        size=size,
        backdrop=backdrop,
        captions=captions,
        crop=crop,
        mute=mute,
    )
    usual = "webm" if settings.scene.transparent else "mp4"
    outputs = Outputs.of(path, subtitles, marks, format=format, usual=usual)
    outputs.check([audio, face, lexicon, backdrop])
    settings.scene.check(encoding := _format(outputs, lossless))
    if not (audio := Path(audio)).is_file():
        raise AvttsError(f"There is no file {audio}. Name the sound first, and then its text.")
    if isinstance(settings.face, ChosenVoice):  # A dub takes nothing from a voice but its face.
        voice, settings = settings.face.path, replace(settings, face=None)
    voice = voice if isinstance(voice, Voice) else Voice.load(voice)
    scene, mouths = voice.scene(settings), None
    if voice.media.pictures and not settings.face:
        mouths = MouthSelector(voice.media, voice.inventory(settings))
    transcript, left_out = None, list[Portion]()
    if text is None:
        text, transcript = save_transcript(audio, outputs.file or Path(audio.name), progress)
    text = spoken_part(text)
    phrases = [phrase for sentence in read(text, settings.lexicon) for phrase in sentence.phrases]
    if not phrases:
        raise TextError("The text has no words. Give the words that are spoken in the sound.")
    if mouths:
        mouths.shown(text, phrases, settings.approximate)

    try:
        sound = read_soundtrack(audio)
        progress("Listening", 0, 1)
        doubted = left_out if transcribe else None
        parts, duration = hearing(audio, text, phrases, force, doubted)
        progress("Listening", 1, 1)
        timelines = _timelines(voice.media, scene.screen.fps, parts, duration, progress)
        timelines = map(mouths.fit, timelines) if mouths else timelines
        timelines = with_cues(text, timelines) if captions else timelines
        _write(text, timelines, scene, sound, outputs, encoding)
    except UnusableRecording as error:
        raise AvttsError(f"Cannot dub {audio}: {error}. Give a recording of speech.") from None
    except Mismatch as error:
        if transcript:
            raise Mismatch(f"{error} Correct {transcript}, and give it with -f.") from None
        raise
    return Dubbed(transcript, tuple(left_out))


def _format(outputs: Outputs, lossless: bool) -> Format:
    format, video = outputs.format, outputs.speech
    if not format.picture_codec:
        raise AvttsError(f"A dub is a video. End the name {video} with .mp4, .webm or .mov.")
    if lossless and format.container not in _LOSSLESS:
        raise AvttsError(f"A .webm cannot hold lossless sound. End the name {video} with .mp4.")
    return format._replace(sound_codec=_LOSSLESS[format.container]) if lossless else format


def _write(
    text: str,
    timelines: Iterable[Timeline],
    scene: Scene,
    sound: Soundtrack,
    outputs: Outputs,
    format: Format,
) -> None:
    with drafts(text, outputs, scene.screen.fps) as (video, companions):
        chunks = (Chunk(frames=scene.compositions(companions.note(each))) for each in timelines)
        tracks = Tracks(chunks, None, scene.screen, None if scene.mute else sound, COMMENT)
        encode_file(tracks, video, format)


def _timelines(
    media: Media,
    fps: Fraction,
    parts: Iterable[AlignedPortion],
    duration: float,
    progress: Progress,
) -> Iterator[Timeline]:
    """Timelines that fill `duration` seconds. Each ends in the middle of a pause."""
    frame, rate = 0, media.sample_rate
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

        yield Timeline(
            media,
            Clock(fps, frame),
            frame_count=stop - frame,
            length=end - start,
            map=TimeMap.empty(),
            phrases=part.alignment.phrases,
            phone_numbers=feature_array(part.alignment.phrases)[:, COLUMN["phone"]],
            phone_bounds=bounds,
        )
        frame = stop
        progress("Dubbing", end / rate, duration)
