"""Tagging new text as a stream, with a project's models or with exported ones."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import msgspec
from msgspec.structs import replace

from wsd_tui import resources
from wsd_tui.domain import Item, Passage, Prediction, Progress, Record, Sense, Word, WsdError, digest, quiet
from wsd_tui.engine.predicting import Tagging, predict
from wsd_tui.formats import Reading, to_wire
from wsd_tui.project import sources
from wsd_tui.project.packing import Packed
from wsd_tui.project.workspace import Workspace
from wsd_tui.store.cache import Cache
from wsd_tui.text.finder import Finder

if TYPE_CHECKING:
    from wsd_tui.project.adding import ReadOptions

BATCH = 1024  # items or raw sentences
SENTENCES = 160  # when all their words are tagged
MODELS_IN_MEMORY = 6000


Row = tuple[Record, Prediction]


def _numbered(rows: Iterable[tuple[Record | Item, Prediction]]) -> Iterator[Row]:
    """Uses that were found in a row's sentence get ids from the row's."""
    sentence, ids = None, iter([""])
    for found, prediction in rows:
        if isinstance(found, Item) and found.extra:
            if sentence != (sentence := found.extra.get("sentence_id", "")):
                ids = sources.ids_for(found)
            found = replace(found, id=next(ids))
        yield Record(found.item if isinstance(found, Record) else found), prediction


def _until_fault(entries: Iterator[sources.Entry], faults: list[WsdError]) -> Iterator[sources.Entry]:
    """Reading runs ahead of tagging, so its refusal waits until all that came before it is out."""
    try:
        yield from entries
    except WsdError as error:
        faults.append(error)


class Tagger:
    map: Callable[..., Iterator[Any]] = map
    """What runs the batches. The command forks, which a library must not do to its caller."""

    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.left_out: list[str] = []
        self._tagging = lru_cache(MODELS_IN_MEMORY)(self._load)
        self._spelt = lru_cache(MODELS_IN_MEMORY)(space.spelt)

    @staticmethod
    def load(folder: str | Path, progress: Progress = quiet) -> "Tagger":
        """The tagger that `export --model` wrote. It is refused if this machine would tag differently."""
        from wsd_tui.project.shipping import ShippedTagger

        return ShippedTagger(Path(folder), progress)

    def tag(self, source: sources.Sources, **options: Any) -> list[dict[str, Any]]:
        """Tag files, folders or dicts, with the options of `Project.tag`."""
        return [to_wire(*row) for row in self.stream(source, **options)]

    def stream(
        self,
        source: sources.Sources,
        *,
        all_words: bool = False,
        threshold: float = 0.0,
        **options: Unpack["ReadOptions"],
    ) -> Iterator[Row]:
        """Below the threshold of confidence, the answer is null."""
        if not 0 <= threshold <= 1:
            raise WsdError(f"the threshold {threshold} is no probability; give one from 0 to 1")
        if all_words and not self.space.has_lexicon:
            raise WsdError("--all-words needs a project with a lexicon's senses; make one with --senses wordnet")
        reading = Reading(self.space.settings.language, labels=False, keep_columns=True, **options)
        reading.known = self.space.words_written(self.words)
        faults: list[WsdError] = []
        entries = _until_fault(sources.entries(sources.several(source), reading), faults)
        batches = iter(lambda: list(islice(entries, SENTENCES if all_words else BATCH)), [])
        tagged = self.map(partial(self._tagged, all_words=all_words, threshold=threshold), batches)
        for done, row in enumerate(_numbered(chain.from_iterable(tagged)), 1):
            yield row
            if done % 256 == 0:
                self.space.progress("Tagging", done, None)
        self.left_out += reading.omissions()
        if faults:
            raise faults[0]

    def _tagged(
        self, entries: list[sources.Entry], *, all_words: bool, threshold: float
    ) -> list[tuple[Record | Item, Prediction]]:
        find = partial(sources.all_words, self.space) if all_words else self._find
        found = [each for each in sources.with_targets(entries, find) if not isinstance(each, Sense)]
        items = [self._respelt(each.item if isinstance(each, Record) else each) for each in found]
        for done, word in enumerate(words := dict.fromkeys(item.word for item in items)):
            self.space.progress("Preparing lemmas", done, len(words))  # slow the first time that a word is met
            self._tagging(word)
        return [
            (
                replace(each, tokens=()) if all_words and isinstance(each, Item) else each,
                guess if guess.confidence is None or guess.confidence >= threshold else replace(guess, predicted=None),
            )
            for each, guess in zip(found, predict(items, self.space.featuriser, self._tagging), strict=True)
        ]

    def words(self) -> list[Word]:
        """The words that are looked for in raw text."""
        return self.space.words()

    def by_tag(self) -> set[Word]:
        return self.space.tagged_words()

    @cached_property
    def _finder(self) -> Finder:
        if not (words := self.words()):
            raise WsdError("the project has no lemma to look for in raw text; add some, or give --all-words")
        return self.space.finder(words, self.by_tag())

    def _find(self, passages: Iterable[Passage]) -> Iterator[Item]:
        return self._finder.find(passages)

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
        return Cache(self.space.store.cache, "models"), Cache(resources.cache_folder() / "models", self.stamp)

    def _load(self, word: Word) -> Tagging:
        space = self.space
        own = space.store.inventory(word.lemma).defined or space.store.ledger(word).labels or not space.has_lexicon
        cache, stamp = self._caches[not own], self.stamp + space.store.fingerprint(word)
        if (packed := cache.get(str(word), stamp, Packed)) is None:
            tagging = Tagging.of(space.engine.new_trainer(word))
            try:
                packed = Packed.of(tagging)
            except WsdError:  # a plugin's learner need not be able to store its models
                return tagging
            if packed.names:
                cache.put(str(word), stamp, packed)
        return packed.tagging(space.settings.learner)
