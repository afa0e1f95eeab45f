"""The facts that the dashboard and `status` show."""

from typing import Literal

from msgspec import Struct

State = Literal["waiting", "no senses", "one sense", "new", "learning", "stable", "done"]


class Estimate(Struct, frozen=True):
    """A share with its 95% interval; None while the sample is too small."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0

    def __str__(self) -> str:
        if self.estimate is None or self.low is None or self.high is None:
            return f"too few audit items yet (n={self.n})"
        return f"{self.estimate:.0%} ({self.low * 100:.0f}-{self.high * 100:.0f}, n={self.n})"


class Point(Struct, frozen=True):
    """The model as it was after some labels, scored on today's audit sample and gold set."""

    labels: int
    accuracy: Estimate
    gold: float | None


class SenseFacts(Struct, frozen=True):
    name: str
    gloss: str
    labels: int
    recall: float | None  # on its labelled items, each left out in turn: these are harder than most
    frequency: Estimate  # its share of the word's uses in the corpus
    confused_with: dict[str, int]


class WordFacts(Struct, frozen=True):
    word: str
    items: int
    labels: int
    state: State
    advice: str = ""
    expected_errors: float | None = None
    accuracy: Estimate = Estimate()
    senses: tuple[SenseFacts, ...] = ()
    unfit: float = 0.0  # the share of its uses that fit none of its senses, as labelled or else predicted


class Advice(Struct, frozen=True):
    stop: bool = False
    reason: str = ""


class Status(Struct, frozen=True):
    items: int = 0
    labelled: int = 0
    disputed: int = 0  # items on which annotators differ and nobody has ruled
    accuracy: Estimate = Estimate()
    baseline: float | None = None  # each word's commonest sense, on the audit sample
    audit_skipped: float | None = None
    gold: Estimate | None = None
    gold_baseline: float | None = None
    expected_errors: float = 0.0
    labels_per_minute: float | None = None
    advice: Advice = Advice()
    curve: tuple[Point, ...] = ()
    lemmas: tuple[WordFacts, ...] = ()
    unfit: dict[str, float] = {}  # the words that may need a new sense, the worst first
