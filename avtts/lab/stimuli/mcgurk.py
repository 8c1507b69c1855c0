"""McGurk stimuli: the sound of one syllable on the picture of another, in noise."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from avtts.errors import AvttsError
from avtts.lab.stimuli import folder
from avtts.lab.stimuli.clips import RATE, Clip, faces, span
from avtts.lab.stimuli.conditions import NO_NOISE, Condition, Design, label
from avtts.lab.stimuli.noise import (
    FADE_SECONDS,
    Box,
    PictureNoise,
    mouth_region,
    onset_spectrum,
    with_noise,
)
from avtts.lab.stimuli.syllables import filmed_syllable, spoken_syllable, usual_choices
from avtts.media.formats import Screen
from avtts.media.frames import Frame, scaling
from avtts.progress import Progress, no_progress
from avtts.store.arrays import load_array, save_arrays

SPEECH_LEVEL, LOUDEST_NOISE = -26.0, -17.0
"""RMS in dB of full scale. Speech is turned down for the whole set if the noise would be louder."""
PICTURE_LEAD, PICTURE_TAIL = 0.5, 0.35
"""The least seconds of picture before a syllable and after it."""
SOUND_MARGIN = 2 * FADE_SECONDS
NOISE_MEMORY = 16
"""Times the size of the films that making their noise takes."""
MAX_SIDE = 720
"""Pixels of the shorter side. A larger clip is scaled down."""


@dataclass(frozen=True, eq=False)
class _Plan:
    """What a process needs to make any repetition. The films wait in `scratch`."""

    design: Design
    clips: dict[str, Clip]
    onsets: dict[str, float]
    """When each syllable's film shows its consonant's onset, in seconds."""
    screen: Screen
    length: int
    """Of every sound, in samples."""
    mouth: Box | None
    """None if the pictures get no noise."""
    seed: int
    draft: Path
    scratch: Path
    comment: str

    def heard_at(self, condition: Condition) -> float:
        """When the consonant is heard."""
        shown = self.onsets[condition.visual or self.design.syllables[0]]
        return shown - condition.asynchrony / 1000


def make_mcgurk(
    output: Path,
    design: Design,
    *,
    voice: Path | None = None,
    clips: Mapping[str, Path] | None = None,
    onsets: Mapping[str, float] | None = None,
    choices: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> folder.MadeSet:
    """Write a set from the video of each syllable in `clips`, or else from a voice."""
    choices = _choices(design, choices)
    level = min(SPEECH_LEVEL, LOUDEST_NOISE - max(design.auditory_noise))
    sources = [c.at_level(level) for c in _sources(design, voice, clips or {}, onsets or {})]
    comment = "McGurk stimulus, made with avtts" + ("" if clips else " from synthetic speech")
    inputs = (clips or {}).values()
    with folder.new_set(output, inputs) as draft, TemporaryDirectory(dir=draft) as scratch:
        plan = _prepare(design, sources, seed, draft, Path(scratch), comment)
        repetitions = range(1, design.repetitions + 1)
        # Each job analyses the films once, so it takes a few repetitions.
        shares = [repetitions[first : first + 3] for first in range(0, len(repetitions), 3)]
        memory = NOISE_MEMORY * load_array(Path(scratch), "films").nbytes
        folder.run_jobs(partial(_write_repetitions, plan), shares, jobs, memory, progress)
        conditions, random = design.conditions(), Random(seed)
        trials = [
            _trial(plan, condition, repetition)
            for repetition in repetitions
            for condition in random.sample(conditions, len(conditions))
        ]
        settings = {
            "kind": "mcgurk",
            "choices": choices,
            "seed": seed,
            "source": "clips" if clips else "voice",
            "speech_level": level,
            "mouth": plan.mouth and plan.mouth._asdict(),
            "clip_onsets": {clip.name: round(clip.onset, 4) for clip in sources},
        }
        folder.write_tables(draft, settings, trials)
    notes = [f"The consonant of {c.name} starts {c.onset:.3f} s into its clip." for c in sources]
    table = output / folder.CONDITIONS
    return folder.MadeSet(table, len(conditions), len(trials), tuple(notes if clips else ()))


def _choices(design: Design, choices: Sequence[str]) -> Sequence[str]:
    if not choices:
        return usual_choices(design.syllables)
    if not set(design.syllables) <= set(choices) or len(set(choices) - {""}) < len(choices):
        raise AvttsError(f"--choices must differ, and include {' and '.join(design.syllables)}.")
    return choices


def _sources(
    design: Design, voice: Path | None, clips: Mapping[str, Path], onsets: Mapping[str, float]
) -> list[Clip]:
    syllables = design.syllables
    if clips and voice:
        raise AvttsError("Give a voice or clips, not both.")
    if unknown := onsets.keys() - clips.keys():
        raise AvttsError(f"--onset names {min(unknown)}, which has no --clip. Give one.")
    if not clips:
        return [spoken_syllable(syllable, voice) for syllable in syllables]
    if clips.keys() != set(syllables):
        raise AvttsError(
            f"The pairs need clips of {' and '.join(syllables)}, and there are clips of "
            f"{' and '.join(clips)}. Give one --clip for each, or name other syllables with --pair."
        )
    return [filmed_syllable(name, clips[name], onsets.get(name)) for name in syllables]


def _prepare(
    design: Design, clips: Sequence[Clip], seed: int, draft: Path, scratch: Path, comment: str
) -> _Plan:
    """Cut all films alike around their onsets, long enough for the sound at any asynchrony."""
    fps = max(clip.fps for clip in clips)
    lead = max(clip.onset - clip.start for clip in clips)
    lead += max(PICTURE_LEAD, SOUND_MARGIN + max(design.asynchronies) / 1000)
    tail = max(clip.end - clip.onset for clip in clips)
    tail += max(PICTURE_TAIL, SOUND_MARGIN - min(design.asynchronies) / 1000)
    count = math.ceil((lead + tail) * fps)
    starts = [clip.opening(lead, fps) for clip in clips]
    films = [
        [_reduced(frame) for frame in clip.frames(start, count, fps)]
        for clip, start in zip(clips, starts, strict=True)
    ]
    if len({picture.shape for film in films for picture in film}) > 1:
        raise AvttsError("The clips differ in size, which would give them away. Crop them alike.")
    save_arrays(scratch, films=np.array(films))
    width, height = Frame.from_yuv(films[0][0]).size
    noisy = max(design.visual_noise) != NO_NOISE
    return _Plan(
        design=design,
        clips={clip.name: clip for clip in clips},
        onsets={clip.name: clip.onset - start for clip, start in zip(clips, starts, strict=True)},
        screen=Screen(width, height, fps),
        length=round(count * RATE / fps),
        mouth=mouth_region(_faces(clips, films), width, height) if noisy else None,
        seed=seed,
        draft=draft,
        scratch=scratch,
        comment=comment,
    )


def _reduced(frame: Frame) -> np.ndarray:
    step = max(min(frame.size) / MAX_SIDE, 1)
    width, height = (round(side / step) // 2 * 2 for side in frame.size)
    return frame.crop(scaling(step, step), (width, height))


def _faces(clips: Sequence[Clip], films: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    found = [faces([Frame.from_yuv(picture) for picture in film]) for film in films]
    for clip, points in zip(clips, found, strict=True):
        if not len(points):
            raise AvttsError(
                f"No face was found in the clip of {clip.name}, so its mouth cannot be masked. "
                "Film the whole face from the front, or give --visual-noise none."
            )
    return np.concatenate(found)


def _file(condition: Condition, repetition: int) -> str:
    return f"{folder.VIDEOS}/{condition.name()}_{repetition:02}.mp4"


def _trial(plan: _Plan, condition: Condition, repetition: int) -> folder.Trial:
    heard, at = plan.clips.get(condition.auditory or ""), plan.heard_at(condition)
    return {
        "file": _file(condition, repetition),
        **condition.cells(),
        "block": repetition,
        "auditory_onset": heard and round(at, 4),
        "auditory_end": heard and round(at + heard.end - heard.onset, 4),
        "visual_onset": condition.visual and round(plan.onsets[condition.visual], 4),
        "duration": round(plan.length / RATE, 4),
    }


def _write_repetitions(plan: _Plan, repetitions: Sequence[int]) -> None:
    films = load_array(plan.scratch, "films")
    masker = plan.mouth and PictureNoise(films[:, :, : plan.screen.height], plan.mouth)
    spectrum = onset_spectrum(list(plan.clips.values()), plan.length)
    for repetition in repetitions:
        random = np.random.default_rng(Random(f"{plan.seed} {repetition}").getrandbits(128))
        with TemporaryDirectory(dir=plan.scratch) as encoded:
            for name, pictures in _versions(plan, films, masker, random):
                folder.write_film(Path(encoded, name), plan.screen, pictures)
            for condition in plan.design.conditions():
                film = Path(encoded, _film_name(condition.visual, condition.visual_noise))
                sound = _sound(plan, condition, spectrum, random)
                path = plan.draft / _file(condition, repetition)
                folder.write_video(path, film, sound, plan.comment)


def _film_name(syllable: str | None, level: float) -> str:
    return f"{syllable} {label(level)}" if syllable else "still"


def _versions(
    plan: _Plan, films: np.ndarray, masker: PictureNoise | None, random: np.random.Generator
) -> Iterator[tuple[str, np.ndarray]]:
    """Each film of one repetition, by name. In a set with noise all are grey."""
    noise = masker.draw(random) if masker else None

    def version(film: int, level: float) -> np.ndarray:
        if masker is None or noise is None:
            return films[film].copy()
        pictures = np.full(films[film].shape, 128, np.uint8)
        pictures[:, : plan.screen.height] = masker.mixed(film, noise, level)
        return pictures

    # One face serves every syllable that is only heard.
    yield _film_name(None, NO_NOISE), version(0, NO_NOISE)[:1].repeat(films.shape[1], axis=0)
    for film, syllable in enumerate(plan.clips):
        for level in plan.design.visual_noise:
            yield _film_name(syllable, level), version(film, level)


def _sound(
    plan: _Plan, condition: Condition, spectrum: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    if not condition.auditory:
        return np.zeros(plan.length, np.float32)
    clip, at = plan.clips[condition.auditory], plan.heard_at(condition)
    speech, heard = clip.excerpt(clip.onset - at, plan.length), span(at, at + clip.end - clip.onset)
    return with_noise(speech, heard, spectrum, condition.auditory_noise, random)
