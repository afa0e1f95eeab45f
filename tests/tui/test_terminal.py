"""The installed command in a real pseudo-terminal."""

import os
import re
import signal
import socket
import sys

import pytest
from conftest import SAMPLES

from wsd_tui import Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
Terminal = pytest.importorskip("terminal").Terminal
START = ("annotate", SAMPLES / "en-news.txt", "--lemma", "bank.n", "--senses", SAMPLES / "en-senses.csv")


def test_from_a_text_file_to_tags_in_one_command_and_it_resumes(tmp_path, cli):
    for labelled in (0, 2):
        with Terminal(*START, "--encoder", "none", cwd=tmp_path) as terminal:
            terminal.sees(f"{labelled} labelled · {14 - labelled} left")
            terminal.press("12")
            terminal.sees(f"{labelled + 2} labelled")
            assert terminal.finish() == 0
            assert b"wsd-project" in terminal.received
    assert len(cli("export").rows()) == 4
    assert cli("tag", "-", stdin="A bank shut.").rows()[0]["predicted"] in ("money", "river", "store", "mass", "row")
    with Terminal(*START, "--preset", "ims", cwd=tmp_path) as terminal:
        terminal.sees("the project has preset = default")


def test_a_paste_labels_nothing_a_held_key_two_at_most_and_quick_keys_all(project):
    with Terminal("annotate", "-p", project.folder) as terminal:
        terminal.sees("labelled")
        terminal.press(["\x1b[200~1 2 3\r\x1b[201~", "12321\ru q"], gap=0.4)
        assert project.export() == []
        terminal.press("1", gap=0.4)
        terminal.press("1" * 30, gap=0.03)
        assert 1 <= (held := len(project.export())) <= 2
        terminal.press("1112221112")
        terminal.read(1)
        assert len(project.export()) == held + 10


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGHUP] if sys.platform != "win32" else [])
def test_no_label_that_the_screen_moved_on_from_is_lost(project, how):
    with Terminal("annotate", "-p", project.folder, "--lemma", "bank") as terminal:
        terminal.sees("labelled")
        terminal.press("121")
        terminal.sees("3 labelled")
        terminal.child.kill(how)
    assert len(Project.open(project.folder).export()) == 3


def test_the_demo_can_be_labelled_while_the_hub_is_stalled(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_OFFLINE": "0",
        }
        with Terminal("demo", NO_COLOR="1", WSD_TUI_CACHE=str(tmp_path), TMPDIR=str(tmp_path), **hub) as terminal:
            terminal.sees("Fetching the encoder")
            terminal.press("1")
            terminal.sees("1 labelled")
            terminal.sees("on gold")
            assert not re.search(rb"\x1b\[(\d+;)*(3[0-8]|9[0-7])[;m]", terminal.received)
            assert terminal.finish() == 0


def test_an_idle_screen_sends_nothing(project):
    with Terminal("dashboard", "-p", project.folder) as terminal:
        terminal.sees("0 of 270")
        while "waiting" in terminal.text or "worker: idle" not in terminal.text or terminal.read(1)[0]:
            terminal.read(0.1)
        assert terminal.read(2.5)[0] == b""


def test_text_can_come_through_a_pipe(tmp_path):
    command = f"echo 'The bank shut.' | {sys.executable} -m wsd_tui annotate - --lemma bank"
    command += " --senses none --encoder none"
    with Terminal("-c", command, program=("sh",), cwd=tmp_path) as terminal:
        terminal.sees("The »bank« shut.")
        terminal.press("x")
        terminal.sees("Nothing is left")


def test_a_large_file_is_added_behind_the_first_screen(tmp_path):
    (tmp_path / "big.txt").write_text(
        "".join(f"Report number {n} says that the bank has closed its doors.\n" for n in range(20_000))
    )
    with Terminal(
        "annotate", "big.txt", "--lemma", "bank", "--senses", "none", "--encoder", "none", cwd=tmp_path
    ) as terminal:
        terminal.sees("»bank«")
        assert terminal.finish() == 0
    assert [*Project.open(tmp_path / "wsd-project").store.words().values()] == [20_000]


def test_an_add_that_a_hang_up_cut_short_is_named_and_then_finished(tmp_path, cli):
    lines = "".join(f"Report number {n} says that the bank has closed its doors.\n" for n in range(150_000))
    (tmp_path / "big.txt").write_text(lines)
    options = "--lemma", "bank", "--senses", "none", "--encoder", "none"
    with Terminal("annotate", "big.txt", *options, cwd=tmp_path) as terminal:
        terminal.sees("»bank«")
        while not list(tmp_path.glob("wsd-project/items/*/.*.partial")):
            terminal.read(0.02)
        terminal.child.kill(signal.SIGHUP)
        terminal.child.wait()
    assert "Only the start of big.txt has been added" in cli("export").stderr
    (tmp_path / "big.txt").rename(tmp_path / "away.txt")
    assert "no longer there" in cli("doctor", code=1).stdout
    (tmp_path / "away.txt").rename(tmp_path / "big.txt")
    with Terminal("annotate", cwd=tmp_path) as terminal:
        terminal.sees("»bank«")
        assert terminal.finish() == 0
    assert [*Project.open(tmp_path / "wsd-project").store.words().values()] == [150_000]
    assert "Only the start" not in cli("export").stderr
    assert list(tmp_path.rglob("*.partial")) == []


def test_a_hang_up_after_a_checkout_loses_no_label(project):
    before = set((project.folder / "journal").iterdir())
    with Terminal("annotate", "-p", project.folder, "--lemma", "bank") as terminal:
        terminal.sees("labelled")
        terminal.press("12")
        terminal.sees("2 labelled")
        for path in set((project.folder / "journal").iterdir()) - before:
            path.unlink()
        with open(os.devnull) as nothing:  # closes the terminal under it
            os.dup2(nothing.fileno(), terminal.child.fileno())
        terminal.child.wait()
    assert len(Project.open(project.folder).export()) == 2


def test_a_table_sends_no_escape_code_to_a_terminal(project):
    project.add({"text": "The \x1b]0;x\x07\x9b bank.", "lemma": "bank.n", "sense": "money"})
    with Terminal("export", "--format", "csv", "-p", project.folder) as terminal:
        terminal.sees("The \ufffd]0;x\ufffd\ufffd bank.")
