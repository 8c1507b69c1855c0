"""Tone-map high dynamic range video, HLG or PQ as in ITU-R BT.2100, to ordinary BT.709 colour.

The planes stay at ten bits, and only the pixels of each crop are mapped.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from avtts.media.colour import to_yuv
from avtts.media.frames import HALF, Frame, resample, warp

PQ, HLG = 16, 18
"""The numbers of the transfer characteristics in ITU-T H.273."""
HDR_WHITE, SDR_WHITE = 203.0, 100.0
"""Nits of white paper by BT.2408, and in a picture that has nothing brighter than SDR can show."""
SDR_PEAK = 1.15 * SDR_WHITE
KNEE = 0.6
"""The share of white's light above which highlights are compressed."""
GAMMA = 2.4
"""Of an SDR display, by BT.1886."""
HLG_PEAK, HLG_GAMMA = 1000.0, 1.2
STEPS = 4095
"""Of the tables that stand for the curves."""
BT709_FROM_BT2020 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
BT709_LUMA = np.array([[0.2126, 0.7152, 0.0722]])


@dataclass(frozen=True, eq=False)
class HdrFrame(Frame):
    """Its planes hold ten bits, and `colour` makes R'G'B' of a quarter of their values."""

    transfer: int = HLG
    wide_gamut: bool = True
    peak: float = HLG_PEAK
    """Nits of the brightest part of the recording."""

    def crop_rgb(self, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        view = self.layout @ view
        views = view, HALF @ view, HALF @ view
        return self._mapped([warp(p, v, size) for p, v in zip(self.planes, views, strict=True)])

    def crop_luma(self, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        return cv2.cvtColor(self.crop_rgb(view, size), cv2.COLOR_RGB2GRAY)

    def crop(self, view: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        view = self.layout @ view
        chroma = (warp(plane, HALF @ view, size) for plane in self.planes[1:])
        return to_yuv(self._mapped([resample(self.planes[0], view, size), *chroma]))

    def brightest(self) -> float:
        """The luminance in nits that only a hundredth of the picture exceeds."""
        small = [cv2.resize(plane, (64, 64)) for plane in self.planes]
        return float(np.percentile(cv2.transform(self._nits(small), BT709_LUMA), 99))

    def _nits(self, yuv: list[np.ndarray]) -> np.ndarray:
        """(height, width, 3) light of the BT.709 primaries."""
        to_steps = self.colour[:3] * [0.25, 0.25, 0.25, 1] * STEPS / 255
        steps: np.ndarray = cv2.transform(cv2.merge(yuv), to_steps)
        light = _nits_table(self.transfer).take(steps, mode="clip")
        return cv2.transform(light, BT709_FROM_BT2020) if self.wide_gamut else light

    def _mapped(self, yuv: list[np.ndarray]) -> np.ndarray:
        top = max(self.peak, HDR_WHITE)
        steps = cv2.sqrt(np.maximum(self._nits(yuv), 0) * np.float32(STEPS**2 / top))
        return _tone_curve(self.peak).take(steps.astype(np.int32), mode="clip")


@cache
def _nits_table(transfer: int) -> np.ndarray:
    """The light of each step of the signal. HLG's gamma acts on each primary, as in FFmpeg."""
    signal = np.linspace(0, 1, STEPS + 1, dtype=np.float32)
    if transfer == HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return HLG_PEAK * np.where(signal <= 0.5, signal**2 / 3, bright) ** HLG_GAMMA
    power = signal ** (1 / 78.84375)
    return 10000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** 6.277395


@cache
def _tone_curve(peak: float) -> np.ndarray:
    """The 8-bit level for each step of the square root of the light."""
    white = SDR_WHITE if peak <= SDR_PEAK else HDR_WHITE
    light = np.linspace(0, 1, STEPS + 1) ** 2 * max(peak, HDR_WHITE) / white
    # Reinhard's curve above the knee: it starts at the same slope, and takes the peak to white.
    bend = 1 / (1 - KNEE) - 1 / (max(peak / HDR_WHITE, 1) - KNEE)
    excess = np.maximum(light - KNEE, 0)
    shown = np.minimum(light, KNEE) + excess / (1 + bend * excess)
    return np.rint(255 * shown.clip(0, 1) ** (1 / GAMMA)).astype(np.uint8)
