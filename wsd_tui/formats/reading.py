"""What all readers share: their options, their findings and their limits."""

import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wsd_tui.domain import Passage, Prediction, Record, Sense, Word, WsdError

MAX_LINE = 10_000_000  # characters
MAX_TEXT = 100_000  # characters in the text of one item
MAX_DEPTH = 100
MAX_UNPACKED = 256 << 20  # bytes

SKIP_BAD = ", or give --skip-bad"

Entry = Record | Passage | Sense
Row = tuple[Record, Prediction | None]

_short = reprlib.Repr()
_short.maxstring = 60
shown = _short.repr
"""A value from a file as a message may quote it: short, on one line, with no control character."""


class Unreadable(WsdError):
    """A file in no format of ours. It is refused when it is named, and passed over in a folder."""


@dataclass
class Reading:
    """How to read, and what reading found."""

    language: str = "en"
    words: Sequence[Word] = ()  # for rows that name no lemma
    columns: Mapping[str, str] = field(default_factory=dict)  # our field -> their header
    sheet: str | None = None
    key: Path | None = None  # an answer key; otherwise it is looked for beside the file
    labels: bool = True  # False: labels and key files are neither read nor checked
    skip_bad: bool = False
    output: Path | None = None  # where the results go, which may be in a folder that is read
    recognised: dict[str, str] = field(default_factory=dict)  # file -> format, layout, encoding
    left_out: list[str] = field(default_factory=list)

    def bad(self, message: str) -> None:
        """Refuse a faulty entry, or note it if such entries are to be skipped."""
        if not self.skip_bad:
            raise WsdError(message) from None
        self.left_out.append(message.removesuffix(SKIP_BAD))
