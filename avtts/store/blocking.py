"""Ruling a recording, or a stretch of one, out of a voice and back in."""

import math
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from os import PathLike
from pathlib import Path, PurePosixPath
from unicodedata import normalize

import numpy as np

from avtts.errors import AvttsError
from avtts.store.blocks import read_blocks, write_blocks
from avtts.store.records import Block
from avtts.store.revision import locked
from avtts.store.voice import open_voice


def block(
    voice: str | PathLike[str], recording: str, start: float | None = None, end: float | None = None
) -> tuple[Block, ...]:
    """Block `start` to `end` seconds of a recording, or all of it. Return all the blocks."""
    stored = open_voice(voice)
    media = stored.media
    new = _stretch(_name_among(recording, media.recordings, "The voice has no"), start, end)
    own = np.array([name == new.recording for name in media.recordings])
    starts = media.offsets[own]
    ends = starts + np.diff(media.starts)[own] / media.sample_rate
    if not np.any((starts < new.end) & (new.start < ends)):
        raise AvttsError(
            f"The voice uses nothing of {describe_block(new)}. Give the source times that "
            f"'say --explain' or 'say --marks' shows: from {starts.min():.2f} to {ends.max():.2f}."
        )
    return _change(stored.path, lambda blocks: _joined(blocks, new))


def unblock(
    voice: str | PathLike[str], recording: str, start: float | None = None, end: float | None = None
) -> tuple[Block, ...]:
    """Free a stretch of a recording, or all of it. Return the blocks that remain."""
    stored = open_voice(voice)
    names = [old.recording for old in stored.blocked]
    freed = _stretch(_name_among(recording, names, "There is no blocked"), start, end)
    return _change(stored.path, lambda blocks: _cut(blocks, freed))


def describe_block(stretch: Block) -> str:
    if stretch == Block(stretch.recording):
        return stretch.recording
    end = "the end" if math.isinf(stretch.end) else f"{stretch.end:g} s"
    return f"{stretch.recording} from {stretch.start:g} s to {end}"


def _name_among(typed: str, names: Iterable[str], lacking: str) -> str:
    known = {normalize("NFC", name): name for name in names}
    typed = normalize("NFC", typed)
    for name in (typed, typed.removesuffix(PurePosixPath(typed).suffix)):
        if name in known:
            return known[name]
    near = get_close_matches(typed, known, n=1)
    remedy = f"Did you mean {near[0]!r}?" if near else "'avtts inspect --json' lists the names."
    raise AvttsError(f"{lacking} recording named {typed!r}. {remedy}")


def _stretch(recording: str, start: float | None, end: float | None) -> Block:
    if start is None and end is None:
        return Block(recording)
    if start is None or end is None or not 0 <= start < end:
        raise AvttsError("Give a start and a later end in seconds, or neither for all of it.")
    return Block(recording, start, end)


def _joined(blocks: Iterable[Block], new: Block) -> Iterable[Block]:
    for old in blocks:
        if old.recording == new.recording and old.start <= new.end and new.start <= old.end:
            new = Block(new.recording, min(old.start, new.start), max(old.end, new.end))
        else:
            yield old
    yield new


def _cut(blocks: Iterable[Block], freed: Block) -> Iterable[Block]:
    for old in blocks:
        if old.recording != freed.recording:
            yield old
            continue
        if old.start < freed.start:
            yield Block(old.recording, old.start, min(old.end, freed.start))
        if freed.end < old.end:
            yield Block(old.recording, max(old.start, freed.end), old.end)


def _change(voice: Path, edit: Callable[[Iterable[Block]], Iterable[Block]]) -> tuple[Block, ...]:
    try:
        with locked(voice, "blocked.lock"):  # Not the build's lock, which can be held for an hour.
            blocks = sorted(edit(read_blocks(voice)), key=lambda b: (b.recording, b.start))
            write_blocks(voice, blocks)
    except OSError as error:
        raise AvttsError(
            f"Cannot change {voice}: {error.strerror}. Copy the voice to a folder of your own."
        ) from error
    return tuple(blocks)
