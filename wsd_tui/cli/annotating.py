"""The commands that open a screen."""

import gc
import os
import signal
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from wsd_tui.cli.options import Where, add_options, init_options, read_options, takes
from wsd_tui.cli.output import progress, say
from wsd_tui.cli.projects import show_added
from wsd_tui.domain import Word, WsdError, quiet

if TYPE_CHECKING:
    from wsd_tui.project.launching import Rest
    from wsd_tui.project.project import Project


def _need_terminal(*, piped: bool = False) -> None:
    if not (sys.stderr.isatty() and (piped or sys.stdin.isatty())):
        raise WsdError("this needs a terminal (over SSH: ssh -t); scripts use `next`, `label` and `status`")


def _run(
    project: "Project", folder: Path, word: Word | None = None, *, dashboard: bool = False, rest: "Rest | None" = None
) -> None:
    gc.disable()  # until the first item is on screen
    from wsd_tui.project.launching import interrupted
    from wsd_tui.project.session import Session
    from wsd_tui.tui.app import Annotate

    progress.stop()
    project.progress = quiet
    if not sys.stdin.isatty():  # the text came through a pipe, so the keys come from the terminal itself
        os.dup2(os.open("/dev/tty", os.O_RDWR), 0)
    session = Session(project, folder, word, rest or (None if dashboard else interrupted(project)))
    app = Annotate(session, dashboard=dashboard)
    signal.signal(signal.SIGTERM, lambda *_: app.exit())  # leave the terminal as it was

    def hang_up(*_: object) -> None:
        """There is no terminal left to restore, and drawing on it would fail before the session is closed."""
        try:
            session.close()
        finally:
            os._exit(128 + signal.SIGHUP)

    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, hang_up)
    try:
        app.run(mouse=False)
        if session.adding is not None:
            say(*["Adding the rest of the text…"] * (not session.adding.done()))
            show_added(session.adding.result(), to_stderr=True)
    finally:
        session.close()
    if not dashboard:
        say(f"Your labels are in {folder}. To go on: wsd-tui annotate --project {folder}")
    raise typer.Exit(app.return_code or 0)


def start(where: Where) -> None:
    _need_terminal()
    if where.exists:
        _run(where.open(), where.folder)
    from wsd_tui.project.starting import Start
    from wsd_tui.tui.start import GuidedStart

    if GuidedStart(Start(where.folder)).run(mouse=False):
        _run(where.open(), where.folder)


@takes(where=Where)
def demo(
    where: Where,
    language: Annotated[str, Option(metavar="en|de")] = "en",
    encoder: Annotated[str, Option(metavar="auto|none|HUB_ID|FOLDER", help="none needs no download.")] = "auto",
    seed: Annotated[int, Option(min=0, metavar="N")] = 0,
) -> None:
    """Try the annotator on bundled samples, in a scratch project."""
    import tempfile

    from wsd_tui.project.demo import demo_project

    _need_terminal()
    given = where.project and not os.environ.get("WSD_TUI_PROJECT")
    folder = where.folder if given else Path(tempfile.mkdtemp(prefix="wsd-tui-demo-"))
    _run(demo_project(folder, where.annotator, progress, language=language, encoder=encoder, seed=seed), folder)


@takes(where=Where, adding=add_options, options=init_options, reading=read_options)
def annotate(
    where: Where,
    adding: dict[str, Any],
    options: dict[str, Any],
    reading: dict[str, Any],
    files: Annotated[list[Path] | None, Argument(help="Text to add first; - is standard input.")] = None,
) -> None:
    """Label the items that the model learns most from. With files, it does init and add first."""
    _need_terminal(piped=Path("-") in (files or ()))
    if not (files or where.exists or options or adding["lemmas"]):
        start(where)
        return
    guard: Any = nullcontext()
    if new := bool(files) and not where.exists:
        from wsd_tui.project.creating import removed_on_failure

        guard = removed_on_failure(where.folder)
    rest = None
    with guard:
        project = where.create(options) if new else where.open()
        if files or options:
            from wsd_tui.project.launching import prepare

            added, rest = prepare(project, files or [], {} if new else options, adding | reading)
            if added:
                show_added(added, to_stderr=True)
        if not project.store.words():
            raise WsdError("there is nothing to annotate: no use of the lemmas was found; check --lemma and the files")
    chosen = [word for name in adding["lemmas"] for word in project.named(name) if word in project.store.words()]
    if adding["lemmas"] and not chosen:
        raise WsdError(f"the project has no item of {adding['lemmas'][0]}; name a file that has some")
    _run(project, where.folder, chosen[0] if len(chosen) == 1 and not adding["top"] else None, rest=rest)


@takes(where=Where)
def dashboard(where: Where) -> None:
    """Watch accuracy and stopping advice follow the labels as they are written."""
    _need_terminal()
    _run(where.open(), where.folder, dashboard=True)
