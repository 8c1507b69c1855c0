"""Parts of speech, from gruut's conditional random field."""

from binascii import b2a_base64
from collections.abc import Sequence
from functools import lru_cache
from string import punctuation
from threading import Lock

from avtts_frontend.crf import tagger
from avtts_frontend.vocabulary import word_set

_PREFIXES = (b"-2:", b"-1:", b"", b"+1:", b"+2:")
_NOTHING: tuple[dict[bytes, float], ...] = ({},) * len(_PREFIXES)
_LOCK = Lock()


@lru_cache(maxsize=1 << 13)
def treebank_words(word: str) -> tuple[str, ...]:
    """A word as the model knows it: "didn't" is two, and none is all in capitals."""
    word = word.lower() if word.isupper() and len(word) > 1 else word
    host, _, clitic = word.rpartition("'")
    if len(host) > 1 and word.endswith("n't"):
        return host[:-1], "n't"
    return (host, "'" + clitic) if host and clitic in ("s", "m", "d", "re", "ve", "ll") else (word,)


def _identity(word: str) -> bytes:
    return b"word:" + b2a_base64(word.encode(), newline=False)


# Time goes by the number of attributes. Two in five words have one tag whatever surrounds them,
# and for those a single attribute, made loud, does as well as the usual 35.
_ONE_TAG = word_set("""the The a an of and or but in In at by for from with into is was are were he
    He she She it It they They we We I you his its their my your would could should has been also
    not who him them me our during between ; : - two three four five six seven eight nine twenty
    nineteen hundred thousand n't , . ? !""")
_SETTLED = {word: {_identity(word): 10.0} for word in _ONE_TAG}


@lru_cache(maxsize=1 << 10)  # Each takes 3 kB.
def _attributes(word: str) -> tuple[dict[bytes, float], ...]:
    """What the model sees of a word, from each of the five places in its window."""
    parts = f"word[:2]:{word[:2]} word[:3]:{word[:3]} word[-2:]:{word[-2:]} word[-3:]:{word[-3:]}"
    own = dict.fromkeys([*parts.encode().split(), b"bias", _identity(word)], 1.0)
    own[b"len(word)"] = len(word)
    if word in punctuation:
        own[b"word.ispunctuation"] = 1.0
    return tuple([{prefix + name: value for name, value in own.items()} for prefix in _PREFIXES])


def _items(words: Sequence[str]) -> list[dict[bytes, float]]:
    seen = [_NOTHING, _NOTHING, *map(_attributes, words), _NOTHING, _NOTHING]
    windows = zip(words, seen, seen[1:], seen[2:], seen[3:], seen[4:], strict=False)
    items = [
        _SETTLED.get(word) or {**a[0], **b[1], **c[2], **d[3], **e[4]}
        for word, a, b, c, d, e in windows
    ]
    items[0] = {**items[0], b"BOS": 1.0}
    items[-1] = {**items[-1], b"EOS": 1.0}
    return items


def tag(words: Sequence[str]) -> list[str]:
    """The Penn Treebank tag of each word and punctuation mark of a sentence."""
    items = _items(words)
    with _LOCK:
        return list(tagger("pos").tag(items))


def chances(words: Sequence[str], place: int, tags: Sequence[str]) -> list[float]:
    """The probability that one of the words has each of some tags."""
    start = max(0, place - 1)
    items = _items(words)[start : place + 2]  # Further tags matter little, and take time.
    with _LOCK:
        tagger("pos").set(items)
        return [tagger("pos").marginal(name, place - start) for name in tags]
