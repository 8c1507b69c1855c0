"""The folder that holds each speaker's recordings and voice, and the build that joins the two."""

import logging
import re
import threading
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from avtts.building.pipeline import build_voice
from avtts.errors import AvttsError
from avtts.files.names import name_problem
from avtts.store.records import LeftOut
from avtts.studio.session import RecordingSession

_NAME = re.compile(r"[^\W_](?:[\w' -]{0,38}[^\W_])?")
_STOP_SECONDS = 10
_log = logging.getLogger(__name__)


class Building(AvttsError):
    """What was asked must wait for the build that is running."""


@dataclass(frozen=True)
class Build:
    """The latest build of one speaker's voice."""

    state: Literal["none", "running", "built", "failed", "cancelled"] = "none"
    message: str = ""
    """The stage that is running, or how the build ended."""
    done: float = 0.0
    """The share of that stage, from 0 to 1."""
    left_out: tuple[LeftOut, ...] = ()


class _Cancelled(Exception):
    pass


class Studio:
    """Keeps `recordings/NAME` and `voices/NAME` under `home`, and builds one voice at a time."""

    def __init__(self, home: Path) -> None:
        self.recordings, self.voices = home.absolute() / "recordings", home.absolute() / "voices"
        self._builds: dict[str, Build] = {}
        self._thread: threading.Thread | None = None
        self._cancelled = threading.Event()

    def names(self) -> list[str]:
        """The speakers, the one who recorded last first."""
        folders = [p for p in self.recordings.glob("*") if p.is_dir() and _NAME.fullmatch(p.name)]
        return [path.name for path in sorted(folders, key=lambda path: -path.stat().st_mtime)]

    def session(self, name: str, voices: Iterable[str]) -> RecordingSession:
        """A speaker's recordings. A new speaker may not take the name of one of the `voices`."""
        name = unicodedata.normalize("NFC", name.strip())
        if not _NAME.fullmatch(name):
            raise AvttsError("Give a name of up to 40 letters and digits, spaces and hyphens.")
        known = {known.casefold(): known for known in self.names()}.get(name.casefold())
        if not known and (problem := name_problem(name)):
            raise AvttsError(problem)
        if not known and name.casefold() in map(str.casefold, voices):
            raise AvttsError("Another voice has that name. Choose a different one.")
        return RecordingSession(self.recordings / (known or name))

    def build_of(self, session: RecordingSession) -> Build:
        return self._builds.get(session.folder.name, Build())

    def check_idle(self, session: RecordingSession) -> None:
        """Stop if a build is reading the session's files."""
        if self.build_of(session).state == "running":
            raise Building("This voice is being built. Record more when that is done.")

    def start_build(self, session: RecordingSession) -> Build:
        if any(build.state == "running" for build in self._builds.values()):
            raise Building("A voice is being built already. Try again when that is done.")
        if not session.standing().takes:
            raise AvttsError("There is nothing to build from. Record some sentences first.")
        self._cancelled.clear()
        self._builds[session.folder.name] = started = Build("running", "Starting")
        self._thread = threading.Thread(target=self._build, args=[session], daemon=True)
        self._thread.start()
        return started

    def cancel_build(self, session: RecordingSession) -> None:
        """Have the build stop at its next step. The earlier voice, if there is one, stays."""
        if self.build_of(session).state == "running":
            self._cancelled.set()

    def close(self) -> None:
        self._cancelled.set()
        if self._thread:
            self._thread.join(_STOP_SECONDS)

    def _build(self, session: RecordingSession) -> None:
        name = session.folder.name

        def progress(stage: str, done: float, total: float) -> None:
            if self._cancelled.is_set():
                raise _Cancelled
            self._builds[name] = Build("running", stage, done / (total or 1))

        try:
            built = build_voice(
                session.folder, self.voices / name, background=session.background, progress=progress
            )
            result = Build("built", f"The voice is ready, in {built.path}.", 1, built.left_out)
        except _Cancelled:
            result = Build("cancelled", "The build was cancelled. The next one resumes it.")
        except (AvttsError, OSError) as error:
            result = Build("failed", str(error))
        except Exception:
            _log.exception("A build failed.")
            result = Build("failed", "The build met a fault in avtts. The server's log has it.")
        self._builds[name] = result
