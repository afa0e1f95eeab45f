"""The Python API. The commands and the screens do nothing that this cannot.

Each part is imported where it is used, so that opening a project loads no reader and no model.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, get_args

import msgspec

from wsd_tui import settings
from wsd_tui.domain import NULL_CLASSES, Prediction, Progress, Record, Role, Sense, Word, WsdError, quiet
from wsd_tui.engine.question import Mode, Question, Request
from wsd_tui.engine.status import Status
from wsd_tui.files import FILE_NAME, PROJECT_PARTS
from wsd_tui.project import labelling
from wsd_tui.project.workspace import Workspace
from wsd_tui.store.claims import Claims
from wsd_tui.store.events import Unfinished

if TYPE_CHECKING:
    from wsd_tui.experiments.evaluation import Evaluation
    from wsd_tui.formats import Reading
    from wsd_tui.project.adding import ReadOptions
    from wsd_tui.project.creating import Options
    from wsd_tui.project.sources import Sources
    from wsd_tui.project.staging import Added

Names = str | Sequence[str | Word]


def _listed(names: Names) -> Sequence[str | Word]:
    return [names] if isinstance(names, str | Word) else names


class Project(Workspace):
    """Every method first takes in what other processes have stored. A refusal is a WsdError."""

    notes: Sequence[str] = ()
    """What `create` has to say about the settings it chose."""

    @classmethod
    def create(
        cls,
        folder: str | Path,
        *,
        annotator: str | None = None,
        progress: Progress = quiet,
        group: str | None = None,
        reading: "ReadOptions | None" = None,
        **options: Unpack["Options"],
    ) -> Self:
        """Make a project. The options are those of `wsd-tui init`; `reading` is for its sense table."""
        from wsd_tui.formats import Reading, read_senses
        from wsd_tui.project import creating, senses

        if group:
            options["shared"] = True
        with creating.removed_on_failure(folder := Path(folder)):
            how = Reading(creating.language_of(options), **reading or {})
            table = read_senses(path, how) if (path := creating.sense_file(options)) else []
            chosen, notes = creating.settle(options, table, progress)
            notes += [f"Left out: {each}" for each in how.left_out]
            creating.lay_out(folder, chosen, group)
            project = cls(folder, chosen, annotator, progress)
            if project.has_lexicon and table:
                from wsd_tui.lexicon.groups import resolve_groups

                creating.save_groups(folder, table)
                notes += resolve_groups(table, project.lexicon)[1]
            elif project.has_lexicon:
                project.lexicon.senses(Word("word"))  # a lexicon that cannot be opened is refused now
            else:
                senses.import_table(project, table, setup=True)
            if source := creating.source_file(options):
                added = project.add(source, role="source")
                notes += [
                    f"The source is {source}: {added.added:,} examples.",
                    *(f"Left out: {each}." for each in added.left_out),
                ]
        project.notes = notes
        return project

    @classmethod
    def open(cls, folder: str | Path, *, annotator: str | None = None, progress: Progress = quiet) -> Self:
        from wsd_tui.project.trust import check_trusted

        chosen = settings.load(folder := Path(folder))
        check_trusted(folder, chosen)
        return cls(folder, chosen, annotator, progress)

    def close(self) -> None:
        """Labels are on the disk already. This puts them back if a checkout has since removed their file."""
        self.store.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def configure(self, **changes: Any) -> None:
        """Change settings in wsd.toml."""
        if self.folder is not None:
            values = msgspec.to_builtins(settings.load(self.folder)) | changes
            settings.save(changed := settings.checked(values, str(self.folder)), self.folder)
            self.use(changed)

    def reseed(self, seed: int | None) -> None:
        """Choose differently from here on. The audit keeps its stored order."""
        if seed not in (None, self.settings.seed):
            self.use(msgspec.structs.replace(self.settings, seed=seed))

    def reading(self, *, labels: bool = True, **options: Unpack["ReadOptions"]) -> "Reading":
        from wsd_tui.formats import Reading

        return Reading(self.settings.language, labels=labels, **options)

    def add(
        self,
        sources: "Sources",
        *,
        lemmas: Names = (),
        top: int | None = None,
        role: Role = "pool",
        without_labels: bool = False,
        id_prefix: str = "",
        dry_run: bool = False,
        first: int | None = None,
        unfinished: Unfinished | None = None,
        **options: Unpack["ReadOptions"],
    ) -> "Added":
        """Add files, folders or items given as dicts, all or nothing."""
        from wsd_tui.project.adding import add

        self.store.refresh()
        reading = self.reading(labels=not without_labels, **options)
        more: dict[str, Any] = {"id_prefix": id_prefix, "dry_run": dry_run, "first": first, "unfinished": unfinished}
        return add(self, sources, reading, lemmas=_listed(lemmas), top=top, role=role, **more)

    def senses(self, lemma: str | Word) -> list[Sense]:
        """A word's menu."""
        self.store.refresh()
        return self.store.senses(self.word(lemma))

    def next(
        self,
        count: int = 1,
        *,
        per_lemma: int | None = None,
        lemma: str | None = None,
        mode: Mode = "model",
        seed: int | None = None,
    ) -> list[dict[str, Any]]:
        """The items to label next. In a shared project they are kept from the others for two minutes."""
        if mode not in get_args(Mode) or count < 0:
            raise WsdError(f"give a count of 0 or more, and a mode of {', '.join(get_args(Mode))}")
        self.reseed(seed)
        claims = self.folder and Claims(self.folder, self.annotator)
        taken = frozenset(claims.of_others() if claims else ())
        self.store.refresh()
        word = self.word(lemma) if lemma else None
        questions = self.queue.next(Request(self.annotator, count, per_lemma, word, mode, taken=taken))
        if claims and self.settings.shared:
            claims.hold(question.item.key for question in questions if question.reason != "overlap")
        return list(map(self._wire, questions))

    def _wire(self, question: Question) -> dict[str, Any]:
        from wsd_tui.formats import to_wire

        item, prediction = question.item, None if question.blind else Prediction()
        if question.probabilities:
            best = max(question.probabilities, key=question.probabilities.__getitem__)
            name = None if best in NULL_CLASSES else self.store.names(item.word)[best]
            prediction = Prediction(name, round(question.probabilities[best], 4))
        item = msgspec.structs.replace(item, id=self.store.ids().of(item))
        return to_wire(Record(item), prediction) | {"reason": question.reason}

    def held_by_others(self) -> int:
        """How many items other annotators have been given and not answered yet."""
        return len(Claims(self.folder, self.annotator).of_others()) if self.folder else 0

    def label(
        self,
        item: str | int | Mapping[str, Any] | Iterable[Mapping[str, Any]],
        sense: str | Sequence[str] | None = None,
        *,
        adjudicate: bool = False,
        **more: Any,
    ) -> int:
        """Label an id, or many dicts with `id` and `sense` or `outcome`, all or nothing.

        `more` takes `outcome`, `flag` and `note`. Returns how many labels were new.
        """
        self.store.refresh()
        if isinstance(item, str | int | Mapping):
            answer = dict(item) if isinstance(item, Mapping) else {"id": item}
            item = [answer | more | ({} if sense is None else {"sense": sense})]
        answers = ((f"answer {number}", answer) for number, answer in enumerate(item, 1))
        return labelling.label(self, answers, ruling=adjudicate)[0]

    def undo(self) -> str:
        """Take back this annotator's last step, and say what it was."""
        self.store.refresh()
        return labelling.described(self, labelling.undo(self))

    def tag(
        self, sources: "Sources", *, all_words: bool = False, threshold: float = 0.0, **options: Unpack["ReadOptions"]
    ) -> list[dict[str, Any]]:
        """Tag files, folders or dicts; {"text": "..."} is a raw sentence. Their labels are never read."""
        from wsd_tui.project.tagger import Tagger

        self.store.refresh()
        return Tagger(self).tag(sources, all_words=all_words, threshold=threshold, **options)

    def status(self) -> Status:
        self.store.refresh()
        return self.reporter.status(self.progress)

    def evaluate(
        self, gold: "Sources | None" = None, *, folds: int | None = None, **options: Unpack["ReadOptions"]
    ) -> "Evaluation":
        """Score the model on a labelled file, else on the project's gold set, else by cross-validation."""
        from wsd_tui.project.experimenting import evaluate

        self.store.refresh()
        return evaluate(self, gold, self.reading(**options), folds)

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
        from wsd_tui.formats import to_wire, write

        if path is None:
            return [to_wire(*row) for row in self.rows(everything=everything, judgements=judgements)]
        write(self.rows(everything=everything, judgements=judgements), format, self.output(path), force=force)
        return []

    def rows(
        self, *, everything: bool = False, judgements: bool = False, lemmas: Names = ()
    ) -> Iterator[tuple[Record, Prediction | None]]:
        """What `export` gives, as a stream."""
        from wsd_tui.project import exporting

        self.store.refresh()
        words = [self.word(name) for name in _listed(lemmas)]
        if everything and judgements:
            raise WsdError("an export has either every item or every answer; ask for one of them")
        if everything:
            return exporting.with_predictions(self, words)
        records = exporting.judgements(self, words) if judgements else exporting.labelled(self, words)
        return ((record, None) for record in records)

    def output(self, path: str | Path) -> Path:
        """A path to write to, refused if the project keeps its own data there."""
        own = [(self.folder / name).resolve() for name in (*PROJECT_PARTS, FILE_NAME) if self.folder]
        if any(Path(path).resolve().is_relative_to(each) for each in own):
            raise WsdError(f"{path}: the project keeps its own data there; write somewhere else")
        return Path(path)

    def export_model(self, folder: str | Path, *, force: bool = False) -> None:
        """Write a tagger to ship. It holds none of the project's sentences."""
        from wsd_tui.project.shipping import export_model

        self.store.refresh()
        export_model(self, self.output(folder), force=force)
