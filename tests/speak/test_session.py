"""Text that arrives in pieces, and a face that stays."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from avtts import AvttsError, TextError, Voice
from avtts.face.interface import plan_face
from avtts.speak.settings import make_settings
from tests.photos import saved, small
from tests.small_builds import TINY_VOICE

TEXT = "Dr. Lee paid $3.50, which is **far too** much. Did he read it?\n\n- Yes\n- No, 2 did."
LONG = "How wide are all our barns, and how far are father's large farms from the harbour?"
LOUD = 0.02


@pytest.fixture(scope="module")
def voice():
    return Voice.load()


@pytest.fixture(scope="module")
def tiny():
    return Voice.load(TINY_VOICE)


def pieces(text, seed):
    cuts = sorted(random.Random(seed).sample(range(1, len(text)), len(text) // (1 + seed) - 1))
    return [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]


def until_idle(live, seconds=0.2):
    moments = [live.read(seconds)]
    while live.speaking:
        moments.append(live.read(seconds))
    return moments


def events(moments):
    return [event for moment in moments for event in moment.events]


def said(parts):
    return [(word.word, word.span) for part in parts for word in part.words]


@pytest.mark.parametrize("seed", range(3))
def test_text_split_anywhere_gives_the_same_words(voice, seed):
    whole = said([voice.say(TEXT)])
    assert said(voice.stream(iter(pieces(TEXT, seed)))) == whole
    with voice.session() as live:
        moments = [live.feed(piece) or live.read(0.05) for piece in pieces(TEXT, seed)]
        live.flush()
        assert said(moments + until_idle(live) + until_idle(live)) == whole


def test_a_stream_speaks_before_it_has_taken_all_its_tokens(voice):
    tokens = iter(["Hello ", "there. ", "How ", "are ", "you?"])
    part = next(voice.stream(tokens))
    assert [part.text[slice(*word.span)] for word in part.words] == ["Hello", "there"]
    assert list(tokens) == ["How ", "are ", "you?"]


@pytest.mark.parametrize(("tokens", "words"), [([], "nothing to say"), (["I 你", "好 am"], "你好")])
def test_a_stream_of_tokens_has_the_faults_of_a_whole_text(voice, tokens, words):
    with pytest.raises(TextError, match=words):
        list(voice.stream(tokens))


@pytest.mark.parametrize("text", ["Hello there. How", "Yes, I", "Ah! So", "Seven birds sang. A"])
def test_speech_starts_as_soon_as_a_phrase_is_certain(voice, text):
    with voice.session() as live:
        assert not live.read(0.33).audio.any()
        live.feed(text)
        moments = until_idle(live)
        assert 0 < moments[0].words[0].start - 0.33 < 0.15
        assert abs(moments[0].audio).max() > LOUD or abs(moments[1].audio).max() > LOUD
        assert len(said(moments)) == len(text.split()) - 1
        kinds = [event.type for event in events(moments)]
        assert kinds == ["speaking", *["word"] * len(said(moments)), "idle"]
        live.flush()
        assert len(said(until_idle(live))) == 1


def test_how_it_is_read_changes_neither_sound_nor_frames(tiny):
    def heard(lengths):
        with tiny.session() as live:
            live.say("The dog found milk. Fetch a cup.")
            moments = [live.read(seconds) for seconds in lengths]
        drawn = [list(moment.frames()) for moment in reversed(moments)][::-1]
        return np.concatenate([m.audio for m in moments]), np.array(sum(drawn, []))  # noqa: RUF017

    (sound, frames), (same_sound, same_frames) = heard([5]), heard([0.1, 0, 0.013, 0.887] * 5)
    assert (len(sound), len(frames)) == (5 * tiny.media.sample_rate, 125)
    assert np.array_equal(sound, same_sound) and np.array_equal(frames, same_frames)


def test_a_whole_text_is_said_as_say_would(voice):
    text = "When it rains, we stay in, and we read."
    with voice.session() as live:
        live.say(text)
        words = [word for moment in until_idle(live) for word in moment.words]
    expected = voice.say(text).words
    shifts = [a.start - b.start for a, b in zip(words, expected, strict=True)]
    assert np.ptp(shifts) < 0.06


def plans(voice, settings, moments):
    """Each frame's mouth and expression."""
    face = voice.face(settings)
    for timeline, numbers in (each for moment in moments for each in moment._ranges):
        plan = plan_face(face, timeline, moving=True)
        mouths = plan.mouths if settings.face else list(plan.mouths.mixtures())
        for number in numbers:
            place = plan.numbers.index(number)
            yield mouths[place], plan.motion.expressions[place]


@pytest.mark.parametrize("at", [0.05, 0.41, 1.0, 1.73, 2.5])
def test_an_interruption_fades_the_sound_and_closes_the_mouth(voice, at):
    settings = make_settings()
    with voice.open_session(settings) as live:
        live.say(LONG * 3)
        live.read(at)
        live.interrupt()
        after = live.read(1)
        live.say("Go on.")
        assert [word for word, _ in said(until_idle(live))] == ["go", "on"]
    assert not after.audio[round(0.07 * after.sample_rate) :].any()
    assert abs(after.audio[round(0.055 * after.sample_rate) :]).max() < LOUD
    assert [event.type for event in after.events] == ["idle"]
    mouths = [mouth for mouth, _ in plans(voice, settings, [after])]
    assert mouths[6:] == [[(voice.media.pictures.rest, 1.0)]] * 19


def test_an_interrupted_mouth_closes_over_several_frames(voice):
    settings = make_settings(face=saved(small()))
    with voice.open_session(settings) as live:
        live.say("Ah.")
        _, vowel, _ = live.read(0.04)._ranges[0].timeline.phones()
        before = live.read(round((vowel.start + vowel.end) / 2 * 25) / 25)
        live.interrupt()
        openings = [m.opening for m, _ in plans(voice, settings, [before, live.read(0.4)])]
    assert openings[-11] > 0.08 and openings[-3:] == [0, 0, 0]
    assert abs(np.diff(openings[-11:])).max() < 0.7 * openings[-11]


def test_the_head_never_jumps(voice):
    """From idling to speech, between utterances, and at an interruption."""
    settings, moments = make_settings(), []
    with voice.open_session(settings) as live:
        for wait, text in [(0.5, "Hello there! Is it you?"), (3.1, LONG), (1.3, ""), (0.1, "No!")]:
            moments.append(live.read(wait))
            live.say(text) if text else live.interrupt()
        moments.append(live.read(2))
    timelines = [line for moment in moments for line, numbers in moment._ranges for _ in numbers]
    joins = np.array([a is not b for a, b in pairwise(timelines)])
    heads = np.array([e[:4] for _, e in plans(voice, settings, moments)])
    steps = abs(np.diff(heads, axis=0)).max(axis=1)
    assert joins.sum() >= 6 and steps[joins].max() <= steps[~joins].max() < 0.02
    jerks = abs(np.diff(heads, 2, axis=0)).max(axis=1)
    assert jerks[joins[1:]].max() <= jerks[~joins[1:]].max()

    brows = np.array([frame[: len(frame) // 4, :, 1] for m in moments for frame in m.frames()], int)
    changes = abs(np.diff(brows, axis=0)).mean(axis=(1, 2))
    assert 0 < changes[joins].max() <= changes[~joins].max()


@pytest.mark.parametrize("options", [{"captions": True, "size": "320x240"}, {"face": "default"}])
def test_any_scene_and_face_can_be_interrupted(tiny, options):
    with tiny.session(**options) as live:
        live.feed("The **dog** found milk, and ")
        before = live.read(0.5)
        live.interrupt()
        frames = [*before.frames(), *live.read(0.5).frames()]
    assert len(frames) == 25
    cues = [cue.text for cue in before._ranges[0].timeline.cues]
    assert cues == ["The dog found milk,"] * ("captions" in options)


def test_no_text_ends_a_session(faceless, caplog):
    with faceless.session() as live:
        for text in ["See 你好 me, judge.", "😀 ...", "<speak>See <s>me</speak>", "My lamb."]:
            live.say(text)
        live.say('<speak>Pay <mark name="m"/> me.</speak>')
        moments = until_idle(live)
    told = [(e.type, e.details.get("text")) for e in events(moments) if "message" in e.details]
    assert told == [("skipped", "你好"), ("skipped", "judge"), ("error", None)]
    assert [word for word, _ in said(moments)] == ["see", "me", "my", "lamb", "pay", "me"]
    (mark,) = (mark for moment in moments for mark in moment.marks)
    assert mark.time == [word.start for moment in moments for word in moment.words][-1]
    assert "你好" in caplog.text
    with pytest.raises(AvttsError, match="no face"):
        moments[0].frames()
    with pytest.raises(AvttsError, match="closed"):
        live.feed("See.")


@pytest.mark.parametrize("step", [1, 4, 1000])
@pytest.mark.parametrize("fault", ["<phoneme>", '<break time="9x"/>', "<!--", "[pause 99999s]"])
def test_faulty_markup_in_a_reply_costs_no_word(tiny, fault, step):
    text, moments = f"The dog, {fault} found milk. See {fault} gold.", []
    with tiny.session(captions=True) as live:
        for at in range(0, len(text), step):
            live.feed(text[at : at + step])
            moments.append(live.read(0.04))
        live.flush()
        while live.held:
            moments.append(live.read(1))
    words = [text[slice(*word.span)] for moment in moments for word in moment.words]
    assert words == ["The", "dog", "found", "milk", "See", "gold"]
    told = [(e.type, e.details.get("text")) for e in events(moments) if "message" in e.details]
    assert told == [("skipped", fault)] * 2


def test_one_thread_feeds_while_another_reads(faceless):
    text = "See my lamb, may me pay. " * 10
    with faceless.session() as live, ThreadPoolExecutor(1) as thread:
        fed, moments = thread.submit(lambda: [*map(live.feed, text), live.flush()]), []
        while not fed.done() or live.held:
            moments.append(live.read(0.1))
    assert said(moments) == said([faceless.say(text)])
