"""Tagging new text as a stream, with a project's models or with exported ones."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, Protocol, Unpack

from msgspec.structs import replace

from wsd_tui.corpus import inputs
from wsd_tui.corpus.add import ReadOptions
from wsd_tui.domain import Item, Prediction, Progress, Record, WsdError, quiet
from wsd_tui.formats import Reading, rows, to_wire
from wsd_tui.formats.rows import Row
from wsd_tui.tagging.bundle import MANIFEST, Bundle, files_of
from wsd_tui.tagging.models import Models, Wanted, item_of
from wsd_tui.tagging.processes import Processes
from wsd_tui.tagging.texts import Text, as_text
from wsd_tui.workspace import Workspace

BATCH, LARGEST_BATCH = 1024, 4096  # items or raw sentences
SENTENCES = 256  # when all their words are tagged
CHARACTERS = 800_000  # of the texts in a batch
FIRST_TEXTS = 16  # batches grow from this, so that the first answer comes soon

TaggedRow = tuple[Record, Prediction]
Uses = list[dict[str, Any]]


def _numbered(tagged: Iterable[tuple[Record | Item, Prediction]]) -> Iterator[TaggedRow]:
    """Uses that were found in a row's sentence get ids from the row's."""
    sentence, ids = None, iter([""])
    for found, prediction in tagged:
        if isinstance(found, Item) and found.extra:
            if sentence != found.extra.get("sentence_id", ""):
                sentence, ids = found.extra.get("sentence_id", ""), inputs.ids_for(found)
            found = replace(found, id=next(ids))
        yield Record(item_of(found)), prediction


def _until_fault[T](entries: Iterator[T], faults: list[WsdError]) -> Iterator[T]:
    """Reading runs ahead of tagging, so its refusal waits until all that came before it is out."""
    try:
        yield from entries
    except WsdError as error:
        faults.append(error)


def _batches(given: Iterable[Text], most: int) -> Iterator[list[Text]]:
    batch: list[Text] = []
    size, characters = FIRST_TEXTS, 0
    for text in given:
        batch.append(text)
        characters += len(text)
        if len(batch) == size or characters > CHARACTERS:
            yield batch
            batch, size, characters = [], min(4 * size, most), 0
    yield from [batch] * bool(batch)


def _reopened(source: Callable[[], Workspace | Bundle]) -> Models:
    return Models(source())


def _as_it_was(folder: Path, clock: int) -> Workspace:
    """A project without what others have stored since it was last read."""
    space = Workspace.open(folder)
    if space.store.clock == clock:
        return space
    return space.with_store(space.store.fork(space.store.seed, lambda event: event.clock <= clock))


class HasWorkspace(Protocol):
    """A project, or an exported tagger."""

    space: Workspace


class Tagger:
    """It can be pickled. The copy holds the models themselves, as `export --model` writes them."""

    def __init__(self, models: HasWorkspace | Workspace, processes: int | None = None, *, fork: bool = False) -> None:
        """Long inputs are tagged in so many `processes`, by default one for each core."""
        self.space = space = models if isinstance(models, Workspace) else models.space
        self.left_out: list[str] = []
        self._bundle = models if isinstance(models, Bundle) else None
        self.models = Models(self._bundle or space)
        self._files: tuple[object, dict[str, bytes]] = None, {}
        can_reopen = self._bundle or space.folder  # a project in memory stays in one process
        self._processes = Processes(self.models, self._recipe if can_reopen else None, processes, fork=fork)

    def _recipe(self) -> Callable[[], Models]:
        """What makes the same models in another process."""
        if self._bundle:
            return partial(_reopened, self._bundle.again())
        return partial(_reopened, partial(_as_it_was, Path(self.space.folder or "").resolve(), self.space.store.clock))

    @staticmethod
    def load(
        folder: str | Path, progress: Progress = quiet, processes: int | None = None, *, fork: bool = False
    ) -> Tagger:
        """The tagger that `export --model` wrote. It is refused if this machine would tag differently."""
        return Tagger(Bundle(Path(folder), progress), processes, fork=fork)

    def files(self) -> dict[str, bytes]:
        """Those of the exported tagger, by name."""
        if self._files[0] != self.space.store.changes():
            files = self._bundle.files() if self._bundle else dict(files_of(self.space))
            self._files = self.space.store.changes(), files
        return self._files[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return from_files, (self.files(),)

    def load_encoder(self) -> None:
        """Fetch and load the encoder now, rather than when it is first needed."""
        self.space.featuriser.load_encoder()

    def tag(self, source: inputs.Inputs, **options: Any) -> list[dict[str, Any]]:
        """Tag files, folders, dicts or a data frame, with the options of `Project.tag`."""
        return [to_wire(*row) for row in self.stream(source, **options)]

    def _wanted(self, all_words: bool, threshold: float, alternatives: int) -> Wanted:
        if not 0 <= threshold <= 1:
            raise WsdError(f"the threshold {threshold} is no probability; give one from 0 to 1")
        if alternatives < 0:
            raise WsdError(f"there cannot be {alternatives} alternatives; give 0 or more")
        if all_words and not self.space.has_lexicon:
            raise WsdError("--all-words needs a project with a lexicon's senses; make one with --senses wordnet")
        return Wanted(all_words, threshold, alternatives)

    def _batch_size(self, all_words: bool) -> int:
        """Each word costs a little in every batch that has it, so more words get larger batches."""
        return SENTENCES if all_words else min(max(BATCH, 2 * len(self.models.words())), LARGEST_BATCH)

    def _reading(self, options: ReadOptions) -> Reading:
        known = self.space.words_written(self.models.words)
        return Reading(self.space.settings.language, labels=False, keep_columns=True, known=known, **options)

    def _finished[T](self, results: Iterable[T], reading: Reading, faults: list[WsdError]) -> Iterator[T]:
        for done, result in enumerate(results, 1):
            yield result
            if done % 256 == 0:
                self.space.progress("Tagging", done, None)
        self.left_out += reading.omissions()
        if faults:
            raise faults[0]

    def stream(
        self,
        source: inputs.Inputs,
        *,
        all_words: bool = False,
        threshold: float = 0.0,
        alternatives: int = 0,
        **options: Unpack[ReadOptions],
    ) -> Iterator[TaggedRow]:
        """A row for each use. Below the threshold of confidence, the answer is null."""
        work = partial(Models.tagged, wanted=self._wanted(all_words, threshold, alternatives))
        reading = self._reading(options)
        faults: list[WsdError] = []
        entries = _until_fault(inputs.entries(inputs.several(source), reading), faults)
        size = self._batch_size(all_words)
        batches = iter(lambda: list(islice(entries, size)), [])
        return self._finished(_numbered(chain.from_iterable(self._processes.map(work, batches))), reading, faults)

    def _uses(self, given: Iterable[Text], wanted: Wanted) -> Iterator[Uses]:
        batches = _batches(given, self._batch_size(wanted.all_words))
        return chain.from_iterable(self._processes.map(partial(Models.uses, wanted=wanted), batches))

    def pipe(
        self, texts: Iterable[str | None], *, all_words: bool = False, threshold: float = 0.0, alternatives: int = 0
    ) -> Iterator[Uses]:
        """For each string in turn, the uses in it. A missing value has none."""
        if isinstance(texts, str) or hasattr(texts, "columns"):
            raise WsdError("pipe takes many strings; give a list of them, or one column of a table")
        wanted = self._wanted(all_words, threshold, alternatives)
        return self._uses((as_text(each, number) for number, each in enumerate(texts, 1)), wanted)

    def rows(
        self,
        paths: Iterable[Path],
        *,
        all_words: bool = False,
        threshold: float = 0.0,
        alternatives: int = 0,
        **options: Unpack[ReadOptions],
    ) -> Iterator[tuple[Row, Uses]]:
        """Every row or line of some files, with the uses in it."""
        wanted, reading = self._wanted(all_words, threshold, alternatives), self._reading(options)
        faults: list[WsdError] = []
        given, ahead = tee(_until_fault(rows.read(paths, reading), faults))
        return self._finished(zip(given, self._uses((row.text for row in ahead), wanted), strict=True), reading, faults)


def open_tagger(folder: Path, processes: int | None = None) -> Tagger:
    """An exported one, or a project's."""
    return Tagger(Bundle(folder, quiet) if (folder / MANIFEST).exists() else Workspace.open(folder), processes)


@lru_cache(maxsize=1)
def _from_files(files: tuple[tuple[str, bytes], ...]) -> Tagger:
    return Tagger(Bundle(Path("the copied tagger"), quiet, dict(files)))


def from_files(files: dict[str, bytes]) -> Tagger:
    """A process of a pool is sent the same tagger with each task, and opens it once."""
    return _from_files(tuple(files.items()))
