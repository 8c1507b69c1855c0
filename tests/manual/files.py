"""Small files under the names that the manual's examples use. Add a name to `MAKERS`."""

import random
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from filelock import FileLock

import avtts
import avtts_voices
from avtts.corpus.prompts import choose_prompts
from tests import decks, photos
from tests.manual.pages import ROOT

LESSON = "Welcome to the course."
SENTENCES = ["Pay me now.", "Buy a map, Bob."]
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


class Files:
    """Each is made when it is first wanted, once for all of pytest's processes."""

    def __init__(self, store):
        self.store = store

    def __getitem__(self, name):
        path, made = self.store / name, self.store / f"{name}.made"
        with FileLock(self.store / f"{name}.lock"):
            if not made.exists():
                MAKERS[name](self, path)
                made.touch()
        return path

    def lay_out(self, code, folder):
        """Copy into `folder` each file that the code names before writing it."""
        for name in MAKERS:
            first = re.search(rf"(-o |> )?(?<![\w./-]){re.escape(name)}(?![\w.-])", code)
            if first and not first[1]:
                source, copy = self[name], folder / name
                copy.parent.mkdir(exist_ok=True)
                (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)


def text(words):
    return lambda files, path: path.write_text(words, encoding="utf-8")


def copy_of(name):
    return lambda files, path: shutil.copytree(files[name], path)


def _film(words, path, voice="default", **options):
    path.parent.mkdir(exist_ok=True)
    with avtts.Voice.load(voice) as speaker:
        speaker.write(words, path, **options)


def spoken(words):
    return lambda files, path: _film(words, path, "man")


def filmed(words, inside=""):
    return lambda files, path: _film(words, path / inside, size=(128, 128), head="still")


def _corpus(path, lines, stem="take"):
    for number, line in enumerate(lines, 1):
        _film(line, path / f"{stem}-{number:03}.mp4", size=(160, 160), head="still")
        (path / f"{stem}-{number:03}.txt").write_text(line, encoding="utf-8")


def _prompts(files, path):
    _corpus(path, (prompt.text for prompt in choose_prompts(1)))


def digits(clips, words):
    def make(files, path):
        chance = random.Random(0)
        _corpus(path, (" ".join(chance.sample(DIGITS, words)) for _ in range(clips)), path.name)

    return make


def _own_voice(files, path):
    avtts.build_voice(files["recordings"], path, jobs=1)


def _other_voice(files, path):
    shutil.copytree(Path(avtts_voices.__file__).with_name("man"), path)
    (path / "portrait.jpg").unlink()


def _lessons(files, path):
    path.mkdir()
    (path / "week1.md").write_text(LESSON)


def _other_tools_output(files, path):
    for number, line in enumerate(SENTENCES, 1):
        _film(line, path / f"{number}.wav", "man")


def _head(files, path):
    """The same click at each ear, from every 15 degrees."""
    degrees = np.arange(0, 360, 15.0)
    with h5py.File(path, "w") as file:
        file["SourcePosition"] = [(each, 0, 1) for each in degrees]
        file["SourcePosition"].attrs["Type"] = np.bytes_("spherical")
        file["ListenerPosition"], file["ListenerView"] = [[0.0, 0, 0]], [[1.0, 0, 0]]
        file["Data.IR"] = np.tile(np.eye(256)[100], (len(degrees), 2, 1))
        file["Data.SamplingRate"], file["Data.Delay"] = [48000.0], [[0, 0]]


def simulated(experiment):
    def make(files, path):
        from avtts.cli import main

        folder = path.with_suffix("")
        with pytest.raises(SystemExit, match="0"):
            main(["fit", experiment, "--simulate=2", "--repetitions=2", "-j1", f"-o{folder}"])
        shutil.copy(folder / "simulated-trials.csv", path)

    return make


MAKERS = {
    "examples": lambda files, path: shutil.copytree(ROOT / "examples", path),
    "lesson.md": text(f"# Cells\n\n{LESSON}"),
    "lecture.txt": text(LESSON),
    "sentences.txt": text("\n".join(SENTENCES)),
    "script.txt": text("First slide.\n---\nSecond slide."),
    "words.txt": text("nginx engine x\n"),
    "lessons": _lessons,
    "slides.pdf": lambda files, path: decks.write_pdf(path, decks.COLOURS[:2]),
    "lesson.pptx": lambda files, path: decks.write_powerpoint(path),
    "me.jpg": lambda files, path: photos.small().save(path),
    "office.jpg": lambda files, path: decks.pages()[0].save(path),
    "greeting.wav": spoken("Hello, and welcome."),
    "lecture.mp3": spoken(LESSON),
    "piper-output": _other_tools_output,
    "recordings": _prompts,
    "first-half": digits(clips=12, words=3),
    "digit-clips": digits(clips=5, words=10),
    "second-half": copy_of("digit-clips"),
    "my-voice": _own_voice,
    "other-voice": _other_voice,
    "my-sound-only-voice": copy_of("other-voice"),
    "clip.mp4": filmed("Seven."),
    "ba.mov": filmed("Bah."),
    "ga.mov": filmed('<phoneme alphabet="arpabet" ph="G AA1">ga</phoneme>.'),
    "word-clips": filmed("Sun.", inside="sun.mp4"),
    "head-down.mp4": filmed("Ah."),
    "me.sofa": _head,
    "places.csv": simulated("ventriloquism"),
    "syllables.csv": simulated("mcgurk"),
}
