import getpass
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"
SAMPLES = Path(__file__).resolve().parents[1] / "samples"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# Tests never touch the user's own data and never call NLTK's site. They share one cache, so that WordNet's
# index and the encoder's graph are built once.
SCRATCH = Path(tempfile.gettempdir()) / f"wsd-tui-tests-{getpass.getuser()}"
os.environ["WSD_TUI_CACHE"] = str(SCRATCH / "cache")
os.environ["WSD_TUI_DATA"] = str(SCRATCH / "data")
os.environ["WSD_TUI_NLTK_INDEX"] = (SCRATCH / "no-index.xml").as_uri()
os.environ.pop("WSD_TUI_PROJECT", None)

if (SHARED / "nltk_data").is_dir():
    os.environ["NLTK_DATA"] = str(SHARED / "nltk_data")


def absent(reason):
    """Skip for want of data or a download, except in CI, which must have them."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora beside the checkout."""
    if not (SHARED / "data").is_dir():
        absent("the public corpora are not in ../shared/data")
    return SHARED / "data"


@pytest.fixture
def project(tmp_path):
    """The English samples, unlabelled, on the sparse features."""
    from wsd_tui import Project

    made = Project.create(tmp_path / "project", senses=SAMPLES / "en-senses.csv", encoder="none", annotator="ann")
    made.add(SAMPLES / "en-pool.jsonl", without_labels=True)
    return made


@pytest.fixture(scope="session")
def truth():
    """The sense of each item in the English samples, by id."""
    lines = (SAMPLES / "en-pool.jsonl").read_text("utf-8").splitlines()
    return {row["id"]: row["sense"] for row in map(json.loads, lines)}


@pytest.fixture
def cli(tmp_path):
    """Run the installed command in a scratch folder, and check its exit code."""

    def run(*arguments, code=0, stdin="", **options):
        command = [sys.executable, "-m", "wsd_tui", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, encoding="utf-8", **options)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        done.rows = lambda: [json.loads(line) for line in done.stdout.split("\n") if line]
        return done

    return run


def need_encoder(weights):
    """CI downloads it; elsewhere the test is skipped unless it is there."""
    from wsd_tui.domain import EncoderUnavailable
    from wsd_tui.features.featuriser import Featuriser
    from wsd_tui.settings import Settings

    try:
        Featuriser(Settings(**weights.settings()), None).load_encoder(download=bool(os.environ.get("CI")))
    except EncoderUnavailable:
        absent("the encoder has not been downloaded")


@pytest.fixture(scope="session")
def english_encoder():
    from wsd_tui.features.encoder.weights import ENGLISH

    need_encoder(ENGLISH)


def answer(project, truth, count, **options):
    """Label what the queue asks, one item at a time."""
    for _ in range(count):
        (item,) = project.next(**options)
        project.label(item["id"], truth[item["id"]])
