import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from avtts_frontend import read
from avtts_frontend.dictionary import DATA, LEXICON, _added, entries, package_file
from avtts_frontend.homographs import homographs
from avtts_frontend.notation import from_arpabet
from tools.train_homographs import is_right, wikipedia


def words(text):
    return [word for sentence in read(text) for word in sentence.words]


def phones(text, place=0):
    return " ".join(words(text)[place].phones)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("judge", "JH AH1 JH"),
        ("thoroughly", "TH ER1 OW0 L IY0"),
        ("proceed", "P R AH0 S IY1 D"),
        ("giraffe's", "JH ER0 AE1 F S"),
        ("walrus's", "W AO1 L R AH0 S IH0 Z"),
        ("shouldn't've", "SH UH1 D AH0 N T AH0 V"),
        ("unfriended", "AH2 N F R EH1 N D IH0 D"),
        ("retweeting", "R IY0 T W IY1 T IH0 NG"),
        ("pivotally", "P IH1 V AH0 T AH0 L IY0"),
        ("cryptically", "K R IH1 P T IH0 K L IY0"),
        ("dancefloor", "D AE1 N S F L AO2 R"),
        ("minesweeping", "M AY1 N S W IY2 P IH0 NG"),
        ("armoured", "AA1 R M ER0 D"),
        ("meniscus", "M AH0 N IH1 S K AH0 S"),
        ("hypotenuse", "HH AY0 P AA1 T AH0 N UW2 S"),
        ("vegans", "V IY1 G AH0 N Z"),
        ("rainforest", "R EY1 N F AO2 R AH0 S T"),
        ("PyTorch", "P AY1 T AO2 R CH"),
        ("valsartan", "V AE2 L S AA1 R T AH0 N"),
        ("hoya", "HH OY1 AH0"),
        ("xkcd", "EH1 K S K EY1 S IY1 D IY1"),
        ("sooooo", "S OW1"),
        ("naïve", "N AY2 IY1 V"),
        ("résumés", "R EH1 Z AH0 M EY2 Z"),
        ("flambé", "F L AE2 M B EY1"),
        ("Straße", "S T R AE1 S"),
    ],
)
def test_word(word, expected):
    assert phones(word) == expected


def test_function_words_follow_their_neighbours():
    assert [phones(text) for text in ("the pear", "the hour", "the unit")] == [
        "DH AH0",
        "DH IY0",
        "DH AH0",
    ]
    assert [phones(text, 1) for text in ("go to bed", "go to it", "want to.")] == [
        "T AH0",
        "T UW0",
        "T UW1",
    ]


def test_variants_are_the_same_word():
    z, either, bow, does, when = words("Z, either bow does when")
    assert z.variants == (("Z", "EH1", "D"),)
    assert either.variants == (("AY1", "DH", "ER0"),)
    assert bow.variants == does.variants == when.variants == ()


def test_parts_of_speech():
    tags = [word.pos for word in words("She didn't see the old dogs.")]
    assert tags == ["PRP", "VBD", "VB", "DT", "JJ", "NNS"]


@pytest.mark.parametrize(
    "marked",
    [
        "They present2 the present1 to her.",
        "I did not object2 to the object1.",
        "We were too close1 to the door to close2 it.",
        "The soldier chose to desert2 in the desert1.",
        "He records2 music and sells records1.",
        "I used2 to use2 a used1 car.",
        "She has read1 it, and I will read2 it.",
        "Use2 Docker.",
        "The config lives2 in a file.",
        "The lead1 pipe will lead2 us out.",
    ],
)
def test_homographs_in_prose(marked):
    expected = [
        homographs()[w.lower()].ways[int(n) - 1] for w, n in re.findall(r"(\w+)([12])", marked)
    ]
    found = [word.phones for word in words(re.sub("[12]", "", marked)) if word.text in homographs()]
    assert found == expected


def test_homographs_set_aside(shared):
    _, held_out = wikipedia(shared / "data/text/homographs")
    assert sum(map(is_right, held_out)) >= 0.96 * len(held_out) > 1000


def test_the_search_finds_words_all_over_the_dictionary():
    database = sqlite3.connect(package_file("gruut_lang_en", "lexicon.db"))
    listed = [word for (word,) in database.execute("SELECT word FROM word_phonemes ORDER BY id")]
    database.close()
    unordered = [i for i in range(1, len(listed)) if listed[i] < listed[i - 1]]
    near = [word for i in unordered for word in listed[i - 60 : i + 60]]
    assert [
        word for word in [*listed[::23], *near, listed[-1]] if "." not in word and not entries(word)
    ] == []


def test_the_search_finds_words_all_over_the_added_lexicon():
    lines = LEXICON.read_text("utf-8").splitlines()[1:]
    assert lines == sorted(lines)
    for word, ways in (line.split(" ", 1) for line in [*lines[::37], *lines[-200:]]):
        assert _added(word) == ways
        assert all(" ".join(from_arpabet(way)) == way for way in ways.split(","))
    assert _added("zzzzzz") == _added("") == ""


def test_our_tables_hold_only_phones():
    lines = (DATA / "pronunciations.txt").read_text("utf-8").splitlines()
    names = [line.split()[0] for line in lines if line and not line.startswith("#")]
    assert len(names) == len(set(names))
    ways = [entry.phones for name in names for entry in entries(name)]
    ways += [way for homograph in homographs().values() for way in homograph.ways]
    assert [way for way in ways if from_arpabet(" ".join(way)) != way] == []


def test_threads_read_alike():
    texts = [f"They record {n} blorp{'a' * (n % 3)}tic records." for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(words, texts)) == list(map(words, texts))


def test_plain_prose_loads_nothing_heavy():
    program = (
        "import sys, avtts_frontend as f; list(f.read('I read it, for $5.'));"
        "print(*sys.modules.keys() & {'numpy', 'pyexpat', 'charset_normalizer', 'g2p_en', 'avtts'})"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b""


@pytest.mark.parametrize(
    ("text", "expected"),
    [("A can of peas", "K AE1 N"), ("The can fell", "K AE1 N"), ("I can go", "K AH0 N")],
)
def test_only_the_verb_can_is_reduced(text, expected):
    assert phones(text, 1) == expected
