"""Recall of the corpora's targets when only their raw text and the list of lemmas are given.

    python tests/benchmarks/finding.py ../shared/data [--pool-only]

The text goes through the sentence splitter, as a file's would. A target is found when a hit of its lemma
covers exactly its characters.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from wsd_tui.domain import Passage, Word
from wsd_tui.text.finder import Finder
from wsd_tui.text.sentences import split

CORPORA = {"four-words": "en", "finance": "en", "german-words": "de", "german-idioms": "de"}


def characters(text, spans, offset=0):
    return {offset + index for start, end in spans for index in range(start, end) if not text[index].isspace()}


def hits(finder, text, lemma, language):
    offset = 0
    for sentence in split(text, language):
        offset = text.index(sentence, offset)
        for item in finder.find([Passage(sentence)]):
            if item.lemma == lemma:
                yield characters(sentence, item.spans, offset)
        offset += len(sentence)


def missed(rows, language):
    """The forms of the targets that are not found, with their counts."""
    finder = Finder({Word(row["lemma"], row["pos"]) for row in rows}, language)
    return Counter(
        " ".join(row["text"][start:end] for start, end in row["spans"])
        for row in rows
        if characters(row["text"], row["spans"]) not in hits(finder, row["text"], row["lemma"], language)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pool-only", action="store_true", help="leave the test sets out")
    options = parser.parse_args()
    parts = ["pool"] if options.pool_only else ["pool", "test"]
    for corpus, language in CORPORA.items():
        files = [options.data / corpus / f"{part}.jsonl" for part in parts]
        rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
        misses = missed(rows, language)
        found = len(rows) - misses.total()
        print(f"{corpus}: {found} of {len(rows)} ({found / len(rows):.2%})")
        print("  missed:", ", ".join(f"{form} ({count})" for form, count in misses.most_common(30)) or "none")


if __name__ == "__main__":
    main()
