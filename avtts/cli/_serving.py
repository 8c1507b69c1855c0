"""The options of the commands that serve pages."""

from typing import Annotated

import typer

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="P", help="0 takes any free port.")]
Host = Annotated[
    str, typer.Option(help="Where to listen. Anywhere but loopback needs the printed token.")
]
AllowOrigin = Annotated[
    list[str] | None, typer.Option(help="Admit another site, such as https://example.org.")
]
