"""A small voice made of buzzes and hiss, whose pitch marks and alignments are exact."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
from scipy.signal import lfilter

from avtts.indexing.index import make_index
from avtts.indexing.measurements import measure_voice
from avtts.speak.voice import Voice
from avtts.store.media import Media, MediaWriter, StoredSound
from avtts.store.records import Alignment
from avtts.store.sound import encode_sound
from avtts.store.voice import StoredVoice
from avtts_frontend import read
from avtts_frontend.features import phone_sequence
from avtts_frontend.phones import ARTICULATION, PHONE_NUMBERS, VOWELS, bare

RATE = 16000
WORDS = "ma may me my moo pa pay pea pie see sigh say saw law lay lie low mass lamb seem".split()  # noqa: SIM905


def sentences(count, seed, words=4):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, k=words)).capitalize() + "." for _ in range(count)]


def record(text, pitch=120, level=1.0, seed=0):
    """The samples, pitch marks, voicing and alignment of `text`, said on one note."""
    chance = np.random.default_rng(seed)
    phrases = tuple(replace(p, pause=0.3) for sentence in read(text) for p in sentence.phrases)
    pieces, marks, voiced, bounds = [], [], [], [0]
    for phone in map(bare, phone_sequence(phrases)):
        buzzes = ARTICULATION[phone].voiced
        period = round(RATE / pitch) if buzzes else RATE // 200
        seconds = 0.3 if phone == "SIL" else chance.uniform(0.12, 0.18) / (2 - (phone in VOWELS))
        starts = period * np.arange(round(seconds * RATE / period))
        source = chance.normal(0, 1e-4 if phone == "SIL" else 0.02, len(starts) * period)
        if buzzes:
            source *= 0.01
            source[starts] = 0.2
            angle = 2 * np.pi * (300 + 25 * PHONE_NUMBERS[phone]) / RATE
            source = lfilter([3 * np.sin(angle)], [1, -1.92 * np.cos(angle), 0.96**2], source) / 2
        pieces.append(source * level)
        marks += (bounds[-1] + starts).tolist()
        voiced += [buzzes] * len(starts)
        bounds.append(bounds[-1] + len(source))
    alignment = Alignment(phrases, np.array(bounds) / RATE, np.zeros(len(bounds) - 1, np.float32))
    return np.concatenate(pieces).astype(np.float32), np.array(marks), np.array(voiced), alignment


def make_voice(folder, takes, compact=False):
    """A voice of `takes`: each is a text, then optionally a pitch and a level."""
    (media_folder := folder / "media").mkdir(parents=True)
    with MediaWriter(media_folder, RATE, compact) as writer:
        for number, take in enumerate(takes):
            samples, marks, voiced, alignment = record(*take, seed=number)
            sound = StoredSound(encode_sound(samples, RATE, compact), len(samples), marks, voiced)
            writer.add(f"take{number}", 0.0, take[0], alignment, sound)
        writer.finish(pictures=False)
    media = Media(media_folder)
    return Voice(StoredVoice(folder, media, folder, ()), make_index(media, measure_voice(media)))


def varied_takes():
    chance = random.Random(1)
    texts = [" ".join(WORDS).capitalize() + ".", *sentences(40, seed=0)]
    return [(text, chance.uniform(105, 135), chance.uniform(0.7, 1.2)) for text in texts]


def with_frames(voice, fps):
    """The same voice with the timing of a film, whose lips shut for one frame of each p and m."""
    media, period = Media(voice.media.folder), float(RATE / Fraction(fps))
    chance = np.random.default_rng(0)
    spans = pairwise(media.starts)
    runs = [np.arange(a + chance.uniform(0, period), b, period).astype(np.int64) for a, b in spans]
    times = np.concatenate(runs)
    opening = np.full(len(times), 0.1, np.float32)
    bilabials = np.isin(voice.index.features[:, 0], [PHONE_NUMBERS["P"], PHONE_NUMBERS["M"]])
    opening[times.searchsorted(voice.index.bounds[:-1:2][bilabials])] = opening[0] = 0
    media.pictures = SimpleNamespace(
        fps=Fraction(fps),
        size=(128, 16),
        times=times,
        first_frames=np.cumsum([0, *map(len, runs)]),
        opening=opening,
        rest=0,
    )
    return Voice(replace(voice.stored, media=media), voice.index)
