"""The samples of a passage: runs of speech, laid on a loop of room tone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from avtts.media.formats import Samples
from avtts.prosody.plan import Prosody
from avtts.render.layout import Layout
from avtts.render.loudness import RECORDED_LUFS, at_level
from avtts.render.periods import level_glides
from avtts.render.postfilter import envelope_gaps, postfilter
from avtts.render.psola import synthesise
from avtts.render.rumble import without_rumble
from avtts.selection.search import Selection
from avtts.store.index import NOISE_FLOOR, Index
from avtts.store.media import Media

SOUND_BEFORE, SOUND_AFTER = 0.07, 0.12
"""Seconds of a recorded pause that are heard beside speech. Further out lie breaths and clicks."""
_FADE_SECONDS = 0.02
_LEVEL_SAMPLES = 4096
"""Enough of the room tone to tell its level."""

Run = tuple[int, Samples]
"""Speech between two pauses, and the output sample at which it starts."""


class RenderSettings(NamedTuple):
    """The defaults change nothing, as in the paper."""

    clarify: float = 0.0
    """The strength of the postfilter, from 0 to 1."""
    clean: bool = False
    """Whether rumble is taken out, and the noise floor goes on beneath the speech."""


@dataclass(frozen=True)
class Sound:
    """A slice of it is samples. Silence takes no memory until it is asked for."""

    length: int
    room: Samples
    runs: tuple[Run, ...] = ()

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, span: slice) -> Samples:
        start, stop, _ = span.indices(self.length)
        samples = _looped(self.room, start, max(stop - start, 0))
        for at, speech in self.runs:
            part = speech[max(start - at, 0) : max(stop - at, 0)]
            samples[max(at - start, 0) :][: len(part)] = part
        return samples


def render_sound(
    media: Media,
    index: Index,
    selection: Selection,
    prosody: Prosody,
    layout: Layout,
    settings: RenderSettings,
    length: int,
) -> Sound:
    """`length` samples. An exact match is neither filtered nor cleaned."""
    clarify, clean = RenderSettings() if selection.exact else settings
    gains = np.exp(level_glides(layout.units, layout.periods))
    joined = synthesise(media, layout.units, layout.periods, layout.grains, gains)
    if clarify:
        changes = clarify * envelope_gaps(index, selection)
        joined = postfilter(joined, media.sample_rate, layout.step_times, changes)
    if clean:
        joined = without_rumble(joined, media.sample_rate)
    joined = at_level(joined, media.sample_rate, prosody.loudness, layout.step_times, prosody.gains)
    gain = np.float32(
        1 if prosody.loudness is None else 10 ** ((prosody.loudness - RECORDED_LUFS) / 20)
    )
    room = index.room * gain
    fade = round(_FADE_SECONDS * media.sample_rate)
    beneath = clean * NOISE_FLOOR / max(float(index.room[:_LEVEL_SAMPLES].std()), NOISE_FLOOR)
    runs = [
        (at, _faded_into(_looped(room, at, len(speech)), speech, fade, beneath))
        for at, speech in _runs(joined, media.sample_rate, selection, layout)
    ]
    if prosody.breathes:
        runs += _breath(index.breaths * gain, room, runs[-1], length)
    return Sound(length, room, tuple(runs))


def _runs(joined: Samples, sample_rate: int, selection: Selection, layout: Layout) -> Iterator[Run]:
    """Cut the joined units at their pauses, keeping only the edges of each recorded pause."""
    steps, times = selection.first_steps[layout.runs], layout.step_times
    starts = np.maximum(times[steps[:-1] + 1] - SOUND_BEFORE * sample_rate, times[steps[:-1]])
    ends = np.minimum(times[steps[1:] - 1] + SOUND_AFTER * sample_rate, times[steps[1:]])
    for start, end, delay in zip(starts, ends, layout.delays[layout.runs[:-1]], strict=True):
        yield round(start) + int(delay), joined[round(start) : round(end)]


def _breath(breaths: Samples, room: Samples, last: Run, length: int) -> Iterator[Run]:
    """One of `breaths` at the end of a passage, if the pause after its `last` run has time."""
    start, (at, speech) = length - breaths.shape[1], last
    if len(breaths) and start >= at + len(speech):
        yield start, _looped(room, start, length - start) + breaths[len(speech) % len(breaths)]


def _looped(room: Samples, start: int, count: int) -> Samples:
    laps, end = divmod(start % len(room) + count, len(room))
    return np.concatenate([*[room] * laps, room[:end]])[start % len(room) :]


def _faded_into(room: Samples, speech: Samples, fade: int, beneath: float) -> Samples:
    """`speech`, which rises out of the room tone and falls back. A share stays `beneath`."""
    fade = min(fade, len(speech) // 2)
    rising = np.sin(np.arange(fade, dtype=np.float32) * (np.pi / 2 / max(fade - 1, 1))) ** 2
    mixed = speech - room * (1 - beneath)
    mixed[:fade] *= rising
    mixed[len(mixed) - fade :] *= rising[::-1]
    mixed += room
    return mixed.clip(-1, 1, out=mixed)
