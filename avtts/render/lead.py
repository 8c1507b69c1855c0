"""Placing units so that the picture leads the sound by as little as it can.

A frame is shown at the last tick of the output before its sound. A unit that plays at its own
speed therefore has one lead throughout, from zero to a frame, set by where it is cut and placed.
"""

import numpy as np
from numpy.typing import NDArray

from avtts.store.media import Media

_AIM_SECONDS, _LEAST_SECONDS = 0.007, 0.004
"""A glide of pitch moves the sound a little, and a lead just under zero becomes a whole frame."""
_FRAME_COST = 2.0
"""The cost of a frame's lead, on the scale on which two unrelated waveforms cost 1."""


class Leads:
    """For a voice with pictures. Times are in samples."""

    def __init__(self, media: Media) -> None:
        assert media.pictures
        rate = media.sample_rate
        self._times, self._gap = media.pictures.times, float(rate / media.pictures.fps)
        self._aim, self._least = _AIM_SECONDS * rate, _LEAST_SECONDS * rate

    def _to_frame(self, places: NDArray[np.int64]) -> NDArray[np.int64]:
        """How long after each place on the voice's axis the next frame was filmed."""
        return self._times.take(self._times.searchsorted(places), mode="clip") - places

    def choose_cuts(self, costs: NDArray, places: NDArray, paused: NDArray) -> NDArray[np.int64]:
        """For each join, the cheapest pair of cuts once the lead after it is counted.

        `costs` are (joins, pairs) for each cut before a join with each after it, at `places`
        (2, joins, cuts). A join that is `paused` leaves the lead to `fit_holds`.
        """
        before, after = self._to_frame(places)
        steps = (after[:, None, :] - before[:, :, None]).reshape(costs.shape)
        lead, chosen = self._aim, np.zeros(len(costs), np.int64)
        for join, pairs in enumerate(costs):
            leads = np.full(len(pairs), self._aim) if paused[join] else lead + steps[join]
            excess = (leads - self._least) % self._gap / self._gap
            chosen[join] = np.argmin(pairs + _FRAME_COST * excess)
            lead = leads[chosen[join]]
        return chosen

    def fit_holds(self, holds: NDArray, places: NDArray, times: NDArray) -> NDArray[np.float64]:
        """`holds`, each changed by under a frame so that the unit after it has the least lead.

        Those units start at `places` on the voice's axis, and at `times` of the sound less holds.
        """
        leads = self._to_frame(places) + times + np.cumsum(holds)
        shortest = np.maximum(holds - self._gap / 2, 0)
        return shortest + (holds + np.diff(self._aim - leads, prepend=0) - shortest) % self._gap
