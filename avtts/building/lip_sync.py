"""Track the mouth of each utterance in the frames that belong to its sound.

Which frames those are is known only from tracked mouths. So a small sample is tracked first, then a
larger one if that is out of step, and the rest at the delays that they show. Only utterances whose
delay then proves far out are tracked again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from avtts.building.cache import Cache
from avtts.building.signals import Utterance
from avtts.building.sync import OUT_OF_STEP, estimate_delays, fit_lips
from avtts.errors import UnusableRecording

SAMPLE_RUN, SAMPLE_EVERY = 4, 20
"""The sample is a few utterances in a row out of every so many, which spares seeking."""
FIRST_RUNS = 3
"""So many such runs make the small sample."""
NEAR_ENOUGH, MOST_OUT = 0.015, 0.12
"""Seconds by which a track may start late or end early: anywhere, and within a pause."""

Track = Callable[[Sequence[Utterance]], dict[int, str]]
"""Puts the mouths of utterances in the cache, and says why some have none, by their places."""


def track_in_step(
    utterances: Sequence[Utterance], sound_delay: float | None, cache: Cache, track: Track
) -> tuple[list[Utterance], dict[int, str]]:
    """The utterances with their delays, given or found, and why some cannot be used."""
    given = sound_delay or 0.0
    utterances = [replace(u, sound_delay=given, tracked_delay=given) for u in utterances]
    if sound_delay is not None:
        return utterances, _measure(utterances, cache, track)[1]

    sparse = max(len(utterances) // FIRST_RUNS, SAMPLE_EVERY)
    utterances = _delayed_as_sampled(utterances, sparse, cache, track)
    if sparse > SAMPLE_EVERY and any(utterance.sound_delay for utterance in utterances):
        utterances = _delayed_as_sampled(utterances, SAMPLE_EVERY, cache, track)
    delays, reasons = _measure(utterances, cache, track)
    unfit = dict.fromkeys(np.flatnonzero(np.isnan(delays)).tolist(), OUT_OF_STEP)
    utterances = list(map(_delayed, utterances, delays))
    return utterances, unfit | reasons | track(utterances)


def _delayed_as_sampled(
    utterances: list[Utterance], every: int, cache: Cache, track: Track
) -> list[Utterance]:
    sample = np.flatnonzero(np.arange(len(utterances)) % every < SAMPLE_RUN)
    delays, _ = _measure([utterances[n] for n in sample], cache, track)
    if not (known := ~np.isnan(delays)).any():
        return utterances
    delays = np.interp(range(len(utterances)), sample[known], delays[known])
    return list(map(_delayed, utterances, delays))


def _measure(
    utterances: Sequence[Utterance], cache: Cache, track: Track
) -> tuple[np.ndarray, dict[int, str]]:
    """Each one's delay or NaN, and why some show no moving lips."""
    reasons, fits = track(utterances), {}
    for place, utterance in enumerate(utterances):
        if place not in reasons:
            mouth = cache.load(utterance.key("mouth"), "times", "opening", "movement")
            try:
                fits[place] = fit_lips(utterance.segment, **mouth)
            except UnusableRecording as error:
                reasons[place] = str(error)
    delays = np.full(len(utterances), np.nan)
    if fits:
        delays[list(fits)] = estimate_delays(list(fits.values()))
    return delays, reasons


def _delayed(utterance: Utterance, delay: float) -> Utterance:
    """Its track stays if the frames that it then lacks are only the outer half of a pause."""
    if np.isnan(delay):
        return utterance
    delay, tracked = round(float(delay), 2) + 0.0, utterance.tracked_delay
    pause = utterance.tracked_pauses()[0 if delay > tracked else -1]
    stays = delay and abs(delay - tracked) <= np.clip(pause / 2, NEAR_ENOUGH, MOST_OUT)
    return replace(utterance, sound_delay=delay, tracked_delay=tracked if stays else delay)
