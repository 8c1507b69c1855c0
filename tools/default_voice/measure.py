"""Measure the lips in a corpus of short clips, to compare the animation with a real speaker."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avtts.aligner import SAMPLE_RATE, align
from avtts.analysis import tracking
from avtts.corpus.find import find_corpus
from avtts.geometry import OPEN, SHUT
from avtts.media.decode_pictures import read_frames
from avtts.media.decode_sound import read_sound
from avtts.media.probe import probe
from avtts.store.records import Alignment
from avtts_frontend import read
from avtts_frontend.phones import VISEMES, bare, viseme

OPEN_VOWELS = ("AY", "EY", "AW", "EH")


class Lips(NamedTuple):
    """One clip's lips, frame by frame, in units of the distance between the eyes."""

    alignment: Alignment
    times: np.ndarray
    opening: np.ndarray
    width: np.ndarray


def tracked_clips(corpus: Path, count: int) -> Iterator[Lips]:
    """Up to `count` clips, spread evenly over a corpus, that show a face throughout."""
    recordings = find_corpus(corpus).recordings
    for recording in recordings[:: max(1, len(recordings) // count)][:count]:
        assert recording.pictures and recording.text
        tracker = tracking.Tracker()
        tracked = [(frame.time, tracker.track(frame)) for frame in read_frames(recording.pictures)]
        if any(points is None for _, points in tracked):
            continue
        times, points = map(np.array, zip(*tracked, strict=True))
        corners = points[:, tracking.LEFT_CORNER] - points[:, tracking.RIGHT_CORNER]
        phrases = [phrase for sentence in read(recording.text) for phrase in sentence.phrases]
        yield Lips(
            align(read_sound(recording.sound, SAMPLE_RATE), phrases),
            times - probe(recording.sound).sound_start,
            tracking.opening(points),
            np.linalg.norm(corners, axis=1) / tracking.eye_distance(points),
        )


def lip_figures(clips: list[Lips]) -> dict[str, float]:
    """The range and timing of the lips' movement, and each viseme's mean opening and width."""
    seen: dict[str, list[float]] = defaultdict(list)
    for alignment, times, opening, width in clips:
        bounds = alignment.bounds
        speech = (times >= bounds[1]) & (times <= bounds[-2])
        seen["speech"] += list(opening[speech])
        seen["acceleration"] += list(np.diff(opening[speech], 2))
        for phone, start, end in zip(alignment.phones, bounds, bounds[1:], strict=False):
            near = slice(
                np.searchsorted(times, start, "right") - 1, np.searchsorted(times, end) + 1
            )
            shape, middle = viseme(phone), (start + end) / 2
            seen[f"{shape} opening"].append(np.interp(middle, times, opening))
            seen[f"{shape} width"].append(np.interp(middle, times, width / np.median(width)))
            if shape == "PP":
                seen["p, b and m shut"].append(opening[near].min() < SHUT)
            elif bare(phone) in OPEN_VOWELS:
                seen["vowels open"].append(opening[near].max() > OPEN)
                seen["widest, in seconds after mid-vowel"].append(
                    times[near][opening[near].argmax()] - middle
                )
    shapes = [f"{shape} {what}" for what in ("opening", "width") for shape in VISEMES]
    means = ["p, b and m shut", "vowels open", "widest, in seconds after mid-vowel", *shapes]
    return {
        "95th percentile of opening": float(np.percentile(seen["speech"], 95)),
        "RMS acceleration, per frame squared": float(
            np.sqrt(np.square(seen["acceleration"]).mean())
        ),
    } | {name: float(np.mean(seen[name])) for name in means if seen[name]}
