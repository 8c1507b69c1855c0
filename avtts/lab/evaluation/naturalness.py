"""Naturalness, as Distill-MOS predicts that listeners would rate it. It needs the `judge` extra."""

import io
import sys
import warnings
from contextlib import redirect_stdout
from types import ModuleType

import numpy as np

from avtts.errors import require_extra
from avtts.lab.evaluation.takes import Spoken
from avtts.media.decode_sound import resample

_SAMPLE_RATE = 16_000


class MosPredictor:
    """Microsoft's Distill-MOS, whose weights come with its package."""

    def __init__(self) -> None:
        require_extra("judge", "distillmos", "torch")
        # Its package imports torchaudio, only to read files, and that seldom fits the PyTorch.
        stand_in = ModuleType("torchaudio")
        sys.modules.setdefault("torchaudio", stand_in)
        try:
            from distillmos import ConvTransformerSQAModel
        finally:
            if sys.modules["torchaudio"] is stand_in:
                del sys.modules["torchaudio"]
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            self._model = ConvTransformerSQAModel().eval()

    def rate(self, spoken: Spoken) -> float:
        """A mean opinion score from 1 to 5, for the sound as a 16-bit file would hold it."""
        import torch

        whole = (np.rint(spoken.audio * 32768) / 32768).astype(np.float32)
        sound = resample(whole, spoken.sample_rate, _SAMPLE_RATE)
        with torch.inference_mode():
            return self._model(torch.tensor(sound)[None]).item()
