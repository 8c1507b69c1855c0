"""Corpora as other tools lay them out."""

import pytest

from avtts import build_voice
from avtts.building.check import check_corpus
from avtts.corpus.find import find_corpus
from avtts.corpus.speakers import of_one_speaker
from avtts.errors import AvttsError
from tests.corpus.test_find import lay_out, texts

A, B = "Well, hello there", 'She said "no" to 2 of them'
SOUNDS = {"wavs/a1.wav": "", "wavs/b2.wav": ""}


def textgrid(text, short=False):
    """With phones first, as some aligners write it."""
    tiers = {"phones": ["", "W", "EH1", "sil"], "Ann - words": ["", *text.split(), "<unk>", "sp"]}
    fields = ["xmin = 0", "xmax = 99", "tiers? <exists>", "size = 2", "item []:"]
    for number, (name, labels) in enumerate(tiers.items(), 1):
        fields += [f"item [{number}]:", 'class = "IntervalTier"', f'name = "{name}"']
        fields += ["xmin = 0", "xmax = 99", f"intervals: size = {len(labels)}"]
        for n, label in enumerate(label.replace('"', '""') for label in labels):
            fields += [f"intervals [{n + 1}]:", f"xmin = {n}", f"xmax = {n + 1}"]
            fields += [f'text = "{label}"']
    if short:
        fields = [f.split("= ")[-1].removeprefix("tiers? ") for f in fields if f[-1] != ":"]
    return 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + "\n".join(fields) + "\n"


LAYOUTS = {
    "speaker last": {"metadata.csv": f"a1|{A}|Ann\nb2|{B}|Ann"},
    "speaker's full name": {"metadata.csv": f"a1|{A}|Ann Marie Lee\nb2|{B}|Ann Marie Lee"},
    "StyleTTS": {"train_list.txt": f"a1.wav|{A}|0\n", "val_list.txt": f"b2.wav|{B}|0\n"},
    "GPT-SoVITS": {"ann.list": f"/x/wavs/a1.wav|ann|EN|{A}\n/x/wavs/b2.wav|ann|EN|{B}"},
    "VITS": {"filelist.txt": f"wavs/a1.wav|7|{A}\nwavs/b2.wav|7|{B}"},
    "Coqui": {"metadata.csv": f"audio_file|text|speaker_name\na1|{A}|Ann\nb2|{B}|Ann"},
    "LJSpeech": {"metadata.csv": f"a1|Wel, helo ther|{A}\nb2|She sed no to 2 of em|{B}"},
    "name last": {"metadata.csv": f"Ann|{A}|a1\nAnn|{B}|b2"},
    "Kaldi": {"data/text": f"a1\xa0{A}\rb2 {B}\r"},
    "spaces": {"transcripts.txt": f"a1 {A}\nb2 {B}\n"},
    "MFA": {"wavs/a1.lab": A, "wavs/b2.LAB": B},
    "Praat": {"a1.TextGrid": textgrid(A).encode("utf-16"), "b2.textgrid": textgrid(B, short=True)},
    "LibriTTS": {
        "wavs/a1.normalized.txt": A,
        "wavs/a1.original.txt": "Other words",
        "wavs/b2.original.txt": B,
        "wavs/1_2.trans.tsv": "a1\tOther words\tOther words",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_words(tmp_path, layout):
    corpus = lay_out(tmp_path, SOUNDS | LAYOUTS[layout])
    assert (texts(corpus), corpus.left_out) == ({"wavs/a1": A, "wavs/b2": B}, ())


@pytest.mark.parametrize("row", ["{}|{}|Ann", "{}|{}|0", "{}|p225|EN|{}"])
def test_single_words_are_told_from_labels(tmp_path, row):
    rows = f"{row.format('a1', 'yes')}\n{row.format('b2', 'no')}"
    corpus = lay_out(tmp_path, SOUNDS | {"metadata.csv": rows})
    assert list(texts(corpus).values()) == ["yes", "no"]


SEVERAL_SPEAKERS = {
    "last": ("metadata.csv", "", "{name}|{text}|{who}"),
    "under a title": ("metadata.csv", "My recordings", "{name}|{text}|{who}"),
    "before a language": ("a.list", "", "{name}|{who}|EN|{text}"),
    "after a language and a time": ("metadata.csv", "", "{name}|en|{n}.5|{who}|{text}"),
    "Coqui": ("metadata.csv", "audio_file|text|speaker_name", "{name}|{text}|{who}"),
    "spreadsheet": ("transcripts.csv", "Speaker ID,File,Text", "{who},{name},{text}"),
    "tabs": ("transcripts.tsv", "", "{name}\t{text}\t{who}"),
}


def four_rows(folder, file, header, row, speakers=("", "")):
    rows = [
        row.format(name=f"a{n}", n=n, text=f"Say it {n}", who=speakers[n % 2]) for n in range(4)
    ]
    sounds = {f"a{n}.wav": "" for n in range(4)}
    return lay_out(folder, sounds | {file: "\n".join([header, *rows])})


@pytest.mark.parametrize("speakers", [("0", "1"), ("Ann Marie Lee", "Bob Ray Day")])
@pytest.mark.parametrize("layout", SEVERAL_SPEAKERS)
def test_one_of_several_speakers_must_be_chosen(tmp_path, layout, speakers):
    found = four_rows(tmp_path, *SEVERAL_SPEAKERS[layout], speakers)
    with pytest.raises(AvttsError, match=r"several: .*\(2\), .*\(2\)\. Choose one with --speaker"):
        build_voice(tmp_path, tmp_path / "voice")
    corpus = of_one_speaker(found, speakers[1].upper())
    assert (texts(corpus), corpus.left_out) == ({"a1": "Say it 1", "a3": "Say it 3"}, ())
    with pytest.raises(AvttsError, match=r"'Cy'\. Choose from"):
        check_corpus(tmp_path, speaker="Cy")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{name}|{text}|{n}"),
        ("", "{name}\t{text}\t{who}"),
        ("id|text|mood", "{name}|{text}|a{who}"),
    ],
)
def test_numbers_and_notes_are_no_speakers(tmp_path, header, row):
    corpus = four_rows(tmp_path, "transcripts.tsv", header, row, ("", "again"))
    assert (len(corpus.recordings), corpus.speakers) == (4, {})


def test_a_speaker_may_be_spelt_in_two_ways(tmp_path):
    corpus = four_rows(tmp_path, *SEVERAL_SPEAKERS["last"], ("Zoë", "ZOE\u0308"))
    assert len(corpus.speakers) == 4
    assert of_one_speaker(corpus, None) == corpus


def test_librispeech_names_its_readers(tmp_path):
    files = {f"{n}/1/{n}-1-0000.flac": "" for n in (19, 26)}
    files |= {f"{n}/1/{n}-1.trans.txt": f"{n}-1-0000 IT IS US\n" for n in (19, 26)}
    assert lay_out(tmp_path, files).speakers == {"19/1/19-1-0000": "19", "26/1/26-1-0000": "26"}


@pytest.mark.parametrize("time", ["0:0{},0", "00:0{},000", "00:00:0{}", "00:00:0{}:000", "{}.5"])
def test_subtitles_may_write_their_times_in_any_way(tmp_path, time):
    cues = [f"{n}\n{time.format(n)} --> {time.format(n + 1)}\n{t}\n" for n, t in [(1, A), (2, B)]]
    corpus = lay_out(tmp_path, {"a.wav": "", "a.srt": "\n".join(cues)})
    assert texts(corpus) == {"a": f"{A}\n{B}"}


def test_librispeech_is_not_read_as_letters(tmp_path):
    files = {f"19/{n}/19-{n}-0000.flac": "" for n in (1, 2)}
    files |= {f"19/{n}/19-{n}.trans.txt": f"19-{n}-0000 IT IS US\n" for n in (1, 2)}
    assert (
        list(texts(lay_out(tmp_path, files | {"BOOKS.TXT": "1|Emma"})).values()) == ["It is us"] * 2
    )


@pytest.mark.parametrize("list_name", ["etc/txt.done.data", "txt.done.data"])
def test_festvox_prompts_and_phone_labels_are_passed_over(tmp_path, list_name):
    files = {"wav/a1.wav": "", "prompt-wav/a1.wav": "", list_name: f'( a1 "{A}" )'}
    corpus = lay_out(tmp_path, files | {"lab/a1.lab": "#\n0.2 125 pau\n0.3 125 w\n"})
    assert (texts(corpus), corpus.left_out) == ({"wav/a1": A}, ())


def test_phone_labels_and_damaged_textgrids_are_no_text(tmp_path):
    files = {"a1.lab": "0 1500000 sil\n1500000 2000000 w\n", "b2.TextGrid": "ooBinaryFile"}
    reasons = [part.reason for part in lay_out(tmp_path, SOUNDS | files).left_out]
    assert "no words" in reasons[0]
    assert "not a TextGrid" in reasons[1]


def test_a_single_file_takes_only_the_text_that_is_meant_for_it(tmp_path):
    files = dict.fromkeys(["a.wav", "b.wav", "c.wav", "deep/a.wav"], "") | {"shopping.txt": "Eggs"}
    lay_out(tmp_path, files | {"a.txt": A})
    assert texts(find_corpus(tmp_path / "a.wav")) == {"a": A}
    (tmp_path / "a.txt").unlink()
    (problem,) = find_corpus(tmp_path / "b.wav").left_out
    assert "--transcribe" in problem.reason
    (tmp_path / "transcripts.tsv").write_text(f"b\t{B}\nc\tOthers.")
    corpus = find_corpus(tmp_path / "b.wav")
    assert (texts(corpus), corpus.left_out) == ({"b": B}, ())
    with pytest.raises(AvttsError, match="not a recording"):
        find_corpus(tmp_path / "shopping.txt")
