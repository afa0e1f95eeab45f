"""Installs in every supported way, and runs the manual on each: python tests/benchmarks/installs.py PYTHON...

Each install is of the last commit, outside the checkout, with an empty home folder. It needs `uv` and the hub.
"""

import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from common import ROOT, SCRATCH, row
from terminal import Terminal


def run(*command, **variables):
    done = subprocess.run([*map(str, command)], cwd=SCRATCH, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout.strip()


def install(python, tool, source, home):
    """The folder of the environment's programs."""
    if tool == "pip":
        run(python, "-m", "venv", home / "venv")
        run(home / "venv" / "bin" / "pip", "install", source)
        return home / "venv" / "bin"
    run("uv", "tool", "install", "--python", python, source, UV_TOOL_DIR=home / "tools", UV_TOOL_BIN_DIR=home / "bin")
    return home / "tools" / "wsd-tui" / "bin"


def check(programs, home):
    command, empty = programs / "wsd-tui", {"HOME": str(home), "TMPDIR": str(home)}
    assert run(command, "--version", **empty).startswith("wsd-tui 0.")
    heavy = "from importlib.util import find_spec; print(find_spec('torch') or find_spec('spacy'))"
    assert run(programs / "python", "-c", heavy) == "None"
    typed = {"_WSD_TUI_COMPLETE": "complete_bash", "COMP_WORDS": "wsd-tui ann", "COMP_CWORD": "1"}
    assert run(command, **empty, **typed) == "annotate"
    with Terminal("demo", program=(str(command),), cwd=home, **empty) as terminal:
        terminal.sees("»")
        terminal.press("123")
        while not any(home.glob(".cache/wsd-tui/encoders/*/graph.onnx")):  # it is fetched behind the screen
            terminal.read(1)
            assert "word features alone" not in terminal.text, terminal.text
        terminal.sees("on gold")
        assert terminal.finish() == 0
    manual = f"{ROOT}/tests/test_docs.py::test_the_commands_of_a_page_run_in_order"
    options = {"WSD_TUI_TEST_PROGRAMS": programs, "WSD_TUI_TEST_HOME": home, "CI": "true"}
    return run(sys.executable, "-m", "pytest", "-q", "-n", 2, manual, **options).splitlines()[-1]


if __name__ == "__main__":
    run("git", "clone", ROOT, SCRATCH / "clone")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", SCRATCH, SCRATCH / "clone")
    sources = {"wheel": next(SCRATCH.glob("*.whl")), "git URL": f"git+{(SCRATCH / 'clone').as_uri()}"}
    for python, tool, (kind, source) in product(sys.argv[1:], ("pip", "uv tool"), sources.items()):
        with tempfile.TemporaryDirectory() as folder:
            result = check(install(python, tool, source, Path(folder)), Path(folder))
        row(run(python, "--version"), tool, kind, result)
