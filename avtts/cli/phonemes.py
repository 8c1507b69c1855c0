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
) -> None:
    """Show the words and phones that a text is read as."""
    from avtts_frontend import Lexicon
    from avtts_frontend.transcription import transcribe

    source = text_from(text, file)
    own = Lexicon.load(lexicon) if lexicon else None
    for part in transcribe(source, own, as_json=as_json, by_line=lines):
        typer.echo(part.encode())  # UTF-8, whatever the locale.
