"""The manual's commands work. An `sh` block is run; a `console` block needs more than a clone, and is parsed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from conftest import SAMPLES

from wsd_tui.cli.app import app
from wsd_tui.settings import Settings

ROOT = SAMPLES.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCREENS = {"annotate": "»", "demo": "»", "dashboard": "Labelled"}
PROGRAMS = os.environ.get("WSD_TUI_TEST_PROGRAMS", Path(sys.executable).parent)  # benchmarks/installs.py sets these
USER = {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
if home := os.environ.get("WSD_TUI_TEST_HOME"):
    USER |= {"HOME": home, "WSD_TUI_CACHE": f"{home}/.cache/wsd-tui"}


def blocks(page, *kinds):
    return [
        (kind, code) for kind, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.S) if kind in kinds
    ]


def has_spacy():
    return subprocess.run([Path(PROGRAMS) / "python", "-c", "import spacy"], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh") or page.stem == "reference"], ids=lambda page: page.stem
)
def test_the_commands_of_a_page_run_in_order(page, tmp_path, shared, english_encoder):
    from terminal import Terminal

    shutil.copytree(SAMPLES, tmp_path / "samples")
    for kind, code in blocks(page, "sh", "python"):
        if "import spacy" in code and not has_spacy():
            continue  # it is an extra, which CI installs
        for line in code.splitlines() if kind == "sh" else [shlex.join(["python", "-c", code])]:
            if shown := SCREENS.get(line.split()[1]):
                with Terminal("-c", line, program=("sh",), cwd=tmp_path, TMPDIR=str(tmp_path), **USER) as terminal:
                    terminal.sees(shown)
                    terminal.press("1")
                    assert terminal.finish() == 0, line
            else:
                done = subprocess.run(
                    line, shell=True, cwd=tmp_path, env=os.environ | USER, capture_output=True, text=True
                )
                assert done.returncode == 0, f"{line}\n{done.stderr}"


def test_the_other_commands_parse():
    lines = [line for page in PAGES for _, code in blocks(page, "console") for line in code.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("wsd-tui")]
    assert commands
    for name, *arguments in commands:
        typer.main.get_command(app).commands[name].make_context(name, arguments)


def test_links_lead_somewhere_and_the_reference_is_whole():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    for name in [*typer.main.get_command(app).commands, *Settings.__struct_fields__]:
        assert re.search(rf"`\[?{name}\]?`", reference), name


def test_the_example_plugin_installs_and_is_used(tmp_path, cli, project, truth):
    (source := tmp_path / "plugin").mkdir()
    for kind, code in blocks(ROOT / "docs" / "plugins.md", "toml", "python"):
        (source / ("pyproject.toml" if kind == "toml" else "endings.py")).write_text(code)
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", tmp_path / "site", source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    options = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "site"), "WSD_TUI_PROJECT": str(project.folder)}}
    project.label({"id": key, "sense": sense} for key, sense in truth.items())
    cli("features", "bank.n", "--use", "endings:letters=2", **options)
    assert cli("features", "--item", "en-p154", "--json", **options).rows()[0]["features"] == {
        "endings:letters=2": ["of"]
    }
    project.configure(learner="commonest")
    assert cli("tag", "-", stdin="We fished from the river bank.", **options).rows()[0]["predicted"] == "money"
