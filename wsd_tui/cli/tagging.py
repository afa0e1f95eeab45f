"""The commands that write items out."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from wsd_tui.cli.options import Force, Format, Lemmas, Output, Where, opened, read_options, takes
from wsd_tui.cli.output import progress, say
from wsd_tui.domain import counted

if TYPE_CHECKING:
    from wsd_tui.project.project import Project


@takes(where=Where, reading=read_options)
def tag(
    where: Where,
    reading: dict[str, Any],
    files: Annotated[list[Path], Argument(help="Items or raw text; - is standard input.")],
    all_words: Annotated[
        bool, Option("--all-words", help="In raw text, every content word, not just the project's.")
    ] = False,
    threshold: Annotated[float, Option(min=0, max=1, metavar="SHARE", help="Answer null below this confidence.")] = 0.0,
    alternatives: Annotated[int, Option(min=0, metavar="K", help="Add the K next likeliest senses.")] = 0,
    by_row: Annotated[bool, Option("--rows", help="One row out for each row or line in, with its uses added.")] = False,
    model: Annotated[
        Path | None, Option(metavar="DIR", help="A tagger from `export --model`, instead of a project.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Spread the files over a Dask cluster.")] = None,
    format: Format = None,
    output: Output = None,
    force: Force = False,
) -> None:
    """Tag new text. The input's labels are never read."""
    from wsd_tui import formats
    from wsd_tui.tagging.tagger import Tagger

    if by_row and scheduler:
        raise BadParameter("--rows does not run on a cluster; leave out one of --rows and --scheduler")
    if model:
        tagger = Tagger.load(model, progress, fork=True)
    else:
        project = where.open()
        tagger = Tagger(project, fork=True)
        output = output and project.output(output)
    tagger.load_encoder()
    progress.stop()
    options: dict[str, Any] = reading | {
        "all_words": all_words,
        "threshold": threshold,
        "alternatives": alternatives,
        "output": output,
    }
    rows: Iterator[Any]
    if by_row:
        rows = tagger.rows(files, **options)
    elif scheduler:
        from wsd_tui.tagging.cluster import tag_on_cluster

        parts = (output.parent if output else Path()) / ".wsd-tui-parts"
        rows = tag_on_cluster(scheduler, model or where.folder, tagger, files, parts, **options)
    else:
        rows = tagger.stream(files, **options)
    if output is None and sys.stdout.isatty():
        rows = chain(list(islice(rows, 1)), rows)
        progress.mute()  # a bar would be drawn over the results
    write: Any = formats.rows.write if by_row else formats.write
    count = write(rows, format, output, force=force)
    say(*(f"Left out: {each}" for each in tagger.left_out))
    if output or not count:
        say(f"Tagged {counted(count, 'row' if by_row else 'item')}.")


@takes(project=opened)
def export(
    project: Project,
    format: Format = None,
    output: Output = None,
    force: Force = False,
    everything: Annotated[
        bool, Option("--all", help="Every item, with the model's prediction in a field of its own.")
    ] = False,
    judgements: Annotated[
        bool, Option("--judgements", help="A row for each annotator's answer, and for each ruling.")
    ] = False,
    lemma: Lemmas = None,
    model: Annotated[
        Path | None, Option(metavar="DIR", help="Write a tagger to ship instead, without your sentences.")
    ] = None,
) -> None:
    """Write the labelled items, or a tagger."""
    from wsd_tui.formats import write

    if model:
        project.export_model(model, force=force)
        say(f"Wrote a tagger. Use it with: wsd-tui tag --model {model} FILE")
        return
    rows = project.rows(everything=everything, judgements=judgements, lemmas=lemma or ())
    count = write(rows, format, output and project.output(output), force=force)
    say(*project.unsettled(lemma or ()))
    if output or not count:
        say(f"Wrote {counted(count, 'item')}.")
