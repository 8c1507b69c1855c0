import numpy as np

from avtts.media.encode import Encoder
from avtts.media.formats import FORMATS
from avtts.media.probe import probe


def test_a_file_whose_tags_are_not_utf_8_is_read(tmp_path):
    path = tmp_path / "a.flac"
    with Encoder(path, FORMATS["flac"], 16000, comment="Zoe Bronte") as encoder:
        encoder.write(np.zeros(16000, np.float32))
    assert b"Zoe Bronte" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Zoe Bronte", "Zoë Brontë".encode("latin-1")))
    assert probe(path).sample_rate == 16000
