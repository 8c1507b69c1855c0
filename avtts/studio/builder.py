"""Builds speakers' voices in the background, one at a time, and says how each voice stands."""

import logging
import threading
from dataclasses import dataclass, field, replace
from typing import Literal

from avtts.building.pipeline import INDEXING, build_voice
from avtts.errors import AvttsError
from avtts.store.records import LeftOut
from avtts.studio.contents import load_contents, save_contents, stamps_of
from avtts.studio.session import RecordingSession

_STOP_SECONDS = 10
_log = logging.getLogger(__name__)


class Building(AvttsError):
    """What was asked must wait for the build that is running."""


@dataclass(frozen=True)
class Build:
    """How one speaker's voice stands. It is outdated if clips have changed since it was built."""

    state: Literal["none", "running", "built", "outdated", "failed", "cancelled"] = "none"
    message: str = ""
    """The stage that is running, or how the build ended."""
    done: float = 0.0
    """The share of that stage, from 0 to 1."""
    left_out: tuple[LeftOut, ...] = ()
    speaks: bool = False
    """Whether there is a voice to speak with, if only from an earlier build."""


_CANCELLED = Build("cancelled", "The build was cancelled. The next one resumes it.")


class _Cancelled(Exception):
    pass


@dataclass
class _Job:
    stamps: dict[str, str]
    """Of the clips that it builds from."""
    latest: Build = field(default_factory=lambda: Build("running", "Starting"))
    cancelled: threading.Event = field(default_factory=threading.Event)

    @property
    def build(self) -> Build:
        if self.latest.state != "running" or not self.cancelled.is_set():
            return self.latest
        # Indexing is one long step. It reads no clip and its result is dropped, so nobody waits.
        return _CANCELLED if self.latest.message == INDEXING else Build("running", "Cancelling")

    def progress(self, stage: str, done: float, total: float) -> None:
        if self.cancelled.is_set():
            raise _Cancelled
        self.latest = Build("running", stage, done / (total or 1))


class Builder:
    def __init__(self) -> None:
        self._jobs: dict[str, _Job] = {}
        self._turn = threading.Lock()

    def build_of(self, session: RecordingSession) -> Build:
        job = self._jobs.get(session.folder.name)
        latest = job.build if job else Build()
        if latest.state == "running":
            return latest
        kept, contents = session.clips.at("kept"), load_contents(session.clips, session.voice)
        if job and latest.state != "built" and job.stamps == stamps_of(kept):
            return replace(latest, speaks=bool(contents))
        if not contents:
            return Build()
        ready = f"The voice is ready, in {session.voice}."
        built = Build("built", ready, 1, contents.left_out_of(kept), speaks=True)
        if changes := contents.changes(kept):
            count = "1 take has" if changes == 1 else f"{changes} takes have"
            message = f"{count} changed since the voice was built. Build it again."
            return replace(built, state="outdated", message=message)
        return built

    def check_idle(self, session: RecordingSession) -> None:
        """Stop if a build is reading the session's files."""
        if (job := self._jobs.get(session.folder.name)) and job.build.state == "running":
            raise Building("This voice is being built. Try again when that is done.")

    def start(self, session: RecordingSession) -> Build:
        if any(job.build.state == "running" for job in self._jobs.values()):
            raise Building("A voice is being built already. Try again when that is done.")
        if not session.standing().takes:
            raise AvttsError("There is nothing to build from. Record some sentences first.")
        session.check_one_person()
        self._jobs[session.folder.name] = job = _Job(stamps_of(session.clips.at("kept")))
        started = job.build
        threading.Thread(target=self._run, args=[session, job], daemon=True).start()
        return started

    def cancel(self, session: RecordingSession) -> None:
        """Have the build stop at its next step. The earlier voice, if there is one, stays."""
        if job := self._jobs.get(session.folder.name):
            job.cancelled.set()

    def close(self) -> None:
        for job in self._jobs.values():
            job.cancelled.set()
        if self._turn.acquire(timeout=_STOP_SECONDS):
            self._turn.release()

    def _run(self, session: RecordingSession, job: _Job) -> None:
        try:
            with self._turn:  # A cancelled build may still be indexing.
                built = build_voice(
                    session.folder,
                    session.voice,
                    background=session.background,
                    same_person=session.is_vouched_for,
                    progress=job.progress,
                )
                save_contents(session.clips, session.voice, job.stamps, built.left_out)
            job.latest = Build("built")
        except _Cancelled:
            job.latest = _CANCELLED
        except (AvttsError, OSError) as error:
            job.latest = Build("failed", str(error))
        except Exception:
            _log.exception("A build failed.")
            job.latest = Build("failed", "The build met a fault in avtts. The server's log has it.")
