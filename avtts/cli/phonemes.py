"""avtts phonemes"""

from typing import Annotated

import typer

from avtts.cli._text import FileOption, LexiconOption, TextArgument, text_from

app = typer.Typer()


@app.command("phonemes")
def phonemes(
    text: TextArgument = None,
    file: FileOption = None,
    lexicon: LexiconOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with each word's span of the input.")
    ] = False,
    lines: Annotated[
        bool, typer.Option("--lines", help="Read each line by itself, and print a line for it.")
    ] = False,
    only_guessed: Annotated[
        bool,
        typer.Option("--guessed", help="List the words whose sound was guessed, for a lexicon."),
    ] = False,
) -> None:
    """Show the words and phones that a text is read as."""
    from avtts.errors import AvttsError
    from avtts_frontend import Lexicon, Notice
    from avtts_frontend.transcription import guessed, transcribe

    if only_guessed and (as_json or lines):
        raise AvttsError("--guessed prints the lines of a lexicon. Leave out --json and --lines.")

    def notify(notice: Notice) -> None:
        typer.echo(f"avtts: {notice.message}", err=True)

    source = text_from(text, file)
    own = Lexicon.load(lexicon) if lexicon else None
    for part in (
        guessed(source, own, notify)
        if only_guessed
        else transcribe(source, own, as_json=as_json, by_line=lines, notify=notify)
    ):
        typer.echo(part.encode())  # UTF-8, whatever the locale.
