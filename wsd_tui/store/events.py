"""Everything a person does to a project, as the journal records it."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from msgspec import Struct

from wsd_tui.domain import Judgement, Lines, Role, Sense, Word


class Base(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False, tag_field="kind", tag=str.lower):
    word: Word = Word("")
    # The store fills in the rest.
    id: str = ""
    batch: str = ""  # events done together undo together
    clock: int = 0  # see clock.py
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
    moves: bool = False  # the items leave the lemma's other parts of speech
    runs: tuple[tuple[str, int], ...] = ()  # in order, how many items came from each file, if they have no origin


class Judge(Base, frozen=True, kw_only=True):
    judgement: Judgement
    ruling: bool = False  # an adjudication, which outranks the judgements and leaves them standing
    remarks: tuple[str, ...] | None = None  # which of "flag", "note" and "star" it sets; format 1 did not say
    given: int = 0  # for a label from a file: the clock at which it counts, if not its own
    stamp: str = ""  # for a correction of an export: the same wherever and whenever it is added
    repeats: int = 0  # for an answer that is given again: the place of the first

    @property
    def place(self) -> int:
        return self.given or self.clock


class Define(Base, frozen=True, kw_only=True):
    """A sense is made, renamed or reglossed."""

    sense: Sense
    improvised: bool = False  # made along the way, so the word may well have more
    changed: tuple[str, ...] | None = None  # the fields that an edit sets: none if it is new, and in format 1 all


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
    seen: tuple[str, ...] = ()  # of a removal: the ids of the answers on its items, which go with them


class Unfinished(Base, frozen=True, kw_only=True):
    """An add of which only the start is stored. The add that finishes it undoes this."""

    paths: tuple[str, ...]  # relative to the project
    options: dict[str, Any]
    stamp: str  # of the files as they were


class TextSize(Struct, frozen=True):
    file: str  # as the origins of its items name it
    identity: str  # the same whenever the file is read
    words: int
    fields: dict[str, dict[str, int]] = {}  # for each field of its rows, the words under each value


class Searched(Base, frozen=True, kw_only=True):
    """The raw text that the adds of this batch were found in. It counts as long as one of those does."""

    sizes: tuple[TextSize, ...]


Event = Add | Judge | Define | Merge | Retire | Forms | Features | Overlap | Undo | Unfinished | Searched
by_clock = attrgetter("clock", "id")
by_place = attrgetter("place", "clock", "id")


def questioned(events: Iterable[Event]) -> Counter[str]:
    """How many questions each person answered."""
    answers = (event for event in events if isinstance(event, Judge) and not (event.setup or event.judgement.machine))
    return Counter(
        event.annotator.casefold()
        for event in answers
        if event.judgement.reason not in ("import", "bulk") and (event.judgement.senses or event.judgement.outcome)
    )


def note_spellings(spellings: dict[str, tuple[int, str]], events: Iterable[Event]) -> bool:
    """Keep each person's name as it was first written, with that clock. True if a known one has changed."""
    changed = False
    for event in events:
        name = event.judgement.annotator if isinstance(event, Judge) else event.annotator
        known = spellings.get(name.casefold())
        if known is None or (event.clock, name) < known:
            spellings[name.casefold()] = event.clock, name
            changed |= known is not None and known[1] != name
    return changed
