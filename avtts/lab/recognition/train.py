"""From a corpus to a recogniser's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from avtts.building.cache import Cache
from avtts.errors import AvttsError, require_extra
from avtts.files import output_files
from avtts.jobs import open_workers
from avtts.lab.recognition.cepstra import Cepstrum
from avtts.lab.recognition.corpus import find_sources, read_clips, telling_prints
from avtts.lab.recognition.hmm_recogniser import HmmRecogniser
from avtts.lab.recognition.model import MODEL_FILE, Model, save_model
from avtts.lab.recognition.records import seen_tokens
from avtts.lab.recognition.samples import is_test_set
from avtts.lab.recognition.split import check_examples, split
from avtts.progress import Progress, no_progress
from avtts.store.records import LeftOut
from avtts_frontend import Lexicon, read

MOST_WORDS = 200


@dataclass(frozen=True)
class Trained:
    model: Model
    clips: tuple[int, ...]
    """How many are for training, for tuning and for testing."""
    left_out: tuple[LeftOut, ...]
    cache: Path


def train_recogniser(
    corpus: Path,
    words: Sequence[str],
    output: Path,
    *,
    method: Literal["hmm", "vae"] = "hmm",
    cepstrum: Cepstrum = "mfcc",
    seed: int = 0,
    lexicon: Path | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Trained:
    """Train on three fifths of the clips that hold `words`, and tune on one. `seed` picks them."""
    vocabulary = make_vocabulary(words)
    if method == "vae":
        require_extra("neural", "torch", "sklearn")
    elif cepstrum != "mfcc":
        raise AvttsError("Only the VAE can use GFCC. Add --method vae, or leave out --features.")
    if is_test_set(corpus):
        raise AvttsError(f"{corpus} is a test set. Train on a corpus of natural recordings.")
    entries = Lexicon.load(lexicon) if lexicon else None
    with output_files([output], [lexicon], MODEL_FILE) as [draft]:
        with Cache.of_voice(output) as cache, open_workers(jobs) as workers:
            sources, left_out = find_sources(corpus, vocabulary, entries, cache, workers, progress)
            check_examples([{said.word for said in s.words} for s in sources], vocabulary, left_out)
            clips, unseen = read_clips(sources, cache, workers, progress)
        sources, left_out = list(clips), left_out + unseen
        tokens = [seen_tokens([clip], vocabulary) for clip in clips.values()]
        contents = [{token.word for token in of_clip} for of_clip in tokens]
        check_examples(contents, vocabulary, left_out)
        parts = split(contents, vocabulary, seed)
        training, tuning = ([t for place in part for t in tokens[place]] for part in parts[:2])

        progress("Training the HMMs", 0, 1)
        hmm, vae = HmmRecogniser.train(training, tuning, vocabulary), None
        progress("Training the HMMs", 1, 1)
        if method == "vae":
            from avtts.lab.recognition.vae_recogniser import VaeRecogniser

            vae = VaeRecogniser.train(training, tuning, vocabulary, cepstrum, seed, progress)
        used = [sources[place] for place in parts[0] + parts[1]]
        recordings = frozenset(source.utterance.source.recording.name for source in used)
        model = Model(vocabulary, hmm, vae, recordings, telling_prints(used, sources))
        save_model(model, draft)
    return Trained(model, tuple(map(len, parts)), tuple(left_out), cache.folder)


def make_vocabulary(entries: Sequence[str]) -> tuple[str, ...]:
    """The words as an alignment spells them: "7" and "Seven" are both "seven"."""
    vocabulary = []
    for entry in filter(str.strip, entries):
        words = [word.text for sentence in read(entry) for word in sentence.words]
        if len(words) != 1:
            raise AvttsError(
                f'"{entry.strip()}" is not one word. Put a comma between words: --words one,two'
            )
        vocabulary += words
    distinct = tuple(dict.fromkeys(vocabulary))
    if not 2 <= len(distinct) <= MOST_WORDS:
        raise AvttsError(
            f"A recogniser tells 2 to {MOST_WORDS} different words apart, not {len(distinct)}. "
            "List them like this: --words one,two,three"
        )
    return distinct
