"""What all readers share: their options, their findings and their limits."""

import reprlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wsd_tui.domain import Lines, Passage, Prediction, Record, Sense, Word, WsdError

MAX_LINE = 10_000_000  # characters
MAX_TEXT = 100_000  # characters in the text of one item
MAX_DEPTH = 100
MAX_NESTING = 256  # of elements in a web page
MAX_UNPACKED = 256 << 20  # bytes
MAX_MARKUP = 64 << 20  # bytes of HTML, or of the XML in a Word document
MAX_LIGHT_MARKUP = 8 << 20  # bytes of Markdown or reStructuredText, whose parsers are slow
MAX_PAGES = 5000

SKIP_BAD = ", or give --skip-bad"

Entry = Record | Passage | Sense
Row = tuple[Record, Prediction | None]

_short = reprlib.Repr()
_short.maxstring = 60
shown = _short.repr
"""A value from a file as a message may quote it: short, on one line, with no control character."""


class Unreadable(WsdError):
    """A file in no format of ours. It is refused when it is named, and passed over in a folder."""


def _nothing(form: str) -> Sequence[Word]:
    return ()


@dataclass
class Reading:
    """How to read, and what reading found."""

    language: str = "en"
    words: Sequence[Word] = ()  # for rows that name no lemma
    columns: Mapping[str, str] = field(default_factory=dict)  # our field -> their header
    sheet: str | None = None
    key: Path | None = None  # an answer key; otherwise it is looked for beside the file
    encoding: str | None = None  # otherwise the bytes tell
    lines: Lines | None = None  # otherwise each paragraph tells
    labels: bool = True  # False: labels and key files are neither read nor checked
    machine: bool = False  # all labels are a machine's
    mark_fragments: bool = False  # tell a document's whole sentences from the rest, which takes time
    keep_columns: bool = False  # a row's own fields come back, even those that have one of our names
    known: Callable[[str], Sequence[Word]] = _nothing  # the project's words that a written form may be
    skip_bad: bool = False
    output: Path | None = None  # where the results go, which may be in a folder that is read
    recognised: dict[str, str] = field(default_factory=dict)  # file -> format, layout, encoding
    saved: dict[str, float] = field(default_factory=dict)  # file -> when it was last changed
    keys_read: set[Path] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)
    passed: Counter[str] = field(default_factory=Counter)  # what else was left out: how often

    def __post_init__(self) -> None:
        if self.lines not in (None, "wrapped", "separate"):
            raise WsdError(f"lines are wrapped or separate, not {shown(self.lines)}; give one of those")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError, ValueError:
            raise WsdError(f"there is no encoding {shown(self.encoding)}; give one such as utf-8 or cp1252") from None

    def omissions(self) -> list[str]:
        """All that was left out, for a report."""
        return [*self.left_out, *(f"{count:,} {why}" for why, count in self.passed.items() if count)]

    def bad(self, message: str) -> None:
        """Refuse a faulty entry, or note it if such entries are to be skipped."""
        if not self.skip_bad:
            raise WsdError(message) from None
        self.left_out.append(message.removesuffix(SKIP_BAD))
