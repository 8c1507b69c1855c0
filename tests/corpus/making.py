"""Write sound and video files of many kinds, for tests."""

from fractions import Fraction

import av
import numpy as np

from avtts.media.decode_sound import resample

RATE = 16000


def write(
    path,
    samples,
    codec="pcm_s16le",
    rate=RATE,
    *,
    gains=(1,),
    video=None,
    delay=0.0,
    hole=None,
    **options,
):
    """Write 16 kHz `samples` (None for no sound), beside grey pictures if `video` names a codec.

    The sound starts `delay` seconds after the pictures, and lacks the seconds of `hole`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    seconds = options.pop("seconds", None) or len(samples) / RATE
    with av.open(str(path), "w", **options) as container:
        packets = []
        if video:
            pictures = container.add_stream(video, 25, width=64, height=48, pix_fmt="yuv420p")
            for number in range(round(seconds * 25)):
                frame = av.VideoFrame.from_ndarray(np.full((72, 64), 128, np.uint8), "yuv420p")
                frame.pts, frame.time_base = number, Fraction(1, 25)
                packets += pictures.encode(frame)
            packets += pictures.encode()
        if samples is not None:
            layout = "mono" if len(gains) == 1 else "stereo"
            sound = container.add_stream(codec, rate, layout=layout)
            channels = np.outer(gains, resample(samples, RATE, rate)).astype(np.float32)
            for first in range(0, channels.shape[1], rate // 50):
                part = channels[:, first : first + rate // 50].copy()
                frame = av.AudioFrame.from_ndarray(part, "fltp", layout)
                frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
                frame.pts = first + round(delay * rate)
                packets += [
                    p
                    for p in sound.encode(frame)
                    if not (hole and hole[0] <= p.pts * p.time_base < hole[1])
                ]
            packets += sound.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def vowel(seconds=1.0, f0=120.0):
    """Pulses at `f0` (one number, or one a sample) through two resonances, and their places."""
    cycles = np.cumsum(np.broadcast_to(f0, round(seconds * RATE))) / RATE
    pulses = np.diff(np.floor(cycles), prepend=0)
    time = np.arange(400) / RATE
    ring = sum(
        np.exp(-decay * time) * np.sin(2 * np.pi * f * time)
        for f, decay in ((500, 300), (1500, 400))
    )
    return (0.1 * np.convolve(pulses, ring)[: len(pulses)]).astype(np.float32), np.flatnonzero(
        pulses
    )


def syllable(seconds=1.0):
    """A vowel that swells and fades: neither silent nor clipped."""
    samples, _ = vowel(seconds)
    return samples * np.hanning(len(samples)).astype(np.float32) ** 4


def in_noise(samples, ratio):
    """Speech at half its level, with pink noise `ratio` decibels below it."""
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(len(samples)))
    pink = spectrum / np.sqrt(np.fft.rfftfreq(len(samples), 1 / RATE).clip(100))
    noise = np.fft.irfft(pink, len(samples))
    power = samples[: len(samples) // 160 * 160].reshape(-1, 160).var(axis=1)
    gain = np.sqrt(power[power > power.max() / 300].mean() / noise.var()) / 10 ** (ratio / 20)
    return ((samples + gain * noise) / 2).astype(np.float32)


def word_starts(stretch):
    """When each word starts, in the recording's seconds."""
    place, starts = 1, []
    for phrase in stretch.alignment.phrases:
        for word in phrase.words:
            starts.append(stretch.start + stretch.alignment.bounds[place])
            place += len(word.phones)
        place += phrase.pause != 0
    return np.array(starts)
