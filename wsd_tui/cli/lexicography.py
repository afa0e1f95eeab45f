"""Reading a word's uses."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from wsd_tui.cli.options import Force, Json, Output, Sample, opened, takes
from wsd_tui.cli.output import console, json_lines, report, say, show
from wsd_tui.domain import counted

if TYPE_CHECKING:
    from wsd_tui.project.project import Project

Lemma = Annotated[str, Argument(metavar="LEMMA")]


@takes(project=opened)
def concordance(
    project: Project,
    lemma: Lemma,
    filter: Annotated[
        str,
        Option(
            metavar="TEXT",
            help='Words, "a phrase", a|b, keep*, -word, form:FORM, FIELD:VALUE, sense:NAME, with:COLLOCATE, '
            "by:ANNOTATOR, is:starred and so on.",
        ),
    ] = "",
    sort: Annotated[
        Literal["corpus", "left", "right", "form", "source", "sense", "confidence", "novel", "groups"],
        Option(help="novel: least like any known sense first. groups: similar uses together."),
    ] = "corpus",
    like: Annotated[str | None, Option(metavar="ID", help="The uses most like this item first.")] = None,
    count: Annotated[int | None, Option("--count", "-n", min=1, metavar="N", help="Only the first N lines.")] = None,
    label: Annotated[str | None, Option(metavar="SENSE", help="Give all those lines this sense, as one step.")] = None,
    output: Output = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Print keyword-in-context lines, write them as a table, or label them all at once."""
    from msgspec.structs import replace
    from rich.text import Text

    from wsd_tui.render.text import cut, keyword_line, marks, percent, plain

    word = project.word(lemma)
    listing = project.concordance(word, filter, sort, like or "")
    listing = replace(listing, lines=listing.lines[:count])
    if label:
        if not (filter or count):
            raise typer.BadParameter("choose the lines with --filter or --count", param_hint="--label")
        done = project.label_lines(word, [line.key for line in listing.lines if line.key not in listing.hidden], label)
        say(f"{done}. `wsd-tui undo` takes that back.")
        return
    if output:
        project.write_concordance(word, listing, output, force)
        say(f"Wrote {counted(len(listing.lines), 'line')} to {output}.")
        return
    rows = project.concordance_rows(word, listing)
    if as_json:
        json_lines(rows)
        return
    titles = {sense.name: sense.title or sense.gloss for sense in project.senses(word)}
    source = min(max((len(row["source"]) for row in rows), default=0), console().width // 6)
    side, texts = max((console().width - 50 - source) // 2, 10), []
    for line, row in zip(listing.lines, rows, strict=True):
        answer = plain("+".join(titles.get(name) or name for name in row["senses"]), "bold")
        if not answer and sort == "groups":
            answer = plain(f"group {line.group + 1}")
        elif row["predicted"]:
            answer = plain(f"{percent(row['confidence'])} {titles.get(row['predicted']) or row['predicted']}", "dim")
        where = cut(row["source"], source, "dim", keep_end=True) + " " * bool(source)
        parts = cut(row["id"], 17, "dim"), where, keyword_line(line, side, side + 12), " "
        texts.append(Text.assemble(*parts, marks(row["star"], row["flag"], row["note"]), answer, no_wrap=True))
    show(*texts)
    if not rows:
        say("No line matches.")


@takes(project=opened)
def collocates(
    project: Project,
    lemma: Lemma,
    count: Annotated[int, Option("--count", "-n", min=1, metavar="N", help="For each sense.")] = 10,
    sample: Sample = None,
    as_json: Json = False,
) -> None:
    """Print the words and patterns that set each sense apart from the others."""
    from wsd_tui.render import findings, tables
    from wsd_tui.render.text import described

    found = project.collocates(lemma, count, sample)

    def text() -> Iterator[Any]:
        for sense in project.senses(lemma):
            if found.senses[sense.name]:
                rows = map(findings.collocate_row, found.senses[sense.name])
                yield from (described(sense), tables.table(findings.COLLOCATE_COLUMNS, rows), "")
        yield findings.ABOUT_COLLOCATES if any(found.senses.values()) else findings.NO_COLLOCATES

    report(found, as_json, text)
