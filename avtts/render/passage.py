"""A passage: one sentence, or one breath of a long one, as it is spoken."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avtts.prosody.pauses import Margins
from avtts.prosody.plan import Prosody, plan_prosody
from avtts.prosody.settings import ProsodySettings
from avtts.render.layout import Layout, lay_out, phone_bounds, time_map
from avtts.render.sound import SOUND_AFTER, RenderSettings, Sound, render_sound
from avtts.selection.context import COLUMN
from avtts.selection.search import Selection
from avtts.store.index import Index
from avtts.store.media import Media
from avtts.timeline import Clock, Timeline
from avtts_frontend import Mark


class Passage(NamedTuple):
    selection: Selection
    timeline: Timeline
    sound: Sound
    pitch: tuple[NDArray[np.float64], NDArray[np.float64]]
    """The second and the F0, in Hz, of each voiced period."""
    ends_sentence: bool = True


class Chosen(NamedTuple):
    """A passage whose units have been selected."""

    selection: Selection
    margins: Margins
    marks: tuple[Mark, ...] = ()
    ends_sentence: bool = True


def render_passages(
    media: Media,
    index: Index,
    chosen: Sequence[Chosen],
    clock: Clock,
    manner: ProsodySettings,
    settings: RenderSettings,
) -> list[Passage]:
    """One after another, from `clock`. A stage does them all while its code is in the cache."""
    prosodies = [plan_prosody(index, each.selection, manner, each.margins) for each in chosen]
    planned = list(zip(chosen, prosodies, strict=True))
    layouts = [lay_out(media, index, each.selection, prosody) for each, prosody in planned]
    passages = []
    for (each, prosody), layout in zip(planned, layouts, strict=True):
        passages.append(_render(media, index, each, prosody, layout, clock, settings))
        clock = passages[-1].timeline.end
    return passages


def _render(
    media: Media,
    index: Index,
    chosen: Chosen,
    prosody: Prosody,
    layout: Layout,
    clock: Clock,
    settings: RenderSettings,
) -> Passage:
    sample_rate, (selection, _, marks, ends_sentence) = media.sample_rate, chosen
    bounds, phones = phone_bounds(layout, selection), selection.features[:, COLUMN["phone"]]
    count = _frame_count(bounds, clock, sample_rate)
    length = clock.samples_in(count, sample_rate)
    timeline = Timeline(
        media, clock, count, length, time_map(layout), selection.phrases, phones, bounds, marks
    )
    sound = render_sound(media, index, selection, prosody, layout, settings, length)
    voiced = layout.periods.voiced
    pitch = layout.period_times[voiced] / sample_rate, layout.f0[voiced] * sample_rate
    return Passage(selection, timeline, sound, pitch, ends_sentence)


def _frame_count(bounds: NDArray, clock: Clock, sample_rate: int) -> int:
    """The nearest whole number of frames that lets the last word die away."""
    length = round(bounds[-1])
    heard = min(round(bounds[-2] + SOUND_AFTER * sample_rate), length)
    return max(round(length * clock.fps / sample_rate), ceil(heard * clock.fps / sample_rate))
