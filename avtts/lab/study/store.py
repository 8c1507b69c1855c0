"""Participants and their answers, in an SQLite file that survives a crash at any moment."""

import hashlib
import hmac
import json
import secrets
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from avtts.errors import AvttsError
from avtts.lab.study.answered import DATABASE, LOCK, note_answers
from avtts.lab.study.live_table import LiveTable
from avtts.lab.study.records import Layout, Study, Trial
from avtts.lab.study.samples import fingerprint

FORMAT = 1
DEFAULT_FOLDER = "results"
"""Where answers go within the folder of samples, unless another place is named."""
MAX_PARTICIPANTS = 10_000

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None is easily taken for another.
_SCHEMA = f"""
BEGIN;
CREATE TABLE study (fingerprint TEXT, results TEXT, seed TEXT, token TEXT);
CREATE TABLE people (name TEXT PRIMARY KEY, code_digest TEXT UNIQUE, about TEXT);
CREATE TABLE trials (
    name TEXT, position INTEGER, trial INTEGER, task TEXT, block INTEGER, practice INTEGER,
    file TEXT, cells TEXT, answer TEXT, response_time INTEGER, plays INTEGER, time TEXT,
    serial INTEGER UNIQUE, PRIMARY KEY (name, position));
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_RESULTS = "SELECT * FROM trials JOIN people USING (name) WHERE NOT practice"


@dataclass(frozen=True)
class Step:
    """A participant's next trial, and where it stands."""

    position: int
    """Its index among all the participant's trials, practice included."""
    trial: Trial
    number: int
    """Its number, from 1, among the `count` practice or real trials of its block."""
    count: int
    blocks: int
    shown: bool
    """Whether its sample, which plays only once, has been played."""


class Store:
    """The answers to one study. `open_store` makes one; use it from one thread at a time."""

    def __init__(self, study: Study, folder: Path, database: sqlite3.Connection) -> None:
        self.study = study
        self._database = database
        seed, self.token = database.execute("SELECT seed, token FROM study").fetchone()
        self._seed = int(seed)
        self.identity = hashlib.sha256(self.token.encode()).hexdigest()[:16]
        """Public. By it, a browser tells this study from others at the same address."""
        self._folder = folder
        if database.execute("SELECT 1 FROM people").fetchone():
            note_answers(study.folder, folder)
        self.table = LiveTable(folder / study.layout.name, study.layout.columns, self._results)

    def headcount(self) -> tuple[int, int]:
        """How many participants have started, and how many of them have finished."""
        query = "SELECT count(*) = count(answer) FROM trials GROUP BY name"
        finished = [row[0] for row in self._database.execute(query)]
        return len(finished), sum(finished)

    def enrol(self, about: Mapping[str, str], attempt: str = "") -> str:
        """Give a new participant their trials. The secret code returned is their only key.

        `attempt` is a secret of the caller's. The same one gives the same participant again.
        """
        for column, answer in about.items():
            if not any(q.column == column and answer in q.answers for q in self.study.questions):
                raise ValueError("That is not an answer to one of the questions.")
        key = hmac.digest(self.token.encode(), attempt.encode() or secrets.token_bytes(), "sha256")
        letters = "".join(_CODE_LETTERS[byte % len(_CODE_LETTERS)] for byte in key)
        code = "-".join(letters[first : first + 4] for first in range(0, 16, 4))
        if name := self.holder(code):
            with self._database:
                self._database.execute(
                    "UPDATE people SET about = ? WHERE name = ? AND NOT EXISTS "
                    "(SELECT 1 FROM trials WHERE name = people.name AND answer IS NOT NULL)",
                    [json.dumps(about), name],
                )
            return code
        (number,) = self._database.execute("SELECT count(*) FROM people").fetchone()
        if number >= MAX_PARTICIPANTS:
            raise ValueError(f"The study is full, with {MAX_PARTICIPANTS:,} participants.")
        name = f"{self.study.layout.person[0].upper()}{number + 1:03}"
        rows, real = [], 0
        for position, t in enumerate(self.study.plan(self._seed, number)):
            real += not t.practice
            cells = json.dumps(t.cells)
            rows.append((name, position, real, t.task, t.block, t.practice, t.file, cells))
        note_answers(self.study.folder, self._folder)
        with self._database:
            person = (name, _digest(code), json.dumps(about))
            self._database.execute("INSERT INTO people VALUES (?, ?, ?)", person)
            self._database.executemany(
                "INSERT INTO trials (name, position, trial, task, block, practice, file, cells) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                rows,
            )
        return code

    def holder(self, code: str) -> str | None:
        """The name of the participant who was given this code."""
        query = "SELECT name FROM people WHERE code_digest = ?"
        found = self._database.execute(query, [_digest(code)]).fetchone()
        return found["name"] if found else None

    def next_step(self, name: str) -> Step | None:
        """The first trial that a participant has not answered, if there is one."""
        query = "SELECT * FROM trials WHERE name = ? AND answer IS NULL ORDER BY position LIMIT 1"
        row = self._database.execute(query, [name]).fetchone()
        if row is None:
            return None
        done, count, last_block = self._database.execute(
            "SELECT sum(alike AND answer IS NOT NULL), sum(alike), max(block) FROM "
            "(SELECT *, block = ? AND practice = ? AS alike FROM trials WHERE name = ?)",
            [row["block"], row["practice"], name],
        ).fetchone()
        cells = json.loads(row["cells"])
        trial = Trial(row["task"], row["block"], row["file"], cells, bool(row["practice"]))
        return Step(row["position"], trial, done + 1, count, last_block + 1, bool(row["plays"]))

    def note_showing(self, name: str, step: Step) -> None:
        """Keep a sample that plays only once from being shown again."""
        if self.study.tasks[step.trial.task].timed:
            with self._database:
                query = "UPDATE trials SET plays = 1 WHERE name = ? AND position = ?"
                self._database.execute(query, [name, step.position])

    def has_answer(
        self, name: str, position: int, answer: str, response_time: float | None
    ) -> bool:
        """Whether this very answer is on disk."""
        query = (
            "SELECT 1 FROM trials WHERE name = ? AND position = ? AND answer = ? "
            "AND response_time IS ?"
        )
        given = [name, position, answer, response_time and round(response_time)]
        return 0 <= position < 2**31 and bool(self._database.execute(query, given).fetchone())

    def record(
        self, name: str, step: Step, answer: str, response_time: float | None, plays: int
    ) -> None:
        """Put the answer to a participant's next step on disk. `response_time` is in ms.

        A trial that was interrupted after its one showing has no time, and may have no answer.
        """
        choices = [choice.value for choice in self.study.tasks[step.trial.task].choices]
        if answer not in choices + [""] * step.shown:
            raise ValueError("That is not one of the choices.")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self._database:
            self._database.execute(
                "UPDATE trials SET answer = ?, response_time = ?, plays = ?, time = ?, "
                "serial = 1 + coalesce((SELECT max(serial) FROM trials), 0) "
                "WHERE name = ? AND position = ? AND answer IS NULL",
                [answer, response_time and round(response_time), plays, now, name, step.position],
            )
        query = f"{_RESULTS} AND name = ? AND position = ?"
        for row in self._database.execute(query, [name, step.position]).fetchall():
            self.table.append(_result(row, self.study.layout))

    def _results(self) -> Iterator[dict[str, object]]:
        for row in self._database.execute(f"{_RESULTS} AND answer IS NOT NULL ORDER BY serial"):
            yield _result(row, self.study.layout)


@contextmanager
def open_store(study: Study, folder: Path, seed: int | None = None) -> Iterator[Store]:
    """Start or resume the answers in `folder`. With no seed, a new study draws a secret one."""
    if (table := folder / study.layout.name).exists() and not (folder / DATABASE).exists():
        raise AvttsError(f"{table} belongs to no study here. Choose another folder with -o.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / LOCK).acquire(timeout=0)
    except Timeout as error:
        raise AvttsError(f"Another server is writing to {folder}. Use it, or stop it.") from error
    with lock, _connect(folder / DATABASE, create=True) as database:
        samples = fingerprint(study)
        if database.execute("SELECT 1 FROM people").fetchone():
            kept = database.execute("SELECT * FROM study").fetchone()
            if kept["fingerprint"] != samples:
                raise AvttsError(
                    f"{folder} holds answers about other samples than those now in "
                    f"{study.folder}. Restore those, or choose a new folder with -o."
                )
            if seed not in (None, int(kept["seed"])):
                raise AvttsError(
                    f"The study in {folder} began with the seed {kept['seed']}. "
                    "Leave --seed out, or choose a new folder with -o."
                )
        else:
            seed = secrets.randbits(63) if seed is None else seed
            with database:
                kept = database.execute("SELECT token FROM study").fetchone()
                token = kept["token"] if kept else secrets.token_urlsafe()
                database.execute("DELETE FROM study")
                settings = (samples, study.layout.name, str(seed), token)
                database.execute("INSERT INTO study VALUES (?, ?, ?, ?)", settings)
        yield Store(study, folder, database)


def stored_results(path: Path, layout: Layout) -> list[dict[str, object]]:
    """All real trials in a database, answered or not. A server may be running meanwhile."""
    with _connect(path, create=False) as database:
        other = database.execute("SELECT results FROM study WHERE results != ?", [layout.name])
        if found := other.fetchone():
            raise AvttsError(
                f"{path.parent} holds forced choices, not ratings. "
                f"Give {path.with_name(found['results'])} to avtts fit."
            )
        return [_result(row, layout) for row in database.execute(f"{_RESULTS} ORDER BY serial")]


@contextmanager
def _connect(path: Path, *, create: bool) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, check_same_thread=False)) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA synchronous = EXTRA")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise AvttsError(f"{path} is from a newer avtts (format {version}). Upgrade avtts.")
            if version == 0 and create:
                database.executescript(_SCHEMA)
            yield database
    except sqlite3.Error as error:
        raise AvttsError(
            f"Cannot use {path}: {error}. Check its permissions, or restore it from a copy. "
            "The CSV file beside it holds the same answers."
        ) from error


def _digest(code: str) -> str:
    return hashlib.sha256("".join(filter(str.isalnum, code.upper())).encode()).hexdigest()


def _result(row: sqlite3.Row, layout: Layout) -> dict[str, object]:
    return {
        **{column: row[column] for column in ("trial", "file", "response_time", "plays", "time")},
        **json.loads(row["about"]),
        **json.loads(row["cells"]),
        **layout.by_file.get(row["file"], {}),
        "block": row["block"] + 1,
        "interrupted": int(row["response_time"] is None),
        layout.person: row["name"],
        layout.answer: row["answer"],
    }
