import random
import re

import pytest

import avtts
from avtts.corpus.prompts import choose_prompts, pool, text_coverage, voice_coverage
from avtts.errors import AvttsError
from avtts.store.voice import open_voice
from avtts_frontend import read


def texts(prompts):
    return [prompt.text for prompt in prompts]


def said_by(voice):
    media = open_voice(voice).media
    return [media.utterance(number)[0] for number in range(len(media.starts) - 1)]


def words(text):
    return tuple(re.findall(r"[a-z']+", text.lower()))


def test_the_pool_has_over_an_hour_of_different_single_sentences():
    assert len(set(texts(pool()))) == len(pool())
    assert sum(prompt.seconds for prompt in pool()) > 75 * 60
    assert all(len(list(read(text))) == 1 for text in texts(pool()))


def test_the_pool_holds_no_test_sentence(shared):
    harvard = (shared / "data/text/harvard-sentences.txt").read_text().splitlines()
    arctic = re.findall(r'"(.*)"', (shared / "data/arctic-slt/clips/txt.done.data").read_text())
    assert len(harvard) > 300 and len(arctic) > 1000
    assert not set(map(words, texts(pool()))) & set(map(words, harvard + arctic))


@pytest.mark.parametrize("minutes", [0.01, 1, 10])
def test_a_script_is_as_long_as_asked(minutes):
    lengths = [prompt.seconds for prompt in choose_prompts(minutes)]
    assert sum(lengths[:-1]) < 60 * minutes <= sum(lengths)


def test_a_longer_script_starts_with_the_shorter_one():
    short = choose_prompts(2)
    assert choose_prompts(4)[: len(short)] == short


def test_one_minute_has_every_phone():
    assert text_coverage(texts(choose_prompts(1))).missing_phones == ()


def test_a_script_covers_more_than_chance_does():
    chosen = choose_prompts(5)
    by_chance = random.Random(0).sample(pool(), len(chosen))
    assert text_coverage(texts(chosen)).diphones > text_coverage(texts(by_chance)).diphones + 0.1


def test_coverage_names_the_missing_phones():
    coverage = text_coverage(["Bin blue at F two now."])
    assert "ZH" in coverage.missing_phones and "B" not in coverage.missing_phones
    assert 0 < coverage.diphones < coverage.running_diphones < 0.1


@pytest.mark.parametrize("minutes", [0, -1, float("nan")])
def test_a_script_must_have_some_length(minutes):
    with pytest.raises(AvttsError, match="more than 0"):
        choose_prompts(minutes)


def test_the_command_says_when_the_pool_runs_out(cli):
    result = cli("prompts", "--minutes", 1000)
    assert sorted(result.stdout.splitlines()) == sorted(texts(pool()))
    assert "no more" in result.stderr


def test_prompts_for_a_voice_fill_its_gaps_and_repeat_nothing(tmp_path):
    corpus, voice = tmp_path / "corpus", tmp_path / "voice"
    corpus.mkdir()
    for number, text in enumerate(texts(choose_prompts(0.6))):
        avtts.Voice.load().write(text, corpus / f"{number}.wav")
        (corpus / f"{number}.txt").write_text(text)
    avtts.build_voice(corpus, voice, jobs=1)
    said = said_by(voice)
    assert voice_coverage(voice).diphones == pytest.approx(text_coverage(said).diphones, abs=0.02)
    filled, usual = (text_coverage(said + texts(choose_prompts(1, v))) for v in (voice, None))
    assert filled.diphones > usual.diphones + 0.05
    assert not set(said) & set(texts(choose_prompts(1000, voice)))
