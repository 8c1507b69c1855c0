"""The texts of readings.txt and lessons.txt, each with its reading."""

from pathlib import Path

CASES = [
    line.replace(line_break, "\n").rsplit(" => ", 1)
    for name, line_break in (("readings.txt", "\\n"), ("lessons.txt", "⏎"))
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()
    if " => " in line
]
