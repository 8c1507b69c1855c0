"""The command line. Each public module here is one command, a `typer.Typer` named `app`.

Only the module of the command in hand is imported, and it imports the library inside its
function, so that no command waits for another's dependencies. `_help.GROUPS` places each.
"""

import atexit
import gc
import io
import os
import signal
import sys
from importlib import import_module
from pkgutil import iter_modules
from threading import Timer
from types import FrameType

import typer

from avtts.cli._help import GroupedCommands, program_options

_OBJECTS_OF_IMPORTS, _OBJECTS_BETWEEN_COLLECTIONS = 100_000, 20_000
_SWITCH_SECONDS = 0.0003
_RETRY_SECONDS = 0.01


def _program(arguments: list[str]) -> typer.Typer:
    program = typer.Typer(
        cls=GroupedCommands,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    program.callback()(program_options)
    names = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
    for name in [name for name in names if [name] == arguments[:1]] or names:
        program.add_typer(import_module(f"{__name__}.{name}").app)
    return program


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Raise KeyboardInterrupt, but not where it would be lost.

    To add to a traceback, Cython runs `_getframe()` as Python code, and drops whatever that raises.
    PyAV does so each time that it converts some sound.
    """
    if frame and frame.f_code.co_names == ("_getframe",):
        Timer(_RETRY_SECONDS, signal.raise_signal, [number]).start()
    else:
        raise KeyboardInterrupt


def _stop_as_on_ctrl_c() -> None:
    """Clean up when told to end, or when the terminal closes, unless `nohup` says to go on."""

    def hang_up(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # The shell and the system may each send one.
        signal.raise_signal(signal.SIGTERM)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _interrupt)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, hang_up)


def _print_any_character() -> None:
    """Files and pipes get UTF-8 unless the user chose otherwise. What will not fit is escaped."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")


def _spare_idle_work() -> None:
    # Our matrices and patches are small: threads cost more to start and to spin than they save.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")


def _tune_interpreter() -> None:
    # Imports make many objects and little garbage, and at exit there is no need to look for any.
    gc.set_threshold(_OBJECTS_OF_IMPORTS)
    gc.callbacks.append(lambda *_: gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS))
    atexit.register(gc.freeze)
    # Threads that draw hand Python's lock over cleanly, instead of waking each other in vain.
    sys.setswitchinterval(_SWITCH_SECONDS)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error meant for users becomes one message and exit status 1."""
    _spare_idle_work()
    _stop_as_on_ctrl_c()
    _print_any_character()
    if arguments is None:  # The process is ours, and not that of a caller.
        _tune_interpreter()
        arguments = sys.argv[1:]
    try:
        _program(arguments)(arguments, prog_name="avtts")
    except Exception as error:
        from avtts.errors import AvttsError
        from avtts_frontend import TextError

        if not isinstance(error, AvttsError | TextError | OSError):
            raise
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"Cannot use {error.filename}: {error.strerror}. Check its name and access."
        print(f"avtts: {message}", file=sys.stderr)
        raise SystemExit(1) from None
