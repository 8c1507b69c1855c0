"""gruut's conditional random fields."""

from functools import cache

from pycrfsuite import Tagger

from avtts_frontend.dictionary import package_file


@cache
def tagger(name: str) -> Tagger:
    """The model "pos" or "g2p"."""
    opened = Tagger()
    opened.open_inmemory(_model(name))
    return opened


@cache
def _model(name: str) -> bytes:
    """Read here, as crfsuite cannot open every path on Windows. Cached, as it keeps no copy."""
    return package_file("gruut_lang_en", f"{name}/model.crf").read_bytes()
