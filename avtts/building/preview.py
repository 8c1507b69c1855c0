"""Do a little of a build's work on a few recordings, to see what the build will have to correct."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from avtts.aligner import LONGEST_PASS
from avtts.analysis.noise import are_noisy
from avtts.building.corrections import describe_delays, describe_noise
from avtts.building.sync import OUT_OF_STEP, LipFit, estimate_delays, fit_lips
from avtts.corpus.records import Recording, Segment
from avtts.corpus.takes import align_recording
from avtts.errors import UnusableRecording
from avtts_frontend import Lexicon

PREVIEWED = 12
"""Recordings, or places in long takes."""
PIECE, MOST_PIECES, PIECE_SEGMENTS = 15.0, 5, 3
"""The seconds of each place at which a long take is aligned, and what is taken from each."""
FACE_MOMENTS = (0.5, 0.25, 0.75)


class Preview(NamedTuple):
    corrections: tuple[str, ...]
    faults: dict[Recording, str]
    """Why some of the recordings show no face that speaks their sound."""


def preview(
    durations: Mapping[Recording, float], pictures: bool, lexicon: Lexicon | None
) -> Preview:
    """`durations` holds up to `PREVIEWED` recordings, in order."""
    noise: list[tuple[str, float]] = []
    fits: list[tuple[Recording, LipFit]] = []
    faults = {}
    for recording, duration in durations.items():
        places = min(PREVIEWED // len(durations), MOST_PIECES)
        segments = _some_segments(recording, duration, places, lexicon)
        noise += [(recording.name, segment.noise) for segment in segments]
        try:
            if pictures:
                _check_face(duration, recording)
                fits += [(recording, fit) for fit in _lip_fits(segments, recording)]
        except UnusableRecording as error:
            faults[recording] = str(error)

    delays = estimate_delays([fit for _, fit in fits]) if fits else np.zeros(0)
    if np.isnan(delays).all():
        faults |= {recording: OUT_OF_STEP for recording, _ in fits}
    late = describe_delays([recording.name for recording, _ in fits], delays.tolist())
    noisy = compress((name for name, _ in noise), are_noisy([excess for _, excess in noise]))
    return Preview((*late, *describe_noise(list(noisy))), faults)


def _check_face(duration: float, recording: Recording) -> None:
    from avtts.analysis.tracking import find_face
    from avtts.media.decode_pictures import read_frames

    assert recording.pictures
    frames = (next(read_frames(recording.pictures, at * duration), None) for at in FACE_MOMENTS)
    if not any(frame is not None and find_face(frame) is not None for frame in frames):
        raise UnusableRecording("no face was found in it")


def _some_segments(
    recording: Recording, duration: float, places: int, lexicon: Lexicon | None
) -> list[Segment]:
    """Align a clip, or some seconds at a few places in a long take."""
    pieces = [recording]
    if duration > LONGEST_PASS:
        starts = np.linspace(0, duration - PIECE, min(places, int(duration / PIECE))).round(2)
        pieces = [replace(recording, start=start, end=start + PIECE) for start in starts.tolist()]
    parts = (align_recording(piece, lexicon) for piece in pieces if piece.text)
    found = ([part for part in some if isinstance(part, Segment)] for some in parts)
    return [segment for some in found for segment in some[:PIECE_SEGMENTS]]


def _lip_fits(segments: Sequence[Segment], recording: Recording) -> list[LipFit]:
    """Raises `UnusableRecording` only if no segment shows moving lips."""
    from avtts.building.framing import PictureFormat
    from avtts.building.mouths import track_mouths

    assert recording.pictures
    times, fits, faults = [(s.start, s.end) for s in segments], [], []
    tracks = track_mouths(recording.pictures, times, PictureFormat(size=96))
    for segment, track in zip(segments, tracks, strict=True):
        try:
            if isinstance(track, UnusableRecording):
                raise track
            fits.append(fit_lips(segment, track.times, track.opening, track.movement))
        except UnusableRecording as error:
            faults.append(error)
    if faults and not fits:
        raise faults[0]
    return fits
