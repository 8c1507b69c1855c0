"""An evaluation as a table, as JSON and as a page."""

import math
from contextlib import AbstractContextManager
from pathlib import Path

from avtts.errors import AvttsError
from avtts.files import check_outputs, whole_file
from avtts.lab.evaluation.evaluate import Evaluation
from avtts.lab.evaluation.scores import Score

COLUMNS = ("Measure", "Unit", "Synthetic", "Natural", "Goal", "Met")


def as_text(evaluation: Evaluation) -> str:
    rows = [COLUMNS, *map(_cells, evaluation.scores)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "  ".join(f"{{:{side}{width}}}" for side, width in zip("<<>><<", widths, strict=True))
    table = "\n".join(line.format(*row).rstrip() for row in rows)
    heading = f"{evaluation.held.voice.stored.path}: {_description(evaluation)}"
    return "\n\n".join([heading, table, *evaluation.notes])


def as_json(evaluation: Evaluation) -> dict[str, object]:
    """What was not measured is null."""
    held, hearings = evaluation.held, evaluation.hearings
    return {
        "voice": str(held.voice.stored.path),
        "held_out": len(held.takes),
        "skipped": held.skipped,
        "measures": {
            score.name: {
                "synthetic": _number(score.synthetic),
                "natural": _number(score.natural),
                "unit": score.unit,
                "goal": score.goal.text if score.goal else None,
                "met": score.met,
            }
            for score in evaluation.scores
        },
        "notes": evaluation.notes,
        "weights": evaluation.weights._asdict(),
        "sentences": [
            {
                "recording": take.media.recordings[take.number],
                "text": take.text,
                "heard": hearings.synthetic[n].heard if hearings else None,
                "heard_natural": hearings.natural[n].heard if hearings else None,
            }
            for n, take in enumerate(held.takes)
        ],
    }


def page_file(path: Path) -> AbstractContextManager[Path]:
    """A draft for the page. Enter it first, so that a bad name is refused before the long work."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise AvttsError(f"The report is a web page, so end the name {path} with .html.")
    check_outputs([path])
    return whole_file(path)


def as_page(evaluation: Evaluation) -> str:
    from avtts.lab.evaluation import plots  # Matplotlib is slow to import.
    from avtts.pages import figure_html, render_page

    held, hearings, tracks = evaluation.held, evaluation.hearings, evaluation.tracks
    figures = {
        "joins": figure_html(plots.join_plot(evaluation.joins), "Changes across joins"),
        "units": figure_html(plots.timing_plot(evaluation), "Unit lengths and speaking rates"),
    }
    if tracks:
        figures["lips"] = figure_html(plots.lip_plot(tracks), "Closure, acceleration and lag")
        figures["takes"] = figure_html(plots.take_plot(tracks, held.takes), "Opening through time")
    columns = ["Recording", "Text"]
    sentences = [[take.media.recordings[take.number], take.text] for take in held.takes]
    if hearings:
        columns += ["Synthetic, heard as", "Natural, heard as"]
        for row, *pair in zip(sentences, *hearings, strict=True):
            row += ["✓" if one.heard == one.said else one.heard or "(nothing)" for one in pair]
    return render_page(
        "evaluation.html",
        name=held.voice.stored.path.resolve().name,
        description=_description(evaluation),
        columns=COLUMNS,
        rows=[_cells(score) for score in evaluation.scores],
        notes=evaluation.notes,
        figures=figures,
        sentence_columns=columns,
        sentences=sentences,
    )


def _description(evaluation: Evaluation) -> str:
    held = evaluation.held
    text = f"{len(held.takes)} of {len(held.voice.media)} sentences held out"
    if others := len(held.utterances) - len(held.takes):
        text += f", with {others} more that went with them"
    if held.skipped:
        text += f"; {held.skipped} skipped for needing a phone that the rest lacks"
    return f"{text}."


def _cells(score: Score) -> tuple[str, ...]:
    values = (score.synthetic, score.natural)
    numbers = ("-" if math.isnan(value) else f"{value:.{score.decimals}f}" for value in values)
    met = {True: "yes", False: "no", None: ""}[score.met]
    return score.label, score.unit, *numbers, score.goal.text if score.goal else "", met


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 4)
