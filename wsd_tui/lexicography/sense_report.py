"""Entries as rows or as a file: a table, a web page, Markdown or TEI."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from wsd_tui.domain import Item, Word, WsdError
from wsd_tui.formats import write_table
from wsd_tui.formats.writing import output
from wsd_tui.formats.xlsx import Percentage
from wsd_tui.lexicography import entry_html, entry_markdown, entry_tei, fields
from wsd_tui.lexicography.entry import EXAMPLES, Entry, SenseEntry, entry
from wsd_tui.lexicography.subcorpora import Figures
from wsd_tui.lexicography.uses import all_uses
from wsd_tui.workspace import Workspace

DOCUMENTS = {".html": entry_html.page, ".md": entry_markdown.page, ".xml": entry_tei.page}
TABLES = (".csv", ".tsv", ".xlsx")


def entries(
    space: Workspace, words: Sequence[Word], by: str | None, order: Sequence[str], sample: int | None, *, full: bool
) -> Iterator[Entry]:
    """A word none of whose items has the field is left out, unless that goes for all."""
    lacking: list[fields.NoSuchField] = []
    for done, word in enumerate(words):
        space.progress("Reporting lemmas", done, len(words))
        try:
            yield entry(space, word, by, order, full=full, sample=sample)
        except fields.NoSuchField as error:
            lacking.append(error)
    if lacking and len(lacking) == len(words):
        everything = (use for word in words for own in all_uses(space.store, word).values() for use in own)
        fields.known(lacking[0].name, everything)


def _marked(item: Item) -> str:
    return "".join(f"[[{text}]]" if is_target else text for text, is_target in item.pieces())


def _row(word: Word, sense: SenseEntry, figures: Figures) -> dict[str, Any]:
    share, best = figures.share, [*sense.examples, *[None] * EXAMPLES][:EXAMPLES]
    texts = (each and _marked(each.item) + ("" if each.checked else " (unchecked)") for each in best)
    return {
        "lemma": word.lemma,
        "pos": word.pos,
        "sense": sense.sense.name,
        "gloss": sense.sense.gloss,
        "frequency": round(share.estimate or 0, 4),
        "low": round(share.low or 0, 4),
        "high": round(share.high or 0, 4),
        "n": share.n,
        "labels": figures.labels,
        **{f"example {n}": text or "" for n, text in enumerate(texts, 1)},
        **{f"source {n}": each.item.origin or each.item.id if each else "" for n, each in enumerate(best, 1)},
        "words": ", ".join(sense.sense.synonyms),
        "count": round(figures.count, 1),
        "per million": figures.per_million and round(figures.per_million, 1),
    }


def rows(found: Entry) -> Iterator[dict[str, Any]]:
    for sense in found.senses:
        if found.comparison is None:
            yield _row(found.word, sense, sense.figures)
            continue
        p = found.comparison.p.get(sense.sense.name)
        for part in found.comparison.parts:
            row = _row(found.word, sense, part.senses[sense.sense.name])
            yield {"group": part.name, **row, "p": p and float(f"{p:.3g}")}


def write(space: Workspace, words: Sequence[Word], path: Path | None, *, force: bool, **options: Any) -> None:
    """In the format of the path's suffix. Without a path, CSV goes to standard output."""
    suffix = path.suffix.lower() if path else ""
    if suffix and suffix not in (*DOCUMENTS, *TABLES):
        raise WsdError(f"{path}: cannot write {suffix} files; use one of {', '.join([*DOCUMENTS, *TABLES])}")
    found = entries(space, words, full=suffix in DOCUMENTS, **options)
    if suffix in DOCUMENTS:
        with output(path, force) as stream:
            stream.write(DOCUMENTS[suffix](list(found), space.settings.language).encode())
        return
    table = [row for each in found for row in rows(each)]
    cells = ([Percentage(v) if k in ("frequency", "low", "high") else v for k, v in row.items()] for row in table)
    write_table([*table[0]] if table else [], cells, path, force=force)
