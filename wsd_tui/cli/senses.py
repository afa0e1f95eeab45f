"""`wsd-tui senses`: the inventory, and changes to it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from wsd_tui.cli.options import (
    AnnotatorName,
    Folder,
    Force,
    Json,
    Lemmas,
    Output,
    Sample,
    hand_down,
    lemma_names,
    opened,
    read_options,
    takes,
)
from wsd_tui.cli.output import json_lines, report, say
from wsd_tui.domain import WsdError, counted

if TYPE_CHECKING:
    from wsd_tui.project.project import Project

app = typer.Typer(rich_markup_mode=None)
Lemma = Annotated[str, Argument(metavar="LEMMA")]
Name = Annotated[str, Argument(metavar="SENSE")]


@app.callback(invoke_without_command=True)
def senses(
    context: typer.Context,
    project: Folder = None,
    annotator: AnnotatorName = None,
    lemma: Lemmas = None,
    as_json: Json = False,
) -> None:
    """List, edit and report on senses. `wsd-tui undo` takes an edit back."""
    if context.invoked_subcommand is None:
        list_(project=project, annotator=annotator, names=None, lemma=lemma, output=None, force=False, as_json=as_json)
    hand_down(project, annotator)


@app.command("list")
@takes(project=opened, names=lemma_names)
def list_(
    project: Project,
    names: list[str],
    output: Output = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Print the senses, or write them as a sense table."""
    from wsd_tui.formats import write_table
    from wsd_tui.render.tables import table

    header = ["lemma", "pos", "sense", "gloss"]
    rows = [(sense.lemma, sense.pos, sense.name, sense.gloss) for sense in project.all_senses(names)]
    if output:
        write_table(header, rows, project.output(output), force=force)
    else:
        report([dict(zip(header, row, strict=True)) for row in rows], as_json, lambda: [table(header, rows)])


@app.command()
@takes(project=opened)
def add(project: Project, lemma: Lemma, sense: Name, gloss: Annotated[str, Argument()] = "") -> None:
    """Make a sense."""
    made = project.edit_senses.add(lemma, sense, gloss)
    say(f"Made the sense '{made.name}' of {made.word}.")


@app.command()
@takes(project=opened)
def rename(project: Project, lemma: Lemma, sense: Name, name: str) -> None:
    """Give a sense another name. Its labels follow."""
    project.edit_senses.rename(lemma, sense, name)
    say(f"'{sense}' is now '{name}'.")


@app.command()
@takes(project=opened)
def regloss(project: Project, lemma: Lemma, sense: Name, gloss: str) -> None:
    """Give a sense another gloss."""
    project.edit_senses.regloss(lemma, sense, gloss)
    say(f"'{sense}' has its new gloss.")


@app.command()
@takes(project=opened)
def merge(project: Project, lemma: Lemma, sense: Name, into: str) -> None:
    """Make a sense part of another. Its labels follow."""
    project.edit_senses.merge(lemma, sense, into)
    say(f"'{sense}' is now part of '{into}'.")


@app.command()
@takes(project=opened)
def split(
    project: Project, lemma: Lemma, sense: Name, parts: Annotated[list[str], Argument(metavar="NAME[=GLOSS]...")]
) -> None:
    """Replace a sense by two or more. Its items are asked again."""
    queued = project.edit_senses.split(lemma, sense, [part.partition("=")[::2] for part in parts])
    say(f"Split '{sense}': {counted(queued, 'item')} to ask again.")


@app.command()
@takes(project=opened)
def retire(project: Project, lemma: Lemma, senses: Annotated[list[str], Argument(metavar="SENSE...")]) -> None:
    """Take senses off the menu. Their items are asked again."""
    queued = project.edit_senses.retire(lemma, *senses)
    names = ", ".join(f"'{sense}'" for sense in senses)
    say(f"Retired {names}: {counted(queued, 'item')} to ask again.")


@app.command("import")
@takes(project=opened, reading=read_options)
def import_(
    project: Project,
    reading: dict[str, Any],
    file: Path,
    yes: Annotated[bool, Option("--yes", help="Take changed glosses too.")] = False,
) -> None:
    """Take in a sense table again. No sense and no label is dropped."""
    from wsd_tui.annotation.senses import GlossesChanged

    table, left_out = project.read_senses(file, **reading)
    say(*(f"Left out: {each}" for each in left_out))
    try:
        draft = project.edit_senses.take_table(table, reword=yes)
    except GlossesChanged as error:
        say(*error.changes)
        raise WsdError(
            f"{file}: nothing was changed; if these are rewordings and not renumberings, give --yes"
        ) from None
    say(f"New or changed: {counted(len(draft.events), 'sense')}.", *draft.twins)
    if draft.lagging:
        say(f"The table has an earlier wording of {counted(draft.lagging, 'sense')}; --yes puts that back.")


@app.command("report")
@takes(project=opened, names=lemma_names)
def report_(
    project: Project,
    names: list[str],
    by: Annotated[
        str | None, Option(metavar="FIELD", help="Compare parts: a field of the items, file, folder, or as in year:10.")
    ] = None,
    order: Annotated[
        str | None, Option(metavar="frequency|SENSE,...", help="Of the senses. Default: as on the menu.")
    ] = None,
    sample: Sample = None,
    output: Output = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write each sense's frequency and examples as CSV or xlsx, or the whole entry as .html, .md or .xml."""
    first = [name.strip() for name in order.split(",")] if order else []
    if as_json:
        json_lines([project.sense_report(names, by=by, order=first, sample=sample)])
    else:
        project.write_report(output, names, by, force, order=first, sample=sample)
        say(*[f"Wrote {output}."] * bool(output))
