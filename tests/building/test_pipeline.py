import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from avtts import AvttsError, Voice, build_voice
from avtts.analysis import pitch
from avtts.building import mouths, pipeline
from avtts.building.level import SPEECH_LEVEL, active_level
from avtts.corpus import takes
from avtts.jobs import Crashed, _ThisProcess
from avtts.media.decode_sound import read_sound
from avtts.media.pcm import write_wav
from avtts.store.blocking import block
from avtts.store.records import Block
from avtts.store.voice import open_voice
from tests.small_builds import arctic_corpus, contents, disk_full_after, wait_until


@pytest.fixture(autouse=True)
def own_cache(monkeypatch):
    monkeypatch.delenv("AVTTS_CACHE", raising=False)


@pytest.fixture(scope="module")
def first_build(shared, tmp_path_factory):
    home = tmp_path_factory.mktemp("build")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("AVTTS_CACHE", raising=False)
        build_voice(arctic_corpus(shared, home / "corpus", range(4)), home / "voice", jobs=1)
    return home


@pytest.fixture
def home(first_build, tmp_path):
    """A folder with a corpus, its voice and its cache, all moved since the build."""
    return shutil.copytree(first_build, tmp_path / "home")


@pytest.fixture
def analysed(monkeypatch):
    """The recordings that are aligned, and a "pitch" for each that is marked. Indexing is cut."""
    calls = []
    align, mark = takes.align_recording, pitch.pitch_marks
    monkeypatch.setattr(takes, "align_recording", lambda r, x: calls.append(r.name) or align(r, x))
    monkeypatch.setattr(pitch, "pitch_marks", lambda *a: calls.append("pitch") or mark(*a))
    none = '{"version": 0}'
    monkeypatch.setattr(
        pipeline, "write_index", lambda _, to, __: (to / "index.json").write_text(none)
    )
    return calls


def rebuild(home, **options):
    return build_voice(home / "corpus", home / "voice", jobs=1, **options)


def test_a_voice_holds_its_recordings_at_one_level(first_build):
    media = open_voice(first_build / "voice").media
    assert media.recordings == ("take0", "take1", "take2", "take3")
    assert (media.sample_rate, media.pictures) == (16000, None)
    for number, name in enumerate(media.recordings):
        stored = media.sound(*media.starts[number : number + 2])
        source = read_sound(first_build / f"corpus/{name}.flac", 16000, media.offsets[number])
        assert np.corrcoef(stored, source[: len(stored)])[0, 1] > 0.9999
        assert active_level(stored, 16000) == pytest.approx(SPEECH_LEVEL, rel=0.01)
        assert media.utterance(number)[1].bounds[-1] == pytest.approx(len(stored) / 16000, abs=1e-4)
    assert np.all(np.diff(media.pitch_marks) > 0)


def test_the_command_makes_the_same_voice_in_two_processes(cli, first_build, tmp_path):
    result = cli("build", first_build / "corpus", "-o", tmp_path / "new" / "voice", "--jobs", 2)
    assert "from 4 recordings" in result.stdout
    assert contents(tmp_path / "new/voice") == contents(first_build / "voice")


def test_only_what_changed_is_analysed_and_blocks_stay(home, shared, analysed):
    corpus, cache = home / "corpus", home / "voice.cache"
    block(home / "voice", "take1", 0.5, 0.7)
    (cache / "notes.txt").write_text("mine")
    arctic_corpus(shared, corpus, [4])
    (corpus / "take2.txt").write_text((corpus / "take2.txt").read_text().lower())
    for suffix in ("flac", "txt"):
        (corpus / f"take0.{suffix}").rename(corpus / f"renamed.{suffix}")
        (corpus / f"take3.{suffix}").unlink()
    rebuild(home)
    assert sorted(analysed) == ["pitch", "take2", "take4"]
    voice = open_voice(home / "voice")
    assert voice.media.recordings == ("renamed", "take1", "take2", "take4")
    assert voice.blocked == (Block("take1", 0.5, 0.7),)
    assert len(list(cache.glob("*.npz"))) == 8
    assert (cache / "notes.txt").exists()
    assert len(list((home / "voice").iterdir())) == 4


def test_a_damaged_cache_entry_is_made_again(home, analysed):
    before = open_voice(home / "voice").media.folder
    entry = min((home / "voice.cache").glob("sound-*"))
    content = bytearray(entry.read_bytes())
    content[len(content) // 2] ^= 1
    entry.write_bytes(content)
    rebuild(home)
    assert analysed == ["pitch"]
    assert open_voice(home / "voice").media.folder == before


def test_a_shared_cache_keeps_what_other_voices_used_lately(home, analysed, monkeypatch):
    cache = (home / "voice.cache").rename(home / "shared")
    monkeypatch.setenv("AVTTS_CACHE", str(cache))
    recent, old = (cache / f"words-{digit * 32}.npz" for digit in "ab")
    recent.touch()
    old.touch()
    os.utime(old, (0, 0))
    rebuild(home)
    assert (analysed, recent.exists(), old.exists()) == ([], True, False)
    assert not (home / "voice.cache").exists()


def test_a_compact_voice_matches_the_ordinary_one(home, analysed):
    ordinary = open_voice(home / "voice").media
    rebuild(home, compact=True)
    assert analysed == ["pitch"] * 4
    compact = open_voice(home / "voice").media
    np.testing.assert_array_equal(compact.starts, ordinary.starts)
    np.testing.assert_array_equal(compact.pitch_marks, ordinary.pitch_marks)
    # The ordinary voice is deleted by now, and whoever had it open can still read it.
    sounds = [media.sound(0, media.starts[-1]) for media in (ordinary, compact)]
    assert np.corrcoef(sounds)[0, 1] > 0.98
    assert (compact.folder / "sound-0.bin").stat().st_size < len(sounds[0]) * 2 / 5


KILLED_BUILD = """
import os, signal, sys, avtts
def die(stage, done, total):
    if stage == "Aligning" and done == 2:
        os.kill(os.getpid(), signal.SIGKILL)
avtts.build_voice(sys.argv[1], sys.argv[2], jobs=1, progress=die)
"""


def test_a_killed_first_build_resumes(first_build, tmp_path, analysed):
    corpus, voice = first_build / "corpus", tmp_path / "voice"
    killed = subprocess.run([sys.executable, "-c", KILLED_BUILD, corpus, voice], check=False)
    assert killed.returncode == -signal.SIGKILL
    with pytest.raises(AvttsError, match="has not finished"):
        Voice.load(voice)
    build_voice(corpus, voice, jobs=1)
    assert len(analysed) == 2 + 4
    assert (
        open_voice(voice).media.folder.name == open_voice(first_build / "voice").media.folder.name
    )
    assert not list(voice.glob(".*"))


@pytest.mark.parametrize("room", [500, 150_000], ids=["in the cache", "in the voice"])
def test_a_full_disk_leaves_the_old_voice(home, shared, room):
    before = contents(home / "voice")
    arctic_corpus(shared, home / "corpus", [4])
    with pytest.raises(AvttsError, match=r"Cannot write .*room"), disk_full_after(room):
        rebuild(home)
    assert contents(home / "voice") == before
    assert not list(home.rglob("*.part"))


def test_a_recording_that_crashes_workers_is_named_and_tried_next_time(home, shared, analysed):
    arctic_corpus(shared, home / "corpus", [4])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_ThisProcess, "run", lambda _, __, items: ((i, Crashed()) for i in items))
        (lost,) = rebuild(home).left_out
    assert (lost.name, lost.reason) == ("take4", Crashed().reason)
    assert rebuild(home).left_out == ()


def test_two_builds_at_once_take_turns(home, shared, analysed, caplog):
    other = arctic_corpus(shared, home / "other", [0, 1])
    storing = threading.Event()

    def hold(stage, done, total):
        if stage == "Storing":
            storing.set()
            wait_until(lambda: "Waiting for another" in caplog.text)
            assert len(open_voice(home / "voice").media) == 4

    with ThreadPoolExecutor() as threads:
        first = threads.submit(rebuild, home, progress=hold)
        assert storing.wait(300)
        build_voice(other, home / "voice", jobs=1)
        assert first.result().recordings == 4
    assert open_voice(home / "voice").media.recordings == ("take0", "take1")


def spoil(corpus, name):
    with (corpus / f"{name}.wav").open("wb") as file:
        write_wav(file, [np.zeros(48000, np.float32)], 16000)
    (corpus / f"{name}.txt").write_text("Not a word of this was said.")


def test_unusable_recordings_are_named_and_too_many_fail_the_build(home, analysed):
    spoil(home / "corpus", "quiet")
    (home / "corpus/broken.wav").write_bytes(b"not sound")
    (home / "corpus/broken.txt").write_text("Hello.")
    assert [part.name for part in rebuild(home).left_out] == ["broken", "quiet"]
    assert [part.name for part in open_voice(home / "voice").left_out()] == ["broken", "quiet"]
    before = contents(home / "voice")
    assert not any(b"broken" in content for content in before.values())
    for number in range(4):
        spoil(home / "corpus", f"quiet{number}")
    with pytest.raises(AvttsError, match=r"(?s)Most of the corpus.*quiet3: .*silent"):
        rebuild(home)
    assert contents(home / "voice") == before


@pytest.mark.parametrize("file", ["voice", "voice/thesis.txt", "voice/manifest.json"])
def test_what_is_not_a_voice_is_never_overwritten(first_build, tmp_path, file):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text('{"format": 1}')
    with pytest.raises(AvttsError, match="is not a voice"):
        build_voice(first_build / "corpus", tmp_path / "voice")
    assert contents(tmp_path) == {file: b'{"format": 1}'}


@pytest.mark.parametrize(
    ("options", "message"),
    [({"jobs": 0}, "at least 1"), ({"size": 480}, "no pictures")],
)
def test_a_refused_build_leaves_nothing(first_build, tmp_path, options, message):
    with pytest.raises(AvttsError, match=message):
        build_voice(first_build / "corpus", tmp_path / "voice", **options)
    assert not list(tmp_path.iterdir())


def test_reindex_mends_the_index_without_the_corpus(cli, home):
    before = contents(home / "voice")
    voice = open_voice(home / "voice")
    written = {path: path.stat().st_mtime_ns for path in voice.media.folder.iterdir()}
    for folder in (home / "corpus", home / "voice.cache", voice.index_folder):
        shutil.rmtree(folder)
    with pytest.raises(AvttsError, match="avtts reindex"):
        open_voice(home / "voice")
    assert cli("reindex", home / "voice").returncode == 0
    assert contents(home / "voice") == before
    assert {path: path.stat().st_mtime_ns for path in written} == written


def test_the_pieces_of_a_long_take_are_cached_and_stored_in_order(home, analysed, monkeypatch):
    corpus = home / "long"
    corpus.mkdir()
    clips = [read_sound(home / f"corpus/take{n}.flac", 16000) for n in range(4)]
    clips = [np.pad(clip, (4000, 4000)) for clip in clips]
    with (corpus / "take.wav").open("wb") as file:
        write_wav(file, clips, 16000)
    lines = [(home / f"corpus/take{n}.txt").read_text() for n in range(4)]
    (corpus / "take.txt").write_text("\n".join(lines))
    monkeypatch.setattr(takes, "LONGEST_TRANSCRIPT", 10)
    monkeypatch.setattr(takes, "SHORTEST_PIECE", 0.45 * sum(map(len, clips)) / 16000)
    for _ in range(2):
        build_voice(corpus, home / "voice", jobs=1)
        assert analysed.count("take") == 2
    media = open_voice(home / "voice").media
    assert set(media.recordings) == {"take"}
    assert np.all(np.diff(media.offsets) > 0)
    assert " ".join(media.utterance(n)[0] for n in range(len(media))).count(" ") >= 15


def test_a_man_and_a_woman_make_no_voice_unless_they_are_vouched_for(shared, home, analysed):
    clips = shared / "data/grid/clips"
    for line in (clips / "transcripts.tsv").read_text().splitlines()[:4]:
        name, text = line.split("\t")
        with (home / f"corpus/{name}.wav").open("wb") as file:
            write_wav(file, [0.8 * read_sound(clips / f"{name}.mp4", 16000)], 16000)
        (home / f"corpus/{name}.txt").write_text(text)
    with pytest.raises(AvttsError, match=r"two: .* Hz in bbaf2n and 3 more, .* Hz in take0 and 3"):
        rebuild(home)
    assert rebuild(home, same_person=True).recordings == 8


def test_a_voice_with_a_face_leaves_out_what_has_none(shared, home, analysed):
    clips, corpus = shared / "data/grid/clips", arctic_corpus(shared, home / "filmed", [0])
    for line in (clips / "transcripts.tsv").read_text().splitlines()[:2]:
        name, text = line.split("\t")
        shutil.copyfile(clips / f"{name}.mp4", corpus / f"{name}.mp4")
        (corpus / f"{name}.txt").write_text(text)
    (lost,) = build_voice(corpus, home / "voice", jobs=1).left_out
    assert lost.name == "take0"
    assert "no pictures" in lost.reason
    media = open_voice(home / "voice").media
    assert (media.sample_rate, media.pictures.fps, media.pictures.size) == (48000, 25, (360, 288))
    firsts = media.pictures.times[media.pictures.first_frames[:-1]] - media.starts[:-1]
    in_clip = (media.offsets + firsts / 48000) * 25
    np.testing.assert_allclose(in_clip, in_clip.round(), atol=0.01)

    def stored_mouths():
        folder = open_voice(home / "voice").media.folder
        return {p.name: p.read_bytes() for p in folder.iterdir()}

    tracked = stored_mouths()
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(mouths, "track_mouths")  # The mouths are in the cache.
        build_voice(corpus, home / "voice", jobs=1)
    assert stored_mouths() == tracked
