"""Entries as Markdown."""

import re
from collections.abc import Iterator, Sequence

from wsd_tui.domain import printable
from wsd_tui.lexicography.entry import Entry, collocate_text

BAR = 10  # characters for a share of 100%
_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&#!$@]|:(?=//)|(?<=www)\.|^[-+=]")


def _text(text: str) -> str:
    """Nothing in it is markup or a link."""
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", printable(text)))


def _entry(entry: Entry) -> Iterator[str]:
    yield f"# {_text(entry.word.lemma)}" + f" *{entry.part_of_speech}*" * bool(entry.part_of_speech)
    yield entry.basis
    for number, sense in enumerate(entry.attested, 1):
        yield f"## {number}. {_text(sense.heading)}"
        yield from (_text(sense.sense.gloss.strip()), sense.frequency)
        if sense.collocates:
            yield f"*With:* {_text(' · '.join(map(collocate_text, sense.collocates)))}"
        for example in sense.examples:
            quote = "".join(f"**{_text(text)}**" if target else _text(text) for text, target in example.item.pieces())
            remarks = _text(" · ".join(filter(None, [example.item.origin or example.item.id, example.note])))
            yield f"> {'★ ' * example.starred}{quote.strip()}{' †' * (not example.checked)}" + f" — {remarks}" * bool(
                remarks
            )
    yield _text(entry.others)
    if entry.comparison:
        header, *rows = ([_text(cell) for cell in row] for row in entry.table())
        for row, part in zip(rows, entry.comparison.parts, strict=False):
            bars = ("█" * round(BAR * (part.senses[s.sense.name].share.estimate or 0)) for s in entry.attested)
            row[2:] = (f"{cell} {bar}".strip() for cell, bar in zip(row[2:], bars, strict=True))
        yield f"## By {_text(entry.comparison.field)}"
        yield "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def page(entries: Sequence[Entry], language: str) -> str:
    return "\n\n".join(block for each in entries for block in _entry(each) if block) + "\n"
