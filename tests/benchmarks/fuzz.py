"""Fuzz the parsers: damaged files must be read or refused, quickly, and never crash.

    python tests/benchmarks/fuzz.py tables --seconds 600

Whatever is read must also come back unchanged from an export. The first input for each kind of fault is
kept in --faults, and the exit status is 1 if there was any.
"""

import argparse
import gzip
import io
import random
import re
import runpy
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from pathlib import Path

from wsd_tui import formats
from wsd_tui.domain import Passage, Record, Word, WsdError
from wsd_tui.text.finder import Finder

EXAMPLES = runpy.run_path(str(Path(__file__).parents[1] / "formats" / "test_formats_corpora.py"))["EXAMPLES"]
LAYOUTS = runpy.run_path(str(Path(__file__).parents[1] / "layouts.py"))
GROUPS = {
    "text": ["wrapped.txt", "clusters.senses"],
    "documents": ["manual.txt", "manual.md", "manual.html", "manual.rst", "manual.docx", "manual.pdf"],
    "tables": ["items.csv", "kwic.tsv", "senses.csv", "items.xlsx"],
    "json": ["items.jsonl", "items.json"],
    "senseval": ["sample.xml", "sample.key", "dictionary.xml", "export.xml"],
    "xml": ["all.data.xml", "salsa.xml", "bank-n.xml"],
    "conll": ["tree.conllu", "export.conllu", "wsj.gold_conll"],
}
PIECES = [
    *"\"'<>&[]{},;|\t\n\r\0\x1b\\#=_-*% \ufeff\u2028\u0308\ufffe😀²٣İ",
    *["null", "true", "-1", "0", "1.10", "1e999", "9" * 5000, "[]", "{}", '""', "\\ud800", "&#0;", "&#xD800;"],
    *["&x;", "<!--", "-->", "<![CDATA[", "[[", "]]", "<head>", "</head>", "_x000D_", "\n\n", "bank", "U"],
]
FINDER = Finder([Word("bank", "n")], "en")
PATIENCE = 5  # seconds of processor time for one small file


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 3, 8])):
        parts = re.findall(rng.choice([rb"\w+|.", rb"\w+|.", rb"[^\n]*\n|.+", rb'"[^"]*"|<[^<>]*>|.']), data, re.S)
        if not parts:
            break
        at, piece = rng.randrange(len(parts)), rng.choice(PIECES).encode()
        choices = [b"", piece, piece + parts[at], rng.choice(parts), parts[at] * 2]
        if rng.random() < 0.03:  # long runs show what is quadratic
            choices = [run * (90_000 // len(run)) for run in (piece, parts[at], piece + parts[at])]
        elif rng.random() < 0.05:
            choices = [rng.randbytes(2)]
        parts[at] = rng.choice(choices)
        data = b"".join(parts[: at + 1] if rng.random() < 0.03 else parts)
    return data


def damaged(name, data, rng):
    if name.endswith((".xlsx", ".docx")) and rng.random() < 0.9:
        packed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed, "w") as new:
            chosen = rng.choice([*old.namelist(), *["xl/worksheets/sheet1.xml", "word/document.xml"] * 20])
            for part in old.namelist():
                new.writestr(part, mutated(old.read(part), rng) if part == chosen else old.read(part))
        return packed.getvalue()
    if rng.random() < 0.02:
        data = gzip.compress(data) if rng.random() < 0.5 else data.decode(errors="replace").encode("utf-16")
    return mutated(data, rng)


def essence(records):
    return [(r.item.key, r.item.id or r.item.key, r.senses, r.outcome) for r in records]


def exercise(path, rng):
    """Read a file, and say whether it was accepted."""
    words = rng.choice([[], [Word("bank", "n")]])
    reading = formats.Reading(words=words, skip_bad=rng.random() < 0.5, labels=rng.random() < 0.9)
    reading.mark_fragments = True
    try:
        entries = list(formats.read([path], reading))
        list(FINDER.find(entry for entry in entries if isinstance(entry, Passage)))
        records = [entry for entry in entries if isinstance(entry, Record)][:20]
    except WsdError as error:
        assert str(error).isprintable() and len(str(error)) < 1000, "the message is not one short line"
        return False
    format = rng.choice(["jsonl", "csv", "tsv", "senseval", "conllu", "tinydb"])
    export = path.with_name("again")
    formats.write([(record, None) for record in records], format, export, force=True)
    if records:
        assert essence(formats.read([export])) == essence(records), f"{format} changed an item"
    return True


def impatient(*_):
    raise KeyboardInterrupt("too slow")  # which no parser catches


def fuzz(group, seconds, rng, folder, kept):
    for name, text in EXAMPLES.items():
        (folder / name).write_text(text, "utf-8")
    for name in ("items.xlsx", "items.json", "export.xml", "export.conllu"):
        formats.write([(r, None) for r in formats.read([folder / "items.jsonl"])], None, folder / name)
    for name in GROUPS["documents"]:
        LAYOUTS["write"](folder / name, ["The bank shut, e.g. on 4. May. It was a well-known bank. " * 3] * 4, "bank")
    seeds = {name: (folder / name).read_bytes() for name in GROUPS[group]}
    signal.signal(signal.SIGVTALRM, impatient)
    counts, faults, end = Counter(), Counter(), time.monotonic() + seconds
    while time.monotonic() < end:
        name = rng.choice(GROUPS[group])
        data = damaged(name, seeds[name], rng)
        (folder / name).write_bytes(data)
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
        try:
            counts["read" if exercise(folder / name.replace(".key", ".xml"), rng) else "refused"] += 1
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt) and not error.args:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            frame = next((f for f in reversed(frames) if "wsd_tui" in f.filename), frames[-1])
            kind = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            faults[kind] += 1
            if faults[kind] == 1:
                (kept / f"{group}-{len(faults)}-{name}").write_bytes(data)
                print(f"{group}-{len(faults)}-{name}: {kind}: {str(error)[:200]!r}", flush=True)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        (folder / name).write_bytes(seeds[name])
    print(f"{group}: {counts['read']} read, {counts['refused']} refused, {faults.total()} faults")
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("group", choices=GROUPS)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--faults", type=Path, default=Path(tempfile.gettempdir()))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(fuzz(options.group, options.seconds, random.Random(options.seed), Path(scratch), options.faults))
