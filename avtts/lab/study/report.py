"""The analysis of ratings as one HTML report and CSV tables."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from avtts.files import output_folder
from avtts.lab.study import statistics
from avtts.lab.study.listening import GROUPS
from avtts.lab.study.ratings import SCALE
from avtts.lab.study.statistics import ALPHA, MAX_EXACT, Analysis
from avtts.pages import COLOURS, figure_html, plain_text, render_page
from avtts.tables import write_table

REPORT = "report.html"
_SCALE_COLOURS = ("#b8480a", "#f0b183", "#dfe3e8", "#8dbdec", "#0b5cad")
_TABLES = {
    "summary": statistics.GroupSummary,
    "raters": statistics.RaterSummary,
    "wilcoxon": statistics.Wilcoxon,
    "mann_whitney": statistics.MannWhitney,
    "kruskal_wallis": statistics.KruskalWallis,
}


def write_report(analyses: Sequence[Analysis], folder: Path, source: Path | None = None) -> Path:
    """Write the tables and the report into `folder`, and return the report's path."""
    with output_folder(folder, "an analysis of ratings", [source]) as draft:
        for name, record in _TABLES.items():
            rows = [
                (analysis.experiment, *astuple(row))
                for analysis in analyses
                for row in np.atleast_1d(getattr(analysis, name))
            ]
            columns = ["experiment", *(field.name for field in fields(record))]
            write_table(draft / f"{name}.csv", columns, rows)
        missing = [(analysis.experiment, *key) for analysis in analyses for key in analysis.missing]
        write_table(draft / "missing.csv", ["experiment", "rater", "sentence", "group"], missing)
        page = render_page(
            "study_report.html",
            sections=[(a, _box_plot(a), _shares_plot(a), findings(a)) for a in analyses],
            groups={g: text for g, text in GROUPS.items() if any(g in a.scores for a in analyses)},
            alpha=ALPHA,
            max_exact=MAX_EXACT,
        )
        (draft / REPORT).write_text(page, encoding="utf-8")
    return folder / REPORT


def findings(analysis: Analysis) -> list[str]:
    """The significant differences, as one phrase for each group that is rated above others."""
    below: dict[str, list[str]] = {}
    for test in analysis.wilcoxon:
        if test.significant:
            pair = [test.first, test.second]
            better, worse = pair if test.rank_biserial > 0 else pair[::-1]
            below.setdefault(better, []).append(worse)
    return [f"{better} is rated above {', '.join(worse)}" for better, worse in below.items()]


def overview(analysis: Analysis) -> str:
    """A few lines for the terminal."""
    given = sum(group.n for group in analysis.summary)
    means = ", ".join(f"{g.group} {g.mean:.2f}" for g in analysis.summary if g.n)
    unpaired = sum(test.unpaired > 0 for test in analysis.wilcoxon)
    return "\n  ".join(
        [
            f"{analysis.experiment}: ratings {given}, raters {analysis.kruskal_wallis.raters}, "
            f"missing {len(analysis.missing)}, tests with unpaired ratings {unpaired}",
            f"Means: {means}",
            *(findings(analysis) or ["No difference between groups is significant"]),
        ]
    )


def _labels(analysis: Analysis) -> list[str]:
    return [plain_text(group if len(group) < 16 else f"{group[:14]}…") for group in analysis.scores]


def _box_plot(analysis: Analysis) -> Markup:
    figure = Figure(figsize=(4.5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.boxplot(
        list(analysis.scores.values()),
        widths=0.55,
        patch_artist=True,
        showmeans=True,
        boxprops={"facecolor": "#d5e6f8"},
        medianprops={"color": COLOURS[0], "linewidth": 3, "solid_capstyle": "butt"},
        meanprops={"marker": "D", "markerfacecolor": COLOURS[1], "markeredgecolor": "white"},
    )
    labels = _labels(analysis)
    axes.set_xticklabels(labels, rotation=90 if len("".join(labels)) > 36 else 0)
    axes.set(ylim=(0.7, 5.3), yticks=SCALE, ylabel="Rating")
    return figure_html(figure, f"Box plots of each group's ratings: {analysis.experiment}")


def _shares_plot(analysis: Analysis) -> Markup:
    counts = np.array([analysis.counts(group) for group in analysis.scores])
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
    figure = Figure(figsize=(4.5, max(3.2, 0.22 * len(counts))), layout="constrained")
    axes = figure.subplots()
    places, starts = range(len(counts)), shares.cumsum(axis=1) - shares
    for i, point in enumerate(SCALE):
        axes.barh(places, shares[:, i], left=starts[:, i], color=_SCALE_COLOURS[i], label=point)
    axes.set_yticks(places, _labels(analysis))
    axes.set(xlim=(0, 100), xlabel="Share of ratings (%)")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=len(SCALE), frameon=False, handlelength=1)
    return figure_html(figure, f"The share of each rating in each group: {analysis.experiment}")
