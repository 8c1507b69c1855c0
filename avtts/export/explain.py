"""The page that explains speech: its waveform, pitch, units, sources and costs."""

import io
from base64 import b64encode
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from avtts.media.pcm import write_wav
from avtts.pages import COLOURS, figure_html, plain_text, render_page
from avtts.render.passage import Passage
from avtts.shell import shell_words
from avtts.timing import TimedUnit

_COLUMNS = ("Unit", "Phones", "At (s)", "Recording", "From (s)", "To (s)", "Target", "Join")
_INCHES_PER_SECOND = 4
_NUMBER_INCHES = 0.25
"""The room that a unit's number needs."""


def explain_page(passages: Sequence[Passage]) -> str:
    return render_page("explain.html", passages=map(_passage, passages), columns=_COLUMNS)


def _passage(passage: Passage) -> dict[str, object]:
    selection, first_steps = passage.selection, passage.selection.first_steps
    units, phones = (
        list(passage.timeline.units()),
        [phone.phone for phone in passage.timeline.phones()],
    )
    target = np.add.reduceat(selection.target_costs, first_steps[:-1]) / np.diff(first_steps)
    join = np.append([0], selection.join_costs)[first_steps[:-1]]
    rows = [
        (
            number + 1,
            " ".join(phones[(first_steps[number] + 1) // 2 : first_steps[number + 1] // 2 + 1]),
            round(unit.start, 2),
            unit.recording,
            round(unit.source_start, 3),
            round(unit.source_end, 3),
            round(float(target[number]), 1),
            round(float(join[number]), 1),
        )
        for number, unit in enumerate(units)
    ]
    sound = io.BytesIO()
    write_wav(sound, [passage.sound[:]], passage.timeline.media.sample_rate)
    figure = _figure(passage, units, target, join)
    voice = passage.timeline.media.folder.parent.absolute()
    worst = int((target + join).argmax())
    return {
        "words": " ".join(word.word for word in passage.timeline.words()),
        "sound": b64encode(sound.getvalue()).decode(),
        "figure": figure_html(figure, "The waveform, pitch and costs of each unit"),
        "rows": rows,
        "worst": worst + 1,
        "block": shell_words(*map(str, ["avtts", "block", voice, *rows[worst][3:6]])),
    }


def _figure(
    passage: Passage, units: list[TimedUnit], target: np.ndarray, join: np.ndarray
) -> Figure:
    width = min(max(passage.timeline.duration * _INCHES_PER_SECOND, 9), 40)
    figure = Figure(figsize=(width, 6), layout="constrained")
    wave, pitch, costs = figure.subplots(3, sharex=True, height_ratios=[3, 2, 2])
    starts, ends = np.array([(unit.start, unit.end) for unit in units]).T
    for axes in (wave, pitch, costs):
        for start, end in zip(starts[::2], ends[::2], strict=True):
            axes.axvspan(start, end, color="#eef2f7", linewidth=0)
    _draw_wave(wave, passage)
    times, hertz = passage.pitch
    pitch.plot(times, hertz, ".", color=COLOURS[2], markersize=3)
    pitch.set(ylabel="Pitch (Hz)")
    costs.bar(starts, target, ends - starts, align="edge", color=COLOURS[5], edgecolor="white")
    costs.vlines(starts, 0, join, color=COLOURS[1], linewidth=2, label="join")
    costs.containers[0].set_label("target, per demiphone")
    _number_units(costs, (starts + ends) / 2, _NUMBER_INCHES * passage.timeline.duration / width)
    costs.legend(loc="upper left", fontsize=8, frameon=False)
    costs.set(ylabel="Cost", xlabel="Seconds", xlim=(0, passage.timeline.duration))
    return figure


def _number_units(axes: Axes, middles: np.ndarray, room: float) -> None:
    """Above the axes, each in the lowest row in which it is `room` seconds from the last."""
    last: dict[int, float] = {}
    for number, middle in enumerate(middles, 1):
        row = next(row for row in count() if middle - last.get(row, -np.inf) >= room)
        last[row] = middle
        axes.annotate(
            str(number),
            (middle, 1),
            (0, 2 + 9 * row),
            xycoords=axes.get_xaxis_transform(),
            textcoords="offset points",
            ha="center",
            va="bottom",
            fontsize=7,
        )


def _draw_wave(axes: Axes, passage: Passage) -> None:
    samples = passage.sound[:]
    axes.plot(
        np.arange(len(samples)) / passage.timeline.media.sample_rate,
        samples,
        color=COLOURS[0],
        lw=0.4,
    )
    place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "ha": "center"}
    for word in passage.timeline.words():
        axes.text((word.start + word.end) / 2, 1.02, plain_text(word.word), **place)
    for phone in passage.timeline.phones():
        axes.text(
            (phone.start + phone.end) / 2, 0.02, phone.phone, fontsize=6, rotation=90, **place
        )
    axes.margins(y=0.25)
    axes.set(ylabel="Amplitude")
