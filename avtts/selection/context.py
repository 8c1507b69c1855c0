"""Symbolic features as arrays, and the keys by which like contexts are found."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from avtts_frontend.features import PhoneFeatures, phone_features
from avtts_frontend.phones import PHONES
from avtts_frontend.records import Phrase

COLUMN = {name: column for column, name in enumerate(PhoneFeatures._fields)}
_PHONE_COLUMNS = COLUMN["stress"]
VALUE_COUNTS = [len(PHONES)] * _PHONE_COLUMNS + [8] * (len(COLUMN) - _PHONE_COLUMNS)
FIRST_VALUES = np.cumsum([0, *VALUE_COUNTS[:-1]])
"""Added to a row of features, this numbers their values in one series."""

CONTEXTS = 1 << 14
"""A key over this is the demiphone's kind: twice its phone's number, plus its half."""


def feature_array(phrases: Sequence[Phrase]) -> NDArray[np.uint8]:
    """(phones, features) for an utterance, its pauses included."""
    values = b"".join(map(bytes, phone_features(phrases)))
    return np.frombuffer(values, np.uint8).reshape(-1, len(COLUMN))


def context_keys(features: NDArray[np.uint8]) -> NDArray[np.int32]:
    """(2 * phones,) keys that sort by kind, near neighbour, word edge, stress, far neighbour."""
    phone, stress = features[:, [COLUMN["phone"], COLUMN["stress"]]].T.astype(np.int32)[..., None]
    near = features[:, [COLUMN["previous"], COLUMN["next"]]].astype(np.int32)
    kind = 2 * phone + np.array([0, 1], np.int32)
    at_edge = features[:, [COLUMN["word_edge"]]] & [1, 2] > 0
    keys = kind * CONTEXTS + ((near * 2 + at_edge) * 2 + (stress > 0)) * 64 + near[:, ::-1]
    return keys.astype(np.int32).ravel()


def sentence_digest(phrases: Sequence[Phrase]) -> int:
    """A number that is the same for the same words with the same kind of ending."""
    words = [word.text for phrase in phrases for word in phrase.words]
    text = " ".join([*words, phrases[-1].kind])
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())
