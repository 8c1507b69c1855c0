"""`avtts serve`."""

from pathlib import Path
from typing import Annotated

import typer

from avtts.cli._serving import AllowOrigin, Host, Port

app = typer.Typer()


@app.command("serve")
def serve(
    voices: Annotated[
        list[Path] | None,
        typer.Option(
            "--voice",
            metavar="VOICE",
            help='The name or folder of the voice to offer as "default". Repeat it to offer more, '
            "under their folders' names. Those of 'avtts voices' are always offered.",
        ),
    ] = None,
    home: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the Record page keeps recordings and voices.")
    ] = Path("~/avtts-studio"),
    lexicon: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own pronunciations, for every request."),
    ] = None,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    allow_origin: AllowOrigin = None,
) -> None:
    """Speak from a browser or over HTTP, and record a voice with a webcam."""
    from avtts.errors import require_extra

    require_extra("serve", "fastapi", "python_multipart", "uvicorn", "websockets")
    from avtts.web.serve.app import serve

    serve(
        voices or (),
        home.expanduser(),
        lexicon=lexicon,
        host=host,
        port=port,
        allow_origins=allow_origin or (),
    )
