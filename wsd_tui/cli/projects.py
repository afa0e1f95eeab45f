"""The commands that make a project and fill it."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wsd_tui.cli.options import Json, Lemmas, Where, add_options, init_options, lemma_names, opened, read_options, takes
from wsd_tui.cli.output import json_lines, progress, report, say
from wsd_tui.domain import WsdError, counted, some

if TYPE_CHECKING:
    from wsd_tui.corpus.new_items import Added
    from wsd_tui.project.project import Project

FEW = 8  # files that are named one by one
MOST = 25  # lines of one kind; --json has them all


def _first(lines: list[str]) -> list[str]:
    if len(lines) <= MOST:
        return lines
    return [*lines[:MOST], f"… and {len(lines) - MOST:,} more"]


def _files_read(recognised: dict[str, str]) -> list[str]:
    if len(recognised) <= FEW:
        return [f"{file}: {kind}" for file, kind in recognised.items()]
    return _first([f"{counted(count, 'file')}: {kind}" for kind, count in Counter(recognised.values()).most_common()])


def _summed_up(left_out: list[str]) -> list[str]:
    """Many files that were left out for one cause get one line, so that they hide no other."""
    by_cause: defaultdict[str, list[str]] = defaultdict(list)
    for note in left_out:
        by_cause[note.partition(": ")[2] or note].append(note)
    lines = []
    for cause, notes in by_cause.items():
        first = notes[0].partition(": ")[0]
        lines += notes if len(notes) <= 3 else [f"{first} and {len(notes) - 1:,} more: {cause}"]
    return _first(lines)


def show_added(added: Added, *, dry_run: bool = False, to_stderr: bool = False) -> None:
    from wsd_tui.domain import printable

    hits = [
        f"{word}: {counted(sum(forms.values()), 'use')}"
        + (f" ({some(f'{form} {n:,}' for form, n in forms.items())})" if forms else "")
        for word, forms in added.hits.items()
    ]
    counts = {"labels": added.labels, "moved from another part of speech": added.moved}
    counts |= {"repeated": added.repeats, "already there": added.known}
    extras = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    lines = [
        *_files_read(added.recognised),
        *_first(hits),
        *added.notes,
        *(f"Left out: {each}" for each in _summed_up(added.left_out)),
        f"{'Would add' if dry_run else 'Added'} {counted(added.added, added.role + ' item')}{extras}.",
    ]
    progress.stop()
    if to_stderr:
        say(*lines)
    else:
        print(*map(printable, lines), sep="\n")


@takes(where=Where, options=init_options, reading=read_options)
def init(
    where: Where,
    options: dict[str, Any],
    reading: dict[str, Any],
    folder: Annotated[Path | None, Argument(metavar="[DIR]", help="Default: --project.")] = None,
) -> None:
    """Make a project."""
    Where(folder or where.project, where.annotator).create(options, reading)


@takes(project=opened, adding=add_options, reading=read_options)
def add(
    project: Project,
    adding: dict[str, Any],
    reading: dict[str, Any],
    files: Annotated[list[Path], Argument(help="Files or folders in any format; - is standard input.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would be added, and store nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Add items, all or nothing."""
    added = project.add(files, dry_run=dry_run, **adding, **reading)
    if as_json:
        json_lines([added])
    else:
        show_added(added, dry_run=dry_run)


@takes(project=opened)
def remove(
    project: Project,
    files: Annotated[list[Path] | None, Argument(help="Default: the last add.")] = None,
    lemma: Lemmas = None,
    force: Annotated[bool, Option("--force", help="Even items that have been labelled since.")] = False,
) -> None:
    """Take an add back."""
    count = project.remove(files or (), lemmas=lemma or (), force=force)
    say(f"Removed {counted(count, 'item')}. Adding them again brings back their labels too.")


@takes(project=opened, names=lemma_names)
def forms(
    project: Project,
    names: list[str],
    added: Annotated[list[str] | None, Option("--add", metavar="FORM", help="... marks a gap: 'gave ... up'.")] = None,
    removed: Annotated[list[str] | None, Option("--remove", metavar="FORM", help="Its labelled items stay.")] = None,
    as_json: Json = False,
) -> None:
    """Show a lemma's forms with their hits; remove and add forms."""
    from wsd_tui.render.tables import table

    words = project.words(names)
    if added or removed:
        if len(words) != 1:
            raise WsdError("name the one lemma whose forms to change, as in `wsd-tui forms bank.n --remove banking`")
        say(*project.edit_forms(words[0], added or (), removed or ()))
    found = {str(word): project.forms(word) for word in words}
    rows = [
        (word, form, f"{count:,}")
        for word, counts in found.items()
        for form, count in counts.items()
        if count or len(counts) < 12
    ]
    report(found, as_json, lambda: [table(["lemma", "form", ">hits"], rows)])


@takes(project=opened, names=lemma_names)
def harvest(
    project: Project,
    names: list[str],
    site: Annotated[
        str | None, Option(metavar="URL", help="A MediaWiki site. Default: the language's Wikipedia.")
    ] = None,
    pages: Annotated[int, Option(min=1, metavar="N", help="How many pages to read for each lemma.")] = 20,
    contact: Annotated[
        str,
        Option(
            envvar="WSD_TUI_CONTACT",
            metavar="EMAIL|URL",
            help="Sent with each request. Wikimedia allows 200 requests a minute with one, and 10 without.",
        ),
    ] = "",
    as_json: Json = False,
) -> None:
    """Add sentences from Wikipedia or another MediaWiki site. Only the lemma and your contact are sent."""
    added = project.harvest(names, site=site, pages=pages, contact=contact)
    if as_json:
        json_lines([added])
    else:
        show_added(added)


@takes(project=opened)
def merge(
    project: Project,
    copies: Annotated[list[Path], Argument(metavar="DIR...", help="They are only read.")],
    as_json: Json = False,
) -> None:
    """Take in copies of the project that were labelled elsewhere."""
    counts = {}
    for copy in copies:
        counts[str(copy)], notes = project.merge(copy)
        say(*notes, f"{copy}: {counted(counts[str(copy)], 'new event')}.")
    disputed = len(project.disputes())
    if as_json:
        json_lines([{"events": counts, "disputed": disputed}])
    elif disputed:
        say(f"Waiting for adjudication: {counted(disputed, 'disagreement')}. `wsd-tui agreement` has the figures.")
