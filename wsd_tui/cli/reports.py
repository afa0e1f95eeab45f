"""The commands that tell how a project stands."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from wsd_tui.cli.options import Json, Lemmas, opened, takes
from wsd_tui.cli.output import console, json_lines, report, say, show

if TYPE_CHECKING:
    from wsd_tui.project.project import Project

LEMMAS = 40  # rows of the table; --json has all


@takes(project=opened)
def status(project: "Project", lemma: Lemmas = None, as_json: Json = False) -> None:
    """Print accuracy, the learning curve, the lemmas and whether to stop."""
    from wsd_tui.tui import reports

    chosen = [project.reporter.summary(project.word(name)).facts for name in lemma or ()]
    found = project.status()

    def text() -> Iterator[Any]:
        yield from (reports.facts(found), "", reports.curve(found, min(console().width, 100), 14), "")
        lemmas = sorted(found.lemmas, key=lambda word: -(word.expected_errors or 0))
        yield reports.table(reports.LEMMA_COLUMNS, map(reports.lemma_row, lemmas[:LEMMAS]))
        if len(lemmas) > LEMMAS:
            yield f"… and {len(lemmas) - LEMMAS:,} more; --json has all, and --lemma shows one's senses."
        for word in chosen or (lemmas if len(lemmas) <= 8 else ()):
            yield from ("", reports.senses(word, keys=True))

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

    from wsd_tui.project import concordance, labelling
    from wsd_tui.project.senses import Draft
    from wsd_tui.tui.display import cut, keyword_line, plain

    word = project.word(lemma)
    key = labelling.find_item(project, like, word).key if like else ""
    lines, hidden = concordance.view(project, word, concordance.Query(filter, "like" if like else sort, key))
    lines = lines[:count]
    if label:
        if not (filter or count):
            raise typer.BadParameter("choose the lines with --filter or --count", param_hint="--label")
        keys = [line.key for line in lines if line.key not in hidden]
        done = labelling.label_many(project, word, keys, (Draft(project).sense(word, label).id,))
        say(f"{done}. `wsd-tui undo` takes that back.")
        return
    labels, names = project.store.ledger(word).labels, project.store.names(word)
    items = project.store.items(word).get(line.key for line in lines)
    senses = [[names[each] for each in labels.get(line.key, ()) if line.key not in hidden] for line in lines]
    ids = project.store.ids()
    rows = zip(lines, items, senses, strict=True)
    if as_json:
        fields = ("left", "target", "right", "group")
        json_lines(
            {"id": ids.of(item) or line.key, **{f: getattr(line, f) for f in fields}, "senses": s}
            for line, item, s in rows
        )
        return
    side = max((console().width - 46) // 2, 10)
    show(
        *(
            Text.assemble(
                cut(ids.of(item) or line.key, 17, "dim"),
                keyword_line(line, side, side + 12),
                plain(" " + ("+".join(given) or f"group {line.group + 1}" * (sort == "groups"))),
                no_wrap=True,
            )
            for line, item, given in rows
        )
    )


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
    from wsd_tui.project import team
    from wsd_tui.tui import reports

    if overlap:
        team.draw_overlap(project, overlap)
    words = project.pool_words(lemma or ())
    if disputes:
        from wsd_tui.domain import Record
        from wsd_tui.formats import to_wire

        for item, answers in team.disputes(project):
            names = project.store.names(item.word)
            said = {who: [names[each] for each in label] for who, label in answers.items()}
            json_lines([to_wire(Record(item)) | {"answers": said}] * (item.word in words))
    else:
        report(found := team.agreements(project, words), as_json, lambda: [reports.agreement(found)])
