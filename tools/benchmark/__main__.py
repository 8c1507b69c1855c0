"""Time avtts beside release 0.1.0 and other peers, and print each figure with its ratio and target.

    python -m tools.benchmark DATA WORK [--only SECTION ...]

DATA holds `arctic-slt/clips`, `grid/clips` and `text/harvard-sentences.txt`. WORK is for scratch
files. Use an idle Linux machine with flite and FFmpeg, and this environment:

    pip install -e ".[test]" "av<19" pocketsphinx && pip install --no-deps g2p-en  # for the release

The section `piper` also needs `pip install piper-tts huggingface_hub`.
"""

import argparse
from pathlib import Path

from tools.benchmark import build, commands, deck, live, memory, photo, server, speaking, text
from tools.benchmark.bench import CHECKOUT, Bench
from tools.benchmark.table import HEADER, record

USUAL = {
    "video": speaking.video,
    "cold": speaking.cold,
    "sound": speaking.sound,
    "dub": speaking.dub,
    "build": build.rows,
    "server": server.first_bytes,
    "deck": deck.rows,
    "photo": photo.rows,
    "live": live.rows,
}
SECTIONS = USUAL | {
    "stream": speaking.stream,
    "text": text.rows,
    "commands": commands.rows,
    "load": server.load,
    "memory": memory.rows,
    "piper": speaking.piper,
}


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    option = parser.add_argument
    option("data", type=absolute)
    option("work", type=absolute)
    option(
        "--only",
        nargs="+",
        choices=SECTIONS,
        default=USUAL,
        metavar="SECTION",
        help=f"of {', '.join(SECTIONS)}; by default, those up to live",
    )
    option("--release", type=absolute, help="a checkout of 0.1.0; by default, git makes one")
    option("--photo", type=absolute, help="for --face; by default, the built-in portrait")
    option("--seed", type=int, default=0, help="draws the sentences")
    option("--take-minutes", type=float, default=20, help="of the 1080p take; 0 for none")
    option("--long-minutes", type=float, default=60, help="of each job in the section memory")
    option("--record", action="store_true", help="also write the rows into the manual's results")
    settings = vars(parser.parse_args())
    sections, is_recorded = settings.pop("only"), settings.pop("record")
    bench = Bench(**settings)
    bench.work.mkdir(parents=True, exist_ok=True)
    print(HEADER)
    rows = []
    for name in sections:
        for row in SECTIONS[name](bench):
            print(row, flush=True)
            rows.append(row)
    if is_recorded:
        record(rows, CHECKOUT / "docs/research/results.md", first=sections is USUAL)


if __name__ == "__main__":
    main()
