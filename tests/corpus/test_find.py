import unicodedata

import numpy as np
import pytest

from avtts.corpus.claims import NO_RECORDING
from avtts.corpus.find import find_corpus
from avtts.corpus.records import Unrecorded
from avtts.errors import AvttsError
from tests.corpus.making import syllable, write

TEXTS = {"001": "Well, hello.", "café au lait": 'She said "no".'}


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return find_corpus(folder)


def texts(corpus):
    return {recording.name: recording.text for recording in corpus.recordings}


@pytest.mark.parametrize(
    "files",
    [
        {"001.txt": "Well, hello.\r\n", "Café au lait.MOV.TXT": 'She said "no".'.encode("utf-16")},
        {"transcripts.tsv": '001\tWell, hello.\ncafé au lait\tShe said "no".\n'},
        {
            "Transcripts.CSV": "Mine;\r\nText;File name\r\nWell, hello.;1\r\n;\r\n"
            '"She said ""no"".";CAFÉ AU LAIT.mov'.encode("cp1252")
        },
        {"metadata.csv": '001|x|Well, hello.\ncafé au lait|She said "no".|\n'},
        {"etc/txt.done.data": '( 001 "Well, hello." )\n(café au lait "She said \\"no\\".")'},
        {"my list.csv": '\ufeffC:\\takes\\001.wav,"Well, hello."\n./café au lait,She said "no".'},
        {"transcripts.tsv": 'Well, hello.\t001\tok\nShe said "no".\tcafé\xa0au lait\tok'},
        {"transcripts.txt": '001\tWell, hello.\ncafé au lait\tShe said "no".\n'},
        {"text/001.txt": "Well, hello.", "text/café au lait.txt": 'She said "no".'},
    ],
)
def test_each_way_to_give_the_words_reads_the_same(tmp_path, files):
    media = ["001.wav", unicodedata.normalize("NFD", "café au lait.MOV")]
    strays = [".DS_Store", "._001.wav", "__MACOSX/a.wav", "Thumbs.db", "README.txt", "~$list.xlsx"]
    corpus = lay_out(tmp_path, dict.fromkeys(media + strays, "") | files)
    assert (texts(corpus), corpus.left_out) == (TEXTS, ())


def test_like_names_in_two_folders_are_told_apart(tmp_path):
    files = dict.fromkeys(
        ["a/wav/1.wav", "b/wav/1.wav", "a/2.wav", "b/2.wav", "a/3.wav", "b/3.wav"], ""
    )
    files |= {"a/transcripts.tsv": "1\tOne.", "b/transcripts.tsv": "1\tUno."}
    corpus = lay_out(tmp_path, files | {"transcripts.tsv": "a/2\tTwo.\nb\\2\tDos.\n3\tThree."})
    assert texts(corpus) == {"a/wav/1": "One.", "b/wav/1": "Uno.", "a/2": "Two.", "b/2": "Dos."}
    assert ["add its folder" in part.reason for part in corpus.left_out] == [True, True]


def test_what_has_no_partner_is_named(tmp_path):
    files = dict.fromkeys(["a.wav", "a.mp3", "b.wav", "c.wav", "e.wav", "e.srt"], "")
    corpus = lay_out(
        tmp_path, files | {"transcripts.tsv": "a\tOne.\nc\tTwo.\nc\tToo late.\nd\tGone."}
    )
    assert texts(corpus) == {"a": "One."}
    wanted = {
        "a.mp3": "same name",
        "b": "no text",
        "c": "two different",
        "d": NO_RECORDING,
        "e": "no words",
    }
    assert [part.name for part in corpus.left_out] == list(wanted)
    assert all(wanted[part.name] in part.reason for part in corpus.left_out)


def test_a_list_for_a_larger_corpus_is_one_remark(tmp_path):
    rows = "".join(f"n{number}\tWords.\n" for number in range(100))
    corpus = lay_out(tmp_path, {"n0.wav": "", "transcripts.tsv": rows})
    assert corpus.left_out == (Unrecorded("n1 and 98 more", NO_RECORDING),)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"transcripts.csv": "a,Well, hello."}, "line 1.*double quotes"),
        ({"transcripts.xlsx": "PK"}, "Save the sheet as CSV"),
        ({"txt.done.data": '\n( a "Hello )'}, "line 2"),
    ],
)
def test_a_list_that_cannot_be_read_stops_the_job(tmp_path, files, message):
    with pytest.raises(AvttsError, match=message):
        lay_out(tmp_path, {"a.wav": ""} | files)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "take.srt",
            "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Tom & I</i>\r\nhave\r\n\r\n"
            "2\r\n00:00:03,000 --> 00:00:04,000\r\n[cough]\r\n12\r\n",
        ),
        (
            "take.en-GB.vtt",
            "WEBVTT\n\nNOTE mine\n\nfirst\n00:01.000 --> 00:02.000 line:0\n"
            "<v Ann>Tom &amp; I\nhave\n\n00:02.000 --> 00:03.000\nhave\n12",
        ),
        ("script.txt", "Tom & I have 12"),
        ("What I read.txt", "Tom & I have 12"),
    ],
)
def test_a_take_finds_its_subtitles_or_script(tmp_path, name, content):
    corpus = lay_out(tmp_path, {"take.wav": "", name: content})
    assert texts(corpus)["take"].split() == ["Tom", "&", "I", "have", "12"]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (
            "take.srt",
            "1\n0:0:01,0 --> 0:0:02,0\n- TOM: (coughs) Go (now).\nNote: no",
            "Go (now).\nNote: no",
        ),
        (
            "script.txt",
            "Script\n1. Go.\n\n2) Stop at\n3: 4. Then",
            "Script\nGo.\n\nStop at\n4. Then",
        ),
        ("take.txt", "1984. What a year.", "1984. What a year."),
    ],
)
def test_labels_and_line_numbers_are_not_words(tmp_path, name, content, words):
    assert texts(lay_out(tmp_path, {"take.wav": "", name: content})) == {"take": words}


@pytest.mark.parametrize("wav", ["a.wav", "sound/a.wav"])
@pytest.mark.parametrize("track", [None, np.zeros(16000, np.float32)])
def test_a_silent_video_takes_the_sound_of_its_name(tmp_path, wav, track):
    video = write(tmp_path / "a.mp4", track, "aac", video="h264", seconds=1)
    sound = write(tmp_path / wav, syllable())
    corpus = lay_out(tmp_path, {"a.txt": "Ah."})
    assert [(r.sound, r.pictures) for r in corpus.recordings] == [(sound, video)]
    assert corpus.left_out == ()


def test_sound_that_may_be_out_of_step_is_not_used(tmp_path):
    video = write(tmp_path / "a.mp4", syllable(), "aac", video="h264")
    write(tmp_path / "b.mp4", None, video="h264", seconds=1)
    write(tmp_path / "a.wav", syllable())
    write(tmp_path / "b.wav", syllable(3))
    corpus = lay_out(tmp_path, {"a.txt": "Ah.", "b.txt": "Ah."})
    assert [recording.sound for recording in corpus.recordings] == [video]
    assert "start and end together" in corpus.left_out[1].reason


def test_a_video_file_may_hold_sound_alone(tmp_path):
    write(tmp_path / "a.webm", syllable(), "libopus", 48000)
    assert lay_out(tmp_path, {"a.txt": "Ah."}).recordings[0].pictures is None


def test_a_link_back_to_the_folder_is_not_followed(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    assert texts(lay_out(tmp_path, {"a.wav": "", "a.txt": "Ah."})) == {"a": "Ah."}
