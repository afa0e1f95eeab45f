"""Everything a person does to a project, as the journal records it."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct

from wsd_tui.domain import Judgement, Lines, Role, Sense, Word


class Base(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False, tag_field="kind", tag=str.lower):
    word: Word = Word("")
    # The store fills in the rest.
    id: str = ""
    batch: str = ""  # events done together undo together
    clock: int = 0  # a logical counter: machines disagree about the time
    time: float = 0.0
    annotator: str = ""
    setup: bool = False  # part of making the project or of an add, which `undo` leaves alone


class Add(Base, frozen=True, kw_only=True):
    """A file of items belongs to the project. One that no such event names is an interrupted add."""

    file: str
    role: Role
    count: int
    paths: tuple[str, ...] = ()  # what was read, relative to the project
    raw: bool = False  # the items were found in raw text
    by_tag: bool = False  # only where the tagger agreed on the part of speech
    rules: int = 1  # the version of those by which the text was cut into sentences
    lines: Lines | None = None  # these two as the person gave them
    encoding: str | None = None


class Judge(Base, frozen=True, kw_only=True):
    judgement: Judgement
    ruling: bool = False  # an adjudication, which outranks the judgements and leaves them standing


class Define(Base, frozen=True, kw_only=True):
    """A sense is made, renamed or reglossed."""

    sense: Sense
    improvised: bool = False  # made along the way, so the word may well have more


class Merge(Base, frozen=True, kw_only=True):
    sense: str
    into: str


class Retire(Base, frozen=True, kw_only=True):
    """A sense leaves the menu, and its items are asked again. A split defines its parts, then retires."""

    sense: str


class Forms(Base, frozen=True, kw_only=True):
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    cased: bool = False  # "it" leaves "IT" alone, which in the first release it did not


class Features(Base, frozen=True, kw_only=True):
    """A word has its own features; none puts it back on the project's."""

    specs: tuple[str, ...]


class Overlap(Base, frozen=True, kw_only=True):
    """Items that everyone labels, blind."""

    items: tuple[str, ...]


class Undo(Base, frozen=True, kw_only=True):
    targets: tuple[str, ...]  # the ids of batches or of single events


Event = Add | Judge | Define | Merge | Retire | Forms | Features | Overlap | Undo
by_clock = attrgetter("clock", "id")


def questioned(events: Iterable[Event]) -> Counter[str]:
    """How many questions each annotator answered."""
    return Counter(e.annotator for e in events if isinstance(e, Judge) and e.judgement.reason not in ("import", "bulk"))
