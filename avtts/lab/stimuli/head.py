"""Head-related impulse responses: how a sound from the left or the right reaches each ear.

Degrees are negative to the left, as everywhere in the lab. SOFA's azimuths run the other way.
"""

from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import fft, signal

from avtts.errors import AvttsError, require_extra
from avtts.lab.stimuli.clips import RATE

KEMAR = Path(__file__).with_name("kemar.npz")
"""The front half of the horizontal plane of Gardner and Martin's measurements: see NOTICE."""
WIDEST_GAP = 30.0
"""Degrees between two measurements that may be interpolated."""
HIGHEST = 10.0
"""Degrees of elevation that still count as level with the ears."""
MAX_VALUES = 200_000_000
"""In the part of a SOFA file that is read."""
LEAD = 64
"""Samples of a response that come before the sound arrives."""

_FINE = 16  # Delays are found to this fraction of a sample.
_SECTION_SECONDS = 0.02


class Head(NamedTuple):
    degrees: np.ndarray
    """(directions,) ascending."""
    responses: np.ndarray
    """(directions, 2, samples): the left ear, then the right."""
    delays: np.ndarray
    """(directions, 2) samples by which each response is to be delayed."""
    rate: float

    def towards(self, degrees: float) -> np.ndarray:
        """The responses (2, samples) at `RATE`. The sound reaches the head at sample `LEAD`."""
        after = int(self.degrees.searchsorted(degrees - 1e-3))
        exact = after < len(self.degrees) and self.degrees[after] < degrees + 1e-3
        pair = [after, after] if exact else [after - 1, after]
        if not exact and not (
            0 < after < len(self.degrees) and np.ptp(self.degrees[pair]) <= WIDEST_GAP
        ):
            raise AvttsError(
                f"The SOFA file has no measurements close to {degrees:g} degrees on both sides. "
                "Choose other positions, or another file."
            )
        share = 0.0 if exact else (degrees - self.degrees[pair[0]]) / np.ptp(self.degrees[pair])
        delays = self.delays[pair] - self.delays[pair].min()
        mixed = _between(self.responses[pair], delays, share)
        ratio = Fraction(RATE / self.rate).limit_denominator(1000)
        ears = signal.resample_poly(mixed, ratio.numerator, ratio.denominator, axis=1) / float(
            ratio
        )
        loud = np.abs(ears) >= 0.3 * np.abs(ears).max(axis=1, keepdims=True)
        return np.pad(ears, ((0, 0), (LEAD, 0)))[:, round(loud.argmax(axis=1).mean()) :]


def _between(responses: np.ndarray, delays: np.ndarray, share: float) -> np.ndarray:
    """Mix two directions' responses, each moved to the delay between theirs.

    Mixed as they are, they would cancel each other at high frequencies.
    """
    length = responses.shape[-1] + int(delays.max()) + 2 * LEAD
    size = 2 * fft.next_fast_len(length)
    turn = -2j * np.pi * fft.rfftfreq(size)
    first, second = fft.rfft(responses, size) * np.exp(turn * (delays[..., None] + LEAD))
    peaks = fft.irfft(second * first.conj(), size * _FINE).argmax(axis=1, keepdims=True) / _FINE
    lags = (peaks + size / 2) % size - size / 2
    mixed = ((1 - share) * first + share * second * np.exp(-turn * lags)) * np.exp(
        turn * lags * share
    )
    return fft.irfft(mixed, size)[:, :length]


def default_head() -> Head:
    with np.load(KEMAR) as stored:
        return Head(stored["degrees"], stored["responses"], stored["delays"], float(stored["rate"]))


def read_sofa(path: Path, metres: float) -> Head:
    """The level directions of a SOFA file, measured at the distance that is nearest to `metres`."""
    require_extra("sofa", "h5py")
    import h5py

    if not path.is_file():
        raise AvttsError(f"There is no file {path}. Check the name.")
    try:
        with h5py.File(path, "r") as file:
            head = _head(file, metres)
        if head.responses.ndim != 3 or head.responses.shape[1] != 2:
            raise ValueError("it does not hold one response for each of two ears")
        sound = np.isfinite(head.responses).all() and head.responses.any(axis=-1).all()
        if not (sound and 8000 <= head.rate <= 768_000 and np.ptp(head.delays) < head.rate):
            raise ValueError("its responses, delays or sample rate make no sense")
    except (OSError, KeyError, IndexError, ValueError) as error:
        reason = error if type(error) is ValueError else "it is damaged, or of another kind"
        raise AvttsError(
            f"Cannot use {path}: {reason}. Give a SOFA file of head-related responses."
        ) from None
    return head


def _head(file: Any, metres: float) -> Head:
    source = _points(file["SourcePosition"]) - _points(file["ListenerPosition"])
    source, view = np.broadcast_arrays(source, _points(file["ListenerView"]))
    degrees = -np.angle((source[:, :2] @ [1, 1j]) / (view[:, :2] @ [1, 1j]), deg=True).round(3)
    distance = np.linalg.norm(source, axis=1)
    height = np.abs(np.degrees(np.arcsin(source[:, 2] / distance)))
    level = height <= min(height.min() + 1, HIGHEST)
    if not level.any():
        raise ValueError("it has no directions that are level with the ears")
    nearest = distance[level][np.abs(distance[level] - metres).argmin()]
    rows = np.flatnonzero(level & (np.abs(distance - nearest) <= 0.05 * nearest))
    responses, rate = _responses(file, rows)
    delays = file["Data.Delay"][:] if "Data.Delay" in file else np.zeros(2)
    delays = np.broadcast_to(np.reshape(delays, (-1, 2)), (len(source), 2))[rows]
    degrees, order = np.unique(degrees[rows], return_index=True)
    return Head(degrees + 0.0, responses[order], delays[order], rate)


def _points(variable: Any) -> np.ndarray:
    """A SOFA position or direction as (count, 3): ahead, to the left, and up."""
    points = variable[:].reshape(-1, 3)
    if np.asarray(variable.attrs.get("Type", "")).astype(str).item().lower() != "spherical":
        return points
    azimuth, elevation = np.radians(points[:, :2].T)
    across = np.cos(elevation)
    unit = [across * np.cos(azimuth), across * np.sin(azimuth), np.sin(elevation)]
    return np.transpose(unit) * points[:, 2:]


def _responses(file: Any, rows: np.ndarray) -> tuple[np.ndarray, float]:
    """Impulse responses and their rate, from any of SOFA's three ways to store a filter."""

    def read(name: str) -> np.ndarray:
        if file[name].size // len(file[name]) * len(rows) > MAX_VALUES:
            raise ValueError(f"its level directions hold over {MAX_VALUES:,} values, the limit")
        return np.squeeze(values := file[name][rows], tuple(_spare_axes(values)))

    if "Data.Real" in file:
        spectra, hertz = read("Data.Real") + 1j * read("Data.Imag"), file["N"][:]
        bins = hertz / (hertz[-1] - hertz[-2])
        if not np.allclose(bins, np.arange(len(bins)) + (hertz[0] > 0), atol=0.01):
            raise ValueError("its frequencies are not evenly spaced from zero")
        return fft.irfft(np.pad(spectra, ((0, 0), (0, 0), (int(hertz[0] > 0), 0)))), 2 * hertz[-1]
    rate = float(file["Data.SamplingRate"][:].flat[0])
    if "Data.SOS" not in file:
        return read("Data.IR"), rate
    impulse = signal.unit_impulse(round(_SECTION_SECONDS * min(rate, 768_000)))
    sections = read("Data.SOS")
    sections = sections.reshape(*sections.shape[:2], -1, 6)
    sections = sections / sections[..., 3:4]
    return np.array([[signal.sosfilt(ear, impulse) for ear in ears] for ears in sections]), rate


def _spare_axes(values: np.ndarray) -> list[int]:
    """The axis of emitters, if a file has one with a single emitter on it."""
    return [axis for axis in range(2, values.ndim) if values.shape[axis] == 1]
