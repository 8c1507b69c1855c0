"""g2p_en's small sequence-to-sequence model of spelling, run in numpy.

`tools/convert_g2p.py` makes the weights from that package's.
"""

from functools import cache

import numpy as np

from avtts_frontend.dictionary import DATA
from avtts_frontend.npy import HEADER_LOCK
from avtts_frontend.phones import PHONES, SILENCE, VOWELS
from avtts_frontend.records import Pronunciation

WEIGHTS = DATA / "spelling_model.npz"

_FIRST_LETTER, _END_OF_WORD = 3, 2
_START, _END = 2, 3
_MAX_PHONES = 20
_OUTPUTS = (
    *[""] * 4,
    *sorted(
        {p + d for p in PHONES if p != SILENCE for d in ("012" if p in VOWELS else [""])} | {"UW"}
    ),
)

_Layer = tuple[np.ndarray, np.ndarray, np.ndarray]


@cache
def _model() -> tuple[_Layer, _Layer, np.ndarray, np.ndarray]:
    """The encoder, the decoder, and the output layer."""
    with HEADER_LOCK, np.load(WEIGHTS) as stored:
        w = {name: stored[name].astype(np.float32) for name in stored.files}
    encoder, decoder = ((w[f"{n}_inputs"], w[n], w[f"{n}_bias"]) for n in ("encoder", "decoder"))
    return encoder, decoder, w["output"], w["output_bias"]


def _step(layer: _Layer, symbol: int, state: np.ndarray) -> np.ndarray:
    """One step of a gated recurrent unit."""
    inputs, weights, bias = layer
    size = len(state)
    given, held = inputs[symbol], weights @ state + bias
    gates = 0.5 + 0.5 * np.tanh(0.5 * (given[: 2 * size] + held[: 2 * size]))
    fresh = np.tanh(given[2 * size :] + gates[:size] * held[2 * size :])
    return fresh + gates[size:] * (state - fresh)


def predict(letters: str) -> Pronunciation:
    """The likeliest phones for some letters from a to z. Past about 14 letters it garbles."""
    encoder, decoder, weights, bias = _model()
    state = np.zeros(weights.shape[1], np.float32)
    for symbol in [*(ord(letter) - ord("a") + _FIRST_LETTER for letter in letters), _END_OF_WORD]:
        state = _step(encoder, symbol, state)
    phones, symbol = [], _START
    for _ in range(_MAX_PHONES):
        state = _step(decoder, symbol, state)
        symbol = int((weights @ state + bias).argmax())
        if symbol == _END:
            break
        phones.append(_OUTPUTS[symbol])
    return tuple("UW0" if phone == "UW" else phone for phone in phones if phone)
