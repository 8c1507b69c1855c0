"""A quick, smooth stand-in for the word error rate, for tuning.

whisper-tiny is given the true words, and the score is the chance that it would have written
something else. That varies less between runs than its errors do. It takes as long over 30 seconds
as over 3, so sentences are heard ten or so at a time. It is not the model that judges the
result, so tuning cannot fit that judge's habits.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from faster_whisper.tokenizer import Tokenizer
from scipy.signal import resample_poly

import avtts.corpus
from avtts.speak.speech import Speech
from avtts.whisper import load_whisper
from avtts_frontend import read

_RATE, _WINDOW = 16000, 30 * 16000
_SWAPPED = ("NN", "NNS", "JJ", "VB", "VBD", "VBZ")


def unpredictable_sentences(seed: int) -> Iterator[str]:
    """The prompts' statements with their content words swapped, so that none can be guessed."""
    pool = Path(avtts.corpus.__file__).with_name("prompts.txt").read_text(encoding="utf-8")
    lines = [line for line in pool.splitlines() if re.fullmatch(r"([A-Za-z]+ ){5,8}[a-z]+\.", line)]
    frames = [next(read(line)).words for line in lines]
    content = defaultdict(set)
    for word in (word for frame in frames for word in frame if word.pos in _SWAPPED):
        if 3 <= len(word.phones) <= 5:
            content[word.pos].add(word.text)
    words, chance = {pos: sorted(found) for pos, found in content.items()}, random.Random(seed)
    while True:
        text, frame = chance.choice(list(zip(lines, frames, strict=True)))
        said = (
            chance.choice(words[w.pos]) if w.text in content[w.pos] else text[slice(*w.span)]
            for w in frame
        )
        sentence = " ".join(said)
        yield f"{sentence[0].upper()}{sentence[1:]}."


class Listener:
    def __init__(self) -> None:
        self._judge = load_whisper("tiny")
        self._tokenizer = Tokenizer(self._judge.hf_tokenizer, True, "transcribe", "en")

    def doubts(self, speeches: Iterable[Speech]) -> list[np.ndarray]:
        """For each word of each speech, from 0 to 1, how likely it is to be misheard."""
        doubts, texts, sounds = [], [], []
        for speech in speeches:
            sound = resample_poly(speech.audio, _RATE, speech.sample_rate)
            sound = sound[: round((speech.words[-1].end + 0.15) * _RATE)]
            if sum(map(len, sounds)) + len(sound) > _WINDOW:
                doubts += self._hear(texts, sounds)
                texts, sounds = [], []
            texts.append(speech.text)
            sounds.append(sound)
        return doubts + self._hear(texts, sounds)

    def _hear(self, texts: Sequence[str], sounds: Sequence[np.ndarray]) -> list[np.ndarray]:
        sound = np.concatenate(sounds)
        features = self._judge.feature_extractor(np.pad(sound, (0, _WINDOW - len(sound))))
        tokens = [[self._tokenizer.encode(f" {w}") for w in text[:-1].split()] for text in texts]
        stop = self._tokenizer.encode(".")
        series = [token for words in tokens for word in (*words, stop) for token in word]
        heard = self._judge.model.align(
            self._judge.encode(features[:, :3000]), self._tokenizer.sot_sequence, [series], 50
        )
        chances = iter(heard[0].text_token_probs)
        doubts = []
        for words in tokens:
            right = [np.prod([next(chances) for _ in word]) for word in (*words, stop)]
            doubts.append(1 - np.sqrt(right[:-1]))
        return doubts
