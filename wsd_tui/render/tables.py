"""The project's figures as tables and lines. The dashboard and the commands show the same ones."""

from collections.abc import Iterable, Sequence
from itertools import islice

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from wsd_tui.annotation.team import Agreements
from wsd_tui.domain import counted, some
from wsd_tui.engine.status import Estimate, SenseFacts, Status, WordFacts
from wsd_tui.render.plots import Series, plot
from wsd_tui.render.text import percent, plain

LEMMA_COLUMNS = ("lemma", ">items", ">labels", ">errors left", "state")


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A column whose name starts with ">" is aligned right. No cell is ever markup."""
    made = Table(box=None, pad_edge=False, header_style="dim")
    for name in columns:
        right = name.startswith(">")
        made.add_column(plain(name.lstrip(">")), justify="right" if right else "left", no_wrap=right, overflow="fold")
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return made


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def interval(share: Estimate) -> str:
    if share.low is None or share.high is None:
        return "-"
    return f"{percent(share.estimate)} ({share.low * 100:.0f}-{share.high * 100:.0f})"


def facts(status: Status, adjudicate_key: str = "j") -> Table:
    def against(baseline: float | None) -> str:
        return "" if baseline is None else f"; commonest sense {percent(baseline)}"

    skipped = f"; {percent(status.audit_skipped)} of audit items skipped" if status.audit_skipped else ""
    pace = f"; {status.labels_per_minute:g} labels a minute" if status.labels_per_minute else ""
    rows = [
        ("Accuracy", Text.assemble((str(status.accuracy), "bold"), against(status.baseline), skipped)),
        ("On gold", Text.assemble((str(status.gold), "bold"), against(status.gold_baseline))),
        ("Labelled", Text(f"{status.labelled:,} of {status.items:,} items{pace}")),
        (
            "You can stop" if status.advice.stop else "Go on",
            plain(status.advice.reason, "green" if status.advice.stop else ""),
        ),
    ]
    if status.disputed:
        settle = f"settle them with {adjudicate_key} in the annotator, or `wsd-tui label --adjudicate`"
        rows.insert(3, ("Disputed", Text(f"{counted(status.disputed, 'item')}; {settle}")))
    if status.unfit:
        worst = some((f"{word} ({percent(share)})" for word, share in status.unfit.items()), 4)
        rows.append(("No sense fits", plain(f"many uses of {worst}; a sense may be missing")))
    made = table(["", ""], ((Text(name, "dim"), text) for name, text in rows if status.gold or name != "On gold"))
    made.show_header = False
    return made


def curve(status: Status, width: int, height: int) -> Text:
    points = status.curve
    x = [point.labels for point in points]
    lines = []
    baseline = status.gold_baseline if status.baseline is None else status.baseline
    if baseline is None:
        return Text("The learning curve appears once there are enough audit items.", "dim")
    lines.append(Series("baseline", [0, max(x[-1], 1)], [baseline] * 2, "blue", "-"))
    if status.accuracy.estimate is not None:
        lines.append(Series("95%", x, [point.accuracy.low or 0 for point in points], "green", "·"))
        lines.append(Series("", x, [point.accuracy.high or 0 for point in points], "green", "·"))
    if status.gold:
        marker = "+" if lines[1:] else "braille"
        lines.append(Series("gold", x, [point.gold or 0 for point in points], "magenta", marker))
    if status.accuracy.estimate is not None:
        lines.append(Series("accuracy", x, [point.accuracy.estimate or 0 for point in points]))
    return plot(lines, width, height)


def lemma_row(word: WordFacts) -> tuple[str, ...]:
    errors = "-" if word.expected_errors is None else f"{word.expected_errors:,.0f}"
    return word.word, f"{word.items:,}", f"{word.labels:,}", errors, word.state


def senses(word: WordFacts, *, keys: bool = False) -> RenderableType:
    """A WordNet key tells a person nothing, so a gloss stands in. With `keys`, scripts get those as well."""
    names = {sense.name: sense.gloss if "%" in sense.name and sense.gloss else sense.name for sense in word.senses}

    def row(sense: SenseFacts) -> tuple[object, ...]:
        confused = (f"{names.get(other, other)[:18]} ×{count}" for other, count in sense.confused_with.items())
        name = names[sense.name]
        return (
            f"{sense.name} {name[:40]}" if keys and name != sense.name else _shortened(name, 23),
            interval(sense.frequency),
            sense.labels,
            percent(sense.recall),
            ", ".join(islice(confused, 2)) if sense.labels else "no example yet",
        )

    rows = table(["sense", ">in the corpus", ">labels", ">recall", "taken for"], map(row, word.senses))
    rows.columns[0].no_wrap = True
    return Group(
        Text.assemble(plain(word.word, "bold"), "  ", plain(word.advice)),
        rows,
        Text("Recall is on the labelled items, each left out in turn; they are harder than most.", "dim"),
    )


def coefficient(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"


def agreement(found: Agreements) -> RenderableType:
    if not found.overall.items:
        size = (
            f"The overlap sample has {found.overlap} items."
            if found.overlap
            else "`wsd-tui agreement --overlap 50` sets some aside."
        )
        return Text(f"No item has been labelled by two people yet. {size}")
    scopes = {"all": found.overall} | found.lemmas
    confusions = [(c.first, c.second, c.count) for c in found.overall.confusions[:15]]
    confused: list[RenderableType] = [table(["one said", "another said", ">times"], confusions), Text()]
    return Group(
        table(
            ["lemma", ">items", ">raw", ">Krippendorff's alpha"],
            ((name, each.items, percent(each.raw), coefficient(each.alpha)) for name, each in scopes.items()),
        ),
        Text(),
        table(
            ["lemma", "pair", ">items", ">raw", ">Cohen's kappa"],
            (
                (name, f"{pair.first}, {pair.second}", pair.n, percent(pair.raw), coefficient(pair.kappa))
                for name, each in scopes.items()
                for pair in each.pairs
            ),
        ),
        Text(),
        *(confused if confusions else []),
        Text(f"Waiting for adjudication (j in the annotator): {counted(found.disputed, 'disagreement')}."),
    )
