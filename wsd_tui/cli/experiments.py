"""The commands that measure models."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from wsd_tui.cli.options import Force, Json, Seed, Where, init_options, lemma_names, opened, read_options, takes
from wsd_tui.cli.output import console, progress, report, say

if TYPE_CHECKING:
    from wsd_tui.corpus.add import ReadOptions
    from wsd_tui.project.project import Project

VARIED = ("preset", "learner", "adaptation", "strategy", "allocation", "threshold", "audit_share", "precision", "seed")


@takes(project=opened, reading=read_options)
def evaluate(
    project: Project,
    reading: dict[str, Any],
    files: Annotated[
        list[Path] | None, Argument(help="Labelled items. Default: the gold set, else cross-validation.")
    ] = None,
    folds: Annotated[int | None, Option(min=2, metavar="K", help="Cross-validate on the project's labels.")] = None,
    lemma: Annotated[list[str] | None, Option(help="Show its senses and confusions.")] = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Score the model beside its baselines."""
    from wsd_tui.render import results

    project.reseed(seed)
    found = project.evaluate(files, folds=folds, **reading)
    report(found, as_json, lambda: results.evaluation(found, lemma or []))


@takes(where=Where, options=init_options, reading=read_options)
def simulate(
    where: Where,
    options: dict[str, Any],
    reading: ReadOptions,
    files: Annotated[
        list[Path] | None, Argument(help="A labelled pool. Default: the project's labelled items.")
    ] = None,
    test: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Default: the gold set, else a quarter of the pool.")
    ] = None,
    rounds: Annotated[
        int | None, Option(min=1, metavar="N", help="Labels for each word. Default: 10; 35 for figure 3.")
    ] = None,
    labels: Annotated[int | None, Option(min=1, metavar="N", help="Labels in all, instead of rounds.")] = None,
    top: Annotated[
        list[int] | None, Option(min=1, metavar="N", help="Ask only about the N commonest words. Can be repeated.")
    ] = None,
    compare: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another preset or strategy. Default: random selection.")
    ] = None,
    figure: Annotated[int | None, Option(metavar="1|3", help="A figure of Zhong, Ng and Chan (2008).")] = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Runs to average over.")] = 3,
    output: Annotated[
        list[Path] | None, Option("--output", "-o", metavar="FILE", help=".svg, .csv or .json. Can be repeated.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Answer the engine's questions from gold labels, and print the learning curve. It needs no project."""
    from wsd_tui.project.project import Project
    from wsd_tui.render import results

    for path in output or ():
        results.check_figure_file(path, force)
    with ExitStack() as stack:
        if where.exists or where.project or not files:
            project = where.open()
            project.check_options(**{name: value for name, value in options.items() if name not in VARIED})
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="wsd-tui-"))
            project = Project.create(folder, progress=progress, **options)
            say(*project.notes)
        changes = {name: options[name] for name in VARIED if name in options}
        found = project.simulate(
            files,
            test,
            reading=reading,
            compare=compare or (),
            paper_figure=figure,
            tops=top or (),
            rounds=rounds,
            labels=labels,
            seeds=seeds,
            **changes,
        )
    for path in output or ():
        results.write_figure(found, project.output(path))
    report(found, as_json, lambda: results.figure(found, min(console().width, 100)))


@takes(project=opened, names=lemma_names)
def features(
    project: Project,
    names: list[str],
    trial: Annotated[
        list[str] | None, Option("--try", metavar="SPEC", help="Score these features together. Can be repeated.")
    ] = None,
    use: Annotated[
        list[str] | None, Option(metavar="SPEC", help="Give the lemmas these features; 'default' is the project's.")
    ] = None,
    item: Annotated[str | None, Option(metavar="ID", help="Show an item's features, and why its prediction.")] = None,
    plugins: Annotated[bool, Option("--list", help="List the plugins, and what each lacks.")] = False,
    as_json: Json = False,
) -> None:
    """Cross-validate each feature plugin alone and combined; choose a lemma's features."""
    from wsd_tui.render.explanation import explanation
    from wsd_tui.render.tables import table

    workbench = project.workbench
    if item:
        why = workbench.explain(project.item(item), trial or ())
        report(why, as_json, lambda: [explanation(why)])
    elif plugins:
        words = project.words(names)
        used, offered = workbench.options(words[0] if words else project.word(""))
        rows = [(spec, lacks or ("in use" if spec in used else "")) for spec, lacks in offered.items()]
        report(offered, as_json, lambda: [table(["plugin", ""], rows)])
    elif use:
        if not names:
            raise typer.BadParameter("name the lemmas; wsd.toml has the features of all others", param_hint="--use")
        for word in project.words(names):
            workbench.keep(word, None if use == ["default"] else use)
            say(f"{word} uses {' '.join(workbench.in_use(word))}")
    else:
        found = {str(word): workbench.feature_table(word, trial or ()) for word in workbench.labelled_words(names)}

        def text() -> Iterator[Any]:
            for word, scores in found.items():
                cells = ((row.name, f"{row.accuracy:.3f}", f"{row.macro_f1:.3f}") for row in scores)
                yield from (table([word, ">accuracy", ">macro F1"], cells), "")

        report(found, as_json, text)


@takes(project=opened, names=lemma_names)
def tune(
    project: Project,
    names: list[str],
    dry_run: Annotated[bool, Option("--dry-run", help="Report, and keep nothing.")] = False,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Search for each lemma's best features; keep them where nested cross-validation shows a gain."""
    from wsd_tui.render.tables import table

    project.reseed(seed)
    found = project.tune(names, dry_run=dry_run)
    verdicts = {True: "would keep" if dry_run else "kept", False: "no clear gain"}
    rows = [
        (t.word, t.labels, f"{t.untuned:.1%}", f"{t.tuned:.1%}", f"{t.p:.3f}", verdicts[t.kept], " ".join(t.specs))
        for t in found
    ]
    report(found, as_json, lambda: [table(["lemma", ">labels", ">untuned", ">tuned", ">p", "", "best features"], rows)])
