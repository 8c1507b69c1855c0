"""Self-contained HTML pages, from the templates beside this file. Every value is escaped."""

import base64
import io
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = ("#0b6bcb", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555b66")
"""For plots: the pages' accent, then colours of Okabe and Ito, distinct in colour blindness."""


def render_page(template: str, /, **values: object) -> str:
    """Fill in a template, such as "study_report.html". A value that it lacks is an error."""
    return _environment().get_template(template).render(values)


def figure_html(figure: "Figure", description: str = "") -> Markup:
    """A plot as an embedded picture, which shrinks with the page. `description` is its alt text."""
    for axes in figure.axes:
        if axes.name == "rectilinear" and not axes.images:
            axes.spines[["top", "right"]].set_visible(False)
    drawing = io.BytesIO()
    figure.savefig(drawing, format="png", dpi=2 * _CSS_DPI, metadata={"Software": None})
    return Markup('<img class="plot" width="{}" alt="{}" src="data:image/png;base64,{}">').format(
        round(figure.get_figwidth() * _CSS_DPI),
        description,
        base64.b64encode(drawing.getvalue()).decode(),
    )


def plain_text(label: str) -> str:
    """A user's text as a plot's label, where matplotlib would take $...$ for mathematics."""
    return label.replace("$", r"\$")


_CSS_DPI = 96


def _cell(value: object) -> object:
    """A value as a table shows it: three decimals at most, and a dash for none."""
    if value is None or value != value:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}".rstrip("0").rstrip(".")
    return value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("avtts.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = _cell
    return environment
