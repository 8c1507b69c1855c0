"""A trained recogniser, and its file: a ZIP of NumPy arrays with a JSON header, and no pickle."""

import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from avtts.errors import AvttsError, require_extra
from avtts.files.kinds import Kind
from avtts.lab.recognition.hmm import Stream
from avtts.lab.recognition.hmm_recogniser import ASYNCHRONY, HmmRecogniser
from avtts.lab.recognition.records import Token
from avtts.lab.recognition.weights import Schedule

if TYPE_CHECKING:
    from avtts.lab.recognition.vae_recogniser import VaeRecogniser

KIND, FORMAT = "avtts recogniser", 1
MODEL_FILE = Kind("a recogniser", rb'PK\x03\x04.{26}header\.npy.*"kind": "avtts recogniser"')
BATCH = 256
"""Tokens that are decoded at once."""
_STREAMS = ("sound", "lips", "early", "any_sound", "any_lips")


@dataclass(frozen=True)
class Model:
    vocabulary: tuple[str, ...]
    hmm: HmmRecogniser
    """A VAE has one too, to find a word within a clip."""
    vae: "VaeRecogniser | None"
    recordings: frozenset[str]
    """The names of those on which it was trained or tuned."""
    fingerprints: frozenset[str]
    """Of the utterances on which it was trained or tuned."""

    @property
    def recogniser(self) -> "HmmRecogniser | VaeRecogniser":
        return self.vae or self.hmm

    def answers(self, tokens: Sequence[Token]) -> dict[str, np.ndarray]:
        """For each method, the place in the vocabulary of the word that it takes each token for."""
        parts = [
            self.recogniser.scores(tokens[first : first + BATCH])
            for first in range(0, len(tokens), BATCH)
        ]
        return {name: np.concatenate([part[name].argmax(1) for part in parts]) for name in parts[0]}


def save_model(model: Model, path: Path) -> None:
    header: dict[str, object] = {
        "kind": KIND,
        "format": FORMAT,
        "vocabulary": model.vocabulary,
        "recordings": sorted(model.recordings),
        "fingerprints": sorted(model.fingerprints),
    }
    records = {name: getattr(model.hmm, name) for name in _STREAMS} | model.hmm.schedules
    arrays = {}
    if model.vae:
        networks = model.vae.networks
        header["vae"] = {"cepstrum": networks.cepstrum, "tokens": networks.tokens}
        records |= model.vae.schedules
        arrays = {f"vae/{name}": value.numpy() for name, value in networks.state_dict().items()}
    for name, record in records.items():
        arrays |= {f"{name}/{field}": value for field, value in record._asdict().items()}
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, header=json.dumps(header).encode(), **arrays)


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise AvttsError(f"There is no recogniser {path}. Make one with 'avtts recognise train'.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            # NumPy believes an array's own header, and may stop short of the checksum.
            if archive.zip is None or archive.zip.testzip():
                raise zipfile.BadZipFile
            arrays = dict(archive)
        header = json.loads(arrays["header"].item())
        if header["kind"] == KIND and header["format"] != FORMAT:
            raise AvttsError(
                f"{path} is a recogniser of format {header['format']}, and this avtts reads "
                f"format {FORMAT}. Update avtts, or train the recogniser again."
            )
        return _model(header, arrays)
    except PermissionError as error:
        raise AvttsError(
            f"Cannot read {path}: {error.strerror}. Ask its owner for access."
        ) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
    ):
        raise AvttsError(
            f"{path} is damaged, or is not a recogniser. Make one with 'avtts recognise train'."
        ) from None


def _model(header: dict, arrays: Mapping[str, np.ndarray]) -> Model:
    def under(name: str) -> dict[str, np.ndarray]:
        places = ((*key.partition("/"), value) for key, value in arrays.items())
        return {field: value for folder, _, field, value in places if folder == name}

    vocabulary, vae = tuple(header["vocabulary"]), None
    hmm = HmmRecogniser(
        **{name: Stream(**under(name)) for name in _STREAMS},
        schedules={name: Schedule(**under(name)) for name in ASYNCHRONY},
    )
    if "vae" in header:
        require_extra("neural", "torch")
        import torch

        from avtts.lab.recognition.vae_recogniser import Networks, VaeRecogniser

        networks = Networks(words=len(vocabulary), **header["vae"])
        networks.load_state_dict({name: torch.tensor(a) for name, a in under("vae").items()})
        schedules = {name: Schedule(**under(name)) for name in VaeRecogniser.BASELINES}
        vae = VaeRecogniser(networks, schedules)
    seen = frozenset(header["recordings"]), frozenset(header["fingerprints"])
    return Model(vocabulary, hmm, vae, *seen)
