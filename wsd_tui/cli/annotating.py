"""The commands that open a screen."""

import os
import signal
import sys
import tempfile
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from wsd_tui.cli.options import Where, add_options, init_options, read_options, takes
from wsd_tui.cli.output import progress, say
from wsd_tui.cli.projects import show_added
from wsd_tui.domain import Word, WsdError

if TYPE_CHECKING:
    from wsd_tui.corpus.background_add import Rest
    from wsd_tui.project.project import Project

NoMouse = Annotated[bool, Option("--no-mouse", help="Leave the mouse to the terminal, to select and copy text.")]


def _need_terminal(*, piped: bool = False) -> None:
    if not (sys.stderr.isatty() and (piped or sys.stdin.isatty())):
        raise WsdError("this needs a terminal (over SSH: ssh -t); scripts use `next`, `label` and `status`")


def _run(
    project: Project, no_mouse: bool, word: Word | None = None, rest: Rest | None = None, *, dashboard: bool = False
) -> None:
    from wsd_tui.session.session import Session
    from wsd_tui.tui.app import AnnotatorApp

    progress.mute()
    if not sys.stdin.isatty():  # the text came through a pipe, so the keys come from the terminal itself
        os.dup2(os.open("/dev/tty", os.O_RDWR), 0)
    session = Session(project, word, rest, asking=not dashboard)
    app = AnnotatorApp(session)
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
        app.run(mouse=not no_mouse)
        if session.adding is not None:
            if not session.adding.done():
                say("Adding the rest of the text…")
            show_added(session.adding.result(), to_stderr=True)
    finally:
        session.close()
    if not dashboard:
        say(f"Your labels are in {project.folder}. To go on: wsd-tui annotate --project {project.folder}")
    raise typer.Exit(app.return_code or 0)


def start(where: Where, no_mouse: bool = False) -> None:
    from wsd_tui.session.guided_start import GuidedStart
    from wsd_tui.tui.app import GuideApp

    _need_terminal()
    if where.exists or GuideApp(GuidedStart(where.folder)).run(mouse=not no_mouse):
        _run(where.open(), no_mouse)


@takes(where=Where)
def demo(
    where: Where,
    language: Annotated[str, Option(metavar="en|de")] = "en",
    encoder: Annotated[str, Option(metavar="auto|none|HUB_ID|FOLDER", help="none needs no download.")] = "auto",
    seed: Annotated[int, Option(min=0, metavar="N")] = 0,
    no_mouse: NoMouse = False,
) -> None:
    """Try the annotator on bundled samples, in a scratch project."""
    from wsd_tui.project.demo import demo_project

    _need_terminal()
    given = where.project and not os.environ.get("WSD_TUI_PROJECT")
    folder = where.folder if given else Path(tempfile.mkdtemp(prefix="wsd-tui-demo-"))
    _run(demo_project(folder, where.annotator, progress, language=language, encoder=encoder, seed=seed), no_mouse)


@takes(where=Where, adding=add_options, options=init_options, reading=read_options)
def annotate(
    where: Where,
    adding: dict[str, Any],
    options: dict[str, Any],
    reading: dict[str, Any],
    files: Annotated[list[Path] | None, Argument(help="Text to add first; - is standard input.")] = None,
    no_mouse: NoMouse = False,
) -> None:
    """Label the items that the model learns most from. With files, it does init and add first."""
    from wsd_tui.project import creation, launch

    _need_terminal(piped=Path("-") in (files or ()))
    if not (files or where.exists or options or adding["lemmas"]):
        start(where, no_mouse)
        return
    new, rest = bool(files) and not where.exists, None
    guard: AbstractContextManager[object] = creation.removed_on_failure(where.folder) if new else nullcontext()
    with guard:
        project = where.create(options) if new else where.open()
        if files or options:
            added, rest = launch.prepare(project, files or [], {} if new else options, adding | reading)
            if added:
                show_added(added, to_stderr=True)
        launch.check_has_items(project)
    word = launch.only_word(project, adding["lemmas"])
    _run(project, no_mouse, None if adding["top"] else word, rest)


@takes(where=Where)
def dashboard(where: Where, no_mouse: NoMouse = False) -> None:
    """Watch accuracy and stopping advice follow the labels as they are written."""
    _need_terminal()
    _run(where.open(), no_mouse, dashboard=True)
