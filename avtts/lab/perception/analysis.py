"""The course of either analysis: from trials, real or simulated, to a folder of results."""

from collections.abc import Callable
from pathlib import Path

from avtts.files import output_folder
from avtts.lab.perception.results import Results, columns_of
from avtts.lab.perception.simulation import Plan, Simulation
from avtts.pages import render_page
from avtts.tables import write_table


def run_analysis(
    source: Path | Plan,
    output: Path,
    experiment: str,
    simulate: Callable[[Plan], Simulation],
    fit: Callable[[Path], tuple[Results, dict]],
) -> Results:
    """`fit` gives the results of a file of trials, and the figures of their report.

    They replace only those of the same experiment and sort of data.
    """
    kind = f"a {experiment} fit" + " of simulated observers" * isinstance(source, Plan)
    with output_folder(output, kind, [source]) as draft:
        if isinstance(source, Plan):
            simulation = simulate(source)
            results, figures = fit(simulation.write_trials(draft))
            results.tables.update(simulation.tables(results.tables["fits"]))
        else:
            results, figures = fit(source)
        for name, table in results.tables.items():
            write_table(draft / f"{name}.csv", columns_of(table), table)
        page = render_page(f"fit_{experiment.lower()}.html", **vars(results), **figures)
        (draft / "report.html").write_text(page, encoding="utf-8")
    return results
