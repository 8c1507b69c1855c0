"""Both recognisers, trained on made-up words, and their files."""

import json
import math
import zipfile
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from avtts.errors import AvttsError
from avtts.lab.recognition.hmm_recogniser import HmmRecogniser
from avtts.lab.recognition.model import MODEL_FILE, Model, load_model, save_model
from avtts.lab.recognition.noise import SNRS, in_noise
from avtts.lab.recognition.sweep import Condition, sweep
from avtts.progress import no_progress
from tests.conftest import need
from tests.toy_words import VOCABULARY, toy_tokens

TRAINING, TUNING, TESTING = (toy_tokens(each, seed) for seed, each in enumerate((10, 4, 6)))


@pytest.fixture(scope="module")
def hmm():
    recogniser = HmmRecogniser.train(TRAINING, TUNING, VOCABULARY)
    return Model(VOCABULARY, recogniser, None, frozenset({"a"}), frozenset({"b"}))


@pytest.fixture(scope="module")
def vae(hmm):
    need(find_spec("torch") and find_spec("sklearn"), "the neural extra")
    from avtts.lab.recognition.vae_recogniser import VaeRecogniser

    recogniser = VaeRecogniser.train(TRAINING, TUNING, VOCABULARY, "gfcc", 0, no_progress)
    return replace(hmm, vae=recogniser)


def accuracies(model):
    result = sweep(model, {"ORI": TESTING})
    return {
        method: np.array([result.accuracy(Condition("ORI", method, snr)).value for snr in SNRS])
        for method in result.methods
    }


def test_the_hmms_turn_to_the_lips_as_the_sound_fails(hmm):
    found = accuracies(hmm)
    assert list(found) == ["audio", "visual", "early", "multi-stream", "product"]
    assert min(curve[0] for curve in found.values()) > 0.9
    assert found["audio"][-1] < 0.7
    assert min(found["multi-stream"].min(), found["product"].min()) > 0.9


def test_the_vae_works_with_either_stream_and_across_them(vae):
    found = accuracies(vae)
    assert found["cnn"].min() > 0.9
    for name in ("lstm", "dnn", "svm"):
        assert found[f"{name}-audio"][0] > 0.9
        assert found[f"{name}-audio"][-1] < 0.7
        assert min(found[f"{name}-{streams}"].min() for streams in ("visual", "bimodal")) > 0.85
    assert min(found[f"svm-{way}"][0] for way in ("audio-to-visual", "visual-to-audio")) > 0.6


def test_a_missing_stream_has_no_say(vae):
    other = [replace(a, mouth=b.mouth) for a, b in pairwise(TESTING)]
    own, swapped = vae.vae.scores(TESTING[:-1]), vae.vae.scores(other)
    assert own["svm-audio"] == pytest.approx(swapped["svm-audio"])
    assert own["svm-visual"] != pytest.approx(swapped["svm-visual"], abs=0.1)


def test_a_word_is_found_within_its_clip(hmm):
    for token in TESTING[:6]:
        found = hmm.hmm.spot(token.whole())
        assert (found.start, found.end) == pytest.approx((token.start, token.end), abs=0.08)


@pytest.mark.parametrize("kind", ["hmm", "vae"])
def test_a_model_comes_back_from_its_file(kind, request, tmp_path):
    model, tokens = request.getfixturevalue(kind), [in_noise(t, math.inf) for t in TESTING]
    save_model(model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (loaded.vocabulary, loaded.recordings, loaded.fingerprints) == (VOCABULARY, {"a"}, {"b"})
    scores = loaded.recogniser.scores(tokens)
    for method, expected in model.recogniser.scores(tokens).items():
        assert scores[method] == pytest.approx(expected, abs=1e-4)


def test_a_file_that_is_not_a_whole_model_is_refused(hmm, tmp_path):
    path = tmp_path / "model.npz"
    with pytest.raises(AvttsError, match="There is no recogniser"):
        load_model(path)
    save_model(hmm, path)
    whole, arrays = path.read_bytes(), dict(np.load(path))
    for content in (b"", b"words", whole[:-100], whole[:9000] + b"broken" + whole[9006:]):
        path.write_bytes(content)
        with pytest.raises(AvttsError, match="damaged"):
            load_model(path)
    np.savez(path, **arrays | {"lips/means": np.array([zipfile.Path], object)})
    with pytest.raises(AvttsError, match="damaged"):
        load_model(path)
    header = json.loads(arrays["header"].item()) | {"format": 2}
    np.savez(path, **arrays | {"header": json.dumps(header).encode()})
    with pytest.raises(AvttsError, match="format 2"):
        load_model(path)


def test_one_wrong_bit_in_an_arrays_header_or_the_zips_end_is_noticed(hmm, tmp_path):
    path = tmp_path / "model"
    save_model(hmm, path)
    whole = path.read_bytes()
    header = whole.index(b"NUMPY", whole.index(b"sound/means"))
    for place in [*range(header, header + 85), len(whole) - 4]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with pytest.raises(AvttsError, match="is damaged"):
            load_model(path)


def test_a_recogniser_of_the_first_release_still_works_and_may_be_replaced():
    model = load_model(path := Path(__file__).parents[2] / "data/recogniser-1")
    assert (model.vocabulary, model.recordings) == (VOCABULARY, {"a"})
    answers = model.answers(toy_tokens(2, 2))
    assert [named.tolist() for named in answers.values()] == [[0, 1, 2] * 2] * 5
    assert MODEL_FILE.holds(path)
