"""The commands that look after the installation and a project's health."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from wsd_tui.cli.options import Json, Where, takes
from wsd_tui.cli.output import progress, report, say
from wsd_tui.domain import WsdError


@takes(where=Where)
def encoder(
    where: Where, name: Annotated[str | None, Argument(metavar="[auto|fast|none|HUB_ID|FOLDER]")] = None
) -> None:
    """Show the project's encoder, or change to another. Labels stay as they are."""
    project = where.open()
    if name:
        project.use_encoder(name)
    progress.stop()
    print(project.encoder)


@takes(where=Where)
def setup(
    where: Where,
    source: Annotated[
        Path | None, Option("--from", metavar="PATH", help="An nltk_data folder or zip, instead of a download.")
    ] = None,
) -> None:
    """Get WordNet, SemCor and NLTK's tagger; in a project, its encoder too."""
    from wsd_tui.resources import installation

    if source:
        say(f"Installed {', '.join(installation.install_from(source, progress))} in {installation.data_folder()}")
        return
    if where.exists:
        where.open().load_encoder()
    for name in installation.NAMES:
        say(f"{name}: {installation.obtain(name, progress)}")


@takes(where=Where)
def doctor(
    where: Where,
    rebuild: Annotated[bool, Option("--rebuild", help="Delete the project's cache and make it again.")] = False,
    as_json: Json = False,
) -> None:
    """Show what is installed and how to get the rest, and check the project."""
    from wsd_tui.render.tables import table
    from wsd_tui.resources import installation

    findings, checks = installation.inventory(), []
    if where.exists or where.project or rebuild:
        try:
            project = where.open()
            checks = project.doctor(rebuild=rebuild)
            findings.append(project.find_encoder())
        except WsdError as error:
            checks = [installation.Finding("project", "", str(error))]
    rows = [
        (f.name, "ok" if f.where else "FAULT" if f in checks else "missing", f.where or f.remedy)
        for f in [*findings, *checks]
    ]
    report(
        [each._asdict() for each in [*findings, *checks]],
        as_json,
        lambda: [table(["what", "state", "where, or the remedy"], rows)],
    )
    raise typer.Exit(0 if all(each.where for each in checks) else 1)
