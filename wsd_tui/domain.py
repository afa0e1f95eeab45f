"""The nouns that every layer shares."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple, Self, get_args

from msgspec import Struct

Span = tuple[int, int]
Role = Literal["pool", "gold", "source"]
Lines = Literal["wrapped", "separate"]
Outcome = Literal["none", "not-word", "skip"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
Reason = Literal["model", "audit", "overlap", "search", "bulk", "import", "check", "split", "typed"]

Label = tuple[str, ...]
"""The classes that are right for an item: one or more sense ids, or one of NULL_CLASSES."""
NULL_CLASSES: tuple[Outcome, ...] = ("none", "not-word")
"""Outcomes that are learnt like senses. No sense id can equal one, since sense ids hold a colon."""

MAX_SENSES = 1000

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and the total where that is known."""


def quiet(what: str, done: int, total: int | None) -> None:
    """The Progress that shows nothing."""


def progress_text(what: str, done: int, total: int | None) -> str:
    return f"{what} {done:,}/{total:,}" if total else f"{what} {done:,}" if done else what


class WsdError(Exception):
    """A refusal. Its message is one line that names the place, the cause and the remedy."""


class EncoderUnavailable(WsdError):
    """The encoder's weights cannot be had. The annotator goes on without them; all else refuses."""


_POS_NAMES = {
    "n": "n noun nouns propn nn nns nnp nnps ne subst substantiv nomen",
    "v": "v verb verbs aux vb vbd vbg vbn vbp vbz vv vvfin vvinf vvpp vvizu vvimp",
    "a": "a s j adj adjective adjectives adjektiv jj jjr jjs adja adjd",
    "r": "r adv adverb adverbs rb rbr rbs",
}
_POS = {name: pos for pos, names in _POS_NAMES.items() for name in names.split()}


POS_WORDS = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}


def part_of_speech(name: str) -> str | None:
    """n, v, a or r for any usual name or tag of those ("NOUN", "NN", "adj."); otherwise None."""
    return _POS.get(name.strip().rstrip(".").lower())


def clean_lemma(lemma: str) -> str:
    """One spelling for a lemma, however it was typed. Letter case is kept: "Bank" is not "bank"."""
    return " ".join(unicodedata.normalize("NFC", lemma).replace("’", "'").replace("_", " ").split())


def counted(count: float, noun: str) -> str:
    ending = "" if round(count) == 1 else "s"
    return f"{count:,.0f} {noun}{ending}"


_CONTROLS = dict.fromkeys((*range(32), *range(127, 160), *range(8234, 8239), *range(8294, 8298), 0xFFFE, 0xFFFF), "�")
_CONTROLS |= {27: "␛"} | dict.fromkeys(map(ord, "\t\n\v\f\r\x85\u2028\u2029"), " ")


def printable(text: str) -> str:
    """Controls are replaced one for one, so offsets stay right."""
    return text.translate(_CONTROLS)


def some(names: Iterable[object], most: int = 8) -> str:
    """A list short enough for a message."""
    texts = list(map(str, names))
    listed = ", ".join(texts[:most])
    return f"{listed} and {len(texts) - most:,} more" if len(texts) > most else listed


def digest(*parts: object) -> str:
    """A stable 64-bit hash, in hexadecimal."""
    text = "\x1f".join(map(str, parts))
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).hexdigest()


def joined(senses: tuple[str, ...], outcome: Outcome | None) -> Label:
    """What a model may learn from an answer: nothing from a skip."""
    return senses if outcome is None else () if outcome == "skip" else (outcome,)


def parted(label: Label) -> tuple[tuple[str, ...], Outcome | None]:
    """A label, or ("skip",), as senses and an outcome."""
    outcome = next((each for each in OUTCOMES if (each,) == label), None)
    return () if outcome else label, outcome


class Word(NamedTuple):
    """A lemma with its part of speech, which is "" where it is unknown. Each has its own model."""

    lemma: str
    pos: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read "bank.n", "bank.noun" or "bank"."""
        lemma, _, suffix = text.strip().rpartition(".")
        pos = part_of_speech(suffix) if lemma else None
        return cls(clean_lemma(lemma), pos) if pos else cls(clean_lemma(text))

    def siblings(self) -> list[Word]:
        """The lemma under every part of speech."""
        return [Word(self.lemma, pos) for pos in ("", *_POS_NAMES)]

    def __str__(self) -> str:
        return f"{self.lemma}.{self.pos}" if self.pos else self.lemma


class Token(Struct, frozen=True, omit_defaults=True, gc=False):
    """A token of a sentence, with as much analysis as is known."""

    start: int
    end: int
    lemma: str = ""
    tag: str = ""  # fine: Penn Treebank, STTS
    pos: str = ""  # coarse: Universal Dependencies
    head: int = -1  # the index of the governing token; -1 for the root or without a parse
    dep: str = ""
    phrases: tuple[str, ...] = ()  # the categories of the treebank constituents around it


class Item(Struct, frozen=True, omit_defaults=True, gc=False):
    """One use of a word. It never holds a label, so it is safe to hand to any model."""

    text: str
    spans: tuple[Span, ...]  # code points of `text`, ascending
    lemma: str
    pos: str = ""
    id: str = ""  # the user's own, if any
    before: str = ""
    after: str = ""
    origin: str = ""
    tokens: tuple[Token, ...] = ()
    extra: dict[str, Any] | None = None  # the user's other fields
    found: bool = False  # by a search of raw text, so that nobody has said that it is this word

    @property
    def key(self) -> str:
        """The item's identity, which survives editing the file around it or merging projects."""
        return digest(self.text, [tuple(span) for span in self.spans], self.lemma)

    @property
    def word(self) -> Word:
        return Word(self.lemma, self.pos)

    @property
    def form(self) -> str:
        """The target as it is written, its parts joined by spaces."""
        return " ".join(self.text[start:end] for start, end in self.spans)

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, and whether each piece is of the target."""
        done = 0
        for start, end in self.spans:
            yield from ((self.text[done:start], False), (self.text[start:end], True))
            done = end
        yield self.text[done:], False


class Passage(Struct, frozen=True, gc=False):
    """A sentence in which no target has been looked for yet."""

    text: str
    before: str = ""
    after: str = ""
    origin: str = ""
    tokens: tuple[Token, ...] = ()
    extra: dict[str, Any] | None = None
    code: tuple[Span, ...] = ()  # what its document marks as code or an address, which is never a target
    fragment: bool = False  # a document's heading, table cell or the like, among whole sentences


class Record(Struct, frozen=True, omit_defaults=True, gc=False):
    """An item as a file holds it, with the names of the senses a person gave it, if any."""

    item: Item
    senses: tuple[str, ...] = ()
    outcome: Outcome | None = None
    annotator: str = ""
    flag: bool = False
    note: str = ""
    place: str = ""  # "file:line", for messages
    stamp: str = ""  # of an export; see formats/stamps.py
    marks: tuple[str, ...] = ()  # what an export says of its state, such as "disputed"
    blank: tuple[str, ...] = ()  # of "flag" and "note", those that a stamped row has but leaves empty
    machine: bool = False  # the label is a program's

    @property
    def label(self) -> Label:
        return joined(self.senses, self.outcome)


Why = Literal["unknown-word", "not-word", "none", "below-threshold"]


class Alternative(Struct, frozen=True, gc=False):
    name: str
    gloss: str
    confidence: float


class Prediction(Struct, frozen=True, gc=False):
    """The model's answer: a sense's name, or None when it has none."""

    predicted: str | None = None
    confidence: float | None = None
    gloss: str | None = None
    synset: str | None = None
    null_reason: Why | None = None
    alternatives: tuple[Alternative, ...] | None = None  # the next likeliest senses, if they were asked for


class Sense(Struct, frozen=True, omit_defaults=True):
    """A sense of a word. Files and people use its name; labels hold its id, which a rename keeps."""

    lemma: str
    pos: str
    name: str
    gloss: str = ""
    examples: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    hypernyms: tuple[str, ...] = ()
    members: tuple[str, ...] = ()  # the WordNet sense keys that a coarse sense groups
    rank: int = 0  # its place, from 1, in an inventory that is ordered by frequency; otherwise 0
    shared: bool = False  # the name means the same for every lemma, as a frame's does
    id: str = ""  # given by the project

    @property
    def word(self) -> Word:
        return Word(self.lemma, self.pos)

    @property
    def title(self) -> str:
        """What a person knows it by. A WordNet key tells them nothing, so its synonyms stand in."""
        if not re.search(r"%\d:", self.name):
            return self.name
        return ", ".join([each for each in self.synonyms if each.lower() != self.lemma.lower()][:2])


class Judgement(Struct, frozen=True, omit_defaults=True, gc=False):
    """What one person, or one machine, said about one item."""

    item: str  # its key
    senses: tuple[str, ...] = ()  # their ids
    outcome: Outcome | None = None
    flag: bool = False
    note: str = ""
    annotator: str = ""
    reason: Reason = "model"
    suggested: bool = False
    seconds: float = 0.0
    machine: bool = False
    star: bool = False  # the item is wanted as an example

    @property
    def label(self) -> Label:
        return joined(self.senses, self.outcome)
