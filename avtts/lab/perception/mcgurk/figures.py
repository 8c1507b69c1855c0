"""The figures of the McGurk report."""

from collections import defaultdict

import numpy as np
from matplotlib.figure import Figure

from avtts.lab.perception import plots
from avtts.lab.perception.mcgurk.fit import Fit
from avtts.lab.perception.mcgurk.model import Condition, binding_name
from avtts.lab.perception.mcgurk.trials import Experiment, noise_rank
from avtts.lab.perception.statistics import mean_and_error
from avtts.pages import figure_html

_MAX_PANELS = 24


def draw(experiment: Experiment, fits: dict[str, list[Fit]]) -> dict[str, object]:
    """What the report's template needs beside the tables. A figure that cannot be made is None."""
    errors = {model: np.mean([fit.rmse for fit in each]) for model, each in fits.items()}
    best = min(errors, key=lambda model: (round(errors[model], 5), model.endswith("full")))
    audiovisual = [condition for condition in experiment.conditions if condition.audiovisual]
    figures = {
        "errors": _errors(fits),
        "responses": _responses(experiment, fits[best]),
        "binding": _binding(audiovisual, fits) if audiovisual else None,
        "precisions": _precisions(experiment, fits),
        "weights": _weights(experiment, fits["joint-prior-reduced"]) if audiovisual else None,
    }
    return {
        "best": best,
        "figures": {
            name: figure and figure_html(figure, f"Plot of the {name}")
            for name, figure in figures.items()
        },
    }


def _errors(fits: dict[str, list[Fit]]) -> Figure:
    figure, (axes,) = plots.panels(1, 1, 2.4)
    baseline, *others = np.array([[fit.rmse for fit in each] for each in fits.values()])
    gains = np.transpose(baseline - others)
    mean, error = mean_and_error(gains)
    axes.bar(range(len(mean)), mean, 0.6, yerr=np.nan_to_num(error), color=plots.colour(5))
    plots.plot_participants(axes, gains)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set_ylim(plots.least_range(axes.get_ylim(), 0.01))
    plots.name_panel(axes, "", list(fits)[1:], y="Test RMSE below that of MLE")
    return figure


def _responses(experiment: Experiment, fits: list[Fit]) -> Figure | None:
    """A panel for each pairing of syllables and asynchrony, with its levels of noise."""
    groups = defaultdict(list)
    for number, condition in sorted(enumerate(experiment.conditions), key=lambda c: _lean(c[1])):
        groups[_title(condition)].append(number)
    if len(groups) > _MAX_PANELS:
        return None
    shares = [p.counts / p.counts.sum(axis=1, keepdims=True) for p in experiment.participants]
    observed = _by_condition(experiment, shares)
    predicted = _by_condition(experiment, [fit.held_out for fit in fits])
    figure, grid = plots.panels(len(groups), 2, 1.85, share=True)
    in_order = sorted(groups.items(), key=lambda group: min(group[1]))
    for axes, (title, cells) in zip(grid, in_order, strict=True):
        plots.plot_responses(axes, observed[:, cells], predicted[:, cells], experiment.responses)
        plots.name_panel(axes, title, [_noise(experiment.conditions[cell]) for cell in cells])
    figure.supxlabel("Noise in the sound (A) and in the picture (V)", fontsize=9)
    figure.supylabel("Proportion of responses", fontsize=9)
    plots.add_legend(figure, "Response")
    return figure


def _binding(audiovisual: list[Condition], fits: dict[str, list[Fit]]) -> Figure:
    figure, grid = plots.panels(2, 2, 2.4)
    offsets = sorted({condition.asynchrony for condition in audiovisual})
    shown = [
        ("joint-prior-full", "prior_variance", "Variance of the binding prior"),
        ("bci-full", "p_separate", "Probability of separate causes"),
    ]
    for axes, (model, kind, meaning) in zip(grid, shown, strict=True):
        values = _parameters(fits[model], [binding_name(kind, offset) for offset in offsets])
        plots.plot_participants(axes, values)
        plots.plot_means(axes, values, 0, "")
        if np.nanmax(values) > 50:
            axes.set_yscale("symlog")
        else:
            top = max(1.05 * np.nanmax(values), 1.03)
            axes.set_ylim(-0.03 * top, top)
        plots.name_panel(axes, model, [f"{t:g} ms" for t in offsets], "Asynchrony", meaning)
    return figure


def _precisions(experiment: Experiment, fits: dict[str, list[Fit]]) -> Figure:
    figure, grid = plots.panels(2, 2, 2.4, share=True)
    for axes, sense in zip(grid, ("auditory", "visual"), strict=True):
        met = {getattr(condition, f"{sense}_noise") for condition in experiment.conditions}
        levels = sorted(met - {""}, key=noise_rank)
        for number, model in enumerate(("joint-prior-reduced", "bci-reduced")):
            values = _parameters(fits[model], [f"precision_{sense}_{level}" for level in levels])
            plots.plot_means(axes, values, number, model)
        plots.name_panel(axes, f"{sense.capitalize()} precision", levels or [""], "Noise")
    grid[0].set_ylim(0, 1.05 * grid[0].get_ylim()[1])
    grid[0].set_ylabel("Precision (1 / variance)", fontsize=9)
    plots.add_legend(figure)
    return figure


def _weights(experiment: Experiment, fits: list[Fit]) -> Figure:
    """The weight depends on the noise and the asynchrony, and not on the syllables."""
    weights = _by_condition(experiment, [fit.auditory_weights for fit in fits])
    both = sorted((c for c in experiment.conditions if c.audiovisual), key=_lean)
    noises = list(dict.fromkeys(map(_noise, both)))
    offsets = sorted({condition.asynchrony for condition in both})
    table = np.full((len(offsets), len(fits), len(noises)), np.nan)
    for c in both:
        column = table[offsets.index(c.asynchrony), :, noises.index(_noise(c))]
        np.fmax(column, weights[:, experiment.conditions.index(c)], out=column)
    figure, (axes,) = plots.panels(1, 1, 2.6)
    for number, offset in enumerate(offsets):
        plots.plot_means(axes, table[number], number, f"{offset:g} ms")
    plots.name_panel(axes, "", noises, "Noise", "Auditory weight")
    axes.set_ylim(0, 1)
    plots.add_legend(figure, "Asynchrony")
    return figure


def _parameters(fits: list[Fit], names: list[str]) -> np.ndarray:
    return np.array([[fit.parameters.get(name, np.nan) for name in names] for fit in fits])


def _by_condition(experiment: Experiment, each: list[np.ndarray]) -> np.ndarray:
    """Stack the participants' rows by the experiment's conditions, with NaN for those not met."""
    stacked = np.full((len(each), len(experiment.conditions), *each[0].shape[1:]), np.nan)
    for row, participant, own in zip(stacked, experiment.participants, each, strict=True):
        row[[experiment.conditions.index(c) for c in participant.conditions]] = own
    return stacked


def _lean(condition: Condition) -> tuple[float, ...]:
    """Sorts from where the picture is the better cue to where the sound is."""
    kind, level = noise_rank(condition.auditory_noise)
    sign = -1 if condition.audiovisual else 1
    return sign * kind, sign * level, *noise_rank(condition.visual_noise)


def _noise(condition: Condition) -> str:
    levels = ("A", condition.auditory_noise), ("V", condition.visual_noise)
    return "\n".join(f"{sense} {level}" for sense, level in levels if level)


def _title(condition: Condition) -> str:
    if condition.audiovisual:
        return (
            f"Sound {condition.auditory}, picture {condition.visual}, {condition.asynchrony:g} ms"
        )
    return (
        f"Sound {condition.auditory} alone"
        if condition.auditory
        else f"Picture {condition.visual} alone"
    )
