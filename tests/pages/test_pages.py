import math

from matplotlib.figure import Figure

from avtts import pages


def test_tables_escape_text_and_format_numbers():
    parts = pages._environment().get_template("parts.html").module
    html = parts.table(["<i>", "n"], [("<b>", 10.0), ("x", math.nan), ("y", 1.23456), ("z", 2e-5)])
    assert "&lt;i&gt;" in html and "&lt;b&gt;" in html
    assert all(f'"number">{text}<' in html for text in ["10", "–", "1.235", "2e-05"])


def test_plots_are_embedded():
    figure = Figure(figsize=(2, 1))
    figure.subplots().set_title(pages.plain_text("$^$"))
    html = pages.figure_html(figure, '"quoted"')
    assert 'width="192" alt="&#34;quoted&#34;" src="data:image/png;base64,' in html


def test_the_base_page_holds_its_own_style():
    page = pages.render_page("base.html")
    assert page.startswith("<!doctype html>") and "--accent" in page and "http" not in page
