"""Finding the files to read, and telling from its content what format each one has."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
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
    senseval,
    tiger,
    xlsx,
)
from wsd_tui.formats.documents import html, markdown, pdf, plain, rst, word
from wsd_tui.formats.input_file import InputFile, opened
from wsd_tui.formats.reading import Entry, Reading, Unreadable, shown
from wsd_tui.text.spelling import word_set

_REPEATED = "keep one, or if the rows are items, name their text with --columns text=HEADER"
_MARKUP = {
    ".html": html,
    ".htm": html,
    ".xhtml": html,
    ".md": markdown,
    ".markdown": markdown,
    ".mdx": markdown,
    ".rst": rst,
}
# In a folder, these are passed over. Suffixes that are also the codes of languages, such as .pl, are not among them.
_PROGRAMS = word_set("""
    .py .pyi .js .mjs .cjs .jsx .tsx .css .scss .map .c .h .cc .cpp .hpp .java .go .rs .rb .php .bash .bat .ps1 .sql
    .lua .yml .yaml .toml .ini .cfg .conf .lock .mk .cmake .diff .patch .ipynb .tex .sty .bib .texi .xsl .eps .po
""")
_PROGRAM_START = re.compile(r"""#!\s?/|%!PS|['.]\\"|\.TH """)  # a script, PostScript or a page of the manual
Placed = Iterator[tuple[str, Entry]]


def read(paths: Iterable[str | Path], reading: Reading | None = None) -> Iterator[Entry]:
    """Everything in some files, folders or "-", in order and a piece at a time."""
    reading = reading or Reading()
    for path in paths:
        for file in _files(path, reading, senses=False):  # each is checked by itself, since they may well overlap
            for _, entry in _checked(file, reading):
                yield entry


def read_senses(path: str | Path, reading: Reading | None = None) -> list[Sense]:
    """The senses in a sense table, a dictionary or a folder of them."""
    reading = reading or Reading()
    senses = []
    for place, entry in _checked(chain.from_iterable(_files(path, reading, senses=True)), reading):
        if not isinstance(entry, Sense):
            raise WsdError(f"{place}: this is text, not a sense; give a table with lemma and sense columns")
        senses.append(entry)
    if not senses:
        raise WsdError(f"{path}: holds no senses; give a table with a lemma and a sense in each row")
    return senses


def read_answers(path: str | Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects of a JSON Lines file or of "-", each after its place."""
    with opened(path, Reading()) as infile:
        for place, value in jsonl.values(infile):
            if not isinstance(value, dict):
                raise WsdError(f'{place}: {shown(value)} is no answer; write {{"id": "...", "sense": "..."}}')
            yield place, value


def files_in(path: Path, output: Path | None) -> list[Path]:
    """The files that `read` goes through for a file or a folder. An earlier run's output is no input."""
    earlier = output.resolve() if output and output.exists() and path.is_dir() else None
    return [file for file in files_under(path) if not (_is_companion(file) or (earlier and file.resolve() == earlier))]


def _is_companion(path: str | Path) -> bool:
    return str(path).lower().endswith((*keys.SUFFIXES, ".dtd"))


def _files(path: str | Path, reading: Reading, senses: bool) -> Iterator[Placed]:
    """The entries of each file."""
    if str(path) != "-" and Path(path).is_dir():
        files = files_in(Path(path), reading.output)
        yield from (_file_in_folder(file, reading, senses) for file in files)
        for key in files_under(Path(path)) if reading.labels and not senses else ():
            if key.name.lower().endswith(keys.SUFFIXES) and key.resolve() not in reading.keys_read:
                reading.left_out.append(f"{key}: an answer key for none of the files; add its corpus with --key")
    elif _is_companion(path):
        reading.left_out.append(f"{path}: an answer key or DTD, which is not read by itself")
    else:
        yield _file(path, reading, senses)


def _file(path: str | Path, reading: Reading, senses: bool) -> Placed:
    with opened(path, reading) as infile:
        yield from _entries(infile, senses)


def _file_in_folder(path: Path, reading: Reading, senses: bool) -> Placed:
    """A folder holds more than text, so what cannot be read is passed over with a note."""
    try:
        with opened(path, reading) as infile:
            if infile.suffix in _PROGRAMS or path.name == "Makefile" or _PROGRAM_START.match(infile.head):
                raise Unreadable(f"{infile.name}: a program's code or settings; to read it as text, name it")
            yield from _entries(infile, senses)
    except Unreadable as error:
        reading.recognised.pop(str(path), None)
        reading.left_out.append(str(error))


def _checked(entries: Iterable[tuple[str, Entry]], reading: Reading) -> Placed:
    """The entries, as long as no word has a sense twice or too many of them."""
    places: defaultdict[Word, dict[str, str]] = defaultdict(dict)
    for place, entry in entries:
        if isinstance(entry, Sense):
            name, known = f"sense {shown(entry.name)} of {shown(str(entry.word))}", places[entry.word]
            if entry.name in known:
                reading.bad(f"{place}: {name} is already at {known[entry.name]}; {_REPEATED}")
                continue
            known[entry.name] = place
            if len(known) > MAX_SENSES:
                raise WsdError(f"{place}: {name} passes the limit of {MAX_SENSES:,}; merge some")
        yield place, entry


def _unplaced(reader: Callable[[InputFile], Iterable[Entry]], infile: InputFile) -> Placed:
    """For the formats that list no senses, and so need no line numbers here."""
    return ((infile.name, entry) for entry in reader(infile))


def is_document(infile: InputFile) -> bool:
    return infile.zipped or infile.is_pdf or infile.suffix in (*_MARKUP, ".xml")


def _entries(infile: InputFile, senses: bool) -> Placed:
    if infile.zipped:
        return _zipped(infile, senses)
    if infile.is_pdf:
        return _unplaced(pdf.read, infile)
    # Sphinx keeps its sources as NAME.rst.txt.
    markup = _MARKUP.get(infile.suffix) or _MARKUP.get(Path(infile.name.lower().removesuffix(".txt")).suffix)
    if markup:
        return _unplaced(markup.read, infile)
    start = infile.head.lstrip()
    if not start and not infile.continues:
        infile.recognise("empty")
        return iter(())
    if start.startswith("<") and (entries := _xml(infile)):
        return entries
    if jsonl.recognises(infile):
        return _unplaced(jsonl.read, infile)
    if conll2012.recognises(infile):
        return _unplaced(conll2012.read, infile)
    if conllu.recognises(infile):
        return _unplaced(conllu.read, infile)
    if groupings.SENSE_KEY.match(start):
        return groupings.read_clusters(infile)
    found = delimited.find_header(infile, expected=senses or infile.suffix in delimited.SUFFIXES)
    if found:
        return delimited.read(infile, *found, senses)
    if "\0" in start or start.startswith("{\\rtf"):
        raise infile.not_text()
    return _unplaced(plain.read, infile)


def _zipped(infile: InputFile, senses: bool) -> Placed:
    _, parts = infile.archive
    if any(name.startswith("word/document") for name in parts):
        return _unplaced(word.read, infile)
    if any(name.startswith("xl/workbook") for name in parts):
        return xlsx.read(infile, senses)
    raise infile.not_text()


def _xml(infile: InputFile) -> Placed | None:
    tags = set(re.findall(r"<([\w?!]+)", infile.head))
    if "lexelt" in tags or {"instance", "context"} <= tags:
        return senseval.read(infile)
    if "terminals" in tags:
        return _unplaced(tiger.read, infile)
    if "inventory" in tags:
        return groupings.read_ontonotes(infile)
    if {"sentence", "instance"} <= tags or tags == {"?xml", "corpus"}:
        return _unplaced(all_words.read, infile)
    if "LexicalResource" in tags:
        raise Unreadable(f"{infile.name}: this is a wordnet; give it as --senses wn:{infile.name}")
    if re.search(r"(?i)<(?:!doctype\s+)?html\b|<body\b", infile.head[:4096]):
        return _unplaced(html.read, infile)
    if infile.suffix in (".xml", ".svg") or tags & {"?xml", "!DOCTYPE"}:
        raise Unreadable(f"{infile.name}: not Senseval, all-words, TIGER or OntoNotes XML; save its text as plain text")
    return None
