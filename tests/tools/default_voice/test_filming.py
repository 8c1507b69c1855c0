import shutil

import pytest

from avtts import AvttsError, Voice
from avtts.jobs import open_workers
from avtts.lab.evaluation.lips import lip_targets
from tests.photos import saved, small
from tools.default_voice.filming import film_corpus

TEXT = "Maybe my best friend may buy a map."


def test_takes_are_filmed_once_and_their_clips_follow_them(tmp_path):
    sounds, corpus, photo = tmp_path / "sounds", tmp_path / "corpus", tmp_path / "me.png"
    sounds.mkdir()
    photo.write_bytes(saved(small()))
    speech = Voice.load().say(TEXT)
    for name in "ab":
        speech.save(sounds / f"{name}.wav")
        (sounds / f"{name}.txt").write_text(TEXT)

    def film():
        with open_workers(1) as workers:
            assert not list(film_corpus(sounds, corpus, photo, workers))
        return {file.name: file.stat().st_mtime_ns for file in corpus.iterdir()}

    first = film()
    assert lip_targets(corpus / "a.mp4", speech.phones).closure == 1
    (sounds / "b.wav").unlink()
    assert film() == {name: first[name] for name in ("a.mp4", "a.txt")}

    shutil.copy(sounds / "a.wav", own := corpus / "own.mp4")
    own.write_bytes(own.read_bytes().replace(b"Synthetic", b"Genuine  "))
    with pytest.raises(AvttsError, match="not filmed by this tool"):
        film()
    assert own.exists()
