"""Finding the files to read, and telling from its content what format each one has."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from wsd_tui.domain import MAX_SENSES, Sense, Word, WsdError
from wsd_tui.files import files_under
from wsd_tui.formats import (
    all_words,
    conll2012,
    conllu,
    delimited,
    groupings,
    jsonl,
    keys,
    plain,
    senseval,
    tiger,
    xlsx,
)
from wsd_tui.formats.reading import Entry, Reading, Unreadable, shown
from wsd_tui.formats.source import Source, opened

_COMPANIONS = (*keys.SUFFIXES, ".dtd")
_REPEATED = "keep one, or if the rows are items, name their text with --columns text=HEADER"
Placed = Iterator[tuple[str, Entry]]


def read(paths: Iterable[str | Path], reading: Reading | None = None) -> Iterator[Entry]:
    """Everything in some files, folders or "-", in order and a piece at a time."""
    return (entry for path in paths for _, entry in _read(path, reading or Reading(), senses=False))


def read_senses(path: str | Path, reading: Reading | None = None) -> list[Sense]:
    """The senses in a sense table, a dictionary or a folder of them."""
    senses = []
    for place, entry in _read(path, reading or Reading(), senses=True):
        if not isinstance(entry, Sense):
            raise WsdError(f"{place}: this is text, not a sense; give a table with lemma and sense columns")
        senses.append(entry)
    if not senses:
        raise WsdError(f"{path}: holds no senses; give a table with a lemma and a sense in each row")
    return senses


def read_answers(path: str | Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects of a JSON Lines file or of "-", each after its place."""
    with opened(path, Reading()) as source:
        for place, value in jsonl.values(source):
            if not isinstance(value, dict):
                raise WsdError(f'{place}: {shown(value)} is no answer; write {{"id": "...", "sense": "..."}}')
            yield place, value


def files_in(path: Path) -> list[Path]:
    """The files that `read` goes through for a file or a folder."""
    found = files_under(path)
    return [file for file in found if not file.name.lower().endswith(_COMPANIONS)]


def _read(path: str | Path, reading: Reading, senses: bool) -> Placed:
    in_folder = str(path) != "-" and Path(path).is_dir()
    first: dict[tuple[Word, str], str] = {}
    counts: Counter[Word] = Counter()
    for file in files_under(Path(path)) if in_folder else [path]:
        if str(file).lower().endswith(_COMPANIONS):
            if not in_folder:
                reading.left_out.append(f"{file}: an answer key or DTD, which is not read by itself")
            continue
        try:
            with opened(file, reading) as source:
                for place, entry in _entries(source, senses):
                    if isinstance(entry, Sense) and place:
                        name = f"sense {shown(entry.name)} of {shown(str(entry.word))}"
                        if earlier := first.get((entry.word, entry.name)):
                            reading.bad(f"{place}: {name} is already at {earlier}; {_REPEATED}")
                            continue
                        first[entry.word, entry.name] = place
                        counts[entry.word] += 1
                        if counts[entry.word] > MAX_SENSES:
                            raise WsdError(f"{place}: {name} passes the limit of {MAX_SENSES:,}; merge some")
                    yield place or source.name, entry
        except Unreadable as error:
            if not in_folder:
                raise
            reading.left_out.append(str(error))
        if not senses:  # tables in a folder of text may well overlap
            first.clear()
            counts.clear()


def _unplaced(entries: Iterable[Entry]) -> Placed:
    """For the formats that hold no list of senses to check."""
    return (("", entry) for entry in entries)


def _entries(source: Source, senses: bool) -> Placed:
    if source.zipped:
        return xlsx.read(source, senses)
    start = source.head.lstrip()
    if not start and not source.continues:
        source.recognise("empty")
        return iter(())
    if start.startswith("<") and (entries := _xml(source)):
        return entries
    if jsonl.recognises(source):
        return _unplaced(jsonl.read(source))
    if conll2012.recognises(source):
        return _unplaced(conll2012.read(source))
    if conllu.recognises(source):
        return _unplaced(conllu.read(source))
    if groupings.SENSE_KEY.match(start):
        return groupings.read_clusters(source)
    if found := delimited.find_header(source, expected=senses or source.suffix in delimited.SUFFIXES):
        return delimited.read(source, *found, senses)
    if "\0" in start or start.startswith(("%PDF-", "{\\rtf")):
        raise source.not_text()
    return _unplaced(plain.read(source))


def _xml(source: Source) -> Placed | None:
    tags = set(re.findall(r"<([\w?!]+)", source.head))
    if "lexelt" in tags or {"instance", "context"} <= tags:
        return senseval.read(source)
    if "terminals" in tags:
        return _unplaced(tiger.read(source))
    if "inventory" in tags:
        return groupings.read_ontonotes(source)
    if {"sentence", "instance"} <= tags or tags == {"?xml", "corpus"}:
        return _unplaced(all_words.read(source))
    if "LexicalResource" in tags:
        raise Unreadable(f"{source.name}: this is a wordnet; give it as --senses wn:{source.name}")
    if source.suffix == ".xml" or tags & {"?xml", "!DOCTYPE", "html"}:
        raise Unreadable(f"{source.name}: not Senseval, all-words, TIGER or OntoNotes XML; save its text as plain text")
    return None
