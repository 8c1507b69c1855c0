"""From recordings to a talking face, checked in the written files."""

import shutil

import av
import numpy as np
import pytest
from scipy.signal import correlate

import avtts
from avtts.lab.evaluation.lips import measure_lips
from avtts.lab.evaluation.tracks import SOUND_RATE, track_file, track_lips

TEXTS = [
    "My brother may buy a map of the bay.",
    "Put the paper bag by my bed.",
    "How many men came out to play?",
    "We met them at a party in May.",
]


@pytest.fixture(scope="module", params=["spoken by the default voice", "GRID"])
def corpus(request, tmp_path_factory):
    """A folder of clips with the voice built from it, and the text of each clip."""
    (clips := tmp_path_factory.mktemp("corpus") / "clips").mkdir()
    if request.param == "GRID":
        source = request.getfixturevalue("shared") / "data/grid/clips"
        lines = (source / "transcripts.tsv").read_text().splitlines()
        texts = dict(line.split("\t") for line in lines[2:8])
        for name in texts:
            shutil.copyfile(source / f"{name}.mp4", clips / f"{name}.mp4")
    else:
        texts = {f"take{number}": text for number, text in enumerate(TEXTS)}
        for name, text in texts.items():
            avtts.Voice.load().write(text, clips / f"{name}.mp4")
    for name, text in texts.items():
        (clips / f"{name}.txt").write_text(text)
    built = avtts.build_voice(clips, clips.with_name("voice"), jobs=1)
    assert not built.left_out
    return clips, avtts.Voice.load(built), texts


def test_a_recorded_sentence_comes_back_with_a_lead_of_up_to_one_frame(corpus):
    clips, voice, texts = corpus
    for name, text in list(texts.items())[:2]:
        speech = voice.say(text)
        (unit,) = speech.units
        assert unit.recording == name
        ours, source = track_lips(speech), track_file(clips / f"{name}.mp4", [])
        delay = (correlate(source.sound, ours.sound).argmax() - len(ours.sound) + 1) / SOUND_RATE
        assert delay == pytest.approx(unit.source_start - unit.start, abs=0.001)

        times, opening = (values[ours.from_speech() == 0] for values in (ours.times, ours.opening))
        leads = np.arange(-0.1, 0.15, 0.002)
        errors = [
            np.var(np.interp(times + delay + lead, source.times, source.opening) - opening)
            for lead in leads
        ]
        assert -0.006 < leads[np.argmin(errors)] < 0.046


def test_a_sentence_made_of_other_recordings_keeps_the_size_of_the_clips(corpus, tmp_path):
    clips, voice, texts = corpus
    name, text = next(iter(texts.items()))
    speech = voice.say(text, exclude=name, approximate=True)
    assert len({unit.recording for unit in speech.units} - {name}) > 1
    with av.open(clips / f"{name}.mp4") as file:
        video = file.streams.video[0]
        assert next(speech.frames()).shape == (
            video.codec_context.height,
            video.codec_context.width,
            3,
        )
    assert measure_lips([speech]).closure == 1


def test_the_default_voice_meets_the_lip_targets():
    voice = avtts.Voice.load()
    assert measure_lips([voice.say(text) for text in TEXTS]).missed == []
