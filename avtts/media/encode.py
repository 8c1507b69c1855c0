"""Encoding of speech, with or without pictures, as it is made."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace
from numpy.typing import NDArray

from avtts.media.banded import KEY_SECONDS, BandedEncoder, band_top, slide_options
from avtts.media.formats import Audio, Format, Screen
from avtts.media.h264 import frame_planes
from avtts.media.pcm import SYNTHETIC, to_pcm
from avtts.media.soundtrack import SoundLayer, Soundtrack

_BT709 = 1
_MILLISECOND = Fraction(1, 1000)
_SOUND_SECONDS = 1
"""Sound is encoded this far ahead of the pictures, so that the two stay interleaved."""


_OPTIONS = {
    "aac": {"aac_coder": "fast", "b": "80k"},
    "libopus": {"b": "96k"},  # At 64k its error takes true peaks over -1 dB.
    "libmp3lame": {"b": "96k"},
    "libx264": {
        "preset": "ultrafast",
        "qp": "18",
        "b_qfactor": "1.8",  # B-frames are coarser: most of each is its neighbours, moved.
        # A talking head has no cuts, fades or fast movement, so searching or looking ahead for
        # them only costs time. It does move by parts of a pixel.
        "x264-params": "subme=1:deblock=0,0:b-pyramid=0",
        "bf": "5",
    },
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "24", "b": "0", "row-mt": "1"},
    "prores_aw": {"profile": "4"},  # 4444
}
_LIVE_PICTURES = {"qp": "23", "bf": "0", "tune": "zerolatency", "threads": "1"}
_SMALL_PICTURES, _MOST_SMALL = {"threads": "1"}, 640 * 480
"""Up to so many pixels, one thread keeps up with the drawing, and more cost a quarter more."""
_FINE_PICTURES = {"qp": "16", "b_qfactor": "1.2", "bf": "3"}
_TRANSPARENT_PIXELS = {"libvpx-vp9": "yuva420p", "prores_aw": "yuva444p10le"}


class Encoder:
    """Writes one file or stream. Leaving its `with` block normally completes it.

    Without a sample rate it is given no sound, but may have a `soundtrack` under its pictures.
    """

    def __init__(
        self,
        target: Path | BinaryIO,
        format: Format,
        sample_rate: int | None,
        screen: Screen | None = None,
        *,
        channels: int = 1,
        comment: str = SYNTHETIC,
        soundtrack: Soundtrack | None = None,
    ) -> None:
        options = {"fflags": "+bitexact"} | ({"movflags": format.flags} if format.flags else {})
        if format.live:
            options |= {"frag_duration": str(round(format.live * 1e6)), "flush_packets": "1"}
            # With an edit list, Firefox loses all frames from the second fragment to a key frame.
            options |= {"use_editlist": "0"}
        self._live = bool(format.live)
        options |= {"write_id3v2": "1"} if format.container == "adts" else {}  # For the comment.
        name = str(target.resolve()) if isinstance(target, Path) else target
        self._file = av.open(name, "w", format.container, options=options)
        self._file.metadata["comment"] = comment
        self._pictures = None
        if screen and (codec := format.codec_for(screen.transparent)):
            self._pictures = self._add_pictures(codec, screen, format)
        self._layout = "mono" if channels == 1 else "stereo"
        self._sound = self._add_sound(format, sample_rate) if sample_rate else None
        self._layer = soundtrack and SoundLayer(self._file, format, soundtrack)
        self._sample_rate = sample_rate or 1
        self._samples = self._frames = self._last_key = 0
        self._chapters: dict[int, str] = {}
        """Titles, by their first frames, or by their first samples if there are no pictures."""

    def _add_sound(self, format: Format, sample_rate: int) -> av.AudioStream:
        sound = self._file.add_stream(
            format.sound_codec,
            format.sample_rate or sample_rate,
            dict(_OPTIONS.get(format.sound_codec, {})),
        )
        assert isinstance(sound, av.AudioStream)
        sound.codec_context.layout = self._layout
        if format.sound_codec == "flac":
            sound.codec_context.format = "s16"
        return sound

    def _add_pictures(self, codec: str, screen: Screen, format: Format) -> av.VideoStream:
        options = _OPTIONS[codec] | (_LIVE_PICTURES if format.live else {})
        options |= _FINE_PICTURES if format.fine else {}
        if codec == "libx264" and screen.width * screen.height <= _MOST_SMALL:
            options |= _SMALL_PICTURES
        if slides := screen.still_rows > 0 and codec == "libx264":
            options = slide_options(screen)
        pixels = _TRANSPARENT_PIXELS[codec] if screen.transparent else "yuv420p"
        stream = self._file.add_stream(codec, screen.fps, options)
        assert isinstance(stream, av.VideoStream)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = screen.width, screen.height, pixels
        context.thread_type = "FRAME"
        context.color_range, context.colorspace = ColorRange.MPEG, Colorspace.ITU709
        context.color_primaries = context.color_trc = _BT709
        self._screen, self._fps = screen, screen.fps
        self._has_band = slides and band_top(screen) > 0
        return stream

    def __enter__(self) -> "Encoder":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None:
                self._write_chapters()
                if self._layer:
                    self._layer.lay_until(math.inf)
                for stream in (self._pictures, self._sound):
                    if stream is not None:
                        self._file.mux(stream.encode())
        finally:
            self._file.close()

    def begin_chapter(self, title: str) -> None:
        """It starts with what is written next, on a key frame."""
        self._chapters[self._frames if self._pictures else self._samples] = title

    def _write_chapters(self) -> None:
        """MP4, MOV and WebM take them after all else."""
        end, rate = (
            (self._frames, self._fps) if self._pictures else (self._samples, self._sample_rate)
        )
        ticks = [round(start * 1000 / rate) for start in (*self._chapters, end)]
        self._file.set_chapters(
            [
                {
                    "id": n + 1,
                    "start": ticks[n],
                    "end": ticks[n + 1],
                    "time_base": _MILLISECOND,
                    "metadata": {"title": title},
                }
                for n, title in enumerate(self._chapters.values())
            ]
        )

    def write(self, samples: NDArray[np.float32], frames: Iterable[NDArray[np.uint8]] = ()) -> None:
        """Add `samples`, (count,) or (count, channels), and their yuv420p frames."""
        for _ in self.steps(samples, frames):
            pass

    def steps(self, samples: Audio, frames: Iterable[NDArray[np.uint8]]) -> Iterator[None]:
        """Do what `write` does, with a stop after each frame, or each second of sound alone."""
        step = _SOUND_SECONDS * self._sample_rate
        pieces = (samples[start : start + step] for start in range(0, len(samples), step))
        if self._pictures is not None:
            for planes in frames:
                if self._frames * self._sample_rate >= self._samples * self._fps:
                    self._write_sound(next(pieces, samples[:0]))
                if self._layer:
                    self._layer.lay_until(math.ceil(self._frames / self._fps))
                self._write_picture(self._pictures, planes)
                yield
        for piece in pieces:
            self._write_sound(piece)
            yield

    def _write_picture(self, stream: av.VideoStream, picture: NDArray[np.uint8]) -> None:
        number = self._frames
        overdue = self._screen.still_rows and number - self._last_key >= KEY_SECONDS * self._fps
        if key := bool(number == 0 or number in self._chapters or overdue):
            self._last_key = number
        if self._has_band:
            self._file.mux(self._banded.encode(picture, number, key))
        else:
            frame = _video_frame(picture, self._screen)
            frame.pts, frame.time_base = number, 1 / self._fps
            frame.pict_type = PictureType.I if key else PictureType.NONE
            self._file.mux(stream.encode(frame))
        self._frames += 1

    @cached_property
    def _banded(self) -> BandedEncoder:
        assert self._pictures
        self._file.start_encoding()
        return BandedEncoder(self._pictures, self._screen)

    def _write_sound(self, samples: NDArray[np.float32]) -> None:
        if len(samples) and self._sound is not None:
            frame = av.AudioFrame.from_ndarray(to_pcm(samples).reshape(1, -1), "s16", self._layout)
            frame.sample_rate, frame.pts = self._sample_rate, self._samples
            frame.time_base = Fraction(1, self._sample_rate)
            packets = self._sound.encode(frame)
            if self._live:  # No edit list hides AAC's lead-in, which would delay all that follows.
                packets = [packet for packet in packets if (packet.pts or 0) >= 0]
            if self._sound.codec_context.name == "libmp3lame":
                packets = list(map(_with_whole_lead_in, packets))
            self._file.mux(packets)
            self._samples += len(samples)


def _with_whole_lead_in(packet: av.Packet) -> av.Packet:
    """The FFmpeg of PyAV 19.2 marks too few of an MP3's first samples to skip, so it plays late."""
    if (lead_in := -(packet.pts or 0)) > 0:
        skip = packet.get_sidedata("skip_samples")
        if marked := bytes(skip):
            skip.update(lead_in.to_bytes(4, "little") + marked[4:])
            packet.set_sidedata(skip)
    return packet


def _video_frame(picture: NDArray[np.uint8], screen: Screen) -> av.VideoFrame:
    if not screen.transparent:
        return av.VideoFrame.from_numpy_buffer(picture, "yuv420p")
    frame, start = av.VideoFrame(screen.width, screen.height, "yuva420p"), 0
    frame.color_range, frame.colorspace = ColorRange.MPEG, Colorspace.ITU709
    frame.color_primaries = frame.color_trc = _BT709
    for plane in frame_planes(frame):
        plane[:] = picture.ravel()[start : (start := start + plane.size)].reshape(plane.shape)
    return frame
