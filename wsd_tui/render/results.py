"""Evaluations and learning curves, for the terminal and for files."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import msgspec
from rich.console import RenderableType
from rich.text import Text

from wsd_tui.domain import Word, WsdError
from wsd_tui.experiments.evaluation import Evaluation
from wsd_tui.experiments.figures import Figure
from wsd_tui.experiments.svg import svg
from wsd_tui.files import replacing
from wsd_tui.formats import write_table
from wsd_tui.metrics.scores import Scores
from wsd_tui.render.plots import COLOURS, MARKERS, Series, plot
from wsd_tui.render.tables import table
from wsd_tui.render.text import plain

LEMMAS = 30
SIGNIFICANT = 0.01


def _accuracy(scores: Scores) -> str:
    return f"{scores.accuracy:.1%} ({scores.low * 100:.1f}-{scores.high * 100:.1f})"


def evaluation(found: Evaluation, detailed: list[str]) -> Iterator[RenderableType]:
    rows = [("model", _accuracy(found)), *((name, f"{share:.1%}") for name, share in found.baselines.items())]
    rows.append(("macro F1", f"{found.macro_f1:.3f}"))
    rows += [("calibration error", f"{found.calibration_error:.3f}")] if found.calibration_error is not None else []
    yield table([f"{found.method}, {found.n:,} items", "accuracy"], rows)
    if found.method != "gold":
        yield Text(
            "The model chose these items because they are the hard ones; `status` has the accuracy on your corpus."
        )
    lemmas = [(word, f"{s.n:,}", _accuracy(s), f"{s.macro_f1:.3f}") for word, s in found.lemmas.items()]
    yield from ("", table(["lemma", ">items", ">accuracy", ">macro F1"], lemmas[:LEMMAS]))
    if len(lemmas) > LEMMAS:
        yield f"… and {len(lemmas) - LEMMAS:,} more; --json has all, and --lemma shows one's senses."
    wanted = {Word.parse(name).lemma for name in detailed}
    for word, scores in found.lemmas.items():
        if Word.parse(word).lemma in wanted or (not wanted and len(lemmas) <= 8):
            senses = [
                (
                    name,
                    each.n,
                    f"{each.recall:.0%}",
                    ", ".join(f"{c.predicted} ×{c.count}" for c in scores.confusions if c.truth == name),
                )
                for name, each in scores.recall.items()
            ]
            yield from ("", table([word, ">items", ">recall", "taken for"], senses))


def figure(found: Figure, width: int) -> Iterator[RenderableType]:
    last = max(point.labels for curve in found.curves for point in curve.points)
    lines = [
        Series(curve.name, [p.labels for p in curve.points], [p.accuracy for p in curve.points], colour, marker)
        for curve, colour, marker in zip(found.curves, cycle(COLOURS), cycle(["braille", *MARKERS]), strict=False)
    ]
    yield plain(
        f"{found.title}: accuracy on {found.test_items:,} test items by labels, mean of {found.seeds} seeds", "bold"
    )
    yield plot(
        [Series(f"commonest sense {found.baseline:.1%}", [0, last], [found.baseline] * 2, "white", "-"), *lines[::-1]],
        width,
        18,
    )
    count = max(len(curve.points) for curve in found.curves)
    steps = [n for n in range(count) if count <= 12 or n in (1, 2, 3) or n % 5 == 0 or n == count - 1]

    def cells(step: int) -> Iterator[str]:
        for curve in found.curves:
            point = curve.points[min(step, len(curve.points) - 1)]
            mark = "*" if point.p is not None and point.p < SIGNIFICANT else " "
            yield f"{point.labels:,}: {point.accuracy:.1%} ±{point.deviation * 100:.1f}{mark}"

    yield from ("", table([f">{curve.name}" for curve in found.curves], (list(cells(step)) for step in steps)))
    rivals = dict.fromkeys(curve.rival for curve in found.curves if curve.rival)
    if rivals:
        yield plain(
            f"* worse than {' or '.join(rivals)} (one-tailed t-test paired over test items, p < {SIGNIFICANT})", "dim"
        )


def check_figure_file(path: Path, force: bool) -> None:
    if path.suffix.lower() not in (".svg", ".csv", ".json"):
        raise WsdError(f"{path}: a figure is written as .svg, .csv or .json; choose one")
    if path.exists() and not force:
        raise WsdError(f"{path}: already exists; choose another name, or replace it with --force")


def write_figure(found: Figure, path: Path) -> None:
    if path.suffix.lower() == ".csv":
        rows = ((c.name, *msgspec.structs.astuple(p), c.rival) for c in found.curves for p in c.points)
        write_table(["curve", "step", "labels", "accuracy", "deviation", "p", "rival"], rows, path, force=True)
    else:
        with replacing(path) as stream:
            stream.write(svg(found).encode() if path.suffix.lower() == ".svg" else msgspec.json.encode(found))
