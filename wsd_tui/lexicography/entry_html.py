"""Entries as one web page that needs no other file, and prints well."""

from collections.abc import Iterator, Sequence
from html import escape

from wsd_tui.domain import printable
from wsd_tui.lexicography.entry import Entry, SenseEntry, collocate_text
from wsd_tui.lexicography.examples import Example
from wsd_tui.lexicography.subcorpora import Comparison

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MOST_CHARTED = 60  # parts
LEFT, RIGHT, TOP, BOTTOM = 45, 500, 10, 210  # of the chart
STYLE = """
body { font: 11pt/1.45 Georgia, serif; max-width: 46em; margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: 0; border-bottom: 1px solid #999 } h1 i { font-size: 60%; font-weight: normal }
h2 { font-size: 1.1em; margin: 1.3em 0 0.2em; break-after: avoid } h2 span { font-weight: normal }
p, ul { margin: 0.25em 0 } li, h2, p { overflow-wrap: anywhere }
.aside, cite, table, svg { font: 9pt/1.4 Helvetica, Arial, sans-serif } .aside, cite { color: #555 }
section, figure, tr { break-inside: avoid } figure { margin: 0.5em 0 } article + article { break-before: page }
table { border-collapse: collapse; width: 100% }
th, td { padding: 0.2em 0.5em; border-bottom: 1px solid #ccc; text-align: right } tr > :first-child { text-align: left }
@page { margin: 2cm } @media print { body { margin: 0; max-width: none } }
"""


def _text(text: str) -> str:
    return escape(printable(text))


def _example(example: Example) -> str:
    quote = "".join(f"<b>{_text(text)}</b>" if target else _text(text) for text, target in example.item.pieces())
    remarks = " · ".join(filter(None, [example.item.origin or example.item.id, example.note]))
    return f"<li>{'★ ' * example.starred}{quote}{' †' * (not example.checked)} <cite>{_text(remarks)}</cite></li>"


def _sense(number: int, sense: SenseEntry) -> Iterator[str]:
    yield f"<section><h2>{number}. {_text(sense.heading)} &ensp;<span>{_text(sense.sense.gloss)}</span></h2>"
    key = f" · {sense.sense.name}" if sense.sense.name != sense.sense.title and sense.sense.id != "none" else ""
    yield f'<p class="aside">{_text(sense.frequency + key)}</p>'
    if sense.collocates:
        yield f"<p><i>With:</i> {_text(' · '.join(map(collocate_text, sense.collocates)))}</p>"
    yield from ("<ul>", *map(_example, sense.examples), "</ul></section>")


def _y(share: float | None) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * (share or 0), 1)


def _chart(found: Comparison, senses: Sequence[SenseEntry]) -> Iterator[str]:
    """Each sense's share in each part as a dot with its interval. Dots are joined where the parts have an order."""
    slot = (RIGHT - LEFT) / len(found.parts)
    centres = [round(LEFT + slot * (place + 0.5), 1) for place in range(len(found.parts))]
    yield f'<svg viewBox="0 0 680 {max(275, 20 * len(senses) + 20)}" role="img" aria-label="Shares of the senses">'
    for level in (0, 0.25, 0.5, 0.75, 1):
        yield f'<path d="M{LEFT} {_y(level)}H{RIGHT}" stroke="#ddd"/>'
        yield f'<text x="{LEFT - 5}" y="{_y(level) + 4}" text-anchor="end">{level:.0%}</text>'
    angle, anchor = (-35, "end") if len(centres) > 4 else (0, "middle")
    for x, part in list(zip(centres, found.parts, strict=True))[:: len(centres) // 20 + 1]:
        name = _text(part.name if len(part.name) <= 16 else f"…{part.name[-15:]}")
        yield f'<text transform="translate({x} {BOTTOM + 16}) rotate({angle})" text-anchor="{anchor}">{name}</text>'
    for number, sense in enumerate(senses):
        colour, line = COLOURS[number % len(COLOURS)], []
        aside = min(slot / (len(senses) + 1), 9) * (number - (len(senses) - 1) / 2)
        for centre, part in zip(centres, found.parts, strict=True):
            x, share = round(centre + aside, 1), part.senses[sense.sense.name].share
            yield f'<path d="M{x} {_y(share.low)}V{_y(share.high)}" stroke="{colour}" opacity=".5"/>'
            yield f'<circle cx="{x}" cy="{_y(share.estimate)}" r="3.5" fill="{colour}"/>'
            line += [f"{x},{_y(share.estimate)}"] * (part.position is not None)
        yield f'<polyline points="{" ".join(line)}" fill="none" stroke="{colour}" stroke-width="1.5"/>'
        legend = f"● {number + 1}. {_text(sense.short[:24])}"
        yield f'<text x="{RIGHT + 12}" y="{TOP + 10 + 20 * number}" fill="{colour}">{legend}</text>'
    yield "</svg>"


def _entry(entry: Entry) -> Iterator[str]:
    yield f"<article><h1>{_text(entry.word.lemma)} <i>{entry.part_of_speech}</i></h1>"
    yield f'<p class="aside">{entry.basis}</p>'
    for number, sense in enumerate(entry.attested, 1):
        yield from _sense(number, sense)
    if entry.others:
        yield f'<p class="aside">{_text(entry.others)}</p>'
    if entry.comparison:
        yield f"<h2>By {_text(entry.comparison.field)}</h2>"
        if len(entry.comparison.parts) <= MOST_CHARTED:
            yield from ("<figure>", *_chart(entry.comparison, entry.attested), "</figure>")
        header, *rows = entry.table()
        yield f"<table><thead><tr>{''.join(f'<th>{_text(cell)}</th>' for cell in header)}</tr></thead><tbody>"
        yield from (f"<tr>{''.join(f'<td>{_text(cell)}</td>' for cell in row)}</tr>" for row in rows)
        yield "</tbody></table>"
    yield "</article>"


def page(entries: Sequence[Entry], language: str) -> str:
    title = _text(", ".join(str(each.word) for each in entries[:5]))
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    body = "\n".join(line for each in entries for line in _entry(each))
    top = f'<!DOCTYPE html>\n<html lang="{language}"><head>{head}<style>{STYLE}</style></head>'
    return f"{top}\n<body>\n{body}\n</body></html>\n"
