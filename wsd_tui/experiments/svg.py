"""A figure as an SVG line chart."""

from html import escape

from wsd_tui.experiments.figures import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
LEFT, RIGHT, TOP, BOTTOM = 60, 540, 40, 360


def svg(figure: Figure) -> str:
    points = [point for curve in figure.curves for point in curve.points]
    last = max(1, *(point.labels for point in points))
    shares = [figure.baseline, *(point.accuracy for point in points)]
    low, high = int(min(shares) * 20) / 20, min(int(max(shares) * 20 + 1) / 20, 1)
    low = min(low, high - 0.05)

    def x(labels: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * labels / last, 1)

    def y(share: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (share - low) / (high - low), 1)

    def text(at_x: float, at_y: float, words: str, anchor: str = "middle", colour: str = "#000") -> str:
        return f'<text x="{at_x}" y="{at_y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'

    parts = [text((LEFT + RIGHT) / 2, 22, figure.title), text((LEFT + RIGHT) / 2, 398, "labels")]
    for n in range(6):
        share, labels = low + (high - low) * n / 5, round(last * n / 5)
        parts.append(f'<path d="M{LEFT} {y(share)}H{RIGHT}" stroke="#ddd"/>')
        parts += [text(LEFT - 8, y(share) + 4, f"{share:.0%}", "end"), text(x(labels), BOTTOM + 18, f"{labels:,}")]
    parts.append(f'<path d="M{LEFT} {y(figure.baseline)}H{RIGHT}" stroke="#777" stroke-dasharray="5"/>')
    parts.append(text(RIGHT + 16, TOP + 10, "commonest sense", "start", "#777"))
    for n, curve in enumerate(figure.curves):
        colour = COLOURS[n % len(COLOURS)]
        path = " ".join(f"{x(point.labels)},{y(point.accuracy)}" for point in curve.points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(text(RIGHT + 16, TOP + 30 + 20 * n, curve.name, "start", colour))
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 410" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, '<rect width="740" height="410" fill="#fff"/>', *parts, "</svg>\n"])
