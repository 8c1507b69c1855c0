"""`avtts study`: collect answers in the browser, and analyse ratings."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from avtts.cli._serving import AllowOrigin, Host, Port

app = typer.Typer(
    name="study",
    help="Run a listening test or a perception experiment, and analyse ratings.",
    no_args_is_help=True,
)


@app.command("serve")
def serve(
    folder: Annotated[
        Path, typer.Argument(metavar="SET", help="A folder from avtts testset or avtts stimuli.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The folder for answers.  [default: SET/results]"),
    ] = None,
    port: Port = 8001,
    host: Host = "127.0.0.1",
    allow_origin: AllowOrigin = None,
    seed: Annotated[
        int | None, typer.Option(help="Fixes who gets what, in which order.  [default: secret]")
    ] = None,
) -> None:
    """Show a set's samples in the browser and save each answer. Run it again to resume."""
    from avtts.errors import require_extra

    require_extra("serve", "fastapi", "uvicorn")
    from avtts.lab.study.design import open_study
    from avtts.lab.study.store import DEFAULT_FOLDER, open_store
    from avtts.web.server import run_server
    from avtts.web.study import study_app

    output = output or folder / DEFAULT_FOLDER
    with open_store(open_study(folder), output, seed) as store:

        def tell() -> None:
            started, finished = store.headcount()
            print(f"{store.table.path}: {started} started, {finished} finished.", file=sys.stderr)

        run_server(
            study_app(store),
            host=host,
            port=port,
            port_file=output / ".port",
            allow_origins=allow_origin or (),
            token=store.token,
            on_ready=tell,
        )
        tell()


@app.command("analyse")
def analyse(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="RATINGS",
            help="A served test set, its folder of answers, or a CSV file with the columns "
            "rater, sentence, group and rating.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the report and the tables.")
    ] = Path("analysis"),
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="RATER", help="Leave this one out. May be repeated.")
    ] = None,
) -> None:
    """Summarise and test ratings, as one HTML report and CSV tables."""
    from avtts.lab.study.ratings import read_ratings

    ratings = read_ratings(source, exclude or ())  # First, to refuse a faulty table at once.
    from avtts.lab.study import report, statistics

    analyses = statistics.analyse(ratings)
    path = report.write_report(
        analyses, output, source if source.is_file() else None, ratings.warnings
    )
    for warning in ratings.warnings:
        print(warning, file=sys.stderr)
    print(*map(report.overview, analyses), sep="\n")
    print(f"Wrote {path}, with the tables beside it.", file=sys.stderr)
