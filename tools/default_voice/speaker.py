"""The synthetic speaker: Piper's LJSpeech model, driven by our own phones."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from scipy.signal import resample_poly

from avtts_frontend import Sentence
from tools.default_voice.spelling import spell

REPOSITORY = "rhasspy/piper-voices"
MODEL = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RATE = 24000
NOISE, LENGTH, LENGTH_NOISE = 0.333, 1.15, 0.3
"""Steadier and a little slower than Piper's own settings: clearer, and easier to join."""
MARGIN = 0.35
"""Seconds of silence at each end of a take, for the mouth to move in."""
FADE = 0.004
QUIET = 10 ** (-50 / 20)
"""Sound this far below the loudest 10 ms is silence."""
PEAK = 0.7


@cache
def _model() -> tuple[onnxruntime.InferenceSession, dict]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    settings = json.loads(Path(hf_hub_download(REPOSITORY, f"{MODEL}.json")).read_bytes())
    return onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, MODEL), options), settings


def speak(sentence: Sentence) -> np.ndarray:
    """One take of a sentence, as float32 samples at `RATE`. No two takes are the same."""
    session, settings = _model()
    ids = settings["phoneme_id_map"]
    symbols = [n for symbol in "^" + spell(sentence) for n in ids[symbol] + ids["_"]] + ids["$"]
    inputs = {
        "input": np.array([symbols]),
        "input_lengths": np.array([len(symbols)]),
        "scales": np.array([NOISE, LENGTH, LENGTH_NOISE], np.float32),
    }
    sound = session.run(None, inputs)[0].ravel()
    return _with_margins(resample_poly(sound, RATE, settings["audio"]["sample_rate"]))


def _with_margins(sound: np.ndarray) -> np.ndarray:
    hop = RATE // 100
    levels = sound[: len(sound) // hop * hop].reshape(-1, hop).std(axis=1)
    loud = np.flatnonzero(levels > QUIET * levels.max())
    sound = sound[loud[0] * hop : (loud[-1] + 1) * hop]
    from_edge = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1])
    sound = sound * np.minimum(from_edge / (FADE * RATE), 1) * (PEAK / np.abs(sound).max())
    return np.pad(sound, round(MARGIN * RATE)).astype(np.float32)
