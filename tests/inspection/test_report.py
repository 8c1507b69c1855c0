import json
import shlex
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from avtts.errors import AvttsError
from avtts.inspection.report import _doubts, write_report
from avtts.inspection.summary import summarise
from avtts.store.blocking import block
from avtts.store.records import LeftOut
from avtts_frontend.features import word_ranges
from tests.small_builds import TINY_VOICE

MARKUP = "<script>document.title = 1</script>"


def test_the_json_names_what_the_voice_holds(cli):
    facts = json.loads(cli("inspect", TINY_VOICE, "--json").stdout)
    assert len(facts["recordings"]) == facts["utterances"] > 3
    assert 0.2 < facts["minutes"] < 1
    assert facts["left_out"] == facts["blocked"] == []
    assert set(facts["missing_phones"]) == {p for p, count in facts["phones"].items() if not count}


def test_the_worst_alignment_is_the_word_that_fits_worst():
    summary = summarise(TINY_VOICE)
    text, alignment = summary.utterances[2]
    scores = alignment.scores.copy()
    scores[slice(*word_ranges(alignment.phrases)[1])] -= 100
    summary.utterances[2] = text, replace(alignment, scores=scores)
    worst = max(_doubts(summary))
    assert (worst.utterance, worst.word) == (2, 1)


def test_the_page_stands_alone_plays_and_gives_commands_that_work(chromium, tmp_path):
    voice = shutil.copytree(TINY_VOICE, tmp_path / "my voice")
    summary = replace(summarise(voice), left_out=(LeftOut(MARKUP, "it is silent"),))
    assert "it is silent" in summary.as_text()
    write_report(summary, tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url.split(":")[0]))
        page.goto((tmp_path / "report.html").as_uri())
        assert [scheme for scheme in fetched if scheme != "data"] == ["file"]
        assert page.locator("td").first.inner_text() == MARKUP
        assert page.evaluate("[...document.images].filter(i => i.naturalWidth > 500).length") == 3
        page.wait_for_function("document.querySelector('audio').duration > 0.5")
        assert page.locator("ol li").count() > 5
        *command, start, end = shlex.split(page.locator(".doubt code").first.inner_text())
    assert command[:3] == ["avtts", "block", str(voice)]
    block(voice, command[3], float(start), float(end))
    assert max(_doubts(summarise(voice))) < max(_doubts(summary))


def test_a_report_is_not_written_over_another_kind_of_file(tmp_path):
    with pytest.raises(AvttsError, match=r"End its name with \.html"):
        write_report(summarise(TINY_VOICE), tmp_path / "take.mp4")
