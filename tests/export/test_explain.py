import html
import re
import shlex
from itertools import combinations
from pathlib import Path

from avtts import Voice
from avtts.export import explain
from tests.small_builds import TINY_VOICE


def test_ten_sentences_are_drawn_however_many_breaths_they_take(toy, tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(explain, "explain_page", lambda passages: drawn.extend(passages) or "")
    long = ", ".join(["law saw pie law saw pie"] * 5).capitalize() + ". "
    toy.write(long + "Law saw pie. " * 11, tmp_path / "a.wav", explain=tmp_path / "e.html")
    assert len(drawn) > 10
    assert sum(len(list(passage.timeline.words())) for passage in drawn) == 30 + 9 * 3


def test_unit_numbers_stand_apart_and_the_block_command_works_anywhere(monkeypatch):
    figures = []
    monkeypatch.setattr(explain, "figure_html", lambda figure, _: figures.append(figure))
    monkeypatch.chdir(TINY_VOICE.parent)
    speech = Voice.load(TINY_VOICE.name).say("Law saw pie, pie saw law.", rate=2, approximate=True)
    page = explain.explain_page(speech.passages)
    voice = Path(shlex.split(html.unescape(re.search("<pre>(.*)</pre>", page)[1]))[2])
    assert voice.is_absolute() and voice.samefile(TINY_VOICE)

    costs = figures[0].axes[-1]
    explain._number_units(costs, [0.001, 0.002, 0.003], 0.01)
    figures[0].draw_without_rendering()
    boxes = [text.get_window_extent() for text in costs.texts]
    assert len(boxes) == len(speech.units) + 3
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
