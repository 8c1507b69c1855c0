"""What every section works with: the data, a scratch folder, this checkout and the release."""

import compileall
import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

from tools.benchmark.processes import Command

CHECKOUT = Path(__file__).parents[2]
RELEASE, RELEASE_COMMIT = "0.1.0", "d033e3d"
SENTENCE = "Hello there, how are you today?"
_SOURCES = ("avtts", "frontend/avtts_frontend", "voices/avtts_voices")


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    release: Path | None
    photo: Path | None
    seed: int
    take_minutes: float
    long_minutes: float

    @cached_property
    def python(self) -> Command:
        """Python, with this checkout's packages."""
        return _python_in(CHECKOUT)

    @cached_property
    def avtts(self) -> Command:
        return *self.python, "-m", "avtts"

    @cached_property
    def released(self) -> Command:
        """The release's `avtts`, on the libraries of this environment."""
        return *_python_in(self.release or _check_out(self.work / "release")), "-m", "avtts"

    @cached_property
    def sentences(self) -> list[str]:
        lines = (self.data / "text/harvard-sentences.txt").read_text().splitlines()
        return random.Random(self.seed).sample(lines, len(lines))

    def text(self, count: int) -> Path:
        """A file of so many sentences."""
        path = self.work / f"{count}.txt"
        path.write_text("\n".join(islice(cycle(self.sentences), count)))
        return path


def _python_in(checkout: Path) -> Command:
    """The source is compiled first, as installing it would."""
    packages = [checkout / name for name in _SOURCES]
    for package in packages:
        compileall.compile_dir(package, quiet=1)
    path = os.pathsep.join(str(package.parent) for package in packages)
    return "env", f"PYTHONPATH={path}", sys.executable, "-P"


def _check_out(folder: Path) -> Path:
    archive = folder.with_suffix(".zip")
    if not archive.exists():
        command = "git", "-C", CHECKOUT, "archive", "-0", "-o", archive, RELEASE_COMMIT
        subprocess.run(command, check=True)
    shutil.unpack_archive(archive, folder)
    return folder
