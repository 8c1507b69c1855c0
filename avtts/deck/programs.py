"""Run a program on a deck, for a limited time."""

import subprocess
from contextlib import suppress
from tempfile import TemporaryFile

import psutil


def run_within(seconds: float, *command: object) -> bytes:
    """Its output. On TimeoutError or Ctrl-C it is ended, with all that it has started."""
    with TemporaryFile() as output:
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(
            list(map(str, command)), stdin=quiet, stdout=output, stderr=quiet
        )
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        finally:
            if process.poll() is None:
                _end(process)
        output.seek(0)
        return output.read()


def _end(process: subprocess.Popen) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    process.kill()
    process.wait()
