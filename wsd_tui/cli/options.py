"""Options that several commands share."""

import annotationlib
import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from wsd_tui.cli.output import progress, say
from wsd_tui.files import FILE_NAME
from wsd_tui.settings import Adaptation, Allocation, Preset, Strategy

if TYPE_CHECKING:
    from wsd_tui.project.project import Project

Folder = Annotated[
    Path | None,
    Option(
        "--project",
        "-p",
        envvar="WSD_TUI_PROJECT",
        metavar="DIR",
        help="Default: this folder if it holds wsd.toml, else ./wsd-project.",
    ),
]
AnnotatorName = Annotated[
    str | None, Option("--annotator", envvar="WSD_TUI_ANNOTATOR", metavar="NAME", help="Default: your login name.")
]
Seed = Annotated[int | None, Option(min=0, metavar="N", help="For all that is random. Default: the project's.")]
Machine = Annotated[bool, Option("--machine", help="The labels are a program's, which --annotator names.")]
Sample = Annotated[int | None, Option(min=1, metavar="N", help="For a quick result, read only N unlabelled items.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[bool, Option("--force", help="Replace the output file if it exists.")]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write to a file, in the format of its suffix.")
]
Lemmas = Annotated[list[str] | None, Option("--lemma", metavar="LEMMA", help="Such as bank.n. Can be repeated.")]
Format = Annotated[
    Literal["jsonl", "csv", "tsv", "xlsx", "senseval", "conllu", "tinydb", "key"] | None,
    Option("--format", case_sensitive=False, help="Default: by the suffix of -o, else jsonl."),
]


def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Types such as Project are imported late, so that the command line starts quickly."""
    return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF).parameters


def takes(**groups: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the parameters of other functions as options, and their results as its arguments."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        own = {name: each for name, each in _parameters(command).items() if name not in groups}
        parts = {name: _parameters(group) for name, group in groups.items()}
        merged = own | {name: each for part in parts.values() for name, each in part.items()}

        @wraps(command)
        def run(**values: Any) -> None:
            made = {name: groups[name](**{each: values[each] for each in part}) for name, part in parts.items()}
            try:
                command(**{name: values[name] for name in own}, **made)
            finally:
                progress.stop()

        keyword = [each.replace(kind=each.KEYWORD_ONLY) for each in merged.values()]
        run.__signature__ = inspect.Signature(keyword)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in keyword}
        return run

    return decorate


@dataclass
class Where:
    project: Folder = None
    annotator: AnnotatorName = None

    @property
    def folder(self) -> Path:
        return self.project or (Path() if Path(FILE_NAME).exists() else Path("wsd-project"))

    @property
    def exists(self) -> bool:
        return (self.folder / FILE_NAME).exists()

    def open(self) -> Project:
        from wsd_tui.project.project import Project

        project = Project.open(self.folder, annotator=self.annotator, progress=progress)
        say(*project.problems())
        return project

    def create(self, options: dict[str, Any], reading: Any = None) -> Project:
        from wsd_tui.project.project import Project

        project = Project.create(self.folder, annotator=self.annotator, progress=progress, reading=reading, **options)
        chosen = project.settings
        names = ["language", "senses", "source", "encoder", "analyser", "preset"]
        if options.get("source", "none") not in ("none", "auto", "semcor"):
            names.remove("source")  # a note tells of the file
        say(
            f"Made the project {self.folder}",
            *(f"  {name:9} {project.encoder if name == 'encoder' else getattr(chosen, name)}" for name in names),
            *project.notes,
        )
        if chosen.shared and not options.get("group"):
            say("Every account that can reach this folder can read it and label; --group limits that.")
        return project


def hand_down(project: Path | None, annotator: str | None) -> None:
    """Options that are given before a command hold for it."""
    for name, value in {"WSD_TUI_PROJECT": project, "WSD_TUI_ANNOTATOR": annotator}.items():
        if value:
            os.environ[name] = str(value)


def opened(project: Folder = None, annotator: AnnotatorName = None) -> Project:
    return Where(project, annotator).open()


def lemma_names(
    names: Annotated[list[str] | None, Argument(metavar="[LEMMA]...")] = None, lemma: Lemmas = None
) -> list[str]:
    return [*(names or ()), *(lemma or ())]


def _share(text: str | None) -> float | str | None:
    if text is None or text.strip().lower() == "auto":
        return text and "auto"
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise typer.BadParameter("give auto, or a share from 0 to 1 such as 0.15")


def init_options(
    language: Annotated[str | None, Option(metavar="CODE", help="Default: en.")] = None,
    senses: Annotated[
        str | None,
        Option(
            metavar="wordnet|none|FILE",
            help="A sense table or coarse inventory; also wn:ID, germanet:FOLDER. Default: wordnet for English.",
        ),
    ] = None,
    source: Annotated[
        str | None,
        Option(metavar="auto|semcor|none|FILE", help="Labelled examples to start from; also another project."),
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="auto|fast|none|HUB_ID|FOLDER", help="What makes the vectors.")
    ] = None,
    analyser: Annotated[
        str | None, Option(metavar="auto|plain|nltk|spacy:MODEL", help="What adds tags and parses.")
    ] = None,
    preset: Annotated[Preset | None, Option(help="ims and majo are the two papers' systems.")] = None,
    audit_share: Annotated[
        str | None, Option(metavar="auto|SHARE", callback=_share, help="Of the queue, asked blind. Default: auto.")
    ] = None,
    precision: Annotated[
        float | None, Option(min=0.005, max=0.5, metavar="SHARE", help="Of the accuracy. Default: 0.05, or ±5 points.")
    ] = None,
    learner: Annotated[str | None, Option(metavar="default|maxent|svm", help="Or a plugin's.")] = None,
    adaptation: Annotated[Adaptation | None, Option(help="How the source and your labels are combined.")] = None,
    strategy: Annotated[Strategy | None, Option(help="Which item of a lemma is asked.")] = None,
    allocation: Annotated[Allocation | None, Option(help="Which lemma is asked.")] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, metavar="SHARE", help="MaJo asks about all less confident than this.")
    ] = None,
    target_accuracy: Annotated[
        float | None, Option(min=0, max=1, metavar="SHARE", help="For the stopping advice.")
    ] = None,
    label_budget: Annotated[int | None, Option(min=0, metavar="N", help="For the stopping advice.")] = None,
    shared: Annotated[bool, Option("--shared", help="Several Unix accounts will label here.")] = False,
    group: Annotated[str | None, Option(metavar="NAME", help="Share with this Unix group alone.")] = None,
    overlap: Annotated[
        int | None, Option(min=0, metavar="N", help="Items that everyone labels blind. Default: 50 if shared.")
    ] = None,
    seed: Seed = None,
) -> dict[str, Any]:
    return {name: value for name, value in locals().items() if value is not None and value is not False}


def read_options(
    columns: Annotated[
        list[str] | None, Option(metavar="FIELD=HEADER,...", help="Such as text=Satz,sense=Lesart.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The worksheet to read.")] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="The answer key, if it is not beside the file.")] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="Such as cp1250. Default: told from each file's bytes.")
    ] = None,
    lines: Annotated[
        Literal["wrapped", "separate"] | None,
        Option(help="In text and PDF files: sentences run over line ends, or never do. Default: told by paragraph."),
    ] = None,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Leave out faulty entries and list them, instead of refusing.")
    ] = False,
) -> dict[str, Any]:
    pairs = [pair.partition("=") for each in columns or () for pair in each.split(",")]
    if not all(field and header for field, _, header in pairs):
        raise typer.BadParameter("write FIELD=HEADER, such as text=Satz", param_hint="--columns")
    headers = {field.strip().lower(): header.strip() for field, _, header in pairs}
    return {"columns": headers, "sheet": sheet, "key": key, "encoding": encoding, "lines": lines, "skip_bad": skip_bad}


def add_options(
    lemma: Lemmas = None,
    top: Annotated[int | None, Option(min=1, metavar="N", help="The N most frequent ambiguous content words.")] = None,
    role: Annotated[
        Literal["pool", "gold", "source"], Option("--as", help="To label, to test on, or to start from.")
    ] = "pool",
    without_labels: Annotated[bool, Option("--without-labels", help="Ignore the labels in the files.")] = False,
    id_prefix: Annotated[str, Option(metavar="TEXT", help="Put this before each id, to keep them apart.")] = "",
    machine: Machine = False,
) -> dict[str, Any]:
    options = {"lemmas": lemma or [], "top": top, "role": role, "without_labels": without_labels}
    return options | {"id_prefix": id_prefix, "machine": machine}
