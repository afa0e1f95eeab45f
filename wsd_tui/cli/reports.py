"""The commands that tell how a project stands."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from wsd_tui.cli.options import Json, Lemmas, opened, takes
from wsd_tui.cli.output import console, json_lines, report, say, show
from wsd_tui.domain import Record

if TYPE_CHECKING:
    from wsd_tui.project.project import Project

LEMMAS = 40  # rows of the table; --json has all


@takes(project=opened)
def status(project: "Project", lemma: Lemmas = None, as_json: Json = False) -> None:
    """Print accuracy, the learning curve, the lemmas and whether to stop."""
    from wsd_tui.render import tables

    chosen = [project.status_of(name) for name in lemma or ()]
    found = project.status()

    def text() -> Iterator[Any]:
        yield from (tables.facts(found), "", tables.curve(found, min(console().width, 100), 14), "")
        lemmas = sorted(found.lemmas, key=lambda word: -(word.expected_errors or 0))
        yield tables.table(tables.LEMMA_COLUMNS, map(tables.lemma_row, lemmas[:LEMMAS]))
        if len(lemmas) > LEMMAS:
            yield f"… and {len(lemmas) - LEMMAS:,} more; --json has all, and --lemma shows one's senses."
        for word in chosen or (lemmas if len(lemmas) <= 8 else ()):
            yield from ("", tables.senses(word, keys=True))

    report(found, as_json, text)


@takes(project=opened)
def concordance(
    project: "Project",
    lemma: Annotated[str, Argument(metavar="LEMMA")],
    filter: Annotated[
        str,
        Option(
            metavar="TEXT", help="Words to find, and sense:NAME, by:ANNOTATOR, is:labelled, is:unlabelled, is:flagged."
        ),
    ] = "",
    sort: Annotated[
        Literal["corpus", "left", "right", "sense", "confidence", "novel", "groups"],
        Option(help="novel: least like any known sense first. groups: similar uses together."),
    ] = "corpus",
    like: Annotated[str | None, Option(metavar="ID", help="The uses most like this item first.")] = None,
    count: Annotated[int | None, Option("--count", "-n", min=1, metavar="N", help="Only the first N lines.")] = None,
    label: Annotated[str | None, Option(metavar="SENSE", help="Give all those lines this sense, as one step.")] = None,
    as_json: Json = False,
) -> None:
    """Print keyword-in-context lines, or label them all at once."""
    from rich.text import Text

    from wsd_tui.render.text import cut, keyword_line, plain

    word = project.word(lemma)
    listing = project.concordance(word, filter, sort, like or "")
    lines = listing.lines[:count]
    if label:
        if not (filter or count):
            raise typer.BadParameter("choose the lines with --filter or --count", param_hint="--label")
        done = project.label_lines(word, [line.key for line in lines if line.key not in listing.hidden], label)
        say(f"{done}. `wsd-tui undo` takes that back.")
        return
    view = project.view(word)
    ids = [view.item_id(item) for item in view.items(line.key for line in lines)]
    senses = [
        [] if line.key in listing.hidden else [view.name(each) for each in view.label(line.key)] for line in lines
    ]
    rows = zip(lines, ids, senses, strict=True)
    if as_json:
        json_lines(
            {
                "id": item_id,
                "left": line.left,
                "target": line.target,
                "right": line.right,
                "group": line.group,
                "senses": given,
            }
            for line, item_id, given in rows
        )
        return
    side = max((console().width - 46) // 2, 10)
    texts = []
    for line, item_id, given in rows:
        remark = "+".join(given)
        if not remark and sort == "groups":
            remark = f"group {line.group + 1}"
        parts = cut(item_id, 17, "dim"), keyword_line(line, side, side + 12), plain(f" {remark}")
        texts.append(Text.assemble(*parts, no_wrap=True))
    show(*texts)


@takes(project=opened)
def agreement(
    project: "Project",
    lemma: Lemmas = None,
    overlap: Annotated[int | None, Option(min=1, metavar="N", help="First make the overlap sample this large.")] = None,
    disputes: Annotated[
        bool, Option("--disputes", help="Print the open disagreements as JSON Lines, for `label --adjudicate`.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Print how well the annotators agree."""
    from wsd_tui.formats import to_wire
    from wsd_tui.render import tables

    found = project.agreement(lemma or (), overlap=overlap)
    if not disputes:
        report(found, as_json, lambda: [tables.agreement(found)])
        return
    words = project.words(lemma or ())
    for item, answers in project.disputes():
        if item.word in words:
            view = project.view(item.word)
            said = {who: [view.name(each) for each in label] for who, label in answers.items()}
            json_lines([to_wire(Record(item)) | {"answers": said}])
