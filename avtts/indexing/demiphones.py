"""Cutting an utterance into demiphones, and measuring each one."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.analysis.spectrum import spectra
from avtts.phonetics import BILABIAL, MANNER
from avtts.selection.context import COLUMN, feature_array
from avtts.store.index import ACOUSTIC_TARGETS, JOIN_FEATURES, PARTS
from avtts.store.media import Media
from avtts.store.records import Alignment

if TYPE_CHECKING:
    from avtts.analysis.mouth import MouthFeatures

_HOP_SECONDS = 0.005
_PAUSE_EDGE_SECONDS = 0.1
"""Only so much of a pause, next to the speech, describes it."""
_TRANSITION_CEPSTRA = ACOUSTIC_TARGETS["transition"].stop - ACOUSTIC_TARGETS["transition"].start
_CONTOUR_SECONDS, _TREND_SECONDS = np.array([-0.025, 0.025]), np.array([-0.015, 0.015])
_TREND_WIDTH = JOIN_FEATURES["trend"].stop - JOIN_FEATURES["trend"].start
_DIPHTHONG_CUT = 0.35
_CLOSURE = np.linspace(0.2, 0.6, 9)
"""The parts of a stop among which its quietest moment is sought."""
_CONTEXT_FRAMES = np.array([-0.15, 0.15, 0.5, 0.85, 1.15])
"""The parts of a phone, and just outside it, by which a listener would know it."""


class Demiphones(NamedTuple):
    """Measures in their own units. Rows are phones (P) or demiphones (2P)."""

    features: NDArray[np.uint8]
    starts: NDArray[np.int64]
    """(2P,) on the sample axis."""
    acoustic_targets: NDArray[np.float16]
    """(2P, columns) log seconds, log Hz, dB, a share, MFCC and mouth shape."""
    envelopes: NDArray[np.float16]
    """(2P, parts, envelope) as in `ENVELOPE`."""
    join_features: NDArray[np.float16]
    """(2P, join features) as in `JOIN_FEATURES`, at each demiphone's start."""
    context_frames: NDArray[np.float16]
    """(P, measures) the course of each phone's sound."""
    scores: NDArray[np.float32]
    """(P,) from the aligner."""
    peaks: NDArray[np.float32]
    """(2P,) the largest sample."""
    openings: NDArray[np.float32]
    """(P,) the least opening of the lips for p, b and m, and the greatest for other phones."""
    faceless: NDArray[np.bool_]
    """(2P,) whether the tracker lost the face in or next to each demiphone."""


def measure_sound(media: Media, number: int, alignment: Alignment) -> Demiphones:
    """The demiphones of an utterance, without their visual measures."""
    rate, (start, stop) = media.sample_rate, map(int, media.starts[number : number + 2])
    samples = media.sound(start, stop)
    hop = round(_HOP_SECONDS * rate)
    centres = np.arange(0, len(samples), hop)
    energy, mfcc = spectra(samples, rate, centres)
    pitch, voiced = _pitch_track(media, start + centres)
    track = np.column_stack([pitch, energy, voiced, mfcc])

    def frames(places: NDArray) -> NDArray[np.int64]:
        return np.clip(np.rint(places / hop).astype(np.int64), 0, len(centres) - 1)

    features = feature_array(alignment.phrases)
    manner = MANNER[features[:, COLUMN["phone"]]]
    bounds = np.minimum(alignment.bounds * rate, len(samples))
    left, length = bounds[:-1, None], np.diff(bounds)[:, None]
    closure = _CLOSURE[energy[frames(left + length * _CLOSURE)].argmin(axis=1)]
    cut = np.where(manner == "diphthong", _DIPHTHONG_CUT, 0.5)
    cut = np.where(np.isin(manner, ["stop", "affricate"]), closure, cut)
    starts = np.rint(np.hstack([left, left + length * cut[:, None]])).astype(np.int64).ravel()

    first, last = frames(starts), frames(np.append(starts[1:], len(samples)))
    pauses, near = 2 * np.flatnonzero(manner == "pause"), round(_PAUSE_EDGE_SECONDS * rate / hop)
    last[pauses] = np.minimum(last[pauses], first[pauses] + near)
    first[pauses + 1] = np.maximum(first[pauses + 1], last[pauses + 1] - near)
    seconds = np.where(manner == "pause", np.minimum(length[:, 0] / rate, 0.2), length[:, 0] / rate)
    duration = np.log(np.maximum(seconds, _HOP_SECONDS))
    context_frames = track[frames(left + length * _CONTEXT_FRAMES), 1:].reshape(len(features), -1)
    contour = pitch[frames(starts[:, None] + _CONTOUR_SECONDS * rate)]
    sides = np.column_stack([energy, mfcc])[frames(starts[:, None] + _TREND_SECONDS * rate)]
    trend = (sides[:, 1] - sides[:, 0])[:, :_TREND_WIDTH]
    at_cuts = np.column_stack([voiced, pitch, energy, mfcc])[frames(starts)]
    transitions = mfcc[frames(bounds.repeat(2)[1:-1]), :_TRANSITION_CEPSTRA]
    acoustic_targets = np.column_stack(
        [duration.repeat(2), _means(track, first, last), transitions]
    )
    parts = np.linspace(first, last, PARTS + 1, axis=1).round().astype(np.int64)
    envelopes = _means(np.column_stack([energy, mfcc]), parts[:, :-1], parts[:, 1:])
    return Demiphones(
        features=features,
        starts=start + starts,
        acoustic_targets=acoustic_targets.astype(np.float16),
        envelopes=envelopes.astype(np.float16),
        join_features=np.hstack([at_cuts, contour, trend]).astype(np.float16),
        context_frames=np.column_stack([duration, context_frames]).astype(np.float16),
        scores=np.asarray(alignment.scores, np.float32),
        peaks=np.maximum.reduceat(np.abs(samples), np.minimum(starts, len(samples) - 1)),
        openings=np.zeros(len(features), np.float32),
        faceless=np.zeros(len(starts), bool),
    )


def _means(track: NDArray, first: NDArray[np.int64], last: NDArray[np.int64]) -> NDArray:
    """The mean of the rows from each `first` to its `last`, both included."""
    sums = np.cumsum(np.pad(track, ((1, 0), (0, 0))), axis=0, dtype=np.float64)
    return (sums[last + 1] - sums[first]) / (last + 1 - first)[..., None]


def _pitch_track(media: Media, places: NDArray[np.int64]) -> tuple[NDArray, NDArray[np.bool_]]:
    """Log F0, bridged where there is none, and voicing, at ascending places on the sample axis."""
    first, last = np.searchsorted(
        media.pitch_marks, places[[0, -1]].astype(media.pitch_marks.dtype), "right"
    )
    marks = media.pitch_marks[first - 1 : last].astype(np.int64)
    voiced = media.voiced[first - 1 : last]
    periodic = np.flatnonzero(voiced[:-1])
    if not len(periodic):
        return np.full(len(places), np.log(150.0)), np.zeros(len(places), bool)
    periods = np.diff(marks)[periodic]
    pitch = np.interp(places, marks[periodic] + periods / 2, np.log(media.sample_rate / periods))
    return pitch, voiced[np.searchsorted(marks, places, "right") - 1]


def with_mouths(
    demiphones: Demiphones, media: Media, number: int, mouth: "MouthFeatures"
) -> Demiphones:
    """The demiphones of an utterance, with their visual measures."""
    pictures = media.pictures
    assert pictures is not None
    frames = slice(*pictures.first_frames[number : number + 2])
    opening, highest = pictures.opening[frames], len(mouth.teeth) - 1
    bounds = np.append(demiphones.starts, media.starts[number + 1])
    cuts = np.minimum(np.searchsorted(pictures.times[frames], bounds), highest)
    first, last, before = cuts[:-1], cuts[1:], np.maximum(cuts[:-1] - 1, 0)

    motion = opening[np.minimum(first + 1, highest)] - opening[before]
    parts = [mouth.shape[first], mouth.teeth[first], opening[first], mouth.dark[first], motion]
    join_features = np.column_stack([demiphones.join_features, *parts, mouth.appearance[first]])
    shapes = _means(np.column_stack([opening, mouth.shape[:, :3]]), before, last)
    acoustic_targets = np.column_stack([demiphones.acoustic_targets, shapes])
    assert (join_features.shape[1], acoustic_targets.shape[1]) == (
        JOIN_FEATURES["pca"].stop,
        ACOUSTIC_TARGETS["mouth"].stop,
    )

    spans = np.column_stack([before[::2], last[1::2] + 1]).ravel()
    least = np.minimum.reduceat(np.append(opening, [0]), spans)[::2]
    greatest = np.maximum.reduceat(np.append(opening, [0]), spans)[::2]
    return demiphones._replace(
        acoustic_targets=acoustic_targets.astype(np.float32),
        join_features=join_features.astype(np.float32),
        openings=np.where(BILABIAL[demiphones.features[:, COLUMN["phone"]]], least, greatest),
        faceless=_means(~pictures.tracked[frames, None], before, last)[:, 0] > 0,
    )
