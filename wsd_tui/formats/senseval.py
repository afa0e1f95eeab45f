"""Senseval lexical samples and their dictionaries.

The published files are not well-formed XML: they lack a root, and have bare ampersands, HTML's
entities and quotes inside attributes. So their tags are scanned for, and nothing is ever resolved.
"""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html.entities import html5
from itertools import groupby
from typing import BinaryIO

from wsd_tui.domain import Item, Passage, Record, Sense, Span, Token, Word, WsdError, part_of_speech
from wsd_tui.formats import embedded, keys, targets, treebank
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_LINE, MAX_TEXT, Entry, Row
from wsd_tui.formats.wire import name_of
from wsd_tui.text import sentences

_TAG = re.compile(r"<(/?[A-Za-z?!][\w-]*+)([^<>]*+)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]++)\s*+=\s*+(["'])""")
_INSTRUCTION = "?wsd-tui"


@dataclass
class _Instance:
    line: int
    id: str
    answers: list[str] = field(default_factory=list)
    context: list[tuple[str, str, str]] = field(default_factory=list)  # text, its element, its word tag
    fields: str = ""


def _unescaped(text: str) -> str:
    # Only whole entities: left to itself, html.unescape would find one in "R&copy".
    return re.sub(r"&(?:#\d{1,7}|#x[0-9a-fA-F]{1,6}|\w+);", _entity, text)


def _entity(match: re.Match[str]) -> str:
    return html.unescape(match[0]) if match[0][1] == "#" else html5.get(match[0][1:], match[0])


def _attributes(text: str) -> dict[str, str]:
    """A value runs to the last quote before the next attribute, so it may hold quotes itself."""
    parts = _ATTRIBUTE.split(text)
    triples = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    return {name: _unescaped(rest.rpartition(quote)[0]) for name, quote, rest in triples}


def _scan(infile: InputFile) -> Iterator[tuple[int, str, str]]:
    """Line, tag name and the rest of the tag; for the text between tags, the name is empty."""
    held: list[str] = []
    size, inside, closer = 0, False, ">"
    for number, line in enumerate(infile.lines(), 1):
        held.append(line)
        size += len(line)
        # A tag or a comment that spans lines waits for its end.
        if line.rfind("<!--") > line.rfind("-->"):
            inside, closer = True, "-->"
        elif not inside or closer in line:
            inside, closer = bool(re.match(r"<\w+\s[^>]*+$", line[line.rfind("<") :])), ">"
        if inside and size < MAX_LINE:
            continue
        first, *commented = "".join(held).split("<!--")
        text = first + "".join(part.partition("-->")[2] for part in commented)
        parts = _TAG.split(re.sub(r"<!\[CDATA\[|\]\]>", "", text))
        for index in range(0, len(parts), 3):
            if parts[index]:
                yield number, "", parts[index]
            if index + 1 < len(parts):
                yield number, parts[index + 1], parts[index + 2]
        held, size = [], 0
    if held:
        raise WsdError(f"{infile.name}:{number}: the file ends inside a tag; it may be cut short")


def _word(item: str, pos: str) -> Word:
    """The word of a lexelt, which is named as "bank.n" or "bank-n"."""
    word = Word.parse(re.sub("-([nvar])$", r".\1", item))
    return Word(word.lemma, word.pos or part_of_speech(pos) or "")


def read(infile: InputFile) -> Iterator[tuple[str, Entry]]:
    key = keys.Key(infile)
    dictionary = "<instance" not in infile.head and "<sense" in infile.head
    infile.recognise("Senseval dictionary" if dictionary else f"Senseval lexical sample{key.described}")
    lexelt: dict[str, str] = {}
    instance: _Instance | None = None
    element = word_tag = ""
    for line, tag, rest in _scan(infile):
        if not tag:
            if instance and element:
                instance.context.append((_unescaped(rest), element, word_tag))
        elif tag == "lexelt":
            lexelt = _attributes(rest)
        elif tag == "sense":
            yield from _sense(_attributes(rest), lexelt, f"{infile.name}:{line}", infile)
        elif tag == "instance":
            if instance:
                infile.reading.bad(f"{infile.name}:{instance.line}: the instance has no end; add </instance>")
            instance, element = _Instance(line, _attributes(rest).get("id", "")), ""
        elif instance is None:
            continue
        elif tag == "/instance":
            place = f"{infile.name}:{instance.line}"
            yield from ((place, entry) for entry in _entries(instance, lexelt, key, infile))
            instance = None
        elif tag == "answer":
            instance.answers.append(_attributes(rest).get("senseid", ""))
        elif tag == _INSTRUCTION:
            instance.fields = rest.removesuffix("?")
        elif tag in ("wf", "/wf"):
            word_tag = _attributes(rest).get("pos", "")
        elif tag in ("context", "head", "sat", "/head", "/sat", "/context"):
            element = {"/context": "", "/head": "context", "/sat": "context"}.get(tag, tag)
    if instance:
        infile.reading.bad(f"{infile.name}:{instance.line}: the file ends inside this instance; complete it")
    if not dictionary:
        key.check_used()


def _sense(
    attributes: dict[str, str], lexelt: dict[str, str], place: str, infile: InputFile
) -> Iterator[tuple[str, Sense]]:
    word, name = _word(lexelt.get("item", ""), lexelt.get("pos", "")), name_of(attributes.get("id"))
    if not word.lemma or not name:
        infile.reading.bad(f'{place}: a sense needs an id and a <lexelt item="..."> around it; add them')
        return
    gloss = attributes.get("gloss", "").strip()
    if gloss.startswith("(") and gloss.endswith(")"):
        gloss = gloss[1:-1]
    examples = tuple(re.findall('"([^"]+)"', gloss))
    synonyms = (synonym.replace("_", " ") for synonym in attributes.get("synset", "").split())
    others = tuple(synonym for synonym in synonyms if synonym != word.lemma)
    yield place, Sense(*word, name, gloss.partition('"')[0].rstrip("; ") or gloss, examples, others)


def _context(instance: _Instance) -> tuple[str, list[Span], list[Token]]:
    """The context with single spaces, its first head and its satellites, and its tagged words."""
    text, gap, heads = "", False, 0
    spans: list[Span] = []
    tokens = []
    for element, pieces in groupby(instance.context, key=lambda piece: piece[1]):
        start = None
        for raw, _, tag in pieces:
            words = " ".join(raw.split())
            if words:
                text += " " if text and (gap or raw[0].isspace()) else ""
                start = len(text) if start is None else start
                if tag:
                    tokens.append(Token(len(text), len(text) + len(words), "", tag, treebank.universal(tag)))
                text += words
            gap = raw[-1:].isspace()
        heads += element == "head"
        if start is not None and (element == "sat" or (element == "head" and heads == 1)):
            spans.append((start, len(text)))
    return text, spans, tokens


def _entries(instance: _Instance, lexelt: dict[str, str], key: keys.Key, infile: InputFile) -> list[Record | Passage]:
    reading, place = infile.reading, f"{infile.name}:{instance.line}"
    # Files that were cut out of a larger one have no lexelt, but their ids start with its name.
    named = re.match(r".+?[.-][nvar](?=\.)", instance.id)
    item = lexelt.get("item") or (named[0] if named else "")
    answers = key.answers(item, instance.id, instance.answers)
    if instance.fields:
        # Our own key only repeats the answers, and cannot tell apart two instances with one id.
        answers = answers if reading.key else instance.answers
        return embedded.decode(instance.fields, answers, infile, instance.line)
    word = _word(item, lexelt.get("pos", ""))
    text, spans, tokens = _context(instance)
    if not spans or not word.lemma:
        missing = '<lexelt item="..."> around it' if spans else "<head> in its context"
        reading.bad(f"{place}: the instance has no {missing}; add one")
        return []
    start, end, before, after = sentences.around(text, spans, reading.language)
    if end - start > MAX_TEXT:
        reading.bad(f"{place}: the target spreads over {MAX_TEXT:,} characters; shorten the context")
        return []
    own = tuple((first - start, last - start) for first, last in spans)
    analysis = tuple(
        Token(token.start - start, token.end - start, "", token.tag, token.pos)
        for token in tokens
        if start <= token.start and token.end <= end
    )
    found = Item(text[start:end], own, *word, key.unique(instance.id), before, after, place, analysis)
    return [Record(targets.with_proof(found, reading.language), **keys.label(answers), place=place)]


def _escaped(text: str) -> str:
    return html.escape(re.sub("[\0-\x1f\ufffe\uffff]", " ", text), quote=False)


def _quoted(text: str) -> str:
    return '"' + _escaped(text).replace('"', "&quot;").replace("='", "=&apos;") + '"'


def write(rows: Iterable[Row], stream: BinaryIO, key: BinaryIO | None = None) -> None:
    stream.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<corpus>\n')
    for word, group in groupby(rows, key=lambda row: row[0].item.word):
        lexelt = keys.spelt(str(word))
        stream.write(f"<lexelt item={_quoted(lexelt)}>\n".encode())
        for record, prediction in group:
            name, answers = keys.spelt(record.item.id or record.item.key), keys.answers(record)
            lines = [
                f"<instance id={_quoted(name)}>",
                f"<{_INSTRUCTION} {embedded.encode(record, prediction, answers)}?>",
                *(f"<answer instance={_quoted(name)} senseid={_quoted(answer)}/>" for answer in answers),
                f"<context>\n{_marked(record.item, name)}\n</context>\n</instance>\n",
            ]
            stream.write("\n".join(lines).encode())
            if key and answers:
                key.write(f"{lexelt} {name} {' '.join(answers)}\n".encode())
        stream.write(b"</lexelt>\n")
    stream.write(b"</corpus>\n")


def _marked(item: Item, name: str) -> str:
    satellites = [f"{name}.{number}" for number in range(1, len(item.spans))]
    head = f"head sats={_quoted(' '.join(satellites))}" if satellites else "head"
    text, done = "", 0
    for (start, end), tag in zip(item.spans, [head, *(f"sat id={_quoted(s)}" for s in satellites)], strict=True):
        text += f"{_escaped(item.text[done:start])}<{tag}>{_escaped(item.text[start:end])}</{tag.split()[0]}>"
        done = end
    return f"{_escaped(item.before)} {text}{_escaped(item.text[done:])} {_escaped(item.after)}".strip()
