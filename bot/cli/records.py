"""`countersign records` and `index`, which give a team its records. Neither changes the bot's database."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from agents.text import counted
from bot.cli.data_folder import Folder, beside_bot
from bot.cli.errors import fail

cli = typer.Typer()


@cli.command()
def records(
    project: Annotated[str, typer.Option(help="Its name in countersign.toml, or a lone channel's id.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")] = False,
    as_html: Annotated[
        bool, typer.Option("--html", help="Print a page that draws each chain from quote to merge.")
    ] = False,
    folder: Folder = None,
) -> None:
    """List a project's approved records, whether or not the bot is running."""
    from bot.engine.run import Refused
    from bot.features.export.formats import FORMATS
    from bot.features.export.tables import approved_records, write_lines
    from bot.service import project_service
    from bot.store.snapshot import explaining

    asked = [name for name, given in (("json", as_json), ("csv", as_csv), ("html", as_html)) if given]
    if len(asked) > 1:
        fail("Give only one of --json, --csv and --html.")
    with beside_bot(folder) as engine, explaining("The export is incomplete"):
        try:
            service = project_service(engine, project)
        except Refused as refusal:
            fail(str(refusal))
        if asked:
            FORMATS[asked[0]].write(service, sys.stdout)
        else:
            write_lines(approved_records(service), sys.stdout)
        sys.stdout.flush()


@cli.command()
def index(
    folder: Annotated[Path, typer.Argument(help="The records_folder.")] = Path("docs/records"),
) -> None:
    """Write the index of the records in force from their files. Run it at the top of a checkout."""
    from bot.features.publishing.checkout_index import write_index

    root = Path.cwd().resolve()
    if not (folder.is_dir() and root in folder.resolve().parents):
        fail(f"There is no folder {folder} in this one. Run this at the top of the repository.")
    try:
        meetings = write_index(root, folder.resolve().relative_to(root).as_posix())
    except OSError as error:
        fail(f"Can't write the index: {error.strerror}.")
    print(f"{folder / 'index'} lists what is in force from {counted(meetings, 'meeting')}.")
