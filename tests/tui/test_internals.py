"""What relies on Textual's insides. If a new version of Textual changes them, these fail."""

import signal
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
Terminal = pytest.importorskip("terminal").Terminal


def settled(terminal):
    while terminal.read(1)[0]:
        pass
    return [[terminal.screen.buffer[y][x] for x in range(80)] for y in range(24)]


def test_small_updates_leave_the_same_screen_as_a_full_one(project):
    with Terminal("annotate", "-p", project.folder, COLORTERM="truecolor") as terminal:
        terminal.sees("forecast")
        settled(terminal)
        before = len(terminal.received)
        terminal.press("123123123123")
        terminal.press(["\x1b[B", "f"])
        updated = settled(terminal)
        assert len(terminal.received) - before < 12 * 4000
        terminal.screen.reset()
        terminal.press("?q")
        assert settled(terminal) == updated


def test_ctrl_z_suspends_and_the_screen_comes_back(project):
    with Terminal("--norc", program=("bash",), PS1="shell>") as terminal:
        terminal.sees("shell>")
        terminal.child.sendline(f"{sys.executable} -m wsd_tui annotate -p {project.folder} --lemma bank")
        terminal.sees("labelled")
        terminal.press("1t\x1a", gap=0.4)
        terminal.sees("Stopped")
        terminal.screen.reset()
        terminal.child.sendline("fg")
        terminal.sees("Note on this item")
        terminal.sees("1 labelled")
        terminal.child.kill(signal.SIGHUP)


def test_a_crash_report_holds_nobodys_text(project):
    crash = "import sys; from wsd_tui.cli import main; from wsd_tui.session.session import Session; "
    crash += "Session.advance = lambda self, real=Session.advance: 1 / 0 if self.last else real(self); main()"
    with Terminal(
        "-c", crash, "annotate", "-p", project.folder, "--lemma", "bank", program=(sys.executable,)
    ) as terminal:
        terminal.sees("»")
        terminal.press("1")
        terminal.sees("ZeroDivisionError")
        report = terminal.received[terminal.received.index(b"Traceback") :].decode()
    assert project.export()[0]["text"][:15] not in report


def test_the_mouse_is_asked_for_unless_it_is_left_to_the_terminal(project):
    for options, asked in (([], True), (["--no-mouse"], False)):
        with Terminal("annotate", "-p", project.folder, *options) as terminal:
            terminal.sees("labelled")
            assert (b"\x1b[?1000h" in terminal.received) == asked
