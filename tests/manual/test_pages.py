"""The manual's links lead somewhere, and its options and extras are the program's."""

import re
import tomllib

import pytest
import typer

from avtts.cli import _program
from avtts_frontend import read
from tests.manual.pages import PAGES, ROOT, anchors, links, tables

MANUAL = "\n".join(p.read_text(encoding="utf-8") for p in PAGES if p.name != "CHANGELOG.md")


def options_of(command):
    found = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return found.union(*map(options_of, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("page", PAGES, ids=[page.stem for page in PAGES])
def test_links_lead_somewhere(page):
    for link in links(page):
        if not link.startswith("https://"):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_every_page_is_linked_to():
    targets = {(p.parent / link.partition("#")[0]).resolve() for p in PAGES for link in links(p)}
    assert set(PAGES) - targets == set()


def test_the_options_in_the_manual_are_the_programs():
    real = {name for name in options_of(typer.main.get_command(_program([]))) if "--" in name}
    tools = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tools/**/*.py"))
    unknown = set(re.findall(r"`(--[a-z-]+)", MANUAL)) - real
    assert {name for name in unknown if name not in tools} == set()
    unnamed = real - set(re.findall(r"--[a-z-]+", MANUAL))
    assert unnamed <= {"--output", "--file"}  # The manual has -o and -f.


def test_the_extras_in_the_manual_are_the_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    named = re.findall(r'`(\w+)`\s+extra\b|"\.\[([\w,]+)\]"', MANUAL)
    extras = {name for pair in named for name in "".join(pair).split(",")}
    assert extras <= project["optional-dependencies"].keys()


READINGS = [
    (row["Written"], row["Read"])
    for table in tables(ROOT / "docs/speaking/text.md")
    for row in table
    if "Written" in row
]


@pytest.mark.parametrize(("written", "spoken"), READINGS)
def test_text_is_read_as_the_manual_shows(written, spoken):
    if written.startswith("`"):
        written = re.sub(r"^(`+) ?(.*?) ?\1$", r"\2", written)
    said = [word.text for sentence in read(written) for word in sentence.words]
    assert said == re.findall(r"[\w']+", spoken.lower())
