"""Where the words of a text are found in a long sound."""

import numpy as np
import pytest

from avtts import Voice, aligner
from avtts.dub.hearing import Mismatch
from avtts.media.decode_sound import read_sound, resample
from avtts_frontend import read
from avtts_frontend.features import word_ranges
from tests.dub.sounds import RATE, heard, phrases_in, wav

COUNTING = "One. Two. Three. Four. Five. Six. Seven. Eight. Nine. Ten. Yes. No. A. B."
DRILL = "Apple. Table. Window. Garden. Yellow. Mother. Pencil. River. Seven. Morning. Cat. Dog. "
DRILL += "Book. Ship. Thief. Eight. Up. It. Ear. Oak."
WEAK_STARTS = "The bus was late. A man ran up. It is cold. The shop has shut. A bell rang. " * 2


def word_times(parts):
    return np.concatenate(
        [p.start + p.alignment.bounds[word_ranges(p.alignment.phrases)] for p in parts]
    )


def test_words_get_the_same_times_whether_they_are_followed_or_listened_for(
    arctic, tmp_path, monkeypatch
):
    """The stops are not where the reader pauses, and a noise spoils the later part."""
    recordings, listened = arctic[40:54], []
    pieces = [np.pad(read_sound(recording.sound, RATE), RATE // 4) for recording in recordings]
    for piece in pieces[4:]:
        piece += np.random.default_rng(0).normal(0, piece.std() / 8, len(piece))
    words = " ".join(recording.text for recording in recordings).replace(".", "").split()
    text = " ".join(word + "." * (number % 7 == 6) for number, word in enumerate(words))
    audio, divide = wav(tmp_path / "long.wav", pieces), aligner.divide_text
    monkeypatch.setattr(aligner, "divide_text", lambda *a: listened.append(a[-1]) or divide(*a))
    followed = word_times(heard(audio, text))
    monkeypatch.setattr(aligner, "sounding_stretches", lambda _: [])
    errors = abs(followed - word_times(heard(audio, text)))
    assert listened[0] > 10 and listened[1] == 0
    assert errors.mean() < 0.015 and errors.max() < 0.3


@pytest.mark.parametrize("noise", [0, 3e-4])
@pytest.mark.parametrize("seconds", [0.01, 0.2])
@pytest.mark.parametrize("order", ["c.s", "s.c", "s.c.s", "c.c.s.c"])
def test_a_click_or_a_cough_in_a_long_silence_gets_no_word(arctic, tmp_path, order, seconds, noise):
    random, speech = np.random.default_rng(0), read_sound(arctic[40].sound, RATE)
    click = np.geomspace(0.3, 0.01, length := round(seconds * RATE)) * random.normal(size=length)
    pieces = [{"c": click, ".": np.zeros(35 * RATE), "s": speech}[kind] for kind in order]
    pieces = [(piece + random.normal(0, noise, len(piece))).astype(np.float32) for piece in pieces]
    starts = np.cumsum([0, *map(len, pieces)]) / RATE
    text = " ".join([arctic[40].text] * order.count("s"))
    times = word_times(heard(wav(tmp_path / "long.wav", pieces), text))
    assert len(times) == sum(len(sentence.words) for sentence in read(text))
    assert {order[place - 1] for place in starts.searchsorted(times.mean(axis=1))} == {"s"}


@pytest.mark.parametrize("seconds", [12, 35])
def test_one_word_is_found_in_a_long_silence(tmp_path, seconds):
    speech = Voice.load().say("Yes.")
    samples = resample(speech.audio, speech.sample_rate, RATE)
    audio = wav(tmp_path / "yes.wav", [np.pad(samples, (0, seconds * RATE))])
    ((start, end),) = word_times(heard(audio, "Yes."))
    assert (start, end) == pytest.approx((speech.words[0].start, speech.words[0].end), abs=0.1)


def test_the_next_word_does_not_stand_in_for_one_that_the_text_lacks(arctic):
    samples, words = read_sound(arctic[40].sound, RATE), arctic[40].text.rstrip(".").split()

    def opening(words):
        alignment = aligner.align_opening(samples, samples[:0], phrases_in(" ".join(words)))
        return [word for phrase in alignment.phrases for word in phrase.words]

    more = ["Rice", "is", "often", "served."]
    assert len(opening(words + more)) == len(words)
    with pytest.raises(aligner.WrongWords):
        opening(words[:-1] + more)


@pytest.mark.parametrize("seconds", [0, 0.3, 2, 45])
def test_stretches_hold_all_the_speech_and_no_long_silence(arctic, tmp_path, seconds):
    pieces = [np.pad(read_sound(r.sound, RATE), round(seconds * RATE / 2)) for r in arctic[:12]]
    whole = np.concatenate(pieces)
    kept = np.zeros(len(whole), int)
    for start, samples, *_ in aligner.sounding_stretches(wav(tmp_path / "long.wav", pieces)):
        kept[round(start * RATE) :][: len(samples)] += 1
        assert len(samples) <= aligner.LONGEST_PASS * RATE
    assert kept.max() == 1 and kept[abs(whole) > 0.03].all()
    assert kept.sum() < 80 * RATE


@pytest.mark.parametrize("voice", ["default", "man"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        (COUNTING, {"gap": 2.5}),
        (DRILL, {"gap": 1.5}),
        (WEAK_STARTS, {"gap": 3}),
        (WEAK_STARTS, {"rate": 0.4}),
    ],
    ids=["counting", "drill", "gaps", "slow"],
)
def test_no_brief_word_is_moved_across_a_pause(tmp_path, voice, text, options):
    speech = Voice.load(voice).say(text, **options)
    assert len(speech.audio) > aligner.LONGEST_PASS * speech.sample_rate
    times = word_times(heard(wav(tmp_path / "a.wav", [speech.audio], speech.sample_rate), text))
    assert times == pytest.approx(np.array([(w.start, w.end) for w in speech.words]), abs=0.4)


def test_missing_words_spoil_only_the_seconds_around_them(arctic, tmp_path):
    """The reader never pauses for long."""
    pieces = [read_sound(recording.sound, RATE)[2400:-2400] for recording in arctic[40:56]]
    texts = [recording.text for recording in arctic[40:56]]
    words = texts[6].split()
    texts[6] = " ".join([words[0], words[-1]])
    audio, text, left_out = wav(tmp_path / "long.wav", pieces), "\n".join(texts), []
    heard(audio, text, left_out=left_out)
    start, end = np.cumsum([len(piece) / RATE for piece in pieces])[5:7]
    assert left_out and all(start - 6 < p.start and p.end < end + 6 for p in left_out)
    with pytest.raises(Mismatch, match=r"line [67]\b"):
        heard(audio, text)


def test_a_word_is_not_placed_in_an_instant_of_noise():
    noise = np.random.default_rng(0).normal(0, 0.1, 1500).astype(np.float32)
    with pytest.raises(aligner.WrongWords):
        aligner.check_fit(aligner.align(noise, phrases_in("a")))
