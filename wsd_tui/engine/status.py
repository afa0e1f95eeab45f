"""The facts that the dashboard and `status` show."""

from typing import Literal

from msgspec import Struct

from wsd_tui.domain import counted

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
    forecast: float | None = None


class SenseFacts(Struct, frozen=True):
    name: str
    gloss: str
    labels: int
    recall: float | None  # on its labelled items, each left out in turn: these are harder than most
    frequency: Estimate  # its share of the word's uses in the corpus, which "not this word" is not among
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
    not_word: float = 0.0  # the share of its items that are no uses of it, likewise


class Advice(Struct, frozen=True):
    stop: bool = False
    reason: str = ""
    labels_left: int | None = None  # until the accuracy is known to within `precision`
    precision: float = 0.05

    @property
    def left(self) -> str:
        """What is left to do, in a few words."""
        goal = f"±{100 * self.precision:.2g}"
        return f"about {counted(self.labels_left, 'more label')} to {goal}" if self.labels_left else ""


class Coverage(Struct, frozen=True):
    """What the accuracy is about, and what it rests on."""

    words: tuple[str, ...] = ()  # the commonest first
    uses: int = 0
    of_words: float | None = None  # their share of the running words of the raw text, if they came from any
    of_ambiguous: float | None = None  # and of those that have several senses, if there is a lexicon to tell
    annotators: dict[str, int] = {}  # how many labels of the audit sample each has given


class MachineFacts(Struct, frozen=True):
    labels: int
    accuracy: Estimate


class Status(Struct, frozen=True):
    items: int = 0
    labelled: int = 0
    disputed: int = 0  # items on which annotators differ and nobody has ruled
    machine_labelled: int = 0  # items that only a machine has labelled
    forecast: float | None = None  # the model's own, which is no measurement
    accuracy: Estimate = Estimate()
    exported: Estimate = Estimate()  # of the corpus with its labels, and predictions where it has none
    covers: Coverage = Coverage()
    machines: dict[str, MachineFacts] = {}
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
