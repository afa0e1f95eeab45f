"""Time, side by side with the alternatives and at three sizes: python tests/benchmarks/speed.py [PART...]

Run it on a quiet machine. "ssh" needs OpenSSH's server and client, and uses only the loopback address.
"""

import csv
import getpass
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from functools import cache
from pathlib import Path
from queue import SimpleQueue

import numpy as np
from common import DATA, SCRATCH, corpus, main, new_project, row, stopwatch
from terminal import Terminal

from wsd_tui import Project, Tagger
from wsd_tui.domain import Passage, Record
from wsd_tui.engine.question import Request
from wsd_tui.experiments.simulation import ORACLE, Run
from wsd_tui.formats import read
from wsd_tui.project import experimenting, workbench

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
COMMAND = [sys.executable, "-m", "wsd_tui"]
BARE = (sys.executable, str(Path(__file__).with_name("bare_app.py")))
MARK = "»".encode()
SIZES = {1_000: (1, 100), 100_000: (200, 10_000), 1_000_000: (2000, 100_000)}  # sentences: lemmas, labels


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


def command(*arguments, stdin=None):
    """Seconds and peak megabytes."""
    with stopwatch() as taken, open(stdin or os.devnull) as source:
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)], stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        peak = 0
        while process.poll() is None:
            peak = max(peak, memory(process.pid))
            time.sleep(0.01)
    assert process.returncode == 0, arguments
    return f"{taken[0]:.2f} s, {peak:.0f} MB"


def memory(pid):
    """The peaks of a process and its children, added up."""
    try:
        own = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
        children = [
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        ]
    except (OSError, TypeError):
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


def presses(terminal, count=100, gap=0.15):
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


def key_press_row(name, *arguments, size=(80, 24), settle=1.5):
    with Terminal(program=BARE, size=size) as terminal:
        bare = np.percentile(presses(terminal)[0], 95)
    with Terminal(*arguments, size=size) as terminal:
        terminal.sees("»")
        terminal.read(settle)  # the worker has started, and is busy
        times, sizes = presses(terminal)
        peak = memory(terminal.child.pid)
    ours = np.percentile(times, 95)
    row(name, float(ours), float(bare), f"{ours / bare:.2f}x", f"{sizes.max()} bytes", f"{peak:.0f} MB")


def encoding():
    import peers

    row("items a second", "wsd-tui", "BERT-base", "ratio")
    featuriser = new_project(senses="none").featuriser
    for name in ("four-words", "finance"):
        items = [record.item for record in read([DATA / name / "test.jsonl"])][:900]
        peers.target_vectors(items[:32]), featuriser.rows(items[:32], ["encoder"], keep=False)
        with stopwatch() as theirs:
            peers.target_vectors(items)
        with stopwatch() as ours:
            featuriser.rows(items, ["encoder"], keep=False)
        row(name, len(items) / ours[0], len(items) / theirs[0], f"{theirs[0] / ours[0]:.1f}x")


def all_words():
    import peers

    texts, project = sentences()[:1500], new_project()
    words, passages = sum(len(text.split()) for text in texts), [Passage(text) for text in texts]
    with stopwatch() as cold:
        list(Tagger(project).stream(passages, all_words=True))
    list(peers.forward(texts[:32]))
    with stopwatch() as theirs:
        list(peers.forward(texts))
    with stopwatch() as ours:
        list(Tagger(Project.open(project.folder)).stream(passages, all_words=True))
    (path := SCRATCH / "words.txt").write_text("\n\n".join(texts))
    row(f"words a second, {words} words", "first time", "warm cache", "BERT-base", "ratio", "the whole command")
    whole = command("tag", "--all-words", path, "-p", project.folder)
    row("", words / cold[0], words / ours[0], words / theirs[0], f"{theirs[0] / ours[0]:.1f}x", whole)


def reranking():
    """From a label to the next item, on the same vectors of the same pool, on one thread."""
    import peers
    from threadpoolctl import threadpool_limits

    project = new_project("four-words")
    records = [record for record in read([DATA / "four-words" / "pool.jsonl"]) if record.item.lemma == "line"]
    setup = experimenting.simulation(project, records[:3000], records[3000:], project.reading())
    (word,) = setup.engine.store.words()
    row("ms at", "wsd-tui", "small-text", "scikit-activeml", "ratio to the quicker")
    for labels in (20, 500):
        run = Run(setup, experimenting.variant(project, "default"))
        run.spend(labels)
        keys, rows = run.engine.window(word)
        assert len(keys) == len(setup.answers)
        classes = sorted({*setup.answers.values()})
        answers = np.array([classes.index(setup.answers[key]) for key in keys])
        given = [place for place, key in enumerate(keys) if key in run.engine.store.labels(word)]
        steps = {"wsd-tui": lambda run=run: run.answer(Request(ORACLE))}
        for tool in (peers.SmallText, peers.ActiveMl):
            learner = tool(rows.dense, len(classes), tool.STRATEGIES[0], 0)
            learner.tell(given, answers[given])
            steps[tool.__name__] = lambda learner=learner, answers=answers: learner.tell(
                [p := learner.ask()], [answers[p]]
            )
        medians = []
        for step in steps.values():
            times = []
            with threadpool_limits(1):
                for _ in range(9):
                    with stopwatch() as taken:
                        step()
                    times += taken
            medians.append(1000 * float(np.median(times)))
        row(f"{labels} labels", *medians, f"{min(medians[1:]) / medians[0]:.1f}x")


def screens():
    text, table = text_file(50_000, 1)
    project = Project.create(SCRATCH / "fifty", senses=table)
    project.add(text)
    where = ("annotate", "-p", project.folder)
    row("key press, p95 ms", "wsd-tui", "bare Textual", "ratio", "most for a label", "memory")
    key_press_row("50,000 items", *where)
    key_press_row("160x48, dashboard beside the sentence", *where, size=(160, 48))
    with Terminal("dashboard", "-p", project.folder) as dashboard:
        watching = threading.Thread(target=lambda: dashboard.read(50), daemon=True)
        watching.start()
        key_press_row("dashboard in a second terminal", *where)
        watching.join()
    bare = first_item(program=BARE)
    row("seconds to the first item", "wsd-tui", "bare Textual", "ratio")
    new = ("annotate", text_file(100_000, 1)[0], "--senses", table, "-p", SCRATCH / "new")
    for name, seconds in {
        "reopening": first_item(*where),
        "100,000 new sentences": first_item(*new, repeats=1),
        "the same command again": first_item(*new),
    }.items():
        row(name, f"{seconds:.2f}", f"{bare:.2f}", f"{seconds / bare:.1f}x")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "HF_HOME": str(SCRATCH),
            "WSD_TUI_CACHE": str(SCRATCH / "none"),
        }
        row("the demo, with the hub stalled", f"{first_item('demo', repeats=1, TMPDIR=str(SCRATCH), **hub):.2f}")
    concordance(where)


def concordance(where):
    def waited(keys, text, gap=0.15):
        with stopwatch() as taken:
            terminal.child.send(keys)
            assert text.encode() in terminal.read(120, until=text.encode())[0], terminal.text
        terminal.read(gap)
        return taken[0]

    with Terminal(*where) as terminal:
        terminal.sees("%")
        terminal.read(8)
        print(f"The concordance of 50,000 lines opens in {waited('k', '»zoba'):.2f} s.")
        pages = [waited("\x1b[6~", "»") for _ in range(40)]
        terminal.press(["/", "day 4", "\r"], gap=0.5)
        terminal.sees("day 4  ")
        terminal.read(1)
        terminal.press("a")
        terminal.child.send("1")
        terminal.read(0.03)
        during = [waited("\x1b[6~", "»", 0.002) for _ in range(300)]
        assert len(Project.open(where[-1]).export()) > 11_000
        print(
            f"Page down, p95: {1000 * np.percentile(pages, 95):.0f} ms; "
            f"while 11,000 lines are labelled, at most {1000 * max(during):.0f} ms."
        )


def workbench_switch():
    project, _ = corpus("four-words", analyser="nltk")
    project.add([record for record in read([DATA / "four-words" / "pool.jsonl"]) if record.item.lemma == "line"][:1000])
    word, used = project.word("line"), project.settings.features
    workbench.cross_validated(project, word, used)
    for spec in ("words:window=5", "tags:window=3", "relations:depth=1"):
        with stopwatch() as taken:
            workbench.cross_validated(project, word, (*used, spec))
        row(spec, f"{taken[0]:.2f} s")


def give_labels(folder, count):
    """At random: a tenth of them on the commonest lemma, and the others by frequency."""
    project, chance, path = Project.open(folder), random.Random(0), SCRATCH / "labels.jsonl"
    first, *others = words = project.store.words()
    quota = (
        Counter(chance.choices(others, [words[word] for word in others], k=count * 9 // 10)) if others else Counter()
    )
    quota[first] = count - quota.total()
    with path.open("w") as stream:
        for word, wanted in quota.items():
            for key in chance.sample(list(project.store.items(word)), wanted):
                print(json.dumps({"id": key, "sense": chance.choice(["tool", "place", "idea"])}), file=stream)
    return path


def sizes():
    for count, (lemmas, labels) in SIZES.items():
        if os.environ.get("SIZE", str(count)) != str(count):
            continue
        (text, table), folder = text_file(count, lemmas), SCRATCH / f"size-{count}"
        print(f"\n{count:,} sentences, {lemmas:,} lemmas, {labels:,} labels")

        def timed(name, *arguments, stdin=None, folder=folder):
            row(name, command(*arguments, "-p", folder, stdin=stdin))

        timed("init", "init", "--senses", table)
        timed("add", "add", text)
        timed("label -", "label", "-", stdin=give_labels(folder, labels))
        bare, ours = first_item(program=BARE), first_item("annotate", "-p", folder)
        row("opening", f"{ours:.2f} s, {ours / bare:.1f}x")
        for again in ("", " again"):
            timed("next" + again, "next")
            timed("status" + again, "status")
        timed("export", "export")
        if count < 1_000_000:
            smaller(timed, folder)
            timed("tag", "tag", text)
        else:
            key_press_row("key press", "annotate", "-p", folder)
        shutil.rmtree(folder)


def smaller(timed, folder):
    project = Project.open(folder)
    word = str([*project.store.words()][min(9, len(project.store.words()) - 1)])
    (item,) = project.next(lemma=word)
    timed("label ID", "label", item["id"], "tool")
    timed("undo", "undo")
    for arguments in (
        ["evaluate"],
        ["agreement"],
        ["doctor"],
        ["senses"],
        ["merge", folder],
        ["export", "--model", folder.with_suffix(".model")],
    ):
        timed(" ".join(arguments[:1] + arguments[1:-1]), *arguments)
    for arguments in (["forms"], ["concordance"], ["senses", "report"], ["features"], ["tune", "--dry-run"]):
        timed(f"{' '.join(arguments)} LEMMA", *arguments, word)
    timed("simulate --labels 100", "simulate", "--labels", 100, "--seeds", 1)
    calls = {
        "open": lambda: Project.open(folder),
        "label": lambda: project.label(item["id"], "place"),
        "next": lambda: project.next(lemma=word),
        "tag, one item": lambda: project.tag(item),
        "status": project.status,
        "export": project.export,
    }
    for name, call in calls.items():
        with stopwatch() as taken:
            call()
        row(f"API {name}", f"{1000 * taken[0]:.0f} ms")
    with Terminal("annotate", "-p", folder, "--lemma", word) as terminal:
        terminal.sees("%")
        for name, (key, shown) in {
            "dashboard": ("d", "Labelled"),
            "concordance": ("k", "corpus order"),
            "workbench": ("b", "F 0."),
            "history": ("h", "rows"),
            "lemmas": ("l", "rows"),
            "senses": ("e", "labels"),
        }.items():
            terminal.read(1.5)
            with stopwatch() as taken:
                terminal.child.send(key)
                terminal.read(120, until=shown.encode())
                if key == "k":
                    terminal.read(120, until=MARK)
            row(f"screen: {name}", f"{1000 * taken[0]:.0f} ms")
            terminal.read(0.3)
            terminal.press("q")


def delaying(port, delay):
    """A relay on the loopback address that holds everything back, each way. Returns its port."""
    listener = socket.create_server(("127.0.0.1", 0))

    def carry(source, target):
        waiting = SimpleQueue()

        def deliver():
            while (packet := waiting.get())[1]:
                time.sleep(max(packet[0] - time.perf_counter(), 0))
                target.sendall(packet[1])

        threading.Thread(target=deliver, daemon=True).start()
        while data := source.recv(1 << 16):
            carried[source] += len(data)
            waiting.put((time.perf_counter() + delay, data))

    def serve():
        ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
        for source, target in (ends, ends[::-1]):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=carry, args=(source, target), daemon=True).start()

    carried = Counter()
    threading.Thread(target=serve, daemon=True).start()
    return listener.getsockname()[1], carried


def ssh():
    text, table = text_file(1000, 1)
    (project := Project.create(SCRATCH / "ssh", senses=table)).add(text)
    key = SCRATCH / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"ListenAddress=127.0.0.1:{port} HostKey={key} AuthorizedKeysFile={key}.pub"
    options += " StrictModes=no PidFile=none PasswordAuthentication=no"
    server = subprocess.Popen(
        [shutil.which("sshd") or "/usr/sbin/sshd", "-D", "-f", os.devnull, *(f"-o{each}" for each in options.split())]
    )
    try:
        time.sleep(1)
        relay, carried = delaying(port, 0.075)
        client = [
            "-tt",
            "-F",
            os.devnull,
            "-p",
            relay,
            "-i",
            key,
            "-oStrictHostKeyChecking=no",
            f"-oUserKnownHostsFile={os.devnull}",
        ]
        remote = f"LANG=C.UTF-8 {' '.join(COMMAND)} annotate -p {project.folder}"
        with Terminal(*client, f"{getpass.getuser()}@127.0.0.1", remote, program=("ssh",)) as terminal:
            terminal.sees("»")
            terminal.read(6)
            before = carried.total()
            times, sizes = presses(terminal, 40, gap=0.6)
            wire = (carried.total() - before) / len(times)
        print(f"Round trip 150 ms: a label takes {np.median(times):.0f} ms (p95 {np.percentile(times, 95):.0f}),")
        print(f"at most {sizes.max()} bytes of screen, and {wire:.0f} bytes on the wire on average.")
    finally:
        server.terminate()


if __name__ == "__main__":
    main(encoding, all_words, reranking, screens, workbench_switch, ssh, sizes)
