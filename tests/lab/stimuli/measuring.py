"""What a player would show, decoded without avtts, and measurements of it."""

import csv
from typing import NamedTuple

import av
import numpy as np
from scipy import signal

RATE = 48_000


class Played(NamedTuple):
    sound: np.ndarray  # (channels, samples), from the moment of the first frame
    luma: np.ndarray  # (frames, height, width)
    fps: float


def play(path):
    with av.open(str(path)) as file:
        pictures = list(file.decode(video=0))
    with av.open(str(path)) as file:
        sound = list(file.decode(audio=0))
    samples = np.hstack([frame.to_ndarray() for frame in sound]).astype(float)
    samples = signal.resample_poly(samples, RATE, sound[0].sample_rate, axis=1)
    late = round((sound[0].time - pictures[0].time) * RATE)
    luma = np.array([frame.to_ndarray(format="yuv420p")[: frame.height] for frame in pictures])
    fps = (len(pictures) - 1) / (pictures[-1].time - pictures[0].time)
    return Played(np.pad(samples, ((0, 0), (max(late, 0), 0)))[:, max(-late, 0) :], luma, fps)


def table(folder, name="conditions.csv"):
    with (folder / name).open(newline="") as file:
        return list(csv.DictReader(file))


def sound_delay(sound, source):
    """Samples by which `source` comes later in `sound`. Both are whitened, to see past noise."""
    _, power = signal.welch(sound, nperseg=512)
    white = np.fft.fftshift(np.fft.irfft((power + 1e-4 * power.max()) ** -0.5))
    sound, source = (signal.fftconvolve(each, white) for each in (sound, source))
    return int(signal.correlate(sound, source).argmax()) - len(source) + 1


def delayed(source, delay, length):
    return np.pad(source, (max(delay, 0), length))[max(-delay, 0) :][:length]


def held(luma, delay, count):
    return luma[(np.arange(count) - delay).clip(0, len(luma) - 1)].astype(np.float32)


def picture_delay(luma, source):
    """Frames by which the movements of `source` come later in `luma`."""
    moves = np.diff(luma.astype(np.float32), axis=0).reshape(len(luma) - 1, -1)
    originals = np.diff(source.astype(np.float32), axis=0).reshape(len(source) - 1, -1)
    likeness = moves @ originals.T
    return max(range(-len(source), len(luma)), key=lambda delay: likeness.trace(-delay))


def decibels(one, other):
    return 10 * np.log10(np.mean(np.square(one)) / np.mean(np.square(other)))


def ear_differences(ears):
    """By how many dB the right ear is louder, and by how many microseconds it is earlier."""
    left, right = signal.sosfilt(signal.butter(4, 1500, fs=RATE, output="sos"), ears)
    fine = signal.resample_poly(signal.correlate(left, right)[len(left) - 101 :][:201], 16, 1)
    return decibels(ears[1], ears[0]), (fine.argmax() / 16 - 100) / RATE * 1e6
