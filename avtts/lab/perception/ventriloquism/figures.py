"""The figures of the ventriloquism report."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure

from avtts.lab.perception import plots
from avtts.lab.perception.results import Table
from avtts.lab.perception.statistics import correlation
from avtts.lab.perception.ventriloquism.fit import PARAMETERS, Fit, free_parameters
from avtts.lab.perception.ventriloquism.trials import REPORTS, Experiment
from avtts.lab.perception.ventriloquism.weights import WeightIndex
from avtts.pages import figure_html
from avtts.pages.labels import plot_labels

_MAX_DRAWN_POSITIONS = 7
_TITLES = ("Prior of a common cause", "σ prior (°)", "σ auditory (°)", "σ visual (°)")


def draw(
    experiment: Experiment, fits: dict[str, list[Fit]], weights: WeightIndex, comparison: Table
) -> dict[str, object]:
    """What the report's template needs beside the tables. A figure that cannot be made is None."""
    best = max(comparison, key=lambda row: (row["protected_exceedance"], -row["bic"]))
    separated = best["model"].replace("pooled", "separated")
    shown = separated if separated in fits else best["model"]
    values = np.array([fit.values for fit in fits[shown]])
    paired = len(experiment.conditions) == 2 and np.isfinite(weights.change(0, 1)).sum() > 2
    figures = {
        "weights": _weights(weights, experiment.conditions) if weights.disparities else None,
        "comparison": _comparison(comparison),
        "parameters": _parameters(shown, values, experiment.conditions),
        "changes": _changes(shown, values, weights) if paired else None,
        "responses": _responses(experiment, fits[best["model"]]),
    }
    return {
        "best": best,
        "shown": shown,
        "conditions": experiment.conditions,
        "figures": {
            name: figure and figure_html(figure, f"Plot of the {name}")
            for name, figure in figures.items()
        },
    }


def _weights(weights: WeightIndex, conditions: tuple[str, ...]) -> Figure:
    figure, grid = plots.panels(2, 2, 2.8, share=True)
    ticks = [f"{disparity:g}°" for disparity in weights.disparities]
    for report, axes in enumerate(grid):
        for number, condition in enumerate(conditions):
            plots.plot_means(axes, weights.index[:, number, report], number, condition)
        for level in (0, 1):
            axes.axhline(level, color="grey", linewidth=0.6, linestyle=":")
        title, y = f"{REPORTS[report].capitalize()} report", "" if report else "Weight index"
        plots.name_panel(axes, title, ticks, "Disparity", y)
    plots.add_legend(figure)
    return figure


def _comparison(comparison: Table) -> Figure:
    figure, (square, bars) = plots.panels(2, 2, 2.3)
    exceedance = np.reshape([row["protected_exceedance"] for row in comparison], (2, -1))
    square.imshow(exceedance, cmap="Greys", vmin=0, vmax=1, aspect="auto")
    for (y, x), value in np.ndenumerate(exceedance):
        ink = "white" if value > 0.5 else "black"
        square.text(x, y, f"{value:.3f}", ha="center", va="center", color=ink)
    ticks = ["pooled", "separated"][: exceedance.shape[1]]
    plots.name_panel(square, "Protected exceedance probability", ticks)
    square.set_yticks([0, 1], ["causal inference", "forced fusion"])

    bic = np.array([row["bic"] for row in comparison])
    drawn = bars.bar(range(len(bic)), bic - bic.min(), color=plots.colour(0))
    bars.bar_label(drawn, fmt="%.0f", fontsize=9)
    bars.margins(y=0.12)
    ticks = [row["model"].replace("-", "\n") for row in comparison]
    plots.name_panel(bars, "Summed BIC above the lowest", ticks)
    return figure


def _parameters(model: str, values: np.ndarray, conditions: tuple[str, ...]) -> Figure:
    names = free_parameters(model)
    figure, grid = plots.panels(len(names), len(names), 2.9)
    labels = plot_labels(conditions, 20)
    upright = any("\n" in label for label in labels)
    figure.set_figheight(figure.get_figheight() + upright)
    for axes, name in zip(grid, names, strict=True):
        number = PARAMETERS.index(name)
        plots.plot_participants(axes, values[..., number])
        plots.plot_means(axes, values[..., number], 0, "")
        plots.name_panel(axes, _TITLES[number], labels)
        for label in axes.get_xticklabels():
            label.set(
                rotation=90 if upright else 20, ha="right", va="center", rotation_mode="anchor"
            )
        if name == "p_common":
            axes.set_ylim(-0.03, 1.03)
        elif np.nanmax(values[..., number]) > 20 * np.nanmin(values[..., number]):
            axes.set_yscale("log")
        else:
            axes.set_ylim(0, 1.1 * np.nanmax(values[..., number]))
    return figure


def _changes(model: str, values: np.ndarray, weights: WeightIndex) -> Figure:
    names = [name for name in free_parameters(model) if name != "sigma_prior"]
    figure, grid = plots.panels(len(names), len(names), 2.4, share=True)
    for axes, name in zip(grid, names, strict=True):
        change = (values[:, 0] - values[:, 1])[:, PARAMETERS.index(name)]
        axes.scatter(change, weights.change(0, 1), s=14, color=plots.colour(0))
        axes.set_xlim(plots.least_range(axes.get_xlim(), 0.2))
        r = correlation(change, weights.change(0, 1))
        axes.set_title("No variation" if np.isnan(r) else f"r = {r:.2f}", fontsize=10)
        axes.set_xlabel(f"Change in {name}", fontsize=9)
    grid[0].set_ylim(plots.least_range(grid[0].get_ylim(), 0.2))
    grid[0].set_ylabel("Change in weight index", fontsize=9)
    return figure


def _responses(experiment: Experiment, fits: list[Fit]) -> Figure | None:
    """A panel for each report and position of the picture, with the conditions together."""
    positions = sorted({x for p in experiment.participants for x in p.design.positions.tolist()})
    if len(positions) > _MAX_DRAWN_POSITIONS:
        return None
    shape = 2, len(fits), len(positions), len(positions)
    shares: dict[tuple[bool, float], np.ndarray] = defaultdict(lambda: np.full(shape, np.nan))
    for number, (participant, fit) in enumerate(zip(experiment.participants, fits, strict=True)):
        design, counts = participant.design, participant.counts
        trials = counts.sum(axis=2, keepdims=True)
        both = np.zeros((2, counts.shape[1], len(positions)))
        both[..., np.searchsorted(positions, design.positions)] = np.sum(
            [counts, fit.predicted * trials], axis=1
        ) / trials.sum(axis=0)
        for cell in np.flatnonzero(~np.isnan(design.other)):
            panel = shares[design.reports_visual[cell], design.visual[cell]]
            panel[:, number, positions.index(design.auditory[cell])] = both[:, cell]
    if not shares:
        return None
    figure, grid = plots.panels(len(shares), 3 if len(positions) <= 3 else 2, 2.1, share=True)
    ticks = [f"{position:g}°" for position in positions]
    for axes, (report, visual) in zip(grid, sorted(shares), strict=True):
        observed, predicted = shares[report, visual]
        plots.plot_responses(axes, observed, predicted, ticks)
        title = f"{REPORTS[int(report)].capitalize()} report, picture at {visual:g}°"
        plots.name_panel(axes, title, ticks, "Sound at")
    figure.supylabel("Proportion of responses", fontsize=9)
    plots.add_legend(figure, "Response")
    return figure
