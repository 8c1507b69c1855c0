"""The pictures on a voice's page."""

from collections import defaultdict

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from avtts.geometry import INNER, OUTER
from avtts.inspection.summary import RARE, Summary
from avtts.pages import COLOURS
from avtts_frontend.phones import PHONES, viseme

EXAMPLES = 6
"""Mouths on the sheet for each viseme, from all through the voice."""
SHEET_VISEMES = ("sil", "PP", "FF", "TH", "SS", "ih", "E", "aa", "oh", "ou")
TILE = 128
TILE_CORNER, TILE_SIDE = -0.5 + 0.42j, 1.0
"""The square of face space that a tile shows."""


def phone_plot(summary: Summary) -> Figure:
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    axes = figure.subplots()
    phones = sorted(summary.phones, key=lambda phone: -summary.phones[phone])
    counts = [summary.phones[phone] for phone in phones]
    axes.bar(phones, counts, color=[COLOURS[count < RARE] for count in counts])
    axes.set(yscale="log", ylim=(0.7, None), xlim=(-0.7, len(phones) - 0.3), ylabel="Examples")
    axes.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    axes.tick_params("x", labelsize=8, length=0)
    for label, count in zip(axes.get_xticklabels(), counts, strict=True):
        label.set_color(COLOURS[1] if count < RARE else "black")
    return figure


def diphone_plot(summary: Summary) -> Figure:
    figure = Figure(figsize=(9, 7.6), layout="constrained")
    axes = figure.subplots()
    counts = np.array([[summary.diphones[first, second] for second in PHONES] for first in PHONES])
    blues = ListedColormap(colormaps["Blues"](np.linspace(0.25, 1, 64)))
    image = axes.imshow(counts, cmap=blues, norm=LogNorm(1, max(10, counts.max())))
    bar = figure.colorbar(image, shrink=0.6, label="Examples (white: none)", format="{x:g}")
    bar.minorticks_off()
    axes.set_xticks(range(len(PHONES)), PHONES, rotation=90)
    axes.set_yticks(range(len(PHONES)), PHONES)
    axes.tick_params(labelsize=8, length=0)
    axes.set(xlabel="Second phone", ylabel="First phone")
    return figure


def mouth_sheet(summary: Summary) -> Figure:
    """The mouth in the middle of phones, as the voice draws it, with the lips that were tracked."""
    import cv2

    from avtts.face.renderer import FrameRenderer
    from avtts.media.colour import to_rgb

    pictures = summary.voice.media.pictures
    assert pictures is not None
    face, frames = FrameRenderer(pictures), _frames_by_viseme(summary)
    shown = [name for name in SHEET_VISEMES if frames[name]]
    scale, shift = face.pose
    step, corner = scale * TILE_SIDE / TILE, scale * TILE_CORNER + shift
    view = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    sheet = np.full((EXAMPLES, TILE, len(shown), TILE, 3), 255, np.uint8)
    lips = []
    for column, name in enumerate(shown):
        spread = np.unique(np.linspace(0, len(frames[name]) - 1, EXAMPLES).round().astype(int))
        for row, frame in enumerate(np.array(frames[name])[spread].tolist()):
            picture = to_rgb(face.draw(0, [(frame, 1.0)]))
            flags = cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC
            sheet[row, :, column] = cv2.warpAffine(picture, view, (TILE, TILE), flags=flags)
            mesh = ((pictures.mesh(frame) - TILE_CORNER) / TILE_SIDE + complex(column, row)) * TILE
            lips += [np.c_[mesh[lip].real, mesh[lip].imag] for lip in (OUTER, INNER)]
    figure = Figure(figsize=(0.9 * len(shown), 0.9 * EXAMPLES + 0.3), layout="constrained")
    axes = figure.subplots()
    axes.imshow(sheet.reshape(EXAMPLES * TILE, -1, 3))
    axes.add_collection(PolyCollection(lips, facecolors="none", edgecolors="#7dffb0", lw=0.4))
    axes.set_xticks((np.arange(len(shown)) + 0.5) * TILE, shown)
    axes.tick_params(labeltop=True, labelbottom=False, labelleft=False, length=0)
    axes.set_frame_on(False)
    return figure


def _frames_by_viseme(summary: Summary) -> dict[str, list[int]]:
    """The tracked frame nearest to the middle of each phone."""
    media, pictures = summary.voice.media, summary.voice.media.pictures
    assert pictures is not None
    frames = defaultdict(list)
    half_frame = 0.5 / float(pictures.fps)
    for start, (_, alignment) in zip(media.starts, summary.utterances, strict=False):
        middles = (alignment.bounds[:-1] + alignment.bounds[1:]) / 2 - half_frame
        places = (start + middles * media.sample_rate).astype(pictures.times.dtype)
        nearest = pictures.times.searchsorted(places).clip(max=len(pictures.times) - 1)
        for phone, frame in zip(alignment.phones, nearest.tolist(), strict=True):
            if pictures.tracked[frame]:
                frames[viseme(phone)].append(frame)
    return frames
