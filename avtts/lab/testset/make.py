"""A test set on disk: the videos, their marks and the manifest."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from avtts.corpus.find import find_corpus
from avtts.errors import AvttsError, UnusableRecording
from avtts.export.marks import as_json
from avtts.lab.study.answered import replacing_set
from avtts.lab.testset.footage import find_view, footage
from avtts.lab.testset.groups import Groups, Presets, make_groups
from avtts.lab.testset.held_out import HeldOutVoice
from avtts.lab.testset.sentences import Original, drawn, named, wording
from avtts.media.formats import FINE_MP4
from avtts.media.soundtrack import Soundtrack, lay_sound
from avtts.progress import Progress, no_progress
from avtts.scene.scene import Scene
from avtts.selection.weights import Method
from avtts.sink.encoding import Chunk, Tracks, encode_file
from avtts.speak.options import FilePath
from avtts.speak.settings import make_settings
from avtts.speak.voice import Voice
from avtts.store.pictures import Pictures
from avtts.store.records import LeftOut
from avtts.tables import write_table
from avtts_frontend import Lexicon, TextError

FORMAT, KIND = 1, "a test set"
SENTENCES = 15
MANIFEST, SETTINGS = "manifest.csv", "testset.json"
COLUMNS = ("name", "group", "text", "path", "duration", "own_sound", "method", "seed", "weights")
COMMENT = "A sample of an avtts test set: its sound and its pictures may be synthetic"
"""The same in every group, so that it tells a rater nothing."""


@dataclass(frozen=True)
class MadeSet:
    manifest: Path
    names: tuple[str, ...]
    passed_over: tuple[LeftOut, ...]
    """What was drawn but could not be used."""


def make_test_set(
    corpus: FilePath,
    output: FilePath,
    *,
    voice: FilePath | None,
    other_voice: FilePath,
    sentences: int | None = None,
    seed: int = 0,
    names: Sequence[str] = (),
    method: Method = "paper",
    weights: FilePath | None = None,
    lexicon: FilePath | Lexicon | None = None,
    progress: Progress = no_progress,
) -> MadeSet:
    """Write the five groups of the recordings `names`, or of so many drawn by `seed`.

    `weights` is a JSON file that changes some weights of both presets.
    """
    folder, count = Path(output), _count(sentences, names)
    video, audio = (
        make_settings(
            preset=preset,
            method=method,
            weights=weights,
            lexicon=lexicon,
            head="still",
            loudness="keep",
        )
        for preset in ("best-video", "best-audio")
    )
    presets, lexicon = Presets(video, audio), video.lexicon
    voices, found = _voices(voice, other_voice), find_corpus(Path(corpus))
    if not any(recording.pictures for recording in found.recordings):
        raise AvttsError(f"{corpus} has no videos with their words. Name a folder that does.")
    speaker, other = (HeldOutVoice(each, lexicon) for each in voices)
    pictures, scene = voices[0].media.pictures, voices[0].scene(video)
    assert pictures
    originals = named(found, names, lexicon) if names else drawn(found, seed, lexicon)
    record = {
        "format": FORMAT,
        "seed": seed,
        "method": method,
        "weights": {
            f"best-{kind}": each.weights._asdict() for kind, each in presets._asdict().items()
        },
        "voice": voices[0].stored.identity,
        "other_voice": voices[1].stored.identity,
    }

    rows: list[dict[str, object]] = []
    made: dict[str, str] = {}
    passed_over: list[LeftOut] = []
    with replacing_set(folder, KIND, SETTINGS, [Path(corpus), weights]) as draft:
        for original in originals:
            try:
                if isinstance(original, LeftOut):
                    raise UnusableRecording(original.reason)
                words = wording(original.segment.alignment)
                if original.name in made or (not names and words in made.values()):
                    continue
                view = find_view(original, pictures)
                # Each starts elsewhere on the clock, or its blinks would mark it as synthetic.
                first_frame = Random(f"{seed} {original.name}").randrange(60_000)
                groups = make_groups(original, speaker, other, presets, first_frame)
            except (UnusableRecording, TextError) as error:
                reason = str(error).partition(". Use --approximate")[0]
                if names:
                    raise AvttsError(
                        f"Cannot use {original.name}: {reason}. Name another."
                    ) from None
                passed_over.append(LeftOut(original.name, reason))
                continue
            rows += _write_samples(draft, original, groups, view, pictures, scene)
            made[original.name] = words
            progress("Making samples", len(made), max(count, len(made)))
            if not names and len(made) == count:
                break
        if not names and len(made) < count:
            raise _too_few(corpus, len(made), count, passed_over)
        shared = {"method": method, "seed": seed, "weights": json.dumps(record["weights"])}
        write_table(draft / MANIFEST, COLUMNS, [row | shared for row in rows])
        (draft / SETTINGS).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    return MadeSet(folder / MANIFEST, tuple(made), tuple(passed_over))


def _count(sentences: int | None, names: Sequence[str]) -> int:
    if names and sentences is not None:
        raise AvttsError("Give the names of the recordings or their number, not both.")
    if sentences is not None and sentences < 1:
        raise AvttsError(f"A set cannot have {sentences} sentences. Ask for one or more.")
    return len(names) or sentences or SENTENCES


def _voices(voice: FilePath | None, other_voice: FilePath) -> tuple[Voice, Voice]:
    own, other = Voice.load(voice), Voice.load(other_voice)
    if not own.media.pictures:
        raise AvttsError(
            f"{own.stored.path} has no face. Give a voice built from video as --voice."
        )
    if own.media.folder.name == other.media.folder.name:
        raise AvttsError("The two voices are the same. Give another speaker as --other-voice.")
    return own, other


def _too_few(corpus: FilePath, made: int, count: int, passed_over: Sequence[LeftOut]) -> AvttsError:
    why = "".join(f" ({first.name} is of no use: {first.reason})" for first in passed_over[:1])
    remedy = f"Ask for --sentences {made}, or add recordings" if made else "Use other recordings"
    return AvttsError(
        f"{corpus} has {made} different sentences that can be used, not {count}{why}. {remedy}."
    )


def _write_samples(
    folder: Path,
    original: Original,
    groups: Groups,
    view: NDArray[np.float64],
    pictures: Pictures,
    scene: Scene,
) -> Iterator[dict[str, object]]:
    """Write a sentence's files, and yield their rows. Each film is encoded once."""
    format, fps = FINE_MP4, pictures.fps
    with TemporaryDirectory(dir=folder) as scratch:
        real, drawn = Path(scratch, "real"), Path(scratch, "drawn")
        for path, frames in (
            (real, footage(original, view, pictures, groups.original_frames)),
            (drawn, scene.compositions(groups.passage.timeline)),
        ):
            encode_file(Tracks([Chunk(frames=frames)], None, scene.screen), path, format)

        for group, (spoken, own_sound) in groups.samples.items():
            name = f"{group}/{original.name}.mp4"
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            sound = Soundtrack(spoken.sample_rate, 1, [(spoken.sample_rate, spoken.samples[None])])
            lay_sound(real if group == "ORI" else drawn, sound, folder / name, format, COMMENT)
            duration = round(float(spoken.bounds[-1]), 4)
            lists = {
                "words": spoken.words(),
                "phones": spoken.phones(),
                "units": () if group == "ORI" else groups.passage.timeline.units(),
                "sound_units": spoken.units,
            }
            marks = {"duration": duration, "fps": int(fps) if fps == int(fps) else float(fps)} | {
                key: list(map(as_json, records)) for key, records in lists.items()
            }
            (folder / name).with_suffix(".json").write_text(json.dumps(marks), encoding="utf-8")
            cells = original.name, group, original.segment.text, name, duration, round(own_sound, 3)
            yield dict(zip(COLUMNS, cells, strict=False))
