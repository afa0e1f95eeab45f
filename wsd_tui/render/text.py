"""People's text as it may be shown: never markup, never a control sequence."""

import unicodedata

from rich.cells import cell_len
from rich.text import Text

from wsd_tui.domain import Item, Sense, printable
from wsd_tui.lexicography.concordance import KeywordLine

TARGET = "bold yellow"
ACCENT = "cyan"
OUTCOME_NAMES = {"none": "none of these", "not-word": "not this word", "skip": "skipped"}


def plain(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style)


def cut(text: str, width: int, style: str = "", *, keep_end: bool = False) -> Text:
    """Exactly so many cells."""
    if keep_end:
        text = printable(text[-2 * width :]) if width > 0 else ""
        while cell_len(text) > width:
            text = text[max(1, (cell_len(text) - width) // 2) :]
        return Text(" " * (width - cell_len(text)) + text, style)
    line = plain(text[: 4 * width], style)
    line.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return line


def marked(item: Item, start: int = 0, end: int | None = None) -> Text:
    """The sentence with its target between marks, which hold without colour too."""
    text, line, done = printable(item.text), Text(), start
    for first, last in item.spans:
        while last < len(text) and unicodedata.category(text[last]).startswith("M"):
            last += 1  # a combining mark stays with its letter
        line.append(text[done:first]).append(f"»{text[max(first, done) : last]}«", TARGET)
        done = max(last, done)
    return line.append(text[done:end])


def keyword_line(line: KeywordLine, left: int, right: int) -> Text:
    """So many cells before the target, and so many from it on. Both sides are cut between words."""
    before = cut(line.left, left, keep_end=True).plain
    if cell_len(line.left) > left and not line.left[-len(before.lstrip()) - 1].isspace() and " " in before.strip():
        before = cut(before.lstrip().partition(" ")[2], left, keep_end=True).plain
    size = len(line.target)
    spans = (0, size), *((size + start, size + end) for start, end in line.parts)
    rest = marked(Item(line.target + line.right, spans, ""))
    if rest.cell_len > right:
        rest.truncate(right + 1, overflow="crop")
        if " " in rest.plain[size:]:
            rest = rest[: rest.plain.rindex(" ")]
    rest.truncate(max(right, 1), overflow="crop", pad=True)
    return Text.assemble(before, rest)


def snippet(item: Item, side: int) -> Text:
    """The target with whole words up to so many characters on each side."""
    start, end = max(item.spans[0][0] - side, 0), item.spans[-1][1] + side
    if start:
        start = item.text.find(" ", start, item.spans[0][0]) + 1 or item.spans[0][0]
    more = end < len(item.text)
    if more:
        end = max(item.text.rfind(" ", 0, end), item.spans[-1][1])
    return Text.assemble("…" if start else "", marked(item, start, end), "…" if more else "")


def described(sense: Sense) -> Text:
    name = sense.title or ("" if sense.gloss else sense.name)
    name = f"[{name}]" if name[:1].isdigit() else name  # or it would read as another key
    return Text.assemble(plain(name, "bold"), "  " if name else "", plain(sense.gloss))


def marks(star: bool, flag: bool, note: str) -> str:
    return "★" * star + "⚑" * flag + "✎" * bool(note)


def sides(left: Text, right: Text, width: int) -> Text:
    """One line with something at each end. The left gives way."""
    left = left.copy()
    left.truncate(max(width - right.cell_len - 1, 1), overflow="ellipsis", pad=True)
    return Text.assemble(left, " ", right)


def bar(share: float, width: int) -> str:
    whole, part = divmod(round(share * width * 8), 8)
    return ("█" * whole + " ▏▎▍▌▋▊▉"[part]).ljust(width)[:width]


def percent(share: float | None, digits: int = 0) -> str:
    return "-" if share is None else f"{share:.{digits}%}"
