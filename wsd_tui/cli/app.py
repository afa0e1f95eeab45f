"""The list of commands."""

from typing import Annotated

import typer

from wsd_tui.cli import annotating, experiments, labels, lexicography, projects, reports, senses, system, tagging
from wsd_tui.cli.options import AnnotatorName, Folder, Where, hand_down

app = typer.Typer(
    pretty_exceptions_enable=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)

for command in (
    annotating.demo,
    annotating.annotate,
    annotating.dashboard,
    projects.init,
    projects.add,
    projects.remove,
    projects.forms,
    projects.harvest,
    labels.next_,
    labels.label,
    labels.mark,
    labels.move,
    labels.undo,
    tagging.tag,
    tagging.export,
    reports.status,
    lexicography.concordance,
    lexicography.collocates,
    reports.agreement,
    projects.merge,
    experiments.evaluate,
    experiments.simulate,
    experiments.features,
    experiments.tune,
    system.encoder,
    system.setup,
    system.doctor,
):
    app.command(command.__name__.rstrip("_"))(command)
app.add_typer(senses.app, name="senses")


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    project: Folder = None,
    annotator: AnnotatorName = None,
    no_mouse: annotating.NoMouse = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Train a word sense tagger from a few labels.

    With no command, it opens the annotator, or outside a project asks what you want to annotate.
    """
    if version:
        from importlib.metadata import version as installed

        print(f"wsd-tui {installed('wsd-tui')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        annotating.start(Where(project, annotator), no_mouse)
    hand_down(project, annotator)
