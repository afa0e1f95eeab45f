"""Labelling from a script."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from wsd_tui.cli.options import Machine, Seed, opened, takes
from wsd_tui.cli.output import json_lines, say
from wsd_tui.domain import Outcome, counted

if TYPE_CHECKING:
    from wsd_tui.project.project import Project


@takes(project=opened)
def next_(
    project: Project,
    count: Annotated[int | None, Option("--count", "-n", min=0, metavar="N", help="Default: 1.")] = None,
    per_lemma: Annotated[int | None, Option(min=1, metavar="N", help="So many of every lemma.")] = None,
    lemma: Annotated[str | None, Option(help="Only this one.")] = None,
    audit: Annotated[bool, Option("--audit", help="Only audit items, to narrow the interval.")] = False,
    check: Annotated[bool, Option("--check", help="The labels that the model doubts most, whoever gave them.")] = False,
    with_senses: Annotated[bool, Option("--with-senses", help="Add each item's senses and glosses.")] = False,
    seed: Seed = None,
) -> None:
    """Print the items to label next, as JSON Lines. It changes nothing."""
    if (count is not None and per_lemma) or (audit and check):
        raise typer.BadParameter("give --count or --per-lemma, and --audit or --check, but not both")
    mode: Any = "audit" if audit else "check" if check else "model"
    count = 1 if count is None else count
    rows = project.next(count, per_lemma=per_lemma, lemma=lemma, mode=mode, seed=seed, with_senses=with_senses)
    json_lines(rows)
    if rows or not count:
        return
    held = project.held_by_others()
    if held:
        say(f"Other annotators hold {counted(held, 'item')}, which come back in two minutes unless answered.")
    elif project.settings.in_rounds and mode == "model":
        say("No item is below the threshold in wsd.toml.")
    else:
        say("Nothing is left to ask.")


@takes(project=opened)
def label(
    project: Project,
    item: Annotated[str, Argument(metavar="ID", help="Or -, to read JSON Lines with id and sense or outcome.")],
    senses: Annotated[list[str] | None, Argument(metavar="[SENSE]...")] = None,
    outcome: Annotated[Outcome | None, Option(help="Instead of a sense.")] = None,
    flag: Annotated[bool, Option("--flag", help="Mark the item for a second look.")] = False,
    note: Annotated[str, Option(metavar="TEXT")] = "",
    adjudicate: Annotated[bool, Option("--adjudicate", help="Rule on a disagreement; the judgements stay.")] = False,
    machine: Machine = False,
) -> None:
    """Record labels, all or nothing. It can be repeated."""
    if (item == "-") == bool(senses or outcome):
        raise typer.BadParameter("give ID SENSE, ID --outcome OUTCOME, or - alone")
    if item == "-":
        from wsd_tui.formats import read_answers

        answers = list(read_answers("-"))
    else:
        answer = {"id": item, "sense": senses, "outcome": outcome, "note": note}
        answers = [("label", answer | {"flag": True} if flag else answer)]
    count, made = project.label_placed(answers, adjudicate=adjudicate, machine=machine)
    same = f"; {len(answers) - count:,} were there already" if count < len(answers) else ""
    say(
        *(f"Made the sense '{sense.name}' of {sense.word}." for sense in made),
        f"Recorded {counted(count, 'machine label' if machine else 'label')}{same}.",
    )


@takes(project=opened)
def mark(
    project: Project,
    items: Annotated[list[str], Argument(metavar="ID...")],
    star: Annotated[
        bool | None, Option("--star/--no-star", help="A starred item comes first among the examples.")
    ] = None,
    flag: Annotated[bool | None, Option("--flag/--no-flag", help="For a second look.")] = None,
    note: Annotated[str | None, Option(metavar="TEXT", help="An empty one takes yours away.")] = None,
) -> None:
    """Star, flag or annotate items, without labelling them."""
    project.mark(items, star=star, flag=flag, note=note)
    say(f"Marked {counted(len(items), 'item')}.")


@takes(project=opened)
def move(
    project: Project,
    item: Annotated[str, Argument(metavar="ID")],
    pos: Annotated[str, Argument(metavar="noun|verb|adjective|adverb")],
) -> None:
    """Give an item another part of speech."""
    say(f"{item} is now a use of {project.move(item, pos).word}.")


@takes(project=opened)
def undo(project: Project) -> None:
    """Take back your last label, bulk label, move or sense edit."""
    say(f"Undid {project.undo()}.")
