"""The commands that tell how a project stands."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wsd_tui.cli.options import Json, Lemmas, opened, takes
from wsd_tui.cli.output import console, json_lines, report
from wsd_tui.domain import Record

if TYPE_CHECKING:
    from wsd_tui.project.project import Project

LEMMAS = 40  # rows of the table; --json has all


@takes(project=opened)
def status(project: Project, lemma: Lemmas = None, as_json: Json = False) -> None:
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
def agreement(
    project: Project,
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
