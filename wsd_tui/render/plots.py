"""Learning curves, drawn in characters."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.text import Text

COLOURS = ("green", "cyan", "magenta", "red", "blue")
MARKERS = "•+x*o#"


class Series(NamedTuple):
    name: str  # "" keeps it out of the legend
    x: Sequence[float]
    y: Sequence[float]  # shares
    colour: str = "green"
    marker: str = "braille"


def plot(lines: Sequence[Series], width: int, height: int, ticks: Mapping[float, str] | None = None) -> Text:
    """Shares by labels, or by what `ticks` names, with a legend below, so that it never hides a curve."""
    import plotext

    figure = plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(width, height - 1).theme("colorless")
    for line in lines:
        colour = tuple(bytes.fromhex(line.colour[1:])) if line.colour.startswith("#") else line.colour
        marker = plotext.marker(line.marker, plotext.pixel(colour))
        figure.draw(figure.signal(list(line.x), [100 * y for y in line.y], marker=marker).lines())
    low, high = (pick(100 * y for line in lines for y in line.y) for pick in (min, max))
    if low == high:
        low -= 10
    low, high = max(10 * int(low // 10), 0), min(10 * int(high // 10) + 10, 100)
    last = max(max(x for line in lines for x in line.x), 1)
    figure.ruler("x").lim(min(ticks) if ticks else 0, last)
    ticks = ticks or {tick: f"{tick:,}" for tick in sorted({round(last * n / 4) for n in range(5)})}
    figure.ruler("x").ticks(list(ticks), list(ticks.values()))
    figure.ruler("y").lim(low, high)
    levels = [low, (low + high) // 2, high] if height > 6 else [low, high]  # each needs a row of its own
    figure.ruler("y").ticks(levels, [f"{level}%" for level in levels])
    legend = [Text(f"{'⠒⠒' if s.marker == 'braille' else s.marker * 2} {s.name}", s.colour) for s in lines if s.name]
    drawing = Text.from_ansi(figure.build().string().rstrip("\n"))
    drawing.rstrip()
    return Text.assemble(drawing, "\n", Text("  ").join(legend), no_wrap=True, overflow="crop")
