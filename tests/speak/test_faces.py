"""`--face`: any voice with a photo, or with another voice's face."""

import io
import json
import shutil

import av
import numpy as np
import pytest

from avtts import AvttsError, TextError, Voice, dub_speech
from avtts.lab.evaluation.lips import lip_targets
from avtts.speak.batch import speak_batch
from avtts.speak.settings import make_settings
from avtts.speak.streaming import speech_bytes
from avtts.store.blocks import write_blocks
from avtts.store.records import Block
from avtts_frontend.phones import PHONE_NUMBERS
from tests.photos import SHUT, saved, small
from tests.small_builds import RELEASED_VOICE, TINY_VOICE

TEXT = "Maybe my best friend may buy a map."


@pytest.fixture(scope="module")
def voice():
    return Voice.load()


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    (path := tmp_path_factory.mktemp("photo") / "Me & é.JPG").write_bytes(saved(small(), "JPEG"))
    return path


@pytest.fixture
def folder(faceless, tmp_path):
    """Of a voice without pictures."""
    return shutil.copytree(faceless.stored.path, tmp_path / "folder")


def size_of(video):
    with av.open(video) as file:
        codec = file.streams.video[0].codec_context
        return codec.width, codec.height


def test_a_smiling_photo_meets_the_lip_targets(voice, photo, tmp_path):
    speech = voice.say(TEXT, face=photo)
    speech.save(video := tmp_path / "a.mp4")
    assert lip_targets(video, speech.phones).missed == []
    assert size_of(video) == (256, 256)
    assert np.array_equal(speech.audio, voice.say(TEXT).audio)


def test_a_photo_gives_the_same_frames_as_a_path_or_as_bytes(voice, photo):
    first, second = (list(voice.say("Hi.", face=f).frames()) for f in (photo, photo.read_bytes()))
    assert np.array_equal(first, second)


def test_a_borrowed_face_meets_the_lip_targets(voice, tmp_path):
    speech = Voice.load(TINY_VOICE).say(TEXT, face=voice)
    speech.save(video := tmp_path / "a.mp4")
    assert lip_targets(video, speech.phones).missed == []
    assert size_of(video) == voice.media.pictures.size


def test_a_voice_of_the_first_release_lends_its_face(voice, tmp_path):
    released = shutil.copytree(RELEASED_VOICE, tmp_path / "released")
    assert next(voice.say("Hi.", face=released).frames()).shape == (128, 128, 3)


@pytest.mark.parametrize("kind", ["photo", "default"])
def test_the_command_gives_a_sound_only_voice_a_face(cli, folder, photo, tmp_path, kind):
    face, video, marks = photo if kind == "photo" else kind, tmp_path / "a.mp4", tmp_path / "a.json"
    said = cli(
        "say",
        "Pam.",
        "--approximate",
        "--voice",
        folder,
        "--face",
        face,
        "-o",
        video,
        "--marks",
        marks,
    )
    assert said.returncode == 0, said.stderr
    timing = json.loads(marks.read_text())
    with av.open(video) as file:
        assert timing["fps"] == 25
        assert file.streams.video[0].frames == round(timing["duration"] * 25)


def test_a_portrait_in_the_folder_of_a_sound_only_voice_is_its_face(folder, photo, voice):
    with pytest.raises(AvttsError, match="no face to lend"):
        voice.say("Hi.", face=folder)
    shutil.copy(photo, folder / "portrait.jpg")
    speech = Voice.load(folder).say("Pam.", approximate=True)
    assert speech.fps == 25 and next(speech.frames()).shape == (256, 256, 3)
    assert next(voice.say("Hi.", face=folder).frames()).shape == (256, 256, 3)


def test_a_word_that_the_face_has_no_mouth_for_is_refused_before_any_is_said(voice, tmp_path):
    lacking = shutil.copytree(TINY_VOICE, tmp_path / "lacking")
    block_phones(lacking, ("F", "V"))
    with pytest.raises(TextError, match='"fee"'):
        voice.write("Ah. A fee.", tmp_path / "a.mp4", face=lacking)
    assert not (tmp_path / "a.mp4").exists()
    assert list(voice.say("Fee.", face=lacking, approximate=True).frames())


def block_phones(folder, phones):
    """Block every recording that has one of these phones."""
    voice = Voice.load(folder)
    having = np.isin(voice.index.features[:, 0], [PHONE_NUMBERS[phone] for phone in phones])
    takes = voice.media.starts.searchsorted(voice.index.bounds[2 * np.flatnonzero(having) + 1]) - 1
    write_blocks(folder, [Block(voice.media.recordings[take]) for take in set(takes)])


@pytest.mark.parametrize(
    ("name", "message"), [("gone.jpg", "no photo or voice"), ("a.txt", "not a JPEG")]
)
def test_a_bad_face_is_one_message_and_no_file(cli, tmp_path, name, message):
    (tmp_path / "a.txt").write_text("Hello.")
    said = cli("say", "Hi.", "--face", tmp_path / name, "-o", tmp_path / "a.mp4")
    assert said.returncode and message in said.stderr and len(said.stderr.splitlines()) == 1
    assert not (tmp_path / "a.mp4").exists()


def test_a_batch_is_made_again_only_when_its_photo_changes(folder, photo, tmp_path):
    (items := tmp_path / "items.txt").write_text("Pam.\nMap.\n")
    me = shutil.copy(photo, tmp_path / "me.jpg")

    def made(jobs):
        out = tmp_path / "out"
        return len(speak_batch(items, out, voice=folder, face=me, approximate=True, jobs=jobs).made)

    assert (made(2), made(1)) == (2, 0)
    me.write_bytes(saved(small(SHUT, 200)))
    assert made(1) == 2
    assert [size_of(video) for video in (tmp_path / "out").glob("*.mp4")] == [(200, 200)] * 2


def test_a_dub_takes_a_photo_or_a_voice_as_its_face(voice, folder, photo, tmp_path):
    speech, sound, video = voice.say(TEXT), tmp_path / "a.wav", tmp_path / "a.mp4"
    speech.save(sound)
    dub_speech(sound, TEXT, video, face=photo, marks=tmp_path / "a.json")
    assert size_of(video) == (256, 256) and lip_targets(video, speech.phones).closure == 1
    assert json.loads((tmp_path / "a.json").read_text())["units"] == []
    with av.open(video) as file:
        assert "Synthetic" in file.metadata["comment"]
    dub_speech(sound, TEXT, video, voice=folder, face=TINY_VOICE)
    assert size_of(video) == Voice.load(TINY_VOICE).media.pictures.size


@pytest.mark.parametrize("format", ["mp4", "webm", "wav", "flac", "mp3", "opus", "aac"])
@pytest.mark.parametrize("stream", [False, True])
def test_every_format_that_has_tags_says_that_it_is_synthetic(voice, photo, format, stream):
    data = b"".join(speech_bytes(voice, "Hi.", make_settings(face=photo), format, stream))
    with av.open(io.BytesIO(data)) as file:
        tags = file.metadata | file.streams.audio[0].metadata
    assert "Synthetic" in {key.lower(): value for key, value in tags.items()}.get("comment", "")
