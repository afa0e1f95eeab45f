"""Princeton WordNet 3.0, read from its database files as wndb(5WN) and senseidx(5WN) describe them."""

import re
from collections.abc import Iterator
from pathlib import Path

from wsd_tui.domain import Progress, Word
from wsd_tui.lexicon.index import Index, IndexRows
from wsd_tui.lexicon.network import LemmaEntry, Synset, rows
from wsd_tui.resources import installation, nltk_packages

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_POS = dict(zip("12345", "nvara", strict=True))
_POINTERS = {"@": "hypernym", "~": "hyponym", "%": "meronym", "#": "holonym", "!": "antonym"}
_MARKER = re.compile(r"\((a|p|ip)\)")
_FIRST_EXAMPLE = re.compile(r'[;:,]\s*"')


def unmarked(text: str) -> str:
    """A lemma or key without the marker of an adjective's position, as in "galore(ip)"."""
    return _MARKER.sub("", text) if "(" in text else text


def key_word(key: str) -> Word:
    """The word of a sense key, such as give_up%2:40:00::."""
    lemma, _, rest = key.rpartition("%")
    return Word(lemma.replace("_", " "), _POS.get(rest[:1], ""))


def index(progress: Progress) -> Index:
    place = installation.obtain("wordnet", progress)
    return Index(str(place), installation.stamp(place), lambda: _rows(place, progress))


def _gloss(text: str) -> tuple[str, list[str]]:
    """The definition and the examples."""
    match = _FIRST_EXAMPLE.search(text) if '"' in text else None
    if not match:
        return text.strip("; "), []
    examples = [example.strip() for example in text[match.end() :].split('"')[::2]]
    return text[: match.start()].strip("; "), [example for example in examples if example.strip(";)")]


def _rows(place: Path, progress: Progress) -> IndexRows:
    what = "Indexing WordNet, once"
    progress(what, 0, 6)
    files = {name: data.decode().splitlines() for name, data in nltk_packages.read("wordnet", place).items()}
    synsets: dict[str, Synset] = {}
    opposites: list[tuple[str, int, str, int]] = []
    for done, (pos, file) in enumerate(_FILES.items(), 1):
        for line in files[f"data.{file}"]:
            if not line.startswith(" "):  # the licence is indented
                synsets[pos + line[:8]] = _synset(line, pos + line[:8], opposites)
        progress(what, done, 6)
    antonyms: dict[tuple[str, str], list[str]] = {}
    for source, here, target, there in opposites:
        lemma = synsets[source].lemmas[here].lower()
        antonyms.setdefault((source, lemma), []).append(synsets[target].lemmas[there])
    entries = []
    for line in files["index.sense"]:
        key, offset, rank, count = line.split()
        lemma, pos = key_word(key)
        opposed = antonyms.get((pos + offset, lemma), [])
        entries.append(LemmaEntry(lemma, pos, key, pos + offset, opposed, int(rank), int(count)))
    entries.sort(key=lambda entry: entry.rank)
    progress(what, 5, 6)
    yield from rows(synsets, entries, _exceptions(files))
    progress(what, 6, 6)


def _synset(line: str, id: str, opposites: list[tuple[str, int, str, int]]) -> Synset:
    """A line of a data file. Antonymy holds between lemmas, so it goes to `opposites`."""
    head, _, gloss = line.partition("|")
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    links: dict[str, list[str]] = {}
    for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
        relation = _POINTERS.get(fields[at][0])
        if relation:
            target = fields[at + 2].replace("s", "a") + fields[at + 1]
            if relation == "antonym":
                here, there = divmod(int(fields[at + 3], 16), 256)
                opposites.append((id, here - 1, target, there - 1))
            else:
                links.setdefault(relation, []).append(target)
    return Synset([unmarked(lemma).replace("_", " ") for lemma in fields[4:end:2]], *_gloss(gloss), links)


def _exceptions(files: dict[str, list[str]]) -> Iterator[tuple[str, Word]]:
    for pos, file in _FILES.items():
        for form, *lemmas in map(str.split, files[f"{file}.exc"]):
            yield from ((form, Word(lemma.replace("_", " "), pos)) for lemma in lemmas)
