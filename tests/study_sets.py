"""Tiny stand-ins for the folders of `avtts testset` and `avtts stimuli`."""

import json
from itertools import product

import av
import numpy as np

from avtts.lab.study.listening import GROUPS
from avtts.tables import write_table


def write_clip(path, grey, frames=3, size=(64, 48)):
    """A short silent video of one shade, by which a test can tell what a page is showing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as file:
        options = {"preset": "ultrafast", "threads": "1"}
        stream = file.add_stream("libx264", 25, options, width=size[0], height=size[1])
        frame = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), grey, np.uint8))
        for frame.pts in range(frames):
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def grey_of(group):
    """ORI is 50, MUL 100, and so on: fifty times the rating that tests give the group."""
    return 50 * (1 + list(GROUPS).index(group))


def write_test_set(folder, sentences):
    rows = []
    for number, group in product(range(sentences), GROUPS):
        path = f"{group}/take{number}.mp4"
        write_clip(folder / path, grey_of(group), frames=2 + (group == "ORI"))
        rows.append([f"take{number}", group, "Some words.", path])
    write_table(folder / "manifest.csv", ["name", "group", "text", "path"], rows)
    return folder


def write_stimuli(folder, settings, rows, **clip):
    for number in range(len(rows)):
        write_clip(folder / f"{number}.mp4", 50 * (1 + number % 5), **clip)
    rows = [{"file": f"{number}.mp4", **row} for number, row in enumerate(rows)]
    write_table(folder / "conditions.csv", list(rows[0]), rows)
    (folder / "stimuli.json").write_text(json.dumps({"format": 1, **settings}))
    return folder


def write_mcgurk(folder, **clip):
    noise = {"auditory_noise": 3, "visual_noise": 0}
    rows = [
        {"auditory": "ba", "visual": "ga", **noise, "asynchrony": -500},
        {"auditory": "", "visual": "da", **noise, "asynchrony": 0},
    ]
    return write_stimuli(folder, {"kind": "mcgurk", "choices": ["ba", "da", "ga"]}, rows, **clip)


def write_ventriloquism(folder, places=(-9,)):
    settings = {
        "kind": "ventriloquism",
        "choices": [-9, 0, 9],
        "screen_width_cm": 50,
        "distance_cm": 60,
    }
    rows = [
        {"condition": "word", "auditory": place, "visual": 9, "report": report}
        for report, place in product(["auditory", "visual"], places)
    ]
    return write_stimuli(folder, settings, rows, size=(160, 40))
