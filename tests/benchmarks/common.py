"""What the benchmarks share. Each script takes the names of the parts to run, or runs them all."""

import atexit
import os
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from wsd_tui import Project
from wsd_tui.project import experimenting

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("WSD_TUI_CORPORA", ROOT.parent / "shared" / "data"))
os.environ.setdefault("NLTK_DATA", str(DATA.parent / "nltk_data"))
sys.path.insert(0, str(ROOT / "tests"))

SCRATCH = Path(tempfile.mkdtemp(prefix="wsd-tui-benchmark-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)


def new_project(name=None, **options):
    """A project for one of the corpora, with that corpus's language and senses."""
    if name and (DATA / name / "senses.csv").exists():
        options = {"senses": DATA / name / "senses.csv"} | options
    language = "de" if name and name.startswith("german") else "en"
    project = Project.create(tempfile.mkdtemp(dir=SCRATCH), language=language, **options)
    # Vectors are keyed by content, so runs can share them.
    from wsd_tui import resources
    from wsd_tui.features.featuriser import Featuriser

    project.featuriser = Featuriser(project.settings, resources.cache_folder() / "benchmarks")
    return project


def corpus(name, **options):
    """A project and a simulation on a corpus's pool and test set."""
    project = new_project(name, **options)
    pool, test = (DATA / name / f"{part}.jsonl" for part in ("pool", "test"))
    return project, experimenting.simulation(project, pool, test, project.reading())


def row(*cells):
    print("| " + " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def percent(hits):
    return 100 * float(np.mean(hits))


@contextmanager
def stopwatch():
    """Gives a list that gets the seconds taken."""
    taken, start = [], time.perf_counter()
    yield taken
    taken.append(time.perf_counter() - start)


def main(*parts):
    for part in parts:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(f"\n## {part.__name__}", flush=True)
            with stopwatch() as taken:
                part()
            print(f"({taken[0]:.0f} s)", flush=True)
