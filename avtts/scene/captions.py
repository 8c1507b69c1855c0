"""Subtitles, drawn as white text on a dark box."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw

from avtts.media.colour import planes, to_yuv
from avtts.media.fonts import font
from avtts.scene.composition import Area, Overlay
from avtts.scene.layout import Band
from avtts.timeline import Timeline

_BOX, _INK = (20, 20, 20), (255, 255, 255)
_LINE, _PADDING, _MARGIN = 1.25, 0.45, 0.45
"""Ems: from line to line, beside the text, and under the box."""


def caption_overlays(timeline: Timeline, band: Band) -> Iterator[Overlay | None]:
    """For each frame, the cue that shows at its middle."""
    drawn = [(cue, _drawn(cue.text, band)) for cue in timeline.cues]
    for frame in range(timeline.frame_count):
        time = (frame + 0.5) / float(timeline.clock.fps)
        yield next((overlay for cue, overlay in drawn if cue.start <= time < cue.end), None)


def _drawn(text: str, band: Band) -> Overlay:
    lines, em, room = text.splitlines(), band.font_pixels, band.box
    longest = max(map(font(em).getlength, lines))
    shrink = min((room.width - 2 * _PADDING * em) / max(longest, 1), 1)
    width = min(2 * round(longest * shrink / 2 + _PADDING * em), room.width)
    height = 2 * round((len(lines) * _LINE + 0.35) * em / 2)
    image = Image.new("RGB", (width, height), _BOX)
    for number, line in enumerate(lines):
        middle = width / 2, height / 2 + (number - (len(lines) - 1) / 2) * _LINE * em
        ImageDraw.Draw(image).text(middle, line, _INK, font(int(em * shrink)), anchor="mm")
    left = room.left + (room.width - width) // 4 * 2
    top = room.bottom - height - 2 * round(_MARGIN * em / 2)
    return Overlay(Area(left, top, width, height), planes(to_yuv(np.asarray(image))))
