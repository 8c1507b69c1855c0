"""The command line. Each public module here is one command, a `typer.Typer` named `app`.

Only the module of the command in hand is imported, and it imports the library inside its
function, so that no command waits for another's dependencies.
"""

import os
import signal
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer


def _program(arguments: list[str]) -> typer.Typer:
    program = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    program.callback(help="Text in, video of a talking face out.")(lambda: None)
    names = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
    for name in [name for name in names if [name] == arguments[:1]] or names:
        program.add_typer(import_module(f"{__name__}.{name}").app)
    return program


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error meant for users becomes one message and exit status 1."""
    # Our matrices and patches are small: threads cost more to start and to spin than they save.
    for variable in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as after Ctrl-C.
    arguments = sys.argv[1:] if arguments is None else arguments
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
