"""Write pictures as the kinds of file that people record, and small picture stores from them."""

from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

from avtts.building.framing import PictureFormat
from avtts.building.mouths import track_mouths
from avtts.building.pictures import PictureWriter
from avtts.media.decode_pictures import read_frames
from avtts.store.pictures import Pictures

RATE = 16000
OPTIONS = {
    "libx264": {"crf": "12", "preset": "ultrafast", "bf": "2", "g": "25"},
    "libvpx": {"crf": "6", "b": "5M", "deadline": "realtime", "cpu-used": "8"},
    "libvpx-vp9": {"crf": "10", "deadline": "realtime", "cpu-used": "8"},
}


def write_clip(
    path,
    images,
    fps=25,
    times=None,
    codec="libx264",
    options=None,
    container=None,
    muxing=None,
    pixels="yuv420p",
    matrix="ITU709",
    levels="MPEG",
    tagged=True,
    rotation=0,
    mirrored=False,
    pixel_shape=None,
    transfer=None,
    sound_start=None,
):
    """Write RGB images at `times` (or at `fps`), with silence from `sound_start` if it is given."""
    base = Fraction(1, 1000) if times is not None else 1 / Fraction(fps)
    times = np.arange(len(images)) / float(fps) if times is None else times
    with av.open(str(path), "w", format=container, options=muxing) as file:
        options = options or OPTIONS.get(codec, {"b": "20M"})
        stream = file.add_stream(codec, Fraction(fps), options=options)
        codec_context = stream.codec_context
        codec_context.height, codec_context.width = images[0].shape[:2]
        codec_context.pix_fmt = pixels
        context = stream.codec_context
        context.time_base, context.thread_count = base, 1
        if tagged:
            context.colorspace = {"ITU709": 1, "ITU601": 6, "BT2020": 9}[matrix]
            context.color_range = {"MPEG": 1, "JPEG": 2}[levels]
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        if transfer:
            context.color_trc, context.color_primaries = transfer, 9
        if pixel_shape:
            context.sample_aspect_ratio = pixel_shape
        if sound_start is not None:
            sound = file.add_stream("pcm_s16le", RATE, layout="mono")
            silence = np.zeros((1, int(RATE * times[-1])), np.int16)
            frame = av.AudioFrame.from_ndarray(silence, layout="mono")
            frame.sample_rate, frame.pts = RATE, round(sound_start * RATE)
            file.mux(sound.encode(frame))
        for image, time in zip(images, times, strict=True):
            kind = "rgb24" if image.dtype == np.uint8 else "rgb48le"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), kind).reformat(
                format=pixels, dst_colorspace=matrix, dst_color_range=levels, threads=1
            )
            frame.pts, frame.time_base = round(time / base), base
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def grid_clip(shared, name):
    return next((shared / "data/grid").glob(f"[co][lt]*/{name}.*"))  # clips or other-speakers


@cache
def grid_images(shared, name, first=0, last=75):
    frames = read_frames(grid_clip(shared, name), first / 25, last / 25)
    return [frame.rgb() for frame in frames]


def zoomed(image, zoom):
    method = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA
    return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=method)


def track(path, start=0.0, end=3.0, **choices):
    (result,) = track_mouths(path, [(start, end)], PictureFormat(**choices))
    return result


def write_pictures(folder, tracks, background=None, **choices):
    """Store (path, track) pairs as utterances that each get 10 s of the sample axis."""
    writer = PictureWriter(folder, PictureFormat(**choices), RATE)
    for number, (path, mouth) in enumerate(tracks):
        writer.add(mouth, range(10 * RATE * number, 10 * RATE * (number + 1)), path, 0.0)
    writer.finish(background)
    return Pictures(folder)
