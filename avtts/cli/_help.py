"""`avtts --help`, with the commands in groups, and `avtts --version`."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

GROUPS = {
    "Speaking": ["say", "present", "batch", "dub", "serve", "voices", "phonemes"],
    "Making voices": ["prompts", "check", "build", "inspect", "block", "reindex"],
    "Research": ["evaluate", "testset", "study", "stimuli", "fit", "recognise"],
}
"""A new command joins one of these."""


class GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        column = max(map(len, self.commands))
        for title, names in GROUPS.items():
            rows = [
                (name.ljust(column), self.commands[name].get_short_help_str(limit=200))
                for name in names
                if name in self.commands
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"avtts {version('avtts')}")
        raise typer.Exit


def program_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Text in, video of a talking face out."""
