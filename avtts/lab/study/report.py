"""The analysis of ratings as one HTML report and CSV tables."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from avtts.files import output_folder
from avtts.lab.study import statistics
from avtts.lab.study.comparisons import ALPHA, MAX_EXACT, RaterMeans, Wilcoxon
from avtts.lab.study.listening import GROUPS
from avtts.lab.study.ratings import SCALE
from avtts.lab.study.statistics import Analysis
from avtts.pages import COLOURS, figure_html, plain_text, render_page
from avtts.pages.labels import plot_labels
from avtts.tables import write_table

REPORT = "report.html"
_SCALE_COLOURS = ("#b8480a", "#f0b183", "#dfe3e8", "#8dbdec", "#0b5cad")
_TABLES = {
    "summary": statistics.GroupSummary,
    "raters": statistics.RaterSummary,
    "wilcoxon": Wilcoxon,
    "rater_means": RaterMeans,
    "mann_whitney": statistics.MannWhitney,
    "kruskal_wallis": statistics.KruskalWallis,
}


def write_report(
    analyses: Sequence[Analysis],
    folder: Path,
    source: Path | None = None,
    warnings: Sequence[str] = (),
) -> Path:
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
            sections=[(a, _box_plot(a), _shares_plot(a), conclusions(a)) for a in analyses],
            groups={g: text for g, text in GROUPS.items() if any(g in a.scores for a in analyses)},
            warnings=warnings,
            alpha=ALPHA,
            max_exact=MAX_EXACT,
        )
        (draft / REPORT).write_text(page, encoding="utf-8")
    return folder / REPORT


def findings(analysis: Analysis) -> list[str]:
    """The significant differences, as one phrase for each group that is rated above others."""
    below: dict[str, list[str]] = {}
    for test in analysis.tests:
        if test.significant:
            pair = [test.first, test.second]
            better, worse = pair if test.rank_biserial > 0 else pair[::-1]
            below.setdefault(better, []).append(worse)
    return [f"{better} is rated above {', '.join(worse)}" for better, worse in below.items()]


def conclusions(analysis: Analysis) -> list[str]:
    """The findings, and what was not or could not be found out."""
    tests, said = analysis.tests, findings(analysis)
    if not tests:
        reason = "there is only one" if len(analysis.scores) < 2 else "there are too few raters"
        return [f"No test between groups was made: {reason}"]
    if not said and all(test.least_p * len(tests) >= ALPHA for test in tests):
        said = ["There are too few ratings or raters for any test to show a difference"]
    elif not said:
        tested = "the tested " if analysis.untested else ""
        said = [f"No difference between {tested}groups is significant"]
    for name in sorted({test.test for test in analysis.rater_means}):
        said.append(f"Ratings that do not pair up are compared by {name} tests of raters' means")
    if analysis.untested:
        pairs = ", ".join(f"{first} and {second}" for first, second in analysis.untested)
        said.append(f"Not tested, for want of raters: {pairs}")
    return said


def overview(analysis: Analysis) -> str:
    """A few lines for the terminal."""
    given = sum(group.n for group in analysis.summary)
    means = ", ".join(f"{g.group} {g.mean:.2f}" for g in analysis.summary if g.n)
    unpaired = sum(test.unpaired > 0 for test in analysis.wilcoxon if test.method)
    return "\n  ".join(
        [
            f"{analysis.experiment}: ratings {given}, raters {analysis.kruskal_wallis.raters}, "
            f"missing {len(analysis.missing)}, tests with unpaired ratings {unpaired}",
            f"Means: {means}",
            *conclusions(analysis),
        ]
    )


def _labels(analysis: Analysis) -> list[str]:
    return list(map(plain_text, plot_labels(analysis.scores, 24)))


def _height(labels: list[str]) -> float:
    """Of a plot with a row for each label, in inches."""
    lines = max(label.count("\n") + 1 for label in labels)
    return max(3.2, 1 + len(labels) * (0.1 + 0.17 * lines))


def _box_plot(analysis: Analysis) -> Markup:
    labels = _labels(analysis)
    figure = Figure(figsize=(4.5, _height(labels)), layout="constrained")
    axes = figure.subplots()
    axes.boxplot(
        list(analysis.scores.values()),
        orientation="horizontal",
        widths=0.55,
        patch_artist=True,
        showmeans=True,
        boxprops={"facecolor": "#d5e6f8"},
        medianprops={"color": COLOURS[0], "linewidth": 3, "solid_capstyle": "butt"},
        meanprops={"marker": "D", "markerfacecolor": COLOURS[1], "markeredgecolor": "white"},
    )
    axes.set_yticklabels(labels)
    axes.set(xlim=(0.7, 5.3), xticks=SCALE, xlabel="Rating")
    axes.invert_yaxis()
    return figure_html(figure, f"Box plots of each group's ratings: {analysis.experiment}")


def _shares_plot(analysis: Analysis) -> Markup:
    counts = np.array([analysis.counts(group) for group in analysis.scores])
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
    figure = Figure(figsize=(4.5, _height(_labels(analysis))), layout="constrained")
    axes = figure.subplots()
    places, starts = range(len(counts)), shares.cumsum(axis=1) - shares
    for i, point in enumerate(SCALE):
        axes.barh(places, shares[:, i], left=starts[:, i], color=_SCALE_COLOURS[i], label=point)
    axes.set_yticks(places, _labels(analysis))
    axes.set(xlim=(0, 100), xlabel="Share of ratings (%)")
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=len(SCALE), frameon=False, handlelength=1)
    return figure_html(figure, f"The share of each rating in each group: {analysis.experiment}")
