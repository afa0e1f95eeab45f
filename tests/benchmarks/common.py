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
from wsd_tui.experiments import simulated
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.formats import Reading
from wsd_tui.resources import installation
from wsd_tui.workspace import Workspace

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
    if "preset" not in options or options["preset"] == "default":
        options.setdefault("encoder", os.environ.get("WSD_TUI_BENCHMARK_ENCODER"))
    options.setdefault("language", "de" if name and name.startswith("german") else "en")
    project = Project.create(tempfile.mkdtemp(dir=SCRATCH), **options)
    # Vectors are keyed by content, so runs can share them.
    featuriser = Featuriser(project.settings, installation.cache_folder() / "benchmarks")
    space = Workspace(project.store, project.settings, groups=project.space.groups, featuriser=featuriser)
    return Project(space, project.notes)


def simulation(project, pool, test, **reading):
    return simulated.setup(project.space, pool, test, Reading(project.settings.language, **reading))


def corpus(name, **options):
    """A project and a simulation on a corpus's pool and test set."""
    project = new_project(name, **options)
    pool, test = (DATA / name / f"{part}.jsonl" for part in ("pool", "test"))
    return project, simulation(project, pool, test)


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
