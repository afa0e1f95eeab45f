"""Every command, screen and API call at three sizes, as one table: python tests/benchmarks/sizes.py [SENTENCES...]

Run it on a quiet machine. It takes about twenty minutes. With the argument `status`, it compares the first `status` at
a million with that of version 0.1.0, whose command is in WSD_TUI_RELEASE.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import threading
from collections import Counter, defaultdict
from http.server import HTTPServer
from itertools import islice

from common import SCRATCH, row, stopwatch
from terminal import Terminal
from timing import BARE, MARK, command, first_item, key_presses, text_file
from wiki import Handler

from wsd_tui import Project, Tagger

SIZES = {1_000: (1, 100), 100_000: (200, 10_000), 1_000_000: (2000, 100_000)}  # sentences: lemmas, labels
SCREENS = {  # the key, and what shows that the screen is ready
    "dashboard": ("d", "Labelled"),
    "concordance": ("k", "corpus order"),
    "workbench": ("b", "F 0."),
    "history": ("h", "relabel"),
    "lemmas": ("l", "Lemmas"),
    "senses": ("e", "labels"),
    "adjudication": ("j", "disagreement"),
    "glosses": ("g", "The senses of"),
    "help": ("?", "Help"),
}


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


def milliseconds(call):
    with stopwatch() as taken:
        call()
    return f"{1000 * taken[0]:,.0f} ms"


def annotating(folder, text, table, labels):
    """What has to work at any size."""
    where = "-p", folder
    yield "`init`", command("init", "--senses", table, "--encoder", "none", *where)
    yield "`add`", command("add", text, *where)
    yield "`label -`", command("label", "-", *where, stdin=give_labels(folder, labels))
    bare, ours = first_item(program=BARE, repeats=9), first_item("annotate", *where, repeats=9)
    yield "`annotate`, to the first item", f"{ours:.2f} s, {ours / bare:.1f}x"
    for again in ("", " again"):
        yield f"`next`{again}", command("next", *where)
        yield f"`status`{again}", command("status", *where)
    yield "`export`", command("export", *where)


def findings(folder, text, word):
    """What has to grow no faster than the text."""
    where, project = ("-p", folder), Project.open(folder)
    for arguments in ["concordance"], ["collocates"], ["senses", "report", "--by", "file"]:
        yield f"`{' '.join(arguments)} LEMMA`", command(*arguments, word, *where)
    yield (
        "`senses report -o entry.html LEMMA`",
        command("senses", "report", word, "-o", folder.with_suffix(".html"), *where),
    )
    for arguments in ["tag"], ["tag", "--rows"]:
        yield f"`{' '.join(arguments)}`", command(*arguments, text, *where)
    with stopwatch() as taken, text.open() as lines:
        assert any([*map(bool, Tagger(project).pipe(filter(str.strip, lines)))])
    yield "API `pipe`", f"{taken[0]:.1f} s"
    keys = [key for each in project.store.words() for key in islice(project.store.items(each), 0, None, 10)]
    (answers := SCRATCH / "machine.jsonl").write_text("".join(f'{{"id":"{key}","sense":"tool"}}\n' for key in keys))
    machine = "--annotator", "llm", "-p", shutil.copytree(folder, folder.with_suffix(".machine"))
    yield "`label - --machine`, a tenth of the items", command("label", "-", "--machine", *machine, stdin=answers)
    yield "`next --with-senses -n 100`, for that machine", command("next", "--with-senses", "-n", 100, *machine)
    yield "`next --check`", command("next", "--check", *machine[2:])


def first_status():
    """On copies of one project of 0.1.0, and on one with the default encoder."""
    (text, table), release, old = text_file(1_000_000, 2000), os.environ["WSD_TUI_RELEASE"], SCRATCH / "old"
    for arguments in ["init", "--senses", table], ["add", text]:
        subprocess.run([release, *arguments, "-p", old], check=True, capture_output=True)
    with give_labels(old, 100_000).open() as labels:
        subprocess.run([release, "label", "-", "-p", old], stdin=labels, check=True, capture_output=True)
    same, moved = (shutil.copytree(old, SCRATCH / name) for name in ("same", "moved"))
    command("encoder", "auto", "-p", moved)
    with stopwatch() as taken:
        subprocess.run([release, "status", "-p", old], check=True, capture_output=True)
    row(
        "0.1.0",
        f"{taken[0]:.0f} s",
        "now",
        command("status", "-p", same),
        "default encoder",
        command("status", "-p", moved),
    )


def commands(folder, text, word, item):
    where, model = ("-p", folder), folder.with_suffix(".model")
    yield "`label ID`", command("label", item["id"], "tool", *where)
    for arguments in ["undo"], ["evaluate"], ["agreement"], ["doctor"], ["senses"]:
        yield f"`{arguments[0]}`", command(*arguments, *where)
    yield "`merge`", command("merge", shutil.copytree(folder, folder.with_suffix(".copy")), *where)
    yield "`export --model`", command("export", "--model", model, *where)
    for arguments in ["forms"], ["senses", "report"], ["features"], ["tune", "--dry-run"]:
        yield f"`{' '.join(arguments)} LEMMA`", command(*arguments, word, *where)
    yield "`senses regloss`", command("senses", "regloss", word, "idea", "a thought", *where)
    yield "`simulate --labels 100`", command("simulate", "--labels", 100, "--seeds", 1, *where)
    with HTTPServer(("127.0.0.1", 0), Handler) as wiki:
        wiki.requests, wiki.script, wiki.extracts = [], [], True
        threading.Thread(target=wiki.serve_forever, daemon=True).start()
        site, local = f"http://127.0.0.1:{wiki.server_port}/api.php", os.environ | {"no_proxy": "127.0.0.1"}
        yield "`harvest`, five local pages", command("harvest", "bank.n", "--site", site, *where, env=local)
        wiki.shutdown()
    yield "`remove`", command("remove", *where)
    empty = os.environ | {"WSD_TUI_DATA": str(folder.with_suffix(".data"))}
    yield "`setup --from`", command("setup", "--from", os.environ["NLTK_DATA"], env=empty)


def calls(folder, text, table, word, item):
    project, other = Project.open(folder), folder.with_suffix(".api")
    for name, call in {
        "create": lambda: Project.create(other, senses=table, encoder="none"),
        "add": lambda: Project.open(other).add(text),
        "open": lambda: Project.open(folder),
        "label": lambda: project.label(item["id"], "place"),
        "next": lambda: project.next(lemma=word),
        "tag": lambda: project.tag(item),
        "undo": project.undo,
        "senses": lambda: project.senses(word),
        "status": project.status,
        "evaluate": project.evaluate,
        "export": project.export,
        "export_model": lambda: project.export_model(other / "model"),
        "Tagger.load": lambda: Tagger.load(other / "model").tag(item),
    }.items():
        yield f"API `{name}`", milliseconds(call)


def screens(folder, word):
    with Terminal("annotate", "-p", folder, "--lemma", word) as terminal:

        def opens(key, shown):
            terminal.child.send(key)
            data = terminal.read(120, until=shown.encode())[0]
            assert shown.encode() in data, terminal.text
            if key == "k" and MARK not in data:
                terminal.read(120, until=MARK)

        terminal.sees("%")
        for name, (key, shown) in SCREENS.items():
            terminal.read(1.5)
            yield f"Screen: {name}", milliseconds(lambda key=key, shown=shown: opens(key, shown))
            terminal.read(0.3)
            terminal.press("\x1b", gap=0.3)


def measures(count):
    lemmas, labels = SIZES[count]
    (text, table), folder = text_file(count, lemmas), SCRATCH / f"size-{count}"
    yield from annotating(folder, text, table, labels)
    project = Project.open(folder)
    word = str([*project.store.words()][:10][-1])
    yield from findings(folder, text, word)
    if count < 1_000_000:
        (item,) = project.next(lemma=word)
        yield from commands(folder, text, word, item)
        yield from calls(folder, text, table, word, item)
        yield from screens(folder, word)
    ours, bare, memory = key_presses("annotate", "-p", folder, linger=count // 10_000)
    yield "A key, p95", f"{ours:.1f} ms, {ours / bare:.1f}x"
    yield "The annotator and its worker", f"{memory:.0f} MB"


if __name__ == "__main__" and sys.argv[1:] == ["status"]:
    first_status()
elif __name__ == "__main__":
    counts, found = [*map(int, sys.argv[1:])] or [*SIZES], defaultdict(dict)
    for count in counts:
        for name, value in measures(count):
            print(count, name, value, file=sys.stderr, flush=True)
            found[name][count] = value
    row("Sentences, lemmas, labels", *("; ".join(f"{n:,}" for n in (count, *SIZES[count])) for count in counts))
    row(*["---"] * (len(counts) + 1))
    for name, values in found.items():
        row(name, *(str(values.get(count, "")) for count in counts))
