"""The models of all words. The annotator, the commands and the simulator all drive this."""

from collections.abc import Callable, Sequence
from functools import partial

from wsd_tui.domain import Item, Prediction, Sense, Word
from wsd_tui.engine.predicting import Tagging, verdicts
from wsd_tui.engine.trainer import Corpus, Trainer
from wsd_tui.engine.trust import Trust
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.features.rows import Rows
from wsd_tui.settings import Settings
from wsd_tui.store.inventory import Inventory
from wsd_tui.store.store import Store

MEMORY = 128 << 20  # bytes for the trainers of other words than the newest
RANKED = 30_000  # items, of all words together
WIDEST_WINDOW = 3000
FIRST_REACH = 48


class Engine:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        featuriser: Featuriser,
        corpus: Corpus = lambda word: (),
        lexicon: Callable[[Word], Sequence[Sense]] = lambda word: (),
    ) -> None:
        """`lexicon` gives the senses of words that the project has not seen."""
        self.store, self.settings, self.featuriser = store, settings, featuriser
        self.corpus, self.lexicon = corpus, lexicon
        self.reach: dict[Word, int] | None = None
        """Someone is waiting: look only at these words, and this far into their pools."""
        self.pause: Callable[[], None] = lambda: None
        """Called between the steps of long work. It may raise, to turn to something more urgent."""
        self._trainers: dict[Word, Trainer] = {}
        self._trust = Trust(store, settings, partial(self.new_trainer, trust=1.0))

    def fork(self, settings: Settings) -> Engine:
        """The same project in memory, under other settings."""
        return Engine(self.store.fork(settings.seed), settings, self.featuriser, self.corpus, self.lexicon)

    def inventory(self, word: Word) -> Inventory:
        stored = self.store.inventory(word.lemma)
        settled = word in self.store.words() or (word.pos and stored.senses(word.pos))
        return stored if settled else stored.extended(stored.additions(self.lexicon(word)))

    def trust(self) -> float:
        """The factor of the prior. The encoders of the first release have none, so their projects stay as they were."""
        learnt = self.featuriser.knows_classes and self.settings.learner == "default"
        return self._trust.value() if learnt and self.settings.adaptation != "source" else 1.0

    def version(self, word: Word) -> object:
        """It changes whenever the word's model may."""
        return self.store.version(word), self.trust()

    def new_trainer(self, word: Word, specs: Sequence[str] = (), trust: float | None = None) -> Trainer:
        inventory, trust = self.inventory(word), trust or self.trust()
        return Trainer(word, inventory, self.store, self.settings, self.featuriser, self.corpus, specs, trust)

    def trainer(self, word: Word) -> Trainer:
        trainer = self._trainers.pop(word, None)
        if trainer is None or (trainer.edition, trainer.trust) != (self.store.version(word)[0], self.trust()):
            trainer = self.new_trainer(word)
            weight = sum(each.weight for each in self._trainers.values())
            while weight > MEMORY:
                weight -= self._trainers.pop(next(iter(self._trainers))).weight
        self._trainers[word] = trainer
        return trainer

    def ranking_trainer(self, word: Word) -> Trainer:
        """The trainer of a word whose pool is about to be ranked. If someone is waiting, only its start is."""
        if self.reach is not None:
            self.reach.setdefault(word, FIRST_REACH)
        return self.trainer(word)

    def window_size(self, word: Word) -> int:
        """How much of a pool is ranked. It grows with the labels, and never depends on what is cached."""
        labels = len(self.store.ledger(word).judgements)
        words = len(self.store.words()) or 1
        first, widest = (min(max(8000 // words, 64), 1000), min(max(RANKED // words, 64), WIDEST_WINDOW))
        size = min(first * (1 + labels // 10), widest) + labels // 50 * 50
        return min(size, len(self.store.items(word)))

    def window(self, word: Word, at_least: int = 0) -> tuple[list[str], Rows]:
        return self.trainer(word).window(max(self.reached(word), at_least), self.pause)

    def reached(self, word: Word) -> int:
        size = self.window_size(word)
        return size if self.reach is None else min(size, self.reach.get(word, size))

    def predict(self, items: Sequence[Item]) -> list[Prediction]:
        found = verdicts(items, self.featuriser, lambda word: Tagging.of(self.trainer(word)), keep=True)
        return [each.prediction for each in found]
