"""The Python API. The commands and the screens do nothing that this cannot."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack, get_args

import msgspec

from wsd_tui import settings
from wsd_tui.annotation import export, labels, merge, moves, team
from wsd_tui.annotation.merge import Merged
from wsd_tui.annotation.senses import SenseEditor
from wsd_tui.annotation.word_view import WordView
from wsd_tui.corpus import add, background_add, forms, harvest, remove
from wsd_tui.corpus.add import ReadOptions
from wsd_tui.corpus.inputs import Inputs
from wsd_tui.corpus.new_items import Added
from wsd_tui.domain import Item, Label, Progress, Role, Sense, Word, WsdError, quiet
from wsd_tui.engine.question import Mode, Request
from wsd_tui.engine.status import Status, WordFacts
from wsd_tui.experiments import scoring, simulated, workbench
from wsd_tui.experiments.evaluation import Evaluation
from wsd_tui.experiments.figures import Figure
from wsd_tui.experiments.tuning import Tuning
from wsd_tui.formats import Reading, read_senses, to_wire, write
from wsd_tui.formats.reading import Row
from wsd_tui.lexicography import collocates, concordance, fields, sense_report, subcorpora, uses
from wsd_tui.lexicography.collocates import Collocates
from wsd_tui.lexicography.concordance import Listing, Order
from wsd_tui.project import creation, doctor
from wsd_tui.resources.installation import Finding
from wsd_tui.store.store import Store
from wsd_tui.tagging.bundle import export_model
from wsd_tui.tagging.tagger import Tagger
from wsd_tui.workspace import Workspace

Name = str | Word
Names = Name | Sequence[Name]


def _listed(names: Names) -> Sequence[Name]:
    return [names] if isinstance(names, str | Word) else names


class Project:
    """Every method first takes in what other processes have stored. A refusal is a WsdError."""

    def __init__(self, space: Workspace, notes: Sequence[str] = ()) -> None:
        self.space = space
        self.notes = notes
        """What `create` has to say about the settings it chose."""

    @classmethod
    def create(
        cls,
        folder: str | Path,
        *,
        annotator: str | None = None,
        progress: Progress = quiet,
        group: str | None = None,
        reading: ReadOptions | None = None,
        **options: Unpack[creation.Options],
    ) -> Self:
        """Make a project. The options are those of `wsd-tui init`; `reading` is for its sense table."""
        return cls(*creation.create(Path(folder), options, reading or {}, group, annotator, progress))

    @classmethod
    def open(cls, folder: str | Path, *, annotator: str | None = None, progress: Progress = quiet) -> Self:
        return cls(Workspace.open(Path(folder), annotator, progress))

    def close(self) -> None:
        """Labels are on the disk already. This puts them back if a checkout has since removed their file."""
        self.store.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _fresh(self) -> Workspace:
        self.store.refresh()
        return self.space

    def _named(self, lemmas: Names) -> list[Word]:
        return [self.word(name) for name in _listed(lemmas)]

    def _reading(self, **options: Unpack[ReadOptions]) -> Reading:
        return Reading(self.settings.language, **options)

    # What it is

    @property
    def store(self) -> Store:
        """`store.db` is the TinyDB database of events."""
        return self.space.store

    @property
    def folder(self) -> Path:
        assert self.space.folder is not None
        return self.space.folder

    @property
    def settings(self) -> settings.Settings:
        return self.space.settings

    @property
    def annotator(self) -> str:
        return self.space.annotator

    def configure(self, **changes: Any) -> None:
        """Change settings in wsd.toml."""
        values = msgspec.to_builtins(settings.load(self.folder)) | changes
        changed = settings.checked(values, str(self.folder))
        settings.save(changed, self.folder)
        self.space = self.space.with_settings(changed)

    def reseed(self, seed: int | None) -> None:
        """Choose differently from here on. The audit keeps its stored order."""
        if seed not in (None, self.settings.seed):
            self.space = self.space.with_settings(msgspec.structs.replace(self.settings, seed=seed))

    def words(self, names: Names = ()) -> list[Word]:
        """The words with these names, or else all that have items, the commonest first."""
        return self._fresh().pool_words(_listed(names))

    def word(self, name: Name) -> Word:
        return self._fresh().word(name)

    def view(self, word: Word) -> WordView:
        return WordView(self.space, word)

    def problems(self) -> list[str]:
        """Damaged lines of the journal, and adds that were cut short."""
        return [*self.store.journal.damage[:3], *background_add.unfinished(self.space)]

    def doctor(self, *, rebuild: bool = False) -> list[Finding]:
        """Check all of the project's files. A finding with no `where` is a fault."""
        if rebuild:
            self.space = doctor.rebuilt(self.space, self.folder)
        return [Finding("project", str(self.folder), ""), *doctor.check(self.space, self.folder)]

    def check_options(self, **options: Any) -> None:
        """Refuse options of `init` that say something else than this project does."""
        creation.check_agree(options, self.space)

    def load_encoder(self) -> None:
        """Fetch and load the encoder now, rather than when it is first needed."""
        self.space.featuriser.load_encoder()

    @property
    def encoder(self) -> str:
        """Its name, as a person would read it."""
        return str(self.space.featuriser.choice)

    def use_encoder(self, spec: str = "auto") -> None:
        """Change to another encoder, named as for `create`. Labels stay, and vectors are made again when needed."""
        changes = creation.encoder_settings(self._fresh(), spec)
        self.space.with_settings(msgspec.structs.replace(self.settings, **changes)).featuriser.load_encoder()
        self.configure(**changes, format=settings.FORMAT)

    def find_encoder(self) -> Finding:
        """Whether the encoder works without a download."""
        return doctor.encoder(self.space)

    # Text

    def add(
        self,
        sources: Inputs,
        *,
        lemmas: Names = (),
        top: int | None = None,
        role: Role = "pool",
        without_labels: bool = False,
        id_prefix: str = "",
        dry_run: bool = False,
        machine: bool = False,
        **options: Unpack[ReadOptions],
    ) -> Added:
        """Add files, folders or items given as dicts, all or nothing."""
        reading = Reading(self.settings.language, labels=not without_labels, machine=machine, **options)
        more: dict[str, Any] = {"top": top, "role": role, "id_prefix": id_prefix, "dry_run": dry_run}
        return add.add(self._fresh(), sources, reading, lemmas=_listed(lemmas), **more)

    def harvest(self, lemmas: Names, *, site: str | None = None, pages: int = 20, contact: str = "") -> Added:
        """Add sentences from Wikipedia or another MediaWiki site. Only the lemmas and the contact are sent."""
        return harvest.harvest(self._fresh(), [Word.parse(str(name)) for name in _listed(lemmas)], site, pages, contact)

    def remove(self, files: str | Path | Sequence[str | Path] = (), *, lemmas: Names = (), force: bool = False) -> int:
        """Take back the adds of some files or lemmas, or else the last add. Returns how many uses went."""
        paths = [Path(files)] if isinstance(files, str | Path) else [Path(file) for file in files]
        return remove.remove(self._fresh(), paths, self._named(lemmas), force=force)

    def forms(self, lemma: Name, *, add: Sequence[str] = (), remove: Sequence[str] = ()) -> dict[str, int]:
        """The forms of a lemma with their hits, after adding and removing some."""
        if add or remove:
            self.edit_forms(lemma, add, remove)
        return forms.forms(self.space, self.word(lemma))

    def edit_forms(self, lemma: Name, added: Sequence[str], removed: Sequence[str]) -> list[str]:
        """Returns notes on text that could not be searched for the new forms."""
        return forms.edit_forms(self.space, self.word(lemma), added, removed)

    # Senses

    def senses(self, lemma: Name) -> list[Sense]:
        """A word's menu."""
        return self.store.senses(self.word(lemma))

    def all_senses(self, lemmas: Names = ()) -> list[Sense]:
        """The senses of some lemmas, or else of all, each once."""
        words = self._named(lemmas) or self._fresh().words()
        found = (sense for word in words for sense in self.store.senses(word))
        return list({(sense.lemma, sense.id): sense for sense in found}.values())

    @property
    def edit_senses(self) -> SenseEditor:
        """`add`, `rename`, `regloss`, `merge`, `split`, `retire` and `take_table`."""
        return SenseEditor(self._fresh())

    def read_senses(self, file: str | Path, **options: Unpack[ReadOptions]) -> tuple[list[Sense], list[str]]:
        """The senses in a table, and notes on what was left out."""
        reading = self._reading(**options)
        return read_senses(file, reading), reading.left_out

    # Labels

    def next(
        self,
        count: int = 1,
        *,
        per_lemma: int | None = None,
        lemma: str | None = None,
        mode: Mode = "model",
        seed: int | None = None,
        with_senses: bool = False,
    ) -> list[dict[str, Any]]:
        """The items to label next. In a shared project they are kept from the others for two minutes."""
        if mode not in get_args(Mode) or count < 0:
            raise WsdError(f"give a count of 0 or more, and a mode of {', '.join(get_args(Mode))}")
        self.reseed(seed)
        claims = self.space.claims
        taken = frozenset(claims.of_others())
        space = self._fresh()
        word = space.word(lemma) if lemma else None
        name, store = space.machine, self.store
        machine = not store.asked(name) and any(name in store.ledger(each).machines for each in store.words())
        machine &= name == self.annotator and mode == "model"
        questions = space.queue.next(
            Request(self.annotator, count, per_lemma, word, mode, taken=taken, machine=machine)
        )
        if self.settings.shared and not machine:
            claims.hold(question.item.key for question in questions if question.reason != "overlap")
        return [export.asked(space, question, with_senses=with_senses) for question in questions]

    def held_by_others(self) -> int:
        """How many items other annotators have been given and not answered yet."""
        return len(self.space.claims.of_others())

    def label(
        self,
        item: str | int | Mapping[str, Any] | Iterable[Mapping[str, Any]],
        sense: str | Sequence[str] | None = None,
        *,
        adjudicate: bool = False,
        machine: bool = False,
        **more: Any,
    ) -> int:
        """Label an id, or many dicts with `id` and `sense` or `outcome`, all or nothing.

        `more` takes `outcome`, `flag` and `note`. Returns how many labels were new.
        """
        if isinstance(item, str | int | Mapping):
            answer = dict(item) if isinstance(item, Mapping) else {"id": item}
            item = [answer | more | ({} if sense is None else {"sense": sense})]
        answers = ((f"answer {number}", answer) for number, answer in enumerate(item, 1))
        return self.label_placed(answers, adjudicate=adjudicate, machine=machine)[0]

    def label_placed(
        self, answers: Iterable[tuple[str, Mapping[str, Any]]], *, adjudicate: bool = False, machine: bool = False
    ) -> tuple[int, list[Sense]]:
        """Like `label`, with each answer after its place in a file. Also returns the senses that were made."""
        return labels.label(self._fresh(), answers, ruling=adjudicate, machine=machine)

    def label_lines(self, word: Word, keys: Sequence[str], label: Label | str) -> str:
        """Give many items one label, or the sense of a name, as one step. Says what it did."""
        if isinstance(label, str):
            label = (self.edit_senses.find(word, label).id,)
        return labels.label_many(self._fresh(), word, keys, label)

    def mark(
        self,
        items: str | Item | Iterable[str | Item],
        *,
        star: bool | None = None,
        flag: bool | None = None,
        note: str | None = None,
    ) -> None:
        """Star items as examples, flag them or write a note on them, as one step. None leaves a mark as it is."""
        found = [
            each if isinstance(each, Item) else self.item(each)
            for each in ([items] if isinstance(items, str | Item) else items)
        ]
        remarks = {
            name: value for name, value in {"star": star, "flag": flag, "note": note}.items() if value is not None
        }
        if not remarks:
            raise WsdError("there is nothing to mark; give a star, a flag or a note")
        labels.mark(self._fresh(), [(item.word, item.key) for item in found], **remarks)

    def move(self, item: str | Item, pos: str) -> Item:
        """Say that an item, or the one with an id, has another part of speech. It goes to that word's pool."""
        return moves.move(self._fresh(), item if isinstance(item, Item) else self.item(item), pos)

    def item(self, item_id: str, of: Word | None = None) -> Item:
        return labels.find_item(self._fresh(), item_id, of)

    def undo(self) -> str:
        """Take back this annotator's last step, and say what it was."""
        return labels.described(self.space, labels.undo(self._fresh()))

    # Teams

    def agreement(self, lemmas: Names = (), *, overlap: int | None = None) -> team.Agreements:
        """How well the annotators agree, after making the overlap sample so large."""
        if overlap:
            team.draw_overlap(self._fresh(), overlap)
        return team.agreements(self.space, self.words(lemmas))

    def disputes(self) -> list[team.Dispute]:
        return team.disputes(self._fresh())

    def merge(self, copy: str | Path) -> Merged:
        """Take in a copy of the project that was labelled elsewhere."""
        return merge.merge(self._fresh(), Path(copy))

    # Reading and measuring

    def concordance(self, lemma: Name, filter: str = "", sort: Order = "corpus", like: str = "") -> Listing:
        """A word's uses as lines. `like` is the id of an item, whose nearest neighbours then come first."""
        word = self.word(lemma)
        query = (
            concordance.Query(filter, "like", self.item(like, word).key) if like else concordance.Query(filter, sort)
        )
        return concordance.listing(self.space, word, query)

    def concordance_rows(self, lemma: Name, listing: Listing) -> list[dict[str, Any]]:
        """Its lines as dicts, each with its label or else the model's guess."""
        return list(concordance.rows(self.space, self.word(lemma), listing))

    def write_concordance(self, lemma: Name, listing: Listing, path: str | Path, force: bool = False) -> None:
        concordance.write(self.space, self.word(lemma), listing, self.output(path), force=force)

    def collocates(self, lemma: Name, count: int = 10, sample: int | None = None) -> Collocates:
        """What sets each sense apart. With `sample`, the model reads only so many unlabelled items."""
        return collocates.collocates(self.space, self.word(lemma), count, sample)

    def fields(self, lemma: Name) -> list[str]:
        """What a word's uses can be compared or filtered by."""
        return fields.names(use for own in uses.all_uses(self.store, self.word(lemma)).values() for use in own)

    def compare(self, lemma: Name, by: str, sample: int | None = None) -> subcorpora.Comparison:
        """The senses in each part of the corpus. `by` is a field, "file" or "folder", or a range such as "year:10"."""
        return subcorpora.compare(self.space, self.word(lemma), by, sample)

    def sense_report(
        self, lemmas: Names = (), *, by: str | None = None, order: Sequence[str] = (), sample: int | None = None
    ) -> list[dict[str, Any]]:
        """A row for each sense, or each sense and group. `order` is ["frequency"], or the senses to put first."""
        found = sense_report.entries(self.space, self.words(lemmas), by, order, sample, full=False)
        return [row for each in found for row in sense_report.rows(each)]

    def write_report(
        self,
        path: str | Path | None,
        lemmas: Names = (),
        by: str | None = None,
        force: bool = False,
        *,
        order: Sequence[str] = (),
        sample: int | None = None,
    ) -> None:
        """The sense report as a table, or the dictionary entry as .html, .md or .xml."""
        where = self.output(path) if path else None
        sense_report.write(self.space, self.words(lemmas), where, force=force, by=by, order=order, sample=sample)

    def status(self) -> Status:
        return self._fresh().reporter.status(self.space.progress)

    def status_of(self, lemma: Name) -> WordFacts:
        return self.space.reporter.summary(self.word(lemma)).facts

    def evaluate(
        self, gold: Inputs | None = None, *, folds: int | None = None, **options: Unpack[ReadOptions]
    ) -> Evaluation:
        """Score the model on a labelled file, else on the project's gold set, else by cross-validation."""
        return scoring.evaluate(self._fresh(), gold, self._reading(**options), folds)

    def simulate(
        self,
        pool: Inputs | None = None,
        test: Inputs | None = None,
        *,
        reading: ReadOptions | None = None,
        **options: Any,
    ) -> Figure:
        """Learning curves from answering the engine's questions with a labelled pool. The options are the command's."""
        setup = simulated.setup(self._fresh(), pool, test, self._reading(**reading or {}))
        return simulated.figure(self.space, setup, **options)

    @property
    def workbench(self) -> workbench.Workbench:
        """Trying features on a word, and choosing its own."""
        return workbench.Workbench(self._fresh())

    def tune(self, lemmas: Names = (), *, dry_run: bool = False) -> list[Tuning]:
        """Search for each lemma's best features, and keep them where they show a gain."""
        bench = self.workbench
        return [bench.tune(word, save=not dry_run) for word in bench.labelled_words(_listed(lemmas))]

    # Results

    def tag(
        self,
        sources: Inputs,
        *,
        all_words: bool = False,
        threshold: float = 0.0,
        alternatives: int = 0,
        **options: Unpack[ReadOptions],
    ) -> list[dict[str, Any]]:
        """Tag files, folders or dicts; {"text": "..."} is a raw sentence. Their labels are never read."""
        return Tagger(self._fresh()).tag(
            sources, all_words=all_words, threshold=threshold, alternatives=alternatives, **options
        )

    def export(
        self,
        path: str | Path | None = None,
        *,
        format: str | None = None,
        everything: bool = False,
        judgements: bool = False,
        force: bool = False,
    ) -> list[dict[str, Any]]:
        """The labelled items, every item with its prediction, or everyone's answers. With a path they go there."""
        rows = self.rows(everything=everything, judgements=judgements)
        if path is None:
            return [to_wire(*row) for row in rows]
        write(rows, format, self.output(path), force=force)
        return []

    def rows(self, *, everything: bool = False, judgements: bool = False, lemmas: Names = ()) -> Iterator[Row]:
        """What `export` gives, as a stream."""
        if everything and judgements:
            raise WsdError("an export has either every item or every answer; ask for one of them")
        space, words = self._fresh(), self._named(lemmas)
        if everything:
            return export.with_predictions(space, words)
        records = export.judgements(space, words) if judgements else export.labelled(space, words)
        return ((record, None) for record in records)

    def unsettled(self, lemmas: Names = ()) -> list[str]:
        """Notes on the labels that an export lacks, or has only for the time being."""
        return export.unsettled(self.space, self.words(lemmas))

    def output(self, path: str | Path) -> Path:
        """A path to write to, refused if the project keeps its own data there."""
        return self.space.output(Path(path))

    def export_model(self, folder: str | Path, *, force: bool = False) -> None:
        """Write a tagger to ship. It holds none of the project's sentences."""
        export_model(self._fresh(), self.output(folder), force=force)
