"""Written files, read back as a player would."""

import av
import numpy as np


def pictures(path, format="rgb24"):
    """Every frame. Only libvpx decodes a WebM's alpha."""
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        decoder = stream.codec_context
        if decoder.name == "vp9":
            decoder = av.CodecContext.create("libvpx-vp9", "r")
        for packet in file.demux(stream):
            yield from (frame.to_ndarray(format=format) for frame in decoder.decode(packet))


def sound(path):
    """Mono samples from time zero, and their rate."""
    with av.open(str(path)) as file:
        mono = av.AudioResampler("flt", "mono")
        frames = [out for frame in file.decode(audio=0) for out in mono.resample(frame)]
        return np.concatenate([f.to_ndarray()[0] for f in frames]), frames[0].sample_rate


def codecs(path):
    with av.open(path if hasattr(path, "read") else str(path)) as file:
        return [s.codec_context.codec.canonical_name for s in file.streams if s.type != "data"]


def chapters(path):
    """Each one's title and start."""
    with av.open(str(path)) as file:
        return [
            (c["metadata"]["title"], float(c["start"] * c["time_base"])) for c in file.chapters()
        ]
