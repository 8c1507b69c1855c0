"""Parts of speech, from gruut's conditional random field."""

from binascii import b2a_base64
from collections.abc import Sequence
from functools import cache, lru_cache
from string import punctuation
from threading import Lock

from pycrfsuite import Tagger

from avtts_frontend.dictionary import package_file

_PREFIXES = (b"-2:", b"-1:", b"", b"+1:", b"+2:")
_NOTHING: tuple[dict[bytes, float], ...] = ({},) * len(_PREFIXES)
_LOCK = Lock()


@cache
def _tagger() -> Tagger:
    tagger = Tagger()
    tagger.open(str(package_file("gruut_lang_en", "pos/model.crf")))
    return tagger


@lru_cache(maxsize=1 << 12)
def _attributes(word: str) -> tuple[dict[bytes, float], ...]:
    """What the model sees of a word, from each of the five places in its window."""
    parts = f"word[:2]:{word[:2]} word[:3]:{word[:3]} word[-2:]:{word[-2:]} word[-3:]:{word[-3:]}"
    own = dict.fromkeys(parts.encode().split(), 1.0)
    own[b"bias"] = own[b"word:" + b2a_base64(word.encode(), newline=False)] = 1.0
    own[b"len(word)"] = len(word)
    if word in punctuation:
        own[b"word.ispunctuation"] = 1.0
    if word.isdigit():
        own[b"word.isdigit()"] = 1.0
    return tuple({prefix + name: value for name, value in own.items()} for prefix in _PREFIXES)


def tag(words: Sequence[str]) -> list[str]:
    """The Penn Treebank tag of each word or punctuation mark of a sentence, as it is written."""
    seen = [_NOTHING, _NOTHING, *map(_attributes, words), _NOTHING, _NOTHING]
    items = [
        {**a[0], **b[1], **c[2], **d[3], **e[4]}
        for a, b, c, d, e in zip(seen, seen[1:], seen[2:], seen[3:], seen[4:], strict=False)
    ]
    items[0][b"BOS"] = items[-1][b"EOS"] = 1.0
    with _LOCK:
        return _tagger().tag(items)
