"""The models of a project or of an exported tagger at work: from a batch of entries to predictions."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from wsd_tui.corpus import inputs
from wsd_tui.domain import Alternative, Item, Passage, Prediction, Record, Sense, Word, WsdError, digest
from wsd_tui.engine.predicting import Tagging, Verdict, verdicts
from wsd_tui.features.encoder import shipped
from wsd_tui.formats.reading import Entry
from wsd_tui.resources import installation
from wsd_tui.store.cache import Cache
from wsd_tui.tagging import texts
from wsd_tui.tagging.bundle import Bundle
from wsd_tui.tagging.model_data import Packed
from wsd_tui.tagging.readings import Candidate, best_of_each_lemma, best_without_overlap
from wsd_tui.text.analysis import given_by
from wsd_tui.text.content import every_reading
from wsd_tui.text.finder import Finder
from wsd_tui.workspace import Workspace

MODELS_IN_MEMORY = 12_000


class Wanted(NamedTuple):
    all_words: bool = False
    threshold: float = 0.0
    alternatives: int = 0


def item_of(found: Record | Item) -> Item:
    return found.item if isinstance(found, Record) else found


class Models:
    def __init__(self, source: Workspace | Bundle) -> None:
        self.space = source if isinstance(source, Workspace) else source.space
        self._bundle = source if isinstance(source, Bundle) else None
        self._tagging = lru_cache(MODELS_IN_MEMORY)(self._load)
        self._usual = lru_cache(MODELS_IN_MEMORY)(self._is_usual)
        self._spelt = lru_cache(MODELS_IN_MEMORY)(self.space.spelt)
        self._described = lru_cache(4 * MODELS_IN_MEMORY)(self._describe)

    def uses(self, batch: list[texts.Text], wanted: Wanted) -> list[list[dict[str, Any]]]:
        """Those of each text."""
        language = self.space.settings.language
        entries: list[Entry] = [each for n, text in enumerate(batch) for each in texts.entries(text, n, language)]
        found: list[list[dict[str, Any]]] = [[] for _ in batch]
        for row, prediction in self.tagged(entries, wanted):
            number, use = texts.use(item_of(row), prediction)
            found[number].append(use)
        return found

    def _describe(self, word: Word, name: str) -> tuple[str | None, str | None]:
        """A sense's gloss and synset."""
        gloss = self._tagging(word).glosses.get(name)
        if gloss is None:
            gloss = next((sense.gloss for sense in self.space.lexicon_senses(word) if sense.name == name), None)
        return gloss or None, self.space.lexicon.synset(word, name) if self.space.has_lexicon else None

    def _answer(self, word: Word, verdict: Verdict, wanted: Wanted) -> Prediction:
        name, confidence, why = (
            verdict.prediction.predicted,
            verdict.prediction.confidence,
            verdict.prediction.null_reason,
        )
        if name and confidence is not None and confidence < wanted.threshold:
            name, why = None, "below-threshold"
        alternatives = None
        if wanted.alternatives:
            best = heapq.nlargest(wanted.alternatives, (each for each in verdict.ranked if each[1] != name))
            alternatives = tuple(Alternative(n, self._described(word, n)[0] or "", round(p, 4)) for p, n in best)
        return Prediction(name, confidence, *(self._described(word, name) if name else (None, None)), why, alternatives)

    def tagged(self, entries: list[Entry], wanted: Wanted) -> list[tuple[Record | Item, Prediction]]:
        all_words = wanted.all_words
        groups = list(self._candidates(entries, all_words))
        items = [self._respelt(item_of(each)) for group in groups for each in group]
        words = dict.fromkeys(item.word for item in items)
        for done, word in enumerate(words):
            self.space.progress("Preparing lemmas", done, len(words))  # slow where models are built from a source
            self._tagging(word)
        judged = iter(verdicts(items, self.space.featuriser, self._tagging))
        rows: list[tuple[Record | Item, Prediction]] = []
        for group in groups:
            found = [Candidate(item_of(each), next(judged)) for each in group]
            if all_words and self._weighs_readings and group and isinstance(group[0], Item):
                found = best_without_overlap(found, self._usual, self._lemmas)
            elif len(found) > 1:
                found = best_of_each_lemma(found)
            for item, verdict in found:
                row = group[0] if isinstance(group[0], Record) else replace(item, tokens=()) if all_words else item
                rows.append((row, self._answer(self._respelt(item).word, verdict, wanted)))
        return rows

    def _candidates(self, entries: list[Entry], all_words: bool) -> Iterator[Sequence[Record | Item]]:
        """What is to be tagged. Where the models choose among a sentence's readings, those come together."""

        def find(passages: Iterable[Passage]) -> Iterator[Any]:
            if not self._weighs_readings:
                yield from inputs.all_words(self.space, passages) if all_words else self._finder.find(passages)
                return
            for passage in passages:
                if not all_words:
                    yield list(self._finder.find([passage]))
                elif "tags" in given_by(passage.tokens):  # the file's own, which are believed
                    yield from (replace(item, found=False) for item in inputs.all_words(self.space, [passage]))
                else:
                    yield self._every_reading(passage)

        found = (each for each in inputs.with_targets(entries, find) if not isinstance(each, Sense))
        return (each if isinstance(each, list) else [each] for each in found)

    def _every_reading(self, passage: Passage) -> list[Item]:
        items = list(every_reading(passage, self.space.settings.language, self.space.lexicon.bases))
        return [*self._finder.find([passage]), *items] if self._own else items

    @cached_property
    def _weighs_readings(self) -> bool:
        settings = self.space.settings
        return self.space.featuriser.knows_classes and settings.learner == "default" and "encoder" in settings.features

    @cached_property
    def _lemmas(self) -> set[str]:
        return {word.lemma for word in self.words()}

    @cached_property
    def _own(self) -> set[Word]:
        """The words that only the project knows."""
        return {word for word in self.words() if not self.space.lexicon_senses(word)}

    def _is_usual(self, word: Word) -> bool:
        choice = self.space.featuriser.choice
        if word in self._own or " " not in word.lemma:
            return word in self._own
        if word.pos == "n" or not choice.for_senses:  # a compound is seldom a coincidence, as "look to" often is
            return True
        return bool(shipped.of_lemma(choice.training, word.lemma).counts.any())

    def words(self) -> list[Word]:
        """The words that are looked for in raw text."""
        return self._bundle.words() if self._bundle else self.space.words()

    def by_tag(self) -> set[Word]:
        return self._bundle.by_tag() if self._bundle else self.space.tagged_words()

    @cached_property
    def _finder(self) -> Finder:
        words = self.words()
        if not words:
            raise WsdError("the project has no lemma to look for in raw text; add some, or give --all-words")
        return (
            self.space.finder(words, every=True) if self._weighs_readings else self.space.finder(words, self.by_tag())
        )

    def _respelt(self, item: Item) -> Item:
        lemma = self._spelt(item.lemma)
        return item if lemma == item.lemma else replace(item, lemma=lemma)

    @cached_property
    def stamp(self) -> str:
        """What all models depend on, besides their own word's events."""
        return digest(msgspec.json.encode([self.space.settings, self.space.groups]))

    @cached_property
    def _caches(self) -> tuple[Cache, Cache]:
        """A word that the project has never touched has the same model in every project like it."""
        return Cache(self.space.store.cache, "models"), Cache(installation.cache_folder() / "models", self.stamp)

    def _load(self, word: Word) -> Tagging:
        exported = self._bundle.tagging(word) if self._bundle else None
        if exported is not None:
            return exported
        space = self.space
        trust = self._bundle.trust if self._bundle else space.engine.trust()
        own = space.store.inventory(word.lemma).defined or space.store.all_judgements(word) or not space.has_lexicon
        if not own and space.settings.source == "none" and space.featuriser.choice.for_senses:
            return Tagging.of(space.engine.new_trainer(word, trust=trust))  # quicker made than read
        cache, stamp = self._caches[not own], f"{self.stamp} {space.store.fingerprint(word)} {trust}"
        packed = cache.get(str(word), stamp, Packed)
        if packed is None:
            tagging = Tagging.of(space.engine.new_trainer(word, trust=trust))
            try:
                packed = Packed.of(tagging)
            except WsdError:  # a plugin's learner need not be able to store its models
                return tagging
            if packed.names:
                cache.put(str(word), stamp, packed)
        return packed.tagging(space.settings.learner)
