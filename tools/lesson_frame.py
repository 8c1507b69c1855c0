"""Make docs/lesson.jpg, the README's frame of the example deck's video.

python -m tools.lesson_frame
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import av

from avtts import present_deck

ROOT = Path(__file__).parents[1]
SLIDE, WORD = 4, "timeline"
"""The frame is of the middle of this word."""


def main() -> None:
    with TemporaryDirectory() as folder:
        video, marks = Path(folder, "lesson.mp4"), Path(folder, "lesson.json")
        deck = ROOT / "examples/how-avtts-works.md"
        present_deck(deck, video, marks=marks, captions=True, size="960x540")
        times = json.loads(marks.read_text())
        start = times["slides"][SLIDE - 1]["start"]
        word = next(w for w in times["words"] if w["start"] > start and w["word"] == WORD)
        with av.open(video) as file:
            frame = next(f for f in file.decode(video=0) if f.time > word["start"] + 0.15)
        frame.to_image().save(ROOT / "docs/lesson.jpg", quality=85, optimize=True)


if __name__ == "__main__":
    main()
