"""The project's figures as tables and lines. The dashboard and the commands show the same ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from wsd_tui.annotation.team import Agreements
from wsd_tui.domain import counted, some
from wsd_tui.engine.status import Coverage, Estimate, SenseFacts, Status, WordFacts
from wsd_tui.metrics.agreement import Agreement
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


def headline(status: Status) -> Text:
    """The best figure there is, and what is left to do."""
    figure = Text()
    if status.accuracy.estimate is not None:
        figure = Text.assemble("accuracy ", (interval(status.accuracy), "bold"))
    elif status.gold:
        figure = Text.assemble("on gold ", (interval(status.gold), "bold"))
    elif status.forecast is not None:
        figure = Text(f"forecast {percent(status.forecast)}")
    left = "you can stop" if status.advice.stop else status.advice.left.replace("more ", "")
    return Text(" · ").join(part for part in (figure, Text(left, "green" if status.advice.stop else "dim")) if part)


def _covered(covers: Coverage) -> str:
    words = f"{counted(covers.uses, 'use')} of {some(covers.words, 3)}"
    if covers.of_ambiguous is not None:
        words += f", about {_small(covers.of_ambiguous)} of the text's ambiguous words"
    elif covers.of_words is not None:
        words += f", {_small(covers.of_words)} of the text's words"
    return f"{words}; judged by {some(covers.annotators, 3)}" if covers.annotators else words


def _small(share: float) -> str:
    return f"{100 * share:.2g}%" if share < 0.1 else percent(share)


def facts(status: Status, adjudicate_key: str = "j") -> Table:
    def against(baseline: float | None) -> str:
        return "" if baseline is None else f"; commonest sense {percent(baseline)}"

    skipped = f"; {percent(status.audit_skipped)} of audit items skipped" if status.audit_skipped else ""
    measured = status.exported.estimate is not None
    exported = f"; as exported {interval(status.exported)}" if measured else ""
    rows = [("Accuracy", Text.assemble((str(status.accuracy), "bold"), exported, against(status.baseline), skipped))]
    if status.forecast is not None and not measured:
        rows.append(("Forecast", Text(f"{percent(status.forecast)}, by the model itself; not a measurement")))
    if status.gold:
        rows.append(("On gold", Text.assemble((str(status.gold), "bold"), against(status.gold_baseline))))
    for name, machine in status.machines.items():
        rows.append(("Machine", plain(f"{name}: {machine.accuracy}; {counted(machine.labels, 'label')}")))
    if status.covers.words:
        rows.append(("Covers", plain(_covered(status.covers))))
    guessed = f", {status.machine_labelled:,} more by machine" if status.machine_labelled else ""
    pace = f"; {status.labels_per_minute:g} labels a minute" if status.labels_per_minute else ""
    rows.append(("Labelled", Text(f"{status.labelled:,} of {status.items:,} items{guessed}{pace}")))
    if status.disputed:
        settle = f"settle them with {adjudicate_key} in the annotator, or `wsd-tui label --adjudicate`"
        rows.append(("Disputed", Text(f"{counted(status.disputed, 'item')}; {settle}")))
    verdict, colour = ("You can stop", "green") if status.advice.stop else ("Go on", "")
    rows.append((verdict, plain(status.advice.reason, colour)))
    if status.unfit:
        worst = some((f"{word} ({percent(share)})" for word, share in status.unfit.items()), 4)
        rows.append(("No sense fits", plain(f"many uses of {worst}; a sense may be missing")))
    made = table(["", ""], ((Text(name, "dim"), text) for name, text in rows))
    made.show_header, made.columns[0].no_wrap = False, True
    return made


def curve(status: Status, width: int, height: int) -> Text:
    points, measured = status.curve, status.accuracy.estimate is not None
    x = [point.labels for point in points]
    lines = []
    baseline = status.gold_baseline if status.baseline is None else status.baseline
    if baseline is not None:
        lines.append(Series("baseline", [0, max(x[-1], 1)], [baseline] * 2, "blue", "-"))
    if measured:
        lines.append(Series("95%", x, [point.accuracy.low or 0 for point in points], "green", "·"))
        lines.append(Series("", x, [point.accuracy.high or 0 for point in points], "green", "·"))
    if status.gold:
        lines.append(
            Series("gold", x, [point.gold or 0 for point in points], "magenta", "+" if measured else "braille")
        )
    if status.forecast is not None:
        name, marker = f"forecast {percent(status.forecast)}", "x" if measured or status.gold else "braille"
        lines.append(Series(name, x, [point.forecast or 0 for point in points], "cyan", marker))
    if measured:
        lines.append(Series("accuracy", x, [point.accuracy.estimate or 0 for point in points]))
    return (
        plot(lines, width, height) if lines else Text("The learning curve appears once a word has two senses.", "dim")
    )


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
            f"{sense.name} {_shortened(name, 39)}" if keys and name != sense.name else _shortened(name, 23),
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
        *([Text(not_word(word), "dim")] if not_word(word) else []),
        Text("Recall is on the labelled items, each left out in turn; they are harder than most.", "dim"),
    )


def not_word(word: WordFacts) -> str:
    return f'The shares leave out "not this word": {percent(word.not_word)} of items.' if word.not_word >= 0.01 else ""


def coefficient(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"


def agreement_scopes(found: Agreements) -> Iterator[tuple[str, Agreement]]:
    """All lemmas and then each, followed by the same without "not this word" where that differs."""
    senses_only = {"all": found.senses_only} | found.lemmas_senses_only
    for name, each in ({"all": found.overall} | found.lemmas).items():
        yield name, each
        if 0 < senses_only[name].items < each.items:
            yield f"{name}, senses only", senses_only[name]


def agreement(found: Agreements) -> RenderableType:
    if not found.overall.items:
        size = (
            f"The overlap sample has {found.overlap} items."
            if found.overlap
            else "`wsd-tui agreement --overlap 50` sets some aside."
        )
        return Text(f"No item has been labelled by two people yet. {size}")
    scopes = dict(agreement_scopes(found))
    confusions = [(c.first, c.second, c.count) for c in found.overall.confusions[:15]]
    confused: list[RenderableType] = [table(["one said", "another said", ">times"], confusions), Text()]
    if found.senses_only.items < found.overall.items:
        confused.append(Text('"Senses only" leaves out the items that anyone called "not this word".'))
    return Group(
        table(
            ["lemma", ">items", ">raw", ">Krippendorff's alpha", ">Gwet's AC1"],
            (
                (name, each.items, percent(each.raw), coefficient(each.alpha), coefficient(each.ac1))
                for name, each in scopes.items()
            ),
        ),
        Text(),
        table(
            ["lemma", "pair", ">items", ">raw", ">Cohen's kappa", ">AC1"],
            (
                (name, f"{p.first}, {p.second}", p.n, percent(p.raw), coefficient(p.kappa), coefficient(p.ac1))
                for name, each in scopes.items()
                for p in each.pairs
            ),
        ),
        Text(),
        *(confused if confusions else confused[2:]),
        Text(f"Waiting for adjudication (j in the annotator): {counted(found.disputed, 'disagreement')}."),
    )
