"""The plots on an evaluation's page. Synthetic speech is blue, and natural speech orange."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from avtts.geometry import SHUT
from avtts.lab.evaluation.agreement import aligned_opening, measure_agreement
from avtts.lab.evaluation.evaluate import Evaluation, Pair
from avtts.lab.evaluation.joins import Change
from avtts.lab.evaluation.lips import CLOSED_PHONES, accelerations, openings_in
from avtts.lab.evaluation.scores import JOIN_UNITS
from avtts.lab.evaluation.synchrony import LAGS, lag_curve
from avtts.lab.evaluation.takes import Take
from avtts.lab.evaluation.timing import measure_timing
from avtts.lab.evaluation.tracks import LipTrack
from avtts.pages import COLOURS, plain_text

_SYNTHETIC: dict = {"color": COLOURS[0], "label": "Synthetic"}
_NATURAL: dict = {"color": COLOURS[1], "label": "Natural"}
_GUIDE: dict = {"color": COLOURS[-1], "linewidth": 0.8, "linestyle": ":"}


def join_plot(changes: Mapping[str, Change]) -> Figure:
    figure, panels = _row(len(changes))
    for axes, (name, change) in zip(panels, changes.items(), strict=True):
        _cumulative(axes, _SYNTHETIC, change.at_joins)
        _cumulative(axes, _NATURAL, change.at_like_places, change.weights)
        axes.axhline(0.95, **_GUIDE)
        axes.set_xlabel(f"Change of {name} ({JOIN_UNITS[name]})")
        if (widest := np.fmax(change.synthetic, change.natural)) > 0:
            axes.set_xlim(0, 1.6 * widest)
    panels[0].set_ylabel("Joins with no more")
    return _with_legend(figure, panels[0])


def timing_plot(evaluation: Evaluation) -> Figure:
    figure, (units, rates) = _row(2)
    passages = [passage for speech in evaluation.speeches for passage in speech.passages]
    lengths = np.concatenate([np.diff(passage.selection.first_steps) for passage in passages])
    units.hist(lengths, np.arange(0.5, lengths.max() + 1).tolist(), color=COLOURS[0], rwidth=0.85)
    units.set(xlabel="Demiphones in a unit, pauses included", ylabel="Units")
    units.locator_params(integer=True)
    real = [measure_timing([take]).rate for take in evaluation.held.takes]
    ours = [measure_timing([speech]).rate for speech in evaluation.speeches]
    rates.scatter(real, ours, s=14, color=COLOURS[0])
    rates.axline((real[0], real[0]), slope=1, **_GUIDE)
    rates.set(xlabel="Natural (words/min)", ylabel="Synthetic (words/min)")
    return figure


def lip_plot(tracks: Pair[LipTrack]) -> Figure:
    figure, (closure, smoothness, lag) = _row(3)
    for side, style in zip(tracks, (_SYNTHETIC, _NATURAL), strict=True):
        least = [np.fmin.reduce(part, initial=np.inf) for part in openings_in(side, CLOSED_PHONES)]
        _cumulative(closure, style, least)
        _cumulative(smoothness, style, accelerations(side))
        lag.plot(1000 * LAGS, lag_curve(side), **style)
    closure.axvline(SHUT, **_GUIDE)
    closure.set(xlabel="Least opening in p, b, m", ylabel="Share with no more", xlim=(0, None))
    smoothness.axhline(0.95, **_GUIDE)
    smoothness.set(xlabel="Acceleration (eye distances/s²)", xlim=(0, None))
    lag.axvline(0, **_GUIDE)
    lag.set(xlabel="Sound after mouth (ms)", ylabel="Correlation")
    return _with_legend(figure, lag)


def take_plot(tracks: Pair[LipTrack], takes: Sequence[Take]) -> Figure:
    """The sentences with the best, the middle and the worst agreement."""
    agreements = [measure_agreement([ours], [real]) for ours, real in zip(*tracks, strict=True)]
    ranked = np.argsort(np.negative(agreements))
    shown = list(dict.fromkeys(ranked[[0, len(ranked) // 2, -1]].tolist()))
    figure = Figure(figsize=(9, 0.6 + 1.9 * len(shown)), layout="constrained")
    for axes, n in zip(figure.subplots(len(shown), squeeze=False)[:, 0], shown, strict=True):
        real, words = tracks.natural[n], takes[n].words
        axes.plot(real.times, aligned_opening(tracks.synthetic[n], real), **_SYNTHETIC)
        axes.plot(real.times, real.opening, **_NATURAL)
        labels = ["\n" * (k % 2) + plain_text(word.word) for k, word in enumerate(words)]
        axes.set_xticks([word.start for word in words], labels, ha="left", fontsize=9)
        axes.set(xlim=(words[0].start, words[-1].end), ylim=(0, None), ylabel="Opening")
        axes.set_title(f"Correlation {agreements[n]:.2f}", loc="right", fontsize=9)
    return _with_legend(figure, axes)


def _row(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(9, 3), layout="constrained")
    return figure, list(figure.subplots(1, count))


def _cumulative(axes: Axes, style: dict, values: ArrayLike, weights: ArrayLike = 1.0) -> None:
    numbers, shares = np.broadcast_arrays(np.asarray(values, float), np.asarray(weights, float))
    if (known := np.isfinite(numbers) & (shares > 0)).any():
        axes.ecdf(numbers[known], shares[known], **style)
    axes.set_ylim(0, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _with_legend(figure: Figure, axes: Axes) -> Figure:
    if (entries := axes.get_legend_handles_labels())[0]:
        figure.legend(*entries, loc="outside upper left", ncols=2, frameon=False)
    return figure
