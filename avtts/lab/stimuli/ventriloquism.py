"""Ventriloquism stimuli: a face and its voice at independent places, after Mazzi and others."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np
from scipy import signal

from avtts.analysis.tracking import OUTER_LIP
from avtts.errors import AvttsError
from avtts.lab.stimuli import folder
from avtts.lab.stimuli.clips import RATE, Clip, Footage, Script, faces, filmed, rms, span, spoken
from avtts.lab.stimuli.head import LEAD, default_head, read_sofa
from avtts.lab.stimuli.stage import Stage
from avtts.media.formats import Screen
from avtts.progress import Progress, no_progress

COMMUNICATIVE, NON_COMMUNICATIVE = "communicative", "non-communicative"
REPORTS = ("auditory", "visual")
POSITIONS = (-9.0, 0.0, 9.0)
WORDS = ("bed", "boat", "dog", "door", "milk", "tree")
REPETITIONS = 18
BLOCK_TRIALS = 18
"""The least in a block, unless there are too few repetitions."""
LEVEL = -26.0
"""The voice's RMS over both ears and all positions, in dB of full scale."""
LEAD_SECONDS, TAIL_SECONDS = 0.5, 0.4
"""Around what a voice says. The user's clips are shown whole."""
MAX_CLIPS = 1000
MAX_STRETCH = 5
ENCODER_FRAMES = 100
"""About the memory that making a video takes, in frames of the screen."""
VIDEO_TYPES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".wmv")
APPROXIMATION = (
    "These conditions are an approximation: a voice cannot bow its head, so it looks at the viewer "
    "in both. For the paper's conditions, give clips."
)

_VOWEL = '<phoneme alphabet="x-arpabet" ph="AA1">ah</phoneme>'
_OWN_POSITION = re.compile(r"@([+-]?\d+(?:\.\d+)?)$")


class _Item(NamedTuple):
    condition: str
    clip: Clip
    position: float | None = None
    """The only place for its face, if it was filmed for one."""


class _Job(NamedTuple):
    item: _Item
    files: dict[float, dict[float, str]]
    """By the position of the face, then that of the voice."""


@dataclass(frozen=True, eq=False)
class _Plan:
    stage: Stage
    ears: dict[float, np.ndarray]
    fps: Fraction
    lead: float
    count: int
    """Every video has `count` frames, and its voice starts after `lead` seconds."""
    centred: bool
    draft: Path
    comment: str


def make_ventriloquism(
    output: Path,
    stage: Stage,
    *,
    voice: Path | None = None,
    words: Sequence[str] = (),
    communicative: Sequence[Path] = (),
    non_communicative: Sequence[Path] = (),
    centred: bool = False,
    positions: Sequence[float] = POSITIONS,
    sofa: Path | None = None,
    repetitions: int = REPETITIONS,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> folder.MadeSet:
    """Write a set from the user's clips or folders of them, or else from a voice's `words`."""
    folder.check_values("--positions", positions, -80, 80)
    if len(positions) < 2:
        raise AvttsError("--positions needs two or more places, such as -9,0,9.")
    positions = sorted(map(folder.plain, positions))
    stage.check_fits(max(positions, key=abs))
    given = {COMMUNICATIVE: communicative, NON_COMMUNICATIVE: non_communicative}
    given = {condition: paths for condition, paths in given.items() if paths}
    if given and (voice or words):
        raise AvttsError("Give a voice and its words, or clips, not both.")
    conditions = (len(given) or 2) * len(REPORTS) * len(positions) ** 2
    folder.check_size(conditions, repetitions)
    head = read_sofa(sofa, stage.distance_cm / 100) if sofa else default_head()
    ears = {position: head.towards(position) for position in positions}
    items = [item for condition, paths in given.items() for item in _filmed(condition, paths)]
    items = list(_matched(items or list(_spoken(voice, words or WORDS))))
    lead = max(item.clip.onset for item in items) if given else LEAD_SECONDS
    tail = max(
        (len(clip.sound) / RATE if given else clip.end + TAIL_SECONDS) - clip.onset
        for _, clip, _ in items
    )
    fps = max(item.clip.fps for item in items)
    comment = "Ventriloquism stimulus, made with avtts"
    comment += "" if given else " from synthetic speech: an approximation"

    with folder.new_set(
        output, [sofa, *(path for each in given.values() for path in each)]
    ) as draft:
        plan = _Plan(
            stage, ears, fps, lead, math.ceil((lead + tail) * fps), centred, draft, comment
        )
        trials, work = _trials(plan, items, repetitions, Random(seed))
        memory = ENCODER_FRAMES * math.prod(stage.resolution) * 3 // 2
        folder.run_jobs(partial(_write_clip, plan), work, jobs, memory, progress)
        settings = {
            "kind": "ventriloquism",
            "choices": positions,
            "screen_width_cm": stage.screen_width_cm,
            "distance_cm": stage.distance_cm,
            "picture_degrees": stage.picture_degrees,
            "seed": seed,
            "source": "clips" if given else "voice",
            "approximation": None if given else APPROXIMATION,
            "head": sofa.name if sofa else "KEMAR, by Gardner and Martin (MIT Media Lab, 1994)",
        }
        folder.write_tables(draft, settings, trials)
    setting = (
        f"Show the videos across the whole of a screen {stage.screen_width_cm:g} cm wide, "
        f"{stage.distance_cm:g} cm from the eyes, with headphones."
    )
    notes = (setting,) if given else (setting, APPROXIMATION)
    return folder.MadeSet(output / folder.CONDITIONS, conditions, len(trials), notes)


def _filmed(condition: str, paths: Sequence[Path]) -> Iterator[_Item]:
    files = [file for path in paths for file in (_videos_in(path) if path.is_dir() else [path])]
    if len(files) > MAX_CLIPS:
        raise AvttsError(f"There are over {MAX_CLIPS} {condition} clips, the limit. Give fewer.")
    for file in files:
        own = _OWN_POSITION.search(file.stem)
        yield _Item(condition, filmed(file.stem, file), float(own[1]) if own else None)


def _videos_in(path: Path) -> list[Path]:
    files = sorted(f for f in path.glob("[!.]*") if f.suffix.lower() in VIDEO_TYPES)
    if not files:
        raise AvttsError(f"{path} holds no videos. Give a folder of clips, or each clip.")
    return files


def _spoken(voice: Path | None, words: Sequence[str]) -> Iterator[_Item]:
    """Each word, and a vowel under a still face."""
    for word in dict.fromkeys(words):
        yield _Item(COMMUNICATIVE, spoken(word, Script(voice, escape(word)))[0])
    yield _Item(NON_COMMUNICATIVE, spoken("ah", Script(voice, _VOWEL, still=True))[0])


def _matched(items: Sequence[_Item]) -> Iterator[_Item]:
    """Give the non-communicative sounds the others' lengths: a short sound is harder to place."""
    words = [item for item in items if item.condition == COMMUNICATIVE]
    others = [item for item in items if item.condition != COMMUNICATIVE]
    if not (words and others):
        yield from items
        return
    yield from words
    for number in range(max(len(words), len(others))):
        word, other = words[number % len(words)].clip, others[number % len(others)]
        wanted, length = word.end - word.start, other.clip.end - other.clip.start
        if not 1 / MAX_STRETCH <= wanted / length <= MAX_STRETCH:
            raise AvttsError(
                f"The voice lasts {wanted:.2f} s in {word.name!r} and {length:.2f} s in "
                f"{other.clip.name!r}, too unlike to be matched. Use utterances of similar length."
            )
        yield other._replace(clip=other.clip.lasting(wanted))


def _trials(
    plan: _Plan, items: Sequence[_Item], repetitions: int, random: Random
) -> tuple[list[folder.Trial], list[_Job]]:
    """Blocks of one condition and one report, and the videos that they need."""
    places = list(product(plan.ears, plan.ears))
    conditions = list(dict.fromkeys(item.condition for item in items))
    decks = {(c, seen): _deck(items, c, seen, random) for c, seen in product(conditions, plan.ears)}
    per_block = math.ceil(BLOCK_TRIALS / len(places))
    blocks = product(range(0, repetitions, per_block), REPORTS, conditions)
    trials: list[folder.Trial] = []
    work: dict[int, _Job] = {}
    for block, (done, report, condition) in enumerate(blocks, 1):
        turns = range(done, min(done + per_block, repetitions))
        cells = list(product(turns, places))
        for turn, (heard, seen) in random.sample(cells, len(cells)):
            deck = decks[condition, seen]
            # Every place of the voice gets the same clips, so a clip tells nothing about it.
            dealt = (turn + list(plan.ears).index(heard)) % repetitions
            number = deck[(dealt + REPORTS.index(report) * repetitions) % len(deck)]
            clip = items[number].clip
            name = "-".join(re.findall("[a-z0-9]+", clip.name.lower()))[:40]
            file = f"{folder.VIDEOS}/{number + 1:03}_{name}_voice{heard:+}_face{seen:+}.mp4"
            job = work.setdefault(number, _Job(items[number], {}))
            job.files.setdefault(seen, {})[heard] = file
            trials.append(
                {
                    "file": file,
                    "condition": condition,
                    "auditory": heard,
                    "visual": seen,
                    "report": report,
                    "block": block,
                    "clip": clip.name,
                    "approximation": int(isinstance(clip.film, Script)),
                    "auditory_onset": round(clip.onset - clip.opening(plan.lead, plan.fps), 4),
                    "auditory_end": round(clip.end - clip.opening(plan.lead, plan.fps), 4),
                    "duration": round(float(plan.count / plan.fps), 4),
                }
            )
    return trials, list(work.values())


def _deck(items: Sequence[_Item], condition: str, seen: float, random: Random) -> list[int]:
    """The clips that may show a face at this place, shuffled."""
    fitting = [
        number
        for number, item in enumerate(items)
        if item.condition == condition and item.position in (None, seen)
    ]
    if not fitting:
        raise AvttsError(
            f"No {condition} clip is for {seen:g} degrees. Add one whose name ends in @{seen:g}, "
            "or one with no @, which is for any place."
        )
    return random.sample(fitting, len(fitting))


def _write_clip(plan: _Plan, job: _Job) -> None:
    clip, stage = job.item.clip, plan.stage
    start = clip.opening(plan.lead, plan.fps)
    widest = max(plan.ears, key=abs)
    middle = _middle(plan, clip, start)
    pictures = [
        stage.cut_out(frame, middle, widest) for frame in clip.frames(start, plan.count, plan.fps)
    ]
    dry = clip.excerpt(start, round(plan.count * RATE / plan.fps))
    dry -= dry.mean()
    sounds = {
        heard: signal.fftconvolve(dry[None], ears, axes=1)[:, LEAD : LEAD + len(dry)]
        for heard, ears in plan.ears.items()
    }
    voiced = span(max(clip.start - start, 0), clip.end - start)
    gain = 10 ** (LEVEL / 20) / rms(np.array([sound[:, voiced] for sound in sounds.values()]))
    with TemporaryDirectory(dir=plan.draft) as scratch:
        film = Path(scratch, "film")
        for seen, files in job.files.items():
            folder.write_film(
                film, Screen(*stage.resolution, plan.fps), stage.placed(pictures, seen)
            )
            for heard, file in files.items():
                folder.write_video(plan.draft / file, film, gain * sounds[heard], plan.comment)


def _middle(plan: _Plan, clip: Clip, start: float) -> float:
    """The x of the mouth in the clip's frames, while it speaks."""
    first = round((clip.start - start) * plan.fps) / plan.fps + start
    count = min(math.ceil((clip.end - clip.start) * plan.fps), 25)
    frames = list(clip.frames(first, count, plan.fps))
    if plan.centred:
        return (frames[0].size[0] - 1) / 2
    if not len(found := faces(frames)):
        name = clip.film.path if isinstance(clip.film, Footage) else "the voice's pictures"
        raise AvttsError(
            f"No face was found in {name}, so it cannot be placed. "
            "If the speaker is in the middle of every clip, say so with --centred."
        )
    return float(np.median(found[:, OUTER_LIP, 0].mean(axis=1)))
