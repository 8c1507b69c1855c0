"""Speaking many texts into one folder, on every core or on a cluster."""

import hashlib
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

from avtts.errors import AvttsError
from avtts.face.recorded import pictures_of
from avtts.files import OutputFolder
from avtts.files.folders import OWN
from avtts.jobs import Crashed, Workers, open_workers
from avtts.progress import Progress, no_progress
from avtts.sink.outputs import SOUND_FORMATS, VIDEO_FORMATS, Outputs, one_of
from avtts.speak.items import Item, read_items
from avtts.speak.options import FilePath, Options
from avtts.speak.settings import Settings, make_settings
from avtts.speak.voice import Voice
from avtts.store.revision import locked
from avtts_frontend import TextError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BatchResult:
    """The items of a batch, in its order. Each failed one has its `problem`."""

    made: tuple[Item, ...]
    skipped: tuple[Item, ...]
    failed: tuple[Item, ...]


@dataclass(frozen=True)
class _Order:
    """What is asked of every item."""

    voice: Path | None
    voice_identity: str
    settings: Settings
    folder: Path
    suffixes: tuple[str | None, ...]
    """One for each field of `Outputs`, or None if that file is not wanted."""
    release: str
    afresh: bool
    """Whether files that are up to date are made too, unless they have been edited."""

    @property
    def drafts(self) -> Path:
        return self.folder / OWN / "drafts"

    def files(self, stem: str) -> list[str]:
        return [f"{stem}.{suffix}" for suffix in self.suffixes if suffix]

    def outputs(self, stem: Path) -> Outputs:
        speech, *others = (suffix and f"{stem}.{suffix}" for suffix in self.suffixes)
        return Outputs.of(str(speech), *others)

    def draft_stem(self, item: Item) -> Path:
        return self.drafts / hashlib.sha256(ascii(item.name).encode()).hexdigest()[:32]

    def recipe(self, item: Item) -> str:
        """A digest of all that an item's files are made from."""
        settings = self.settings
        plain = replace(settings, lexicon=None, exclude=frozenset())
        how = (plain, settings.lexicon and settings.lexicon.digest, sorted(settings.exclude))
        made_of = ascii((self.release, self.voice_identity, how, item.text))
        return hashlib.sha256(made_of.encode()).hexdigest()


def speak_batch(
    source: FilePath,
    folder: FilePath,
    *,
    voice: FilePath | None = None,
    format: str | None = None,
    subtitles: str | None = None,
    marks: bool = False,
    explain: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    **options: Unpack[Options],
) -> BatchResult:
    """Speak each item of `source` into `folder`, unless the same is already there.

    `format` is an ending that `say` takes: by default MP4, or WAV if the voice has no face.
    `subtitles` is "srt" or "vtt". An item that fails does not stop the others.
    """
    items, settings, speaker = read_items(Path(source)), make_settings(**options), Voice.load(voice)
    format = format or speaker.usual_format(settings)
    suffixes = (
        one_of(format, VIDEO_FORMATS + SOUND_FORMATS),
        subtitles and one_of(subtitles, ("srt", "vtt")),
        "json" if marks else None,
        "html" if explain else None,
    )
    path, output = None if voice is None else speaker.stored.path.resolve(), Path(folder).resolve()
    release, afresh = version("avtts"), not (output / OWN).exists()
    order = _Order(path, speaker.stored.identity, settings, output, suffixes, release, afresh)
    if order.outputs(output).format.picture_codec and not speaker.frame_rate(settings):
        pictures_of(speaker.media)
    settings.scene.check(order.outputs(output).format)
    speaker.inventory(settings)  # A wrong --exclude is one error, and not one for each item.

    jobs = 1 if jobs is None and len(items) == 1 else jobs
    with open_workers(jobs, scheduler) as workers, _holding(order, workers):
        lists = [] if Path(source).is_dir() else [source]
        written = OutputFolder(Path(folder), "a batch", [*lists, *options.values()])
        skipped, problems = _survey(order, written, items)
        wanted = [item for item in items if item not in problems and item not in skipped]
        problems |= _run(workers, _check, order, wanted, partial(progress, "Checking"))
        wanted = [item for item in wanted if item not in problems]
        if problems and wanted:
            first = next(item for item in items if item in problems)
            log.warning(
                "%d of %d items cannot be made, starting with %s. Making the others.",
                *(len(problems), len(items), first.source),
            )
        deliver = partial(_deliver, order, written)
        problems |= _run(workers, _make, order, wanted, partial(progress, "Speaking"), deliver)
        if wanted:
            written.save()
    return BatchResult(
        made=tuple(item for item in wanted if item not in problems),
        skipped=tuple(item for item in items if item in skipped),
        failed=tuple(replace(item, problem=problems[item]) for item in items if item in problems),
    )


@contextmanager
def _holding(order: _Order, workers: Workers) -> Iterator[None]:
    """Have the output folder to ourselves, and leave no draft in it however the batch ends."""
    try:
        order.drafts.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AvttsError(
            f"Cannot write to {order.folder}: {error.strerror}. Name a folder of your own."
        ) from error
    with locked(order.drafts.parent):
        order.drafts.mkdir(exist_ok=True)
        try:
            yield
        finally:
            workers.close()
            shutil.rmtree(order.drafts, ignore_errors=True)


def _files_to_make(order: _Order, folder: OutputFolder, item: Item) -> list[str]:
    """Those that are missing or out of date. Stop if one of them may not be replaced."""
    recipe, files = order.recipe(item), order.files(item.name)
    outdated = [
        file
        for file in files
        if not folder.is_made_by(file, recipe) or (order.afresh and not folder.is_edited(file))
    ]
    for file in outdated:
        folder.check(file)
    return outdated


def _survey(
    order: _Order, folder: OutputFolder, items: list[Item]
) -> tuple[set[Item], dict[Item, str]]:
    """The items that are up to date, and the problems of those that cannot be written."""
    skipped, problems = set(), {item: item.problem for item in items if item.problem}
    for item in (item for item in items if not item.problem):
        try:
            outdated = _files_to_make(order, folder, item)
            for file in order.files(item.name):
                if file not in outdated and folder.is_edited(file):
                    log.warning("Keeping %s, which has been edited.", folder.path / file)
            if not outdated:
                skipped.add(item)
        except (AvttsError, OSError) as error:
            problems[item] = str(error)
    return skipped, problems


def _deliver(order: _Order, folder: OutputFolder, item: Item) -> str:
    """Move an item's drafts into the folder. Return the problem, if there is one."""
    drafts = dict(
        zip(order.files(item.name), order.files(str(order.draft_stem(item))), strict=True)
    )
    try:
        for file in _files_to_make(order, folder, item):
            folder.place(Path(drafts[file]), file, order.recipe(item))
    except (AvttsError, OSError) as error:
        return str(error)
    return ""


_Step = Callable[[Voice, _Order, Item], None]


def _run(
    workers: Workers,
    step: _Step,
    order: _Order,
    items: list[Item],
    progress: Callable[[float, float], None],
    finish: Callable[[Item], str] = lambda _: "",
) -> dict[Item, str]:
    """Take each item through a step, the longest first, and `finish` it. Return the problems."""
    problems, done, total = {}, 0, sum(len(item.text) for item in items)
    longest_first = sorted(items, key=lambda item: -len(item.text))
    if items:
        progress(done, total)
    for item, result in workers.run(partial(_attempt, step, order), longest_first):
        if problem := result.reason if isinstance(result, Crashed) else result or finish(item):
            problems[item] = problem
        done += len(item.text)
        progress(done, total)
    return problems


@lru_cache(maxsize=1)
def _load_once(path: Path | None, identity: str) -> Voice:
    voice = Voice.load(path)
    if voice.stored.identity != identity:
        raise AvttsError(
            f"A worker found a different voice at {voice.stored.path}. "
            "If it was changed while the batch ran, run the batch again."
        )
    return voice


def _attempt(step: _Step, order: _Order, item: Item) -> str:
    """In a worker. What would fail every item is raised; an item's own problem is returned."""
    voice = _load_once(order.voice, order.voice_identity)
    if not order.drafts.is_dir():
        raise AvttsError(
            f"A worker cannot find {order.folder}. "
            "On a cluster, every machine must see it under the same path."
        )
    try:
        step(voice, order, item)
    except (AvttsError, TextError, OSError) as error:
        return str(error)
    except Exception as error:  # A fault of ours in one item must not cost the user the others.
        return f"avtts failed on it with {error!r}. Please report this, with the text."
    return ""


def _check(voice: Voice, order: _Order, item: Item) -> None:
    if not (order.folder / item.name).parent.resolve().is_relative_to(order.folder):
        raise AvttsError("Its name leads out of the output folder, through a link. Rename it.")
    voice.check(item.text, order.settings)


def _make(voice: Voice, order: _Order, item: Item) -> None:
    voice.write_checked(item.text, order.outputs(order.draft_stem(item)), order.settings)
