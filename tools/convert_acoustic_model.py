"""Write avtts/aligner/en-us.npz from the US English model that comes with pocketsphinx 5.1.1.

pip install pocketsphinx==5.1.1 && python -m tools.convert_acoustic_model
"""

import math
from io import BytesIO
from itertools import product
from pathlib import Path

import numpy as np
from scipy.fft import dct

from avtts.aligner.model import ENGLISH

CODEBOOKS, STREAMS, GAUSSIANS, CEPSTRA, STATES = 42, 3, 128, 13, 3
# The front end, as in the model's feat.params.
LOWEST, HIGHEST, BANDS, LIFTER = 130, 6800, 25, 22
BINS, BIN_WIDTH = 257, 16000 / 512
VARIANCE_FLOOR = 1e-4
NATS_PER_STEP = 1024 * math.log(1.0001)
TRIPHONE = np.dtype([("sequence", "<i4"), ("matrix", "<i4"), ("context", "u1", 4)])


def convert(folder: Path) -> dict[str, np.ndarray]:
    phones, triphones = read_definition(folder / "mdef")
    means, variances = (
        last_floats(folder / name, CODEBOOKS, STREAMS, GAUSSIANS, CEPSTRA)
        for name in ("means", "variances")
    )
    counts = last_floats(folder / "transition_matrices", CODEBOOKS, STATES, STATES + 1)
    senones = int(triphones.max()) + 1
    weights = np.fromfile(folder / "sendump", np.uint8)[-STREAMS * GAUSSIANS * senones :]
    phone_of, state_of = divmod(np.arange(senones), STATES)  # So it is for the plain ones.
    phone_of[triphones] = np.arange(len(phones))[:, None, None, None]
    state_of[triphones] = np.arange(STATES)
    lifter = 1 + LIFTER // 2 * np.sin(np.arange(CEPSTRA) * np.pi / LIFTER)
    return {
        "phones": np.array(phones),
        "triphones": triphones,
        "means": means,
        "variances": np.maximum(variances, VARIANCE_FLOOR),
        "weights": weights.reshape(STREAMS, GAUSSIANS, senones).transpose(2, 0, 1).copy(),
        "weight_step": np.array(NATS_PER_STEP, np.float32),
        "phone_of": phone_of.astype(np.uint8),
        "staying": (counts.diagonal(axis1=1, axis2=2) / counts.sum(axis=2))[phone_of, state_of],
        "filters": mel_filters(),
        "cosines": (dct(np.eye(BANDS), norm="ortho")[:, :CEPSTRA] * lifter).astype(np.float32),
    }


def last_floats(path: Path, *shape: int) -> np.ndarray:
    """The array that ends a file of SphinxTrain's, but for its checksum."""
    return np.frombuffer(path.read_bytes()[-4 * math.prod(shape) - 4 : -4], "<f4").reshape(shape)


def read_definition(path: Path) -> tuple[list[str], np.ndarray]:
    """The phones, and the senones of each (place in a word, phone, left, right, state)."""
    file = BytesIO(path.read_bytes())

    def read(kind: object, count: int) -> np.ndarray:
        return np.frombuffer(file.read(np.dtype(kind).itemsize * count), kind)

    file.read(read("<i4", 3)[2])  # The file's description of itself.
    count, entries, *_, tree_nodes, silence = read("<i4", 10).tolist()
    names = file.getvalue()[file.tell() :].split(b"\0", count)[:count]
    file.read(-(-sum(len(name) + 1 for name in names) // 4) * 4 + 8 * tree_nodes)
    rows = read(TRIPHONE, entries)
    senones = read("<u2", read("<i4", 1)[0]).reshape(-1, STATES)[rows["sequence"]]
    contexts = map(tuple, rows["context"][count:].tolist())
    trained = dict(zip(contexts, senones[count:], strict=True))

    # What was not trained is borrowed from another place in a word, or else has no context.
    triphones = np.zeros((4, count, count, count, STATES), np.uint16)
    for place, phone, left, right in product(*map(range, triphones.shape[:4])):
        apart = silence if place in (1, 3) else left, silence if place in (2, 3) else right
        choices = product([(left, right), apart], [place, *range(4)])
        nearest = ((other, phone, *sides) for sides, other in choices)
        found = (trained[context] for context in nearest if context in trained)
        triphones[place, phone, left, right] = next(found, senones[phone])
    return [name.decode() for name in names], triphones


def mel_filters() -> np.ndarray:
    """(bins, bands) triangles of unit area, with their corners on bins."""
    corners = np.geomspace(700 + LOWEST, 700 + HIGHEST, BANDS + 2) - 700
    corners = np.round(corners / BIN_WIDTH) * BIN_WIDTH
    hertz = np.arange(BINS) * BIN_WIDTH
    triangles = [
        np.interp(hertz, [low, middle, high], [0, 2 / (high - low), 0])
        for low, middle, high in np.lib.stride_tricks.sliding_window_view(corners, 3)
    ]
    return np.array(triangles, np.float32).T.copy()


if __name__ == "__main__":
    from pocketsphinx import get_model_path

    np.savez(ENGLISH, **convert(Path(get_model_path("en-us/en-us"))))  # Unpacking is slow.
