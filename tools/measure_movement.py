"""Speak a text into an MP4, track the file, and print how its head, eyes and lips move.

    python -m tools.measure_movement TEXT.txt [--voice VOICE] [--face PHOTO] [--head still]

The text should last 90 s or more. The exit status is 1 if a moving head misses a target.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from avtts import Voice
from avtts.lab.evaluation.lips import lip_targets
from tools.head_movement import score_movement, track_head


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--voice")
    parser.add_argument("--face")
    parser.add_argument("--head", choices=["moving", "still"], default="moving")
    parser.add_argument("-o", "--output", type=Path, help="Keep the video here.")
    given = parser.parse_args()
    text = given.text.read_text(encoding="utf-8")
    speech = Voice.load(given.voice).say(text, face=given.face, head=given.head)
    with TemporaryDirectory() as folder:
        speech.save(path := given.output or Path(folder, "speech.mp4"))
        movement, lips = score_movement(track_head(path), speech), lip_targets(path, speech.phones)
    missed = lips.missed + (movement.missed if given.head == "moving" else [])
    print(f"{'seconds':16} {speech.duration:.1f}")
    for name, value in (movement._asdict() | lips._asdict()).items():
        print(f"{name:16} {value:.3f}", "MISSED" * (name in missed))
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
