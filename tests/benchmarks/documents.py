"""From documents to uses: forms, sentences, layouts and speed, through the command line.

    python tests/benchmarks/documents.py [uses] [splitters] [layouts] [speed]
    python tests/benchmarks/documents.py manuals FOLDER

Set WSD_TUI_OTHER to the `wsd-tui` command of another version to measure that beside this one.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial
from itertools import accumulate
from pathlib import Path

import treebanks
from common import SCRATCH, main, row, stopwatch

import layouts as documents  # isort: skip  (common puts it on the path)
from wsd_tui.text.sentences import split

VERSIONS = {"this": [sys.executable, "-m", "wsd_tui"]}
if other := os.environ.get("WSD_TUI_OTHER"):
    VERSIONS["other"] = [other]
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf"


def run(command, *arguments):
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, encoding="utf-8", cwd=SCRATCH)


def new_project(command, language):
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    run(command, "init", folder, "--language", language, "--senses", "none", "--encoder", "none").check_returncode()
    return folder


def found(command, path, words, language):
    """The items that `add` stores. Nouns and verbs go to different projects, so that neither hides the other."""
    for pos in "nv":
        folder = new_project(command, language)
        run(command, "add", path, "-p", folder, *(f"--lemma={word}" for word in words if word.pos == pos))
        for file in folder.glob("items/*/*.jsonl"):
            yield from (json.loads(line)["item"] for line in file.read_bytes().splitlines())


def uses():
    """A sentence a line. A hit is false if the treebank has another lemma or part of speech there."""
    row("language", "ranks", "uses", *(f"{name}: {what}" for name in VERSIONS for what in ("found %", "false hits")))
    for language in treebanks.LANGUAGES:
        sentences = treebanks.sentences(language)
        path = SCRATCH / f"{language}.txt"
        path.write_text("".join(f"{sentence.text}\n" for sentence in sentences), "utf-8")
        for first, last in ((0, 25), (150, 250)):
            words, cells = treebanks.commonest(sentences, first, last), []
            gold = {(line, use) for line, each in enumerate(sentences) for use in each.uses if use.word in words}
            for command in VERSIONS.values():
                right, false = set(), 0
                for item in found(command, path, words, language):
                    matches = list(_gold_at(item, sentences))
                    right.update(matches)
                    false += not matches
                cells += [100 * len(right & gold) / len(gold), false]
            row(language, f"{first + 1}-{last}", len(gold), *cells)


def _gold_at(item, sentences):
    """The treebank's uses at an item's target, which may lie some lines below the start of its sentence."""
    first = int(item["origin"].rpartition(":")[2]) - 1
    lines = sentences[first : first + 30]
    starts = list(accumulate((_letters(each.text) for each in lines), initial=0))
    bare = "".join(filter(str.isalnum, item["text"]))
    whole = "".join(filter(str.isalnum, "".join(each.text for each in lines)))
    begin = whole.find(bare)
    while begin >= 0 and begin < starts[1]:
        at = begin + _letters(item["text"][: item["spans"][0][0]])
        for line, (sentence, start) in enumerate(zip(lines, starts, strict=False), first):
            for use in sentence.uses + sentence.auxiliaries:
                edges = (start + _letters(sentence.text[:edge]) for edge in use[1:])
                if use.word.lemma == item["lemma"] and use.word.pos == item["pos"] and at in range(*edges):
                    yield line, use
        begin = whole.find(bare, begin + 1)


def _letters(text):
    return sum(map(str.isalnum, text))


def paragraphs_of(sentences):
    """Two to five sentences each. One without a final stop ends its paragraph, as it would in print."""
    paragraphs, sizes = [[]], random.Random(0)
    for sentence in sentences:
        paragraphs[-1].append(sentence)
        if sentence.text[-1] not in ".!?" or len(paragraphs[-1]) >= sizes.randint(2, 5):
            paragraphs.append([])
    return [each for each in paragraphs if each]


def splitters():
    """The share of sentences that come back whole, and of those that are cut in two, in %."""
    import pysbd
    from nltk.tokenize import PunktTokenizer
    from sentencex import segment
    from syntok.segmenter import analyze

    def by_syntok(text):
        return [text[each[0].offset : each[-1].offset + len(each[-1].value)] for p in analyze(text) for each in p]

    names = {"en": "english", "de": "german", "es": "spanish", "fr": "french", "it": "italian"}
    row("language", "splitter", "whole", "cut", "MB a second")
    for language, name in names.items():
        paragraphs = [[each.text for each in paragraph] for paragraph in paragraphs_of(treebanks.sentences(language))]
        peers = {
            "wsd-tui": partial(split, language=language),
            "sentencex": partial(segment, language),
            "pySBD": pysbd.Segmenter(language).segment,
            "syntok": by_syntok,
        }
        try:
            peers["Punkt"] = PunktTokenizer(name).tokenize
        except LookupError:
            print(f"(Punkt has no model of {name} here)")
        total, size = sum(map(len, paragraphs)), sum(len(each) for paragraph in paragraphs for each in paragraph)
        for peer, splitter in peers.items():
            with stopwatch() as taken:
                results = [[piece.strip() for piece in splitter(" ".join(each))] for each in paragraphs]
            pairs = [(each, pieces) for texts, pieces in zip(paragraphs, results, strict=True) for each in texts]
            whole = sum(each in pieces for each, pieces in pairs)
            cut = sum(not any(each in piece for piece in pieces) for each, pieces in pairs)
            row(language, peer, 100 * whole / total, 100 * cut / total, size / taken[0] / 1e6)


def layouts():
    """Of the commonest words' uses, the % that come back in exactly their sentence; and the uses from code."""
    row("language", "format", *(f"{name}: {what}" for name in VERSIONS for what in ("whole %", "from code")))
    for language in treebanks.LANGUAGES[:-1]:  # fpdf2 needs another library to set Hebrew
        sentences = treebanks.sentences(language)
        words = treebanks.commonest(sentences)
        paragraphs = [" ".join(each.text for each in paragraph) for paragraph in paragraphs_of(sentences)]
        gold = Counter(
            (" ".join(each.text.split()), use.word.lemma)
            for each in sentences
            for use in each.uses
            if use.word in words
        )
        for suffix in documents.SUFFIXES:
            path, cells = documents.write(SCRATCH / f"{language}{suffix}", paragraphs, words[0].lemma, FONT), []
            for command in VERSIONS.values():
                items = list(found(command, path, words, language))
                whole = gold & Counter((" ".join(item["text"].split()), item["lemma"]) for item in items)
                cells += [100 * whole.total() / gold.total(), sum(documents.MARK in item["text"] for item in items)]
            row(language, suffix, *cells)


def speed():
    """Seconds for `add` of 50 lemmas, the best of three."""
    sentences = treebanks.sentences("en")
    lemmas = [f"--lemma={word}" for word in treebanks.commonest(sentences)]
    paragraphs = [" ".join(each.text for each in paragraph) for paragraph in paragraphs_of(sentences)]
    (lines := SCRATCH / "lines.txt").write_text("".join(f"{each.text}\n" for each in sentences) * 50, "utf-8")
    paths = [lines, documents.write(SCRATCH / "wrapped.txt", paragraphs * 50, "time")]
    paths += [documents.write(SCRATCH / f"long{each}", paragraphs * 5, "time", FONT) for each in documents.SUFFIXES[1:]]
    row("file", "sentences", *VERSIONS)
    for path in paths:
        times = defaultdict(list)
        for name, command in [*VERSIONS.items()][: 2 if path.suffix == ".txt" else 1] * 3:
            folder = new_project(command, "en")
            with stopwatch() as taken:
                run(command, "add", path, "-p", folder, *lemmas).check_returncode()
            times[name] += taken
        row(
            path.name, len(sentences) * (50 if path.suffix == ".txt" else 5), *(f"{min(t):.2f}" for t in times.values())
        )


def manuals(folder):
    """Print the first 60 questions, each answered with the model's own guess, for a reader to judge."""
    from wsd_tui import Project

    project = Project.create(SCRATCH / "manuals")
    print(*project.add(folder, top=30).left_out[-8:], sep="\n")
    for number in range(1, 61):
        (item,) = project.next()
        start, end = item["spans"][0]
        text = item["text"]
        print(f"{number} {Path(item['origin']).name}: {text[:start]}[[{text[start:end]}]]{text[end:]}")
        project.label(item["id"], item.get("predicted") or project.senses(f"{item['lemma']}.{item['pos']}")[0].name)


if __name__ == "__main__":
    if sys.argv[1:2] == ["manuals"]:
        manuals(sys.argv[2])
    else:
        main(uses, splitters, layouts, speed)
