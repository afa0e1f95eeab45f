"""Time, side by side with the alternatives: python tests/benchmarks/speed.py [PART...]

Run it on a quiet machine. "ssh" needs OpenSSH's server and client, and uses only the loopback address.
"""

import getpass
import os
import shutil
import socket
import subprocess
import threading
import time
from collections import Counter, defaultdict
from queue import SimpleQueue

import numpy as np
from common import DATA, SCRATCH, corpus, main, new_project, row, simulation, stopwatch
from terminal import Terminal
from timing import COMMAND, command, first_item, key_presses, presses, sentences, text_file

from wsd_tui import Project
from wsd_tui.engine.question import Request
from wsd_tui.experiments import simulated
from wsd_tui.experiments.simulation import ORACLE, Run
from wsd_tui.formats import read


def encoding():
    import peers

    row("items a second", "default", "fast", "BERT-base", "BERT-base in int8")
    default, fast = (new_project(senses="none", encoder=name).space.featuriser for name in ("auto", "fast"))
    for name in ("four-words", "finance"):
        items, rates = [record.item for record in read([DATA / name / "test.jsonl"])][:600], []
        for encode in (
            lambda some: default.rows(some, ["encoder"], keep=False),
            lambda some: fast.rows(some, ["encoder"], keep=False),
            peers.target_vectors,
            lambda some: peers.target_vectors(some, peers.in_int8),
        ):
            encode(items[:32])
            with stopwatch() as taken:
                encode(items)
            rates.append(len(items) / taken[0])
        row(name, *(f"{rate:.0f} ({rate / rates[2]:.1f}x)" for rate in rates))


def all_words():
    """The whole command, with its start, against a forward pass alone. At first, only the encoder is in the cache."""
    import peers

    texts, project = sentences()[:1500], new_project()
    (path := SCRATCH / "words.txt").write_text("\n\n".join(texts))
    project.load_encoder()
    seconds = [command("tag", "--all-words", path, "-p", project.folder)[0] for _ in range(2)]
    for run in peers.in_torch, peers.in_int8:
        list(peers.forward(texts[:32], run))
        with stopwatch() as taken:
            list(peers.forward(texts, run))
        seconds += taken
    words = sum(len(text.split()) for text in texts)
    row(f"words a second, {words} words", "first run", "second run", "BERT-base", "BERT-base in int8")
    row("", *(f"{words / each:.0f} ({seconds[2] / each:.1f}x)" for each in seconds))


def reranking():
    """From a label to the next item, on one thread: the median of nine steps in each of three runs.

    Each tool takes a class and gives a row's number, on the same vectors. Our whole engine also stores the label in
    memory, reads the items and uses their word features.
    """
    import peers
    from threadpoolctl import threadpool_limits

    project = new_project("four-words")
    records = [record for record in read([DATA / "four-words" / "pool.jsonl"]) if record.item.lemma == "line"]
    setup = simulation(project, records[:3000], records[3000:])
    (word,) = setup.engine.store.words()
    classes = sorted({*setup.answers.values()})

    def steps(labels, seed):
        run = Run(setup, simulated.variant(project.space, "default", seed=seed))
        run.spend(labels)
        keys, rows = run.engine.window(word)
        assert len(keys) == len(setup.answers)
        answers = np.array([classes.index(setup.answers[key]) for key in keys])
        given = [place for place, key in enumerate(keys) if key in run.engine.store.labels(word)]
        yield "the whole engine", lambda: run.answer(Request(ORACLE))
        for name, tool in {
            "wsd-tui": peers.Ours(rows, run.engine.new_trainer(word).learner, classes),
            "small-text": peers.SmallText(rows.dense, len(classes), "breaking ties", seed),
            "scikit-activeml": peers.ActiveMl(rows.dense, len(classes), "margin", seed),
        }.items():
            tool.tell(given, answers[given])
            yield name, lambda tool=tool: tool.tell([place := tool.ask()], [answers[place]])

    for labels in (20, 500):
        times = defaultdict(list)
        for name, step in (pair for seed in range(3) for pair in steps(labels, seed)):
            with threadpool_limits(1):
                step()
                for _ in range(9):
                    with stopwatch() as taken:
                        step()
                    times[name] += taken
        medians = {name: 1000 * np.median(each) for name, each in times.items()}
        rival = min(medians["small-text"], medians["scikit-activeml"])
        row(f"{labels} labels", *(f"{name} {ms:.2f} ms, {rival / ms:.1f}x" for name, ms in medians.items()))


def beside_release():
    """WSD_TUI_RELEASE is the `wsd-tui` command of version 0.1.0, in an environment of its own."""
    programs = {"now": tuple(COMMAND), "0.1.0": (os.environ["WSD_TUI_RELEASE"],)}
    (text, table), made, copy = text_file(50_000, 20), SCRATCH / "released", SCRATCH / "copy"
    for arguments in (["init", made, "--senses", table], ["add", text, "-p", made], ["next", "-p", made]):
        subprocess.run([*programs["0.1.0"], *arguments], check=True, capture_output=True)
    row("", "window", "p95 ms", "mean bytes", "most bytes", "idle bytes", "reopening s")
    for size in ((80, 24), (160, 48)):
        for name, program in programs.items():
            shutil.rmtree(copy, ignore_errors=True)
            where = "annotate", "-p", shutil.copytree(made, copy)
            with Terminal(*where, program=program, size=size, COLORTERM="truecolor") as terminal:
                terminal.sees("»")
                terminal.read(1.5)  # the worker has started, and is busy
                times, sizes = presses(terminal)
                while terminal.read(3)[0]:
                    pass
                idle = len(terminal.read(5)[0])
                terminal.finish()
            reopening = f"{first_item(*where, program=program, size=size, repeats=9):.2f}"
            row(name, str(size), float(np.percentile(times, 95)), int(sizes.mean()), int(sizes.max()), idle, reopening)


def screens():
    text, table = text_file(50_000, 1)
    project = Project.create(SCRATCH / "fifty", senses=table)
    project.add(text)
    where = ("annotate", "-p", project.folder)

    with Terminal("dashboard", "-p", project.folder) as dashboard:
        watching = threading.Thread(target=lambda: dashboard.read(60), daemon=True)
        watching.start()
        row("key press beside a dashboard, p95 ms", key_presses(*where)[0])
        watching.join()
    new = ("annotate", text_file(100_000, 1)[0], "--senses", table, "-p", SCRATCH / "new")
    row("first item of 100,000 new sentences, s", f"{first_item(*new, repeats=1):.2f}")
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
        terminal.sees("order  day 4")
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
    project.workbench.cross_validated(word, used)
    for spec in ("words:window=5", "tags:window=3", "relations:depth=1"):
        with stopwatch() as taken:
            project.workbench.cross_validated(word, (*used, spec))
        row(spec, f"{taken[0]:.2f} s")


def streaming():
    """`tag` on ever more text, with one project."""
    row("encoder", "sentences", "time and memory", "cores in use")
    for encoder, counts in ("fast", (10_000, 100_000)), ("none", (10_000, 100_000, 1_000_000)):
        text, table = text_file(1000, 20)
        (project := Project.create(SCRATCH / f"tag-{encoder}", senses=table, encoder=encoder)).add(text)
        project.label({"id": item["id"], "sense": "tool"} for item in project.next(per_lemma=3))
        for count in counts:
            cost = command("tag", text_file(count, 20)[0], "-p", project.folder)
            row(encoder, f"{count:,}", cost, cost.cores)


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
    main(encoding, all_words, reranking, beside_release, screens, workbench_switch, ssh, streaming)
