"""Train the homograph model, and measure it on a tenth of the data that it never sees.

    python tools/train_homographs.py FOLDER

FOLDER holds train.tsv and wordids.tsv of the Wikipedia Homograph Data (Gorman, Mazovetskiy and
Nikolaev 2018, Apache-2.0). Needs the `stats` extra.
"""

import csv
import json
import random
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from avtts_frontend import TextError, read
from avtts_frontend.homographs import FORMAT, SHARED, WEIGHTS, Features, features, homographs
from avtts_frontend.pronouncing import tagged
from avtts_frontend.reading import read_drafts
from avtts_frontend.vocabulary import word_set

EXAMPLES = Path(__file__).with_name("homograph_examples.txt")
NOT_FOR_FRAMES = word_set("axes blessed bow bows dove lead learned moped polish tear tears wound")
"""Past forms, and words whose nouns have both pronunciations."""
THIRD_SENSES = ("august_nam", "mobile_nou-art")
"""Labels that the model has no pronunciation for. They count as errors."""

# Scaling a feature up lets its weight grow more easily.
OWN_SCALE, SUBJECT_SCALE, BIAS_SCALE, CUE_SCALE = 0.7, 0.5, 3.0, 3.0
INVERSE_PENALTY = 3.0
FRAMES_PER_WORD = 10
SMALLEST_WEIGHT = 0.04


class Example(NamedTuple):
    text: str
    start: int
    """Of the homograph, in characters."""
    sense: int | None
    """0 or 1: its place among the word's pronunciations."""


def wikipedia(folder: Path) -> tuple[list[Example], list[Example]]:
    """The examples to train on, and the tenth that a checksum of each sentence sets aside."""
    parts: tuple[list[Example], list[Example]] = [], []
    with (folder / "train.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            data, label = row["sentence"].encode(), row["wordid"]
            sense = int(label == homographs()[row["homograph"]].second_label)
            start = len(data[: int(row["start"])].decode())
            example = Example(row["sentence"], start, None if label in THIRD_SENSES else sense)
            parts[zlib.crc32(data) % 10 == 0].append(example)
    return parts


def own_lines() -> Iterator[tuple[list[str], str]]:
    for line in EXAMPLES.read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            label, items = line.split(": ", 1)
            yield label.split(), items


def own_examples() -> Iterator[Example]:
    """Our sentences, and each verb-or-not homograph in a few frames of both kinds."""
    frames = defaultdict(list)
    for (label, *_), items in own_lines():
        for item in items.split("; "):
            text = item if item[-1] in "?!" else item + "."
            if label in "12":
                yield Example(text.replace("*", ""), text.index("*"), int(label) - 1)
            else:
                frames[label, "_s" in text].append(text)
    chance = random.Random(0)
    for word, homograph in homographs().items():
        if homograph.second_is_verb and word not in NOT_FOR_FRAMES:
            is_plural = word.endswith("s") and not word.endswith("ss")
            for sense, label in enumerate(("other", "verb")):
                for frame in chance.sample(frames[label, is_plural], FRAMES_PER_WORD):
                    text = frame.replace("_s" if is_plural else "_", word)
                    yield Example(text[0].upper() + text[1:], frame.index("_"), sense)


def cues() -> dict[str, dict[str, int]]:
    """For each homograph, the features that suggest its second (1) or first (-1) sense."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for label, words in own_lines():
        if label[0] == "cues":
            found[label[1]] |= {f"near={word}": 2 * int(label[2]) - 3 for word in words.split()}
    return found


def row_of(example: Example, cue_signs: dict[str, dict[str, int]]) -> Features | None:
    """An example's features, named "weights feature", as the front end sees them."""
    for draft in read_drafts(example.text):
        for number, token in enumerate(word for clause in draft.clauses for word in clause.words):
            homograph = homographs().get(token.text.lower())
            if homograph and token.span[0] <= example.start < token.span[1]:
                sentence, stem = tagged(draft), homograph.stem
                grammar, subject = features(sentence.words, sentence.tags, sentence.places[number])
                row = {f"{stem} {name}": value * OWN_SCALE for name, value in grammar.items()}
                row |= {f"{stem} {name}": value * SUBJECT_SCALE for name, value in subject.items()}
                if homograph.second_is_verb:
                    row |= {f"{SHARED} {name}": value for name, value in grammar.items()}
                cue = sum(cue_signs[stem].get(name, 0) * value for name, value in subject.items())
                return row | {f"{stem} bias": BIAS_SCALE, "cue ": cue * CUE_SCALE}
    return None


def train(examples: list[Example], folds_over: int = 0) -> dict[str, Features]:
    """Fit the weights. Print the cross-validated accuracy of the first `folds_over` examples."""
    cue_signs, rows, senses, count = cues(), [], [], 0
    for number, example in enumerate(examples):
        try:
            row = row_of(example, cue_signs)
        except TextError:
            continue
        if row and example.sense is not None:
            rows.append(row)
            senses.append(example.sense)
            count += number < folds_over
    vectoriser = DictVectorizer()
    matrix, labels = vectoriser.fit_transform(rows), np.array(senses)
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, max_iter=500)
    if count:
        guesses = cross_val_predict(
            model, matrix, labels, cv=KFold(5, shuffle=True, random_state=0)
        )
        print(f"Cross-validated: {np.mean((guesses == labels)[:count]):.2%} of {count}")
    fitted = dict(zip(vectoriser.feature_names_, model.fit(matrix, labels).coef_[0], strict=True))
    cue = fitted.pop("cue ") * CUE_SCALE
    weights: dict[str, Features] = {homograph.stem: {} for homograph in homographs().values()}
    for key, weight in fitted.items():
        stem, name = key.split(" ", 1)
        scale = BIAS_SCALE if name == "bias" else SUBJECT_SCALE if "near=" in name else OWN_SCALE
        weights.setdefault(stem, {})[name] = weight * (1 if stem == SHARED else scale)
    for stem, signs in cue_signs.items():
        for name, sign in signs.items():
            weights[stem][name] = weights[stem].get(name, 0.0) + cue * sign
    return weights


def save(weights: dict[str, Features]) -> None:
    lines: list[object] = [{"format": FORMAT, "lines": list(weights)}]
    lines += [
        {name: round(weight, 2) for name, weight in own.items() if abs(weight) >= SMALLEST_WEIGHT}
        for own in weights.values()
    ]
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    WEIGHTS.write_text(text, "utf-8")


def is_right(example: Example) -> bool:
    """Whether `read` gives the phones of the labelled sense. A refused sentence is wrong."""
    try:
        words = [word for sentence in read(example.text) for word in sentence.words]
    except TextError:
        return False
    return example.sense is not None and any(
        word.phones == homographs()[word.text].ways[example.sense]
        for word in words
        if word.span[0] <= example.start < word.span[1] and word.text in homographs()
    )


def main(folder: Path, cross_validate: bool = False) -> None:
    training, held_out = wikipedia(folder)
    save(train([*training, *own_examples()], len(training) * cross_validate))
    right = sum(map(is_right, held_out))
    print(f"Held out: {right / len(held_out):.2%} ({right} of {len(held_out)})")


if __name__ == "__main__":
    typer.run(main)
