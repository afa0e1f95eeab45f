"""Collocates and comparisons of sub-corpora, for the terminal."""

from collections.abc import Mapping

from rich.text import Text

from wsd_tui.lexicography.collocates import Collocate
from wsd_tui.lexicography.subcorpora import Comparison
from wsd_tui.render.plots import MARKERS, Series, plot
from wsd_tui.render.text import cut

COLLOCATE_COLUMNS = ("collocate", "kind", ">lines", ">labelled", ">other senses", ">score")
ABOUT_COLLOCATES = "Lines that are not labelled rest on predictions. Score: log-likelihood."
NO_COLLOCATES = "Nothing sets a sense apart yet. That takes several lines each of two senses."


def collocate_row(each: Collocate) -> tuple[str, ...]:
    return each.text, each.kind, f"{each.count:,}", f"{each.labelled:,}", f"{each.elsewhere:,}", f"{each.score:,.0f}"


def chart(found: Comparison, senses: Mapping[str, tuple[Text, str]], width: int, height: int) -> Text:
    """Lines over an ordered field, and otherwise a bar for each large part. `senses` gives short names and colours."""
    counts = {name: sum(part.senses[name].count for part in found.parts) for name in senses}
    commonest = sorted(counts, key=counts.__getitem__, reverse=True)[: len(MARKERS)]
    shown = [name for name in senses if name in commonest and counts[name] > 0.01 * sum(counts.values())]
    if found.ordered and height >= 6:
        parts = [part for part in found.parts if part.position is not None]
        x, shares = [part.position or 0 for part in parts], [part.senses for part in parts]
        lines = [
            Series(
                senses[name][0].plain[:14],
                x,
                [each[name].share.estimate or 0 for each in shares],
                senses[name][1],
                mark,
            )
            for name, mark in zip(shown, MARKERS, strict=False)
        ]
        ticks = {at: part.name for at, part in list(zip(x, parts, strict=True))[:: len(parts) * 12 // width + 1]}
        return plot(lines, width, height, ticks) if lines else Text()
    bars, room = [], max(width - 21, 1)
    for part in sorted(found.parts, key=lambda part: -part.uses)[: height - 1]:
        cells = ((senses[name], round(room * (part.senses[name].share.estimate or 0))) for name in shown)
        pieces = (Text(short.plain[:1].center(size, "█"), colour) for (short, colour), size in cells if size)
        bars.append(Text.assemble(cut(part.name, 18, keep_end=True), " ", *pieces, no_wrap=True))
    return Text("\n").join([*bars, Text("  ", no_wrap=True).join(senses[name][0][:18] for name in shown)])
