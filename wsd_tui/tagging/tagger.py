"""Tagging new text as a stream, with a project's models or with exported ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol, Unpack

import msgspec
from msgspec.structs import replace

from wsd_tui.corpus import inputs
from wsd_tui.corpus.add import ReadOptions
from wsd_tui.domain import Item, Passage, Prediction, Progress, Record, Sense, Word, WsdError, digest, quiet
from wsd_tui.engine.predicting import Tagging, verdicts
from wsd_tui.features.encoder import shipped
from wsd_tui.formats import Reading, to_wire
from wsd_tui.formats.reading import Entry
from wsd_tui.resources import installation
from wsd_tui.store.cache import Cache
from wsd_tui.tagging.bundle import Bundle
from wsd_tui.tagging.model_data import Packed
from wsd_tui.tagging.readings import Candidate, best_of_each_lemma, best_without_overlap
from wsd_tui.text.analysis import given_by
from wsd_tui.text.content import every_reading
from wsd_tui.text.finder import Finder
from wsd_tui.workspace import Workspace

BATCH = 1024  # items or raw sentences
SENTENCES = 256  # when all their words are tagged
MODELS_IN_MEMORY = 12_000


TaggedRow = tuple[Record, Prediction]
Map = Callable[..., Iterator[Any]]


def _numbered(rows: Iterable[tuple[Record | Item, Prediction]]) -> Iterator[TaggedRow]:
    """Uses that were found in a row's sentence get ids from the row's."""
    sentence, ids = None, iter([""])
    for found, prediction in rows:
        if isinstance(found, Item) and found.extra:
            if sentence != found.extra.get("sentence_id", ""):
                sentence, ids = found.extra.get("sentence_id", ""), inputs.ids_for(found)
            found = replace(found, id=next(ids))
        yield Record(_item(found)), prediction


def _item(found: Record | Item) -> Item:
    return found.item if isinstance(found, Record) else found


def _until_fault(entries: Iterator[Entry], faults: list[WsdError]) -> Iterator[Entry]:
    """Reading runs ahead of tagging, so its refusal waits until all that came before it is out."""
    try:
        yield from entries
    except WsdError as error:
        faults.append(error)


class HasWorkspace(Protocol):
    """A project, or an exported tagger."""

    space: Workspace


class Tagger:
    def __init__(self, models: HasWorkspace | Workspace, run: Map = map) -> None:
        """`run` maps a function over the batches. The command forks for that, which a library must not do."""
        self.space = models if isinstance(models, Workspace) else models.space
        self.left_out: list[str] = []
        self._bundle = models if isinstance(models, Bundle) else None
        self._run = run
        self._tagging = lru_cache(MODELS_IN_MEMORY)(self._load)
        self._usual = lru_cache(MODELS_IN_MEMORY)(self._is_usual)
        self._spelt = lru_cache(MODELS_IN_MEMORY)(self.space.spelt)

    @staticmethod
    def load(folder: str | Path, progress: Progress = quiet, run: Map = map) -> "Tagger":
        """The tagger that `export --model` wrote. It is refused if this machine would tag differently."""
        return Tagger(Bundle(Path(folder), progress), run)

    def load_encoder(self) -> None:
        """Fetch and load the encoder now, rather than when it is first needed."""
        self.space.featuriser.load_encoder()

    def tag(self, source: inputs.Inputs, **options: Any) -> list[dict[str, Any]]:
        """Tag files, folders or dicts, with the options of `Project.tag`."""
        return [to_wire(*row) for row in self.stream(source, **options)]

    def stream(
        self,
        source: inputs.Inputs,
        *,
        all_words: bool = False,
        threshold: float = 0.0,
        **options: Unpack[ReadOptions],
    ) -> Iterator[TaggedRow]:
        """Below the threshold of confidence, the answer is null."""
        if not 0 <= threshold <= 1:
            raise WsdError(f"the threshold {threshold} is no probability; give one from 0 to 1")
        if all_words and not self.space.has_lexicon:
            raise WsdError("--all-words needs a project with a lexicon's senses; make one with --senses wordnet")
        reading = Reading(self.space.settings.language, labels=False, keep_columns=True, **options)
        reading.known = self.space.words_written(self.words)
        faults: list[WsdError] = []
        entries = _until_fault(inputs.entries(inputs.several(source), reading), faults)
        batches = iter(lambda: list(islice(entries, SENTENCES if all_words else BATCH)), [])
        tagged = self._run(partial(self._tagged, all_words=all_words, threshold=threshold), batches)
        for done, row in enumerate(_numbered(chain.from_iterable(tagged)), 1):
            yield row
            if done % 256 == 0:
                self.space.progress("Tagging", done, None)
        self.left_out += reading.omissions()
        if faults:
            raise faults[0]

    def _tagged(
        self, entries: list[Entry], *, all_words: bool, threshold: float
    ) -> list[tuple[Record | Item, Prediction]]:
        groups = list(self._candidates(entries, all_words))
        items = [self._respelt(_item(each)) for group in groups for each in group]
        words = dict.fromkeys(item.word for item in items)
        for done, word in enumerate(words):
            self.space.progress("Preparing lemmas", done, len(words))  # slow where models are built from a source
            self._tagging(word)
        judged = iter(verdicts(items, self.space.featuriser, self._tagging))
        rows: list[tuple[Record | Item, Prediction]] = []
        for group in groups:
            found = [Candidate(_item(each), next(judged)) for each in group]
            if all_words and self._weighs_readings and group and isinstance(group[0], Item):
                found = best_without_overlap(found, self._usual, self._lemmas)
            elif len(found) > 1:
                found = best_of_each_lemma(found)
            for item, (guess, *_) in found:
                sure = guess.confidence is None or guess.confidence >= threshold
                row = group[0] if isinstance(group[0], Record) else replace(item, tokens=()) if all_words else item
                rows.append((row, guess if sure else replace(guess, predicted=None)))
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
        own = space.store.inventory(word.lemma).defined or space.store.ledger(word).labels or not space.has_lexicon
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
