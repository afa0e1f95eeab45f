"""Made-up corpora of any size, and timing of commands and screens from outside."""

import csv
import os
import random
import re
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import DATA, SCRATCH, stopwatch
from terminal import Terminal

from wsd_tui.domain import Record
from wsd_tui.formats import read

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
COMMAND = [sys.executable, "-m", "wsd_tui"]
BARE = (sys.executable, str(Path(__file__).with_name("bare_app.py")))
MARK = "»".encode()


@cache
def sentences():
    """Text that nothing was tuned to: the contexts of the Senseval-3 lexical sample."""
    records = (each for each in read([DATA / "senseval3" / "train"]) if isinstance(each, Record))
    texts = (text for record in records for text in (record.item.before, record.item.text, record.item.after))
    return [text for text in dict.fromkeys(texts) if 8 <= len(text.split()) <= 50 and text[0].isupper()]


def text_file(count, lemmas):
    """So many distinct sentences, each with a use of one of the lemmas, which are made up and Zipfian."""
    chance, path = random.Random(count), SCRATCH / f"{count}-{lemmas}.txt"
    names = ["zo" + "".join("bdfgklmnpt"[int(digit)] + "a" for digit in str(n)) for n in range(lemmas)]
    with path.open("w") as stream:
        for n, name in enumerate(chance.choices(names, [1 / (rank + 1) for rank in range(lemmas)], k=count)):
            words = chance.choice(sentences()).rstrip(" .?!").split()
            words.insert(chance.randrange(1, len(words)), name)
            print(*words, f"on day {n}.\n", file=stream)
    with path.with_suffix(".csv").open("w") as stream:
        rows = ([name, "n", sense, f"a kind of {sense}"] for name in names for sense in ("tool", "place", "idea"))
        csv.writer(stream).writerows([["lemma", "pos", "sense", "gloss"], *rows])
    return path, path.with_suffix(".csv")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cores: float

    def __str__(self):
        return f"{self.seconds:.{2 if self.seconds < 10 else 0}f} s, {self.megabytes:.0f} MB"


def command(*arguments, stdin=None, env=None):
    """Seconds, peak megabytes, and how many cores were busy on average."""
    before = os.times()
    with stopwatch() as taken, open(stdin or os.devnull) as source:
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            stdin=source,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=env,
        )
        peak, start = 0, time.perf_counter()
        while process.poll() is None:
            peak = max(peak, memory(process.pid))
            time.sleep(0.01 if time.perf_counter() - start < 5 else 0.1)
    assert process.returncode == 0, arguments
    return Cost(taken[0], peak, (sum(os.times()[2:4]) - sum(before[2:4])) / taken[0])


def memory(pid):
    """The peaks of a process and its children, added up."""
    try:
        own = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
        children = [
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        ]
    except OSError, TypeError:
        return 0
    return own + sum(map(memory, children))


def first_item(*arguments, repeats=5, **options):
    times = []
    for _ in range(repeats):
        with Terminal(*arguments, **options) as terminal:
            data, now = terminal.read(120, until=MARK)
            assert MARK in data, terminal.text
            times.append(now - terminal.started)
            terminal.finish()
    return float(np.median(times))


def presses(terminal, count=120, gap=0.15):
    """Milliseconds from each key to the last byte of the screen that it brings, and the bytes."""
    times, sizes = [], []
    terminal.sees("»")
    for n in range(count):
        terminal.read(gap)
        before, start = len(terminal.received), time.perf_counter()
        terminal.child.send("123"[n % 3])
        now = terminal.read(5, until=MARK)[1]
        while (more := terminal.read(0.002))[0]:
            now = more[1] - 0.002
        times.append(1000 * (now - start))
        terminal.read(gap / 2)
        sizes.append(len(terminal.received) - before)
    return np.array(times), np.array(sizes)


def key_presses(*arguments, size=(80, 24), linger=0):
    """The p95 of the annotator and of the better of two bare runs in milliseconds, and the peak megabytes."""

    def bare():
        with Terminal(program=BARE, size=size) as terminal:
            return float(np.percentile(presses(terminal)[0], 95))

    before = bare()
    with Terminal(*arguments, size=size) as terminal:
        terminal.sees("»")
        terminal.read(1.5)  # the worker has started, and is busy
        ours = np.percentile(presses(terminal)[0], 95)
        terminal.read(linger)
        peak = memory(terminal.child.pid)
    return float(ours), min(before, bare()), peak
