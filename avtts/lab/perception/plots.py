"""The pieces of which the reports' figures are made."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from avtts.lab.perception.statistics import mean_and_error
from avtts.pages import COLOURS, plain_text

WIDTH = 9.3  # Inches: that of the page.


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def panels(
    count: int, across: int, height: float, *, share: bool = False
) -> tuple[Figure, list[Axes]]:
    """A figure as wide as the page, with `count` panels in rows that are `height` inches high."""
    down = -(-count // across)
    figure = Figure(figsize=(WIDTH, height * down + 0.4), layout="constrained")
    grid = list(figure.subplots(down, across, sharey=share, squeeze=False).flat)
    for unused in grid[count:]:
        unused.remove()
    for axes in grid[:count]:
        axes.tick_params(labelsize=9)
    return figure, grid[:count]


def name_panel(axes: Axes, title: str, ticks: Sequence[str], x: str = "", y: str = "") -> None:
    """Label a panel whose levels stand at 0, 1, 2 and so on."""
    axes.set_title(plain_text(title), fontsize=10)
    axes.set_xticks(range(len(ticks)), map(plain_text, ticks))
    axes.set_xlim(-0.5, len(ticks) - 0.5)
    axes.set_xlabel(x, fontsize=9)
    axes.set_ylabel(y, fontsize=9)


def least_range(limits: tuple[float, float], span: float) -> tuple[float, float]:
    """An axis's limits, widened to `span` so that a trifle does not look like an effect."""
    margin = max(span - (limits[1] - limits[0]), 0) / 2
    return limits[0] - margin, limits[1] + margin


def plot_means(axes: Axes, values: np.ndarray, series: int, label: str) -> None:
    """The mean and standard error of (participants, levels)."""
    mean, error = mean_and_error(values)
    axes.errorbar(
        np.arange(len(mean)),
        mean,
        np.nan_to_num(error),
        color=colour(series),
        marker="o",
        markersize=4,
        capsize=2,
        label=plain_text(label),
    )


def plot_participants(axes: Axes, values: np.ndarray) -> None:
    """A faint line for each of (participants, levels)."""
    axes.plot(values.T, color=COLOURS[-1], alpha=0.25, linewidth=0.7, marker=".", markersize=4)


def plot_responses(
    axes: Axes, observed: np.ndarray, predicted: np.ndarray, responses: Sequence[str]
) -> None:
    """Dark bars for what was observed beside light ones for what was predicted.

    Both are proportions (participants, levels, responses).
    """
    mean, error = mean_and_error(observed)
    model, _ = mean_and_error(predicted)
    width = 0.42 / len(responses)
    for number, response in enumerate(responses):
        x = np.arange(len(mean)) - 0.42 + (2 * number + 0.5) * width
        axes.bar(x, mean[:, number], width, color=colour(number), label=plain_text(response))
        axes.bar(x + width, model[:, number], width, color=colour(number), alpha=0.35)
        low, high = (mean[:, number] + sign * error[:, number] for sign in (-1, 1))
        axes.vlines(x, low, high, color="black", linewidth=0.8)
    axes.set_ylim(0, 1.03)


def add_legend(figure: Figure, title: str = "") -> None:
    """One legend above the panels, from the first of them."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(
        handles, labels, loc="outside upper center", ncols=6, frameon=False, fontsize=9, title=title
    )
