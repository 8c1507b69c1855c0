"""The tables, plots and page of a test."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from avtts.building.cache import Cache
from avtts.building.corpus_filter import list_reasons
from avtts.files import output_folder
from avtts.lab.recognition.model import load_model
from avtts.lab.recognition.noise import SNRS
from avtts.lab.recognition.sweep import Condition, Estimate, Sweep, read_tokens, sweep
from avtts.pages import COLOURS, figure_html, plain_text, render_page
from avtts.progress import Progress, no_progress
from avtts.store.records import LeftOut
from avtts.tables import write_table
from avtts_frontend import Lexicon

ACCURACY, PAGE = "accuracy.csv", "report.html"
HEADLINE_SNR = -5.0
LEVELS = ["clean" if snr == math.inf else f"{snr:g} dB" for snr in SNRS]


@dataclass(frozen=True)
class Tested:
    sweep: Sweep
    table: list[list[str]]
    """The main result, under its header: accuracies, or for a test set the gains at -5 dB."""
    left_out: tuple[LeftOut, ...]


def report_on(
    model_file: Path,
    folder: Path,
    output: Path,
    *,
    lexicon: Path | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Tested:
    """Test a recogniser on a corpus or a test set, and write the results in `output`."""
    model, entries = load_model(model_file), Lexicon.load(lexicon) if lexicon else None
    with output_folder(output, "a recogniser's test", [model_file, lexicon]) as draft:
        with Cache.of_voice(model_file) as cache:
            groups, left_out = read_tokens(folder, model, cache, entries, jobs, progress)
        result = sweep(model, groups, progress)
        write_report(result, model.recogniser.BEST, left_out, draft)
    table = _gain_table(result) if len(groups) > 1 else _accuracy_table(result, result.groups[0])
    return Tested(result, table, tuple(left_out))


def write_report(result: Sweep, best: str, left_out: Sequence[LeftOut], folder: Path) -> None:
    """`best` is the method whose gains and confusions are drawn."""
    _write_tables(result, folder)
    several = len(result.groups) > 1
    figures = {"accuracy": _accuracy_plot(result), "confusions": _confusion_plot(result, best)}
    if several:
        figures["gain"] = _gain_plot(result, best)
    pictures = {name: figure_html(figure, f"Plot of {name}") for name, figure in figures.items()}
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png", dpi=150)
    page = render_page(
        "recognition.html",
        words=len(result.labels),
        vocabulary=result.vocabulary,
        best=best,
        snr=f"{HEADLINE_SNR:g} dB",
        gains=_gain_table(result),
        accuracies={group * several: _accuracy_table(result, group) for group in result.groups},
        pictures=pictures,
        left_out=list_reasons(left_out).splitlines(),
    )
    (folder / PAGE).write_text(page, encoding="utf-8")


def _write_tables(result: Sweep, folder: Path) -> None:
    conditions = [
        Condition(group, method, snr)
        for group in result.groups
        for method in result.methods
        for snr in SNRS
    ]

    def confusions() -> Iterator[tuple]:
        for condition in conditions:
            counts = result.confusions(condition)
            for said, named in np.argwhere(counts):
                words = result.vocabulary[said], result.vocabulary[named]
                yield *condition, *words, int(counts[said, named])

    gains = (
        (*c, *result.gain(c), *(result.share_of_natural(c) or [None] * 3))
        for c in conditions
        if c.method in result.baselines
    )
    accuracies = ((*c, *result.accuracy(c), len(result.labels)) for c in conditions)
    for name, columns, rows in (
        (ACCURACY, "accuracy low high words", accuracies),
        ("gain.csv", "gain low high share_of_ori share_low share_high", gains),
        ("confusions.csv", "said named count", confusions()),
    ):
        write_table(folder / name, [*Condition._fields, *columns.split()], rows)


def _accuracy_table(result: Sweep, group: str) -> list[list[str]]:
    return [["method", *LEVELS]] + [
        [method, *(f"{result.accuracy(Condition(group, method, snr)).value:.1%}" for snr in SNRS)]
        for method in result.methods
    ]


def _gain_table(result: Sweep) -> list[list[str]]:
    rows = [["method", "group", "sound alone", "with the face", "gain in points", "of ORI's gain"]]
    for method, baseline in result.baselines.items():
        for group in result.groups:
            both, alone = (Condition(group, name, HEADLINE_SNR) for name in (method, baseline))
            accuracies = (f"{result.accuracy(condition).value:.1%}" for condition in (alone, both))
            gain = "{:.1f} ({:.1f} to {:.1f})".format(*100 * np.array(result.gain(both)))
            share = result.share_of_natural(both)
            kept = "{:.0%} ({:.0%} to {:.0%})".format(*share) if share else "-"
            rows.append([method, group, *accuracies, gain, kept])
    return rows if len(result.groups) > 1 else [[row[0], *row[2:5]] for row in rows]


def _accuracy_plot(result: Sweep) -> Figure:
    """A panel for each classifier of the VAE, or one for all the HMMs."""
    panels: dict[str, dict[str, list[Estimate]]] = {}
    several = len(set(result.baselines.values())) > 1
    for method in result.methods:
        title, _, label = method.partition("-") if several else ("", "", method)
        conditions = (Condition(result.groups[0], method, snr) for snr in SNRS)
        if label:
            panels.setdefault(title.upper(), {})[label] = list(map(result.accuracy, conditions))
    return _curves(panels, "Words named rightly")


def _gain_plot(result: Sweep, method: str) -> Figure:
    gains = {g: [result.gain(Condition(g, method, snr)) for snr in SNRS] for g in result.groups}
    return _curves({"": gains}, "Gain from seeing the face")


def _curves(panels: Mapping[str, Mapping[str, Sequence[Estimate]]], label: str) -> Figure:
    figure = Figure(figsize=(9, 4), layout="constrained")
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, curves) in zip(row, panels.items(), strict=True):
        levels = [level.removesuffix(" dB") for level in LEVELS]
        axes.set_prop_cycle(color=COLOURS)
        for name, estimates in curves.items():
            values, lows, highs = np.transpose(estimates)
            (line,) = axes.plot(levels, values, "o-", markersize=3, label=plain_text(name))
            axes.fill_between(levels, lows, highs, color=line.get_color(), alpha=0.12, linewidth=0)
        axes.set(title=title, xlabel="SNR (dB)")
    row[0].set_ylabel(label)
    row[0].yaxis.set_major_formatter(PercentFormatter(1, 0))
    entries = row[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper left", ncols=5, frameon=False)
    return figure


def _confusion_plot(result: Sweep, method: str) -> Figure:
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    words = [plain_text(word) for word in result.vocabulary]
    for axes, name in zip(figure.subplots(1, 2), (result.baselines[method], method), strict=True):
        counts = result.confusions(Condition(result.groups[0], name, HEADLINE_SNR))
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        turn = 90 if max(map(len, words)) > 1 else 0
        axes.set_xticks(range(len(words)), words, rotation=turn, fontsize=8)
        axes.set_yticks(range(len(words)), words, fontsize=8)
        axes.set(title=f"{name}, {HEADLINE_SNR:g} dB", xlabel="Named", ylabel="Said")
    figure.colorbar(image, ax=figure.axes, shrink=0.6, format=PercentFormatter(1))
    return figure
