"""A project's parts, which the packages above this one work with."""

import getpass
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Self

import msgspec

from wsd_tui.domain import MAX_SENSES, Passage, Progress, Record, Sense, Word, WsdError, quiet, some
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.queue import Queue
from wsd_tui.engine.report import Reporter
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.files import FILE_NAME, GROUPS, PROJECT_PARTS
from wsd_tui.lexicon import Lexicon
from wsd_tui.lexicon.catalogue import open_lexicon
from wsd_tui.lexicon.groups import resolve_groups
from wsd_tui.lexicon.semcor import SemCor
from wsd_tui.settings import FORMAT, Settings, load, mark_format
from wsd_tui.store.claims import Claims
from wsd_tui.store.events import Add, Event, Judge
from wsd_tui.store.store import Store
from wsd_tui.text.analysis import Analyser, load_analyser
from wsd_tui.text.content import content_items
from wsd_tui.text.finder import Finder
from wsd_tui.text.plain import PlainAnalyser

Groups = Mapping[str, list[Sense]]
"""A coarse inventory, by lemma."""


def _login_name() -> str:
    try:
        return getpass.getuser()
    except KeyError, OSError:  # an account without a name, as in many containers
        return "anonymous"


def _read_groups(path: Path) -> Groups:
    if not path.exists():
        return {}
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, list[Sense]])
    except ValueError as error:
        raise WsdError(f"{path}: damaged ({error}); restore it from a backup") from None


def check_trusted(folder: Path, settings: Settings) -> None:
    """An analyser's model is in part a program, so it may not be one that travels with someone else's project."""
    model = settings.analyser.partition(":")[2]
    path = Path(model)
    if model and path.exists() and (not path.is_absolute() or path.resolve().is_relative_to(folder.resolve())):
        raise WsdError(
            f"{folder / FILE_NAME}: the analyser's model '{model}' could have come with the project; "
            "if you trust it, move it outside and give its absolute path"
        )


class Workspace:
    """Its parts never change: other settings or another store make another workspace. One thread may use it."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        *,
        groups: Groups | None = None,
        featuriser: Featuriser | None = None,
        annotator: str | None = None,
        progress: Progress = quiet,
    ) -> None:
        self.store, self.settings, self.groups, self.progress = store, settings, groups or {}, progress
        self.folder = store.folder
        self.featuriser = featuriser or Featuriser(settings, store.cache, progress)
        self.engine = Engine(store, settings, self.featuriser, self._source_examples, self.lexicon_senses)
        self.queue = Queue(self.engine)
        self.reporter = Reporter(self.queue, self._count_ambiguous if self.has_lexicon else None)
        self._name = unicodedata.normalize("NFC", annotator or "").strip()
        self._upgraded = settings.format == FORMAT
        self._person = self._name or _login_name()
        self.claims = Claims(self.folder, self._person)

    @classmethod
    def open(cls, folder: Path, annotator: str | None = None, progress: Progress = quiet) -> Self:
        settings = load(folder)
        check_trusted(folder, settings)
        groups = _read_groups(folder / GROUPS)
        return cls(Store(folder, settings.seed), settings, groups=groups, annotator=annotator, progress=progress)

    def with_settings(self, settings: Settings) -> Workspace:
        """The same project under other settings, which are not saved."""
        return Workspace(self.store, settings, groups=self.groups, annotator=self._name, progress=self.progress)

    def with_store(self, store: Store) -> Workspace:
        """The same settings and features over other events."""
        return Workspace(
            store,
            self.settings,
            groups=self.groups,
            featuriser=self.featuriser,
            annotator=self._name,
            progress=self.progress,
        )

    @property
    def annotator(self) -> str:
        return self.store.person(self._person)

    @property
    def machine(self) -> str:
        """The name under which machine labels are recorded."""
        return self.store.person(self._name or "machine")

    def upgrade(self) -> None:
        """Before newer events go into an older project, mark it, so that an older wsd-tui does not misread them."""
        if self.folder is not None and not self._upgraded:
            mark_format(self.folder)
        self._upgraded = True

    def record(self, events: Sequence[Event], *, setup: bool = False) -> str:
        if events:
            self.upgrade()
        return self.store.record(events, self.annotator, setup=setup)

    def output(self, path: Path) -> Path:
        """A path to write to, refused if the project keeps its own data there."""
        own = [(self.folder / name).resolve() for name in (*PROJECT_PARTS, FILE_NAME) if self.folder]
        if any(path.resolve().is_relative_to(each) for each in own):
            raise WsdError(f"{path}: the project keeps its own data there; write somewhere else")
        return path

    def relative(self, paths: Iterable[Path]) -> tuple[str, ...]:
        """Paths as events hold them, so that a project can move together with its text."""
        return tuple(os.path.relpath(path.resolve(), (self.folder or Path()).resolve()) for path in paths)

    def resolved(self, paths: Iterable[str]) -> list[Path]:
        return [Path(os.path.normpath((self.folder or Path()).resolve() / path)) for path in paths]

    # Words and senses

    @property
    def has_lexicon(self) -> bool:
        return self.settings.senses not in ("none", "table")

    @cached_property
    def lexicon(self) -> Lexicon:
        return open_lexicon(self.settings.senses, self.settings.language, self.progress)

    def lexicon_senses(self, word: Word) -> list[Sense]:
        if not self.has_lexicon:
            return []
        senses = self.lexicon.senses(word)
        groups = [
            msgspec.structs.replace(group, lemma=word.lemma)
            for group in self.groups.get(word.lemma.lower(), ())
            if word.pos in ("", group.pos)
        ]
        if not groups:
            return senses
        grouped = {group.pos for group in groups}
        coarse = resolve_groups(groups, self.lexicon)[0]
        if all(group.name in group.members for group in coarse):  # clusters, which come in no order of their own
            coarse.sort(key=lambda group: group.rank or MAX_SENSES)
        return coarse + [sense for sense in senses if sense.pos not in grouped]

    def words(self) -> list[Word]:
        """The words that have items, then those that have only senses."""
        added = [*self.store.words(), *self.store.words("gold"), *self.store.words("source")]
        whole = {word.lemma for word in added if not word.pos and self.has_lexicon}
        defined = (
            sense.word
            for lemma in self.store.lemmas()
            if lemma not in whole
            for sense in self.store.inventory(lemma).senses("")
        )
        return list(dict.fromkeys([*added, *defined]))

    def named(self, name: str | Word) -> list[Word]:
        """The project's words that someone may mean by "bank.n", "bank" or "Bank"."""
        asked = Word.parse(name) if isinstance(name, str) else name
        if not asked.lemma:
            raise WsdError("a lemma cannot be empty; give one such as bank.n")
        words = self.words()
        if asked in words:
            return [asked]
        alike = [w for w in words if w.lemma.casefold() == asked.lemma.casefold() and asked.pos in ("", w.pos)]
        return [word for word in alike if word.lemma == asked.lemma] or alike

    def spelt(self, lemma: str) -> str:
        """A lemma as the inventory has it: "Bank" is a table's "bank", unless the table has both."""
        if self.settings.senses == "wordnet":
            return lemma if lemma in self.store.lemmas() else lemma.lower()
        if self.settings.senses != "table" or lemma in (lemmas := self.store.lemmas()):
            return lemma
        return next((known for known in lemmas if known.casefold() == lemma.casefold()), lemma)

    def word(self, name: str | Word) -> Word:
        """The one word of the project that a name stands for."""
        words = self.named(name)
        if len(words) == 1:
            return words[0]
        if words:
            raise WsdError(f"'{name}' could be {some(words)}; name one of them")
        raise WsdError(f"the project has no lemma '{name}'; it has {some(self.words()) or 'none yet'}")

    def pool_words(self, names: Iterable[str | Word] = ()) -> list[Word]:
        """The words with these names, or else all that have items."""
        return [self.word(name) for name in names] or list(self.store.words())

    # Text

    @cached_property
    def analyser(self) -> Analyser:
        return load_analyser(self.settings.analyser, self.settings.language)

    def _count_ambiguous(self, sentences: list[str]) -> int:
        language = self.settings.language
        items = content_items(map(Passage, sentences), PlainAnalyser(language), language, self.lexicon.base)
        return sum(uses for word, uses in Counter(item.word for item in items).items() if self.lexicon_senses(word)[1:])

    def item_name(self, event: Judge) -> str:
        """The judged item, as `label` takes it."""
        items, key = self.store.items(event.word), event.judgement.item
        return (key in items and self.store.ids().of(items.get([key])[0])) or key

    def tagged_words(self) -> set[Word]:
        """The words that are found only where the tagger agrees on their part of speech."""
        return {add.word for add in self.store.events(Add) if add.by_tag}

    def finder(self, words: Sequence[Word], by_tag: Iterable[Word] = (), *, every: bool = False) -> Finder:
        edits = {word: self.store.form_edits(word) for word in words}
        return Finder(
            words,
            self.settings.language,
            analyser=self.analyser,
            added={word: added for word, (added, _) in edits.items() if added},
            removed={word: removed for word, (_, removed) in edits.items() if removed},
            by_tag=set(by_tag),
            every=every,
        )

    def words_written(self, words: Callable[[], Sequence[Word]]) -> Callable[[str], list[Word]]:
        """A look-up from a written form to those of some words that it may be, or else to the lexicon's."""
        finder = cache(lambda: self.finder(words()))

        @lru_cache(4096)
        def written(form: str) -> list[Word]:
            whole = ((0, len(form)),)
            found = [item.word for item in finder().find([Passage(form)]) if item.spans == whole]
            base = self.lexicon.base(form, "") if self.has_lexicon and not found else None
            return [base] if base else found

        return written

    # The source

    @cached_property
    def _semcor(self) -> SemCor:
        return SemCor(self.progress)

    def _source_examples(self, word: Word) -> Sequence[Record]:
        return self._semcor.examples(word)
