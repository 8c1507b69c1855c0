"""The formats that can be written. Naming one does not load the codecs."""

from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from avtts.errors import AvttsError

Samples = NDArray[np.float32]


class Audio(Protocol):
    """An array of samples, or anything that is sliced as one."""

    def __len__(self) -> int: ...

    def __getitem__(self, span: slice, /) -> NDArray[np.float32]: ...


class Screen(NamedTuple):
    """The shape of a video."""

    width: int
    height: int
    fps: Fraction
    transparent: bool = False
    """Whether the rows of an alpha plane follow those of each yuv420p picture."""
    still_rows: int = 0
    """Those at the top that change only where a chapter starts, as a slide does."""


class Format(NamedTuple):
    container: str
    sound_codec: str
    picture_codec: str | None = None
    flags: str | None = None
    live: float = 0
    """If frames are to come out at once, at some cost in size: the seconds of each fragment."""
    sample_rate: int | None = None
    """The rate to convert to, if the format cannot say which it has."""
    fine: bool = False
    """Whether H.264 keeps the smallest movements of the lips, at over twice the size."""

    @property
    def streamed(self) -> "Format | None":
        """The form that can be sent as it is made. Some headers must give the length."""
        if self.container == "mp4" and self.picture_codec and not self.live:
            return FORMATS["fragmented-mp4"]
        return None if self.container in ("wav", "flac", "mov", "ipod") else self

    def codec_for(self, transparent: bool) -> str | None:
        """The codec of pictures that are transparent, or are not."""
        if not (transparent and self.picture_codec):
            return self.picture_codec
        if self.container not in _TRANSPARENT_CODECS:
            raise AvttsError(
                "An MP4 cannot be transparent. Write a .webm or a .mov, or give another backdrop."
            )
        return _TRANSPARENT_CODECS[self.container]


_TRANSPARENT_CODECS = {"webm": "libvpx-vp9", "mov": "prores_aw"}

FORMATS = {
    "mp4": Format("mp4", "aac", "libx264", "+faststart"),
    "fragmented-mp4": Format(
        "mp4", "aac", "libx264", "+delay_moov+default_base_moof+frag_keyframe", live=0.12
    ),
    "webm": Format("webm", "libopus", "libvpx-vp9"),
    "mov": Format("mov", "pcm_s16le", "libx264", "+faststart"),
    "m4a": Format("ipod", "aac", flags="+faststart"),
    "ogg": Format("ogg", "libopus"),
    "flac": Format("flac", "flac"),
    "mp3": Format("mp3", "libmp3lame"),
    "opus": Format("ogg", "libopus"),
    "aac": Format("adts", "aac"),
    "wav": Format("wav", "pcm_s16le"),
    "pcm": Format("s16le", "pcm_s16le", sample_rate=24000),
}
FINE_MP4 = FORMATS["mp4"]._replace(fine=True)
"""For experiments."""
LIVE_MP4 = FORMATS["fragmented-mp4"]._replace(
    flags="+delay_moov+default_base_moof+frag_keyframe+skip_trailer", live=0.04, sample_rate=48000
)
"""For an endless stream. A fragment holds about a frame, and no index grows. AAC's delay is
a number of samples, so a high rate shortens it."""
