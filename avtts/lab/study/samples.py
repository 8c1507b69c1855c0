"""The videos of a study, served so that nothing but their content tells them apart."""

import hashlib
import json
from pathlib import Path

from avtts.lab.study.records import Study
from avtts.tables import Row

MAX_SAMPLE_BYTES = 200_000_000
_BOX_HEADER = 8


def sample_file(folder: Path, row: Row, column: str) -> str:
    """The path in a row's cell, once it is known to be that of an MP4 file within `folder`."""
    name = row[column].replace("\\", "/")
    path = (folder / name).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise row.error(f"{name} lies outside {folder}. Move it in, and give its relative path.")
    if not path.is_file():
        raise row.error(f"there is no file {name!r} in {folder}. Restore it, or remove the row.")
    with path.open("rb") as file:
        if file.read(_BOX_HEADER)[4:] != b"ftyp":
            raise row.error(f"{name} is not an MP4 file. Make it again.")
    if path.stat().st_size > MAX_SAMPLE_BYTES:
        raise row.error(f"{name} is over {MAX_SAMPLE_BYTES // 10**6} MB. Use a shorter sample.")
    return path.relative_to(folder.resolve()).as_posix()


def common_size(study: Study) -> int:
    """The number of bytes to which every sample of the study can be padded."""
    return _BOX_HEADER + max((study.folder / s.file).stat().st_size for s in study.samples)


def padded(path: Path, size: int) -> bytes:
    """An MP4 file brought to `size` bytes by a last box of free space, which players skip."""
    video = path.read_bytes()
    return (video + (size - len(video)).to_bytes(4, "big") + b"free").ljust(size, b"\0")


def fingerprint(study: Study) -> str:
    """A digest of the samples and what is said of them, so that two sets' answers never mix."""
    rows = sorted(json.dumps([s.file, s.cells], sort_keys=True) for s in study.samples)
    digest = hashlib.sha256("".join(rows).encode())
    for name in sorted({sample.file for sample in study.samples}):
        digest.update((study.folder / name).read_bytes())
    return digest.hexdigest()
