"""CoNLL-U, with senses in the MISC column."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise
from typing import BinaryIO

from wsd_tui.domain import Item, Passage, Record, Span, Token, WsdError
from wsd_tui.formats import embedded, keys, treebank
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_LINE, Row, shown

Block = list[tuple[int, str]]
_FIELDS = "wsd-tui"
_START = re.compile(r"(?:\s*+#[^\r\n]*+)*+\s*+1(?:-\d+)?(?:\t[^\t\r\n]*+){9}(?!\t)")


def recognises(infile: InputFile) -> bool:
    return infile.suffix == ".conllu" or bool(_START.match(infile.head))


def blocks(infile: InputFile) -> Iterator[Block]:
    """The numbered lines between one empty line and the next."""
    block: Block = []
    size = 0
    for number, line in enumerate(chain(infile.lines(), [""]), 1):
        if line.strip():
            block.append((number, line.rstrip()))
            size += len(line)
            if size > MAX_LINE:
                raise WsdError(f"{infile.name}:{block[0][0]}: the sentence never ends; put empty lines between them")
        elif block:
            yield block
            block, size = [], 0


def read(infile: InputFile) -> Iterator[Record | Passage]:
    infile.recognise("CoNLL-U")
    for ours, group in groupby(blocks(infile), key=lambda block: _FIELDS in _comments(block)):
        if not ours:
            yield from treebank.entries(_sentences(group, infile), infile.reading, passages=True)
            continue
        for block in group:
            rows = (line.split("\t") for _, line in block if not line.startswith("#"))
            answers = [answer for row in rows for answer in _misc(row).get("sense", "").split(",")]
            yield from embedded.decode(_comments(block)[_FIELDS], answers, infile, block[0][0])


def _comments(block: Block) -> dict[str, str]:
    pairs = (line[1:].partition("=") for _, line in block if line.startswith("#"))
    return {name.strip(): value.strip() for name, _, value in pairs}


def _misc(row: list[str]) -> dict[str, str]:
    return {name.lower(): value for name, _, value in (part.partition("=") for part in row[-1].split("|"))}


def _sentences(group: Iterable[Block], infile: InputFile) -> Iterator[treebank.TaggedSentence]:
    for block in group:
        try:
            yield _sentence(block, infile.name)
        except WsdError as error:
            infile.reading.bad(str(error))


def _sentence(block: Block, name: str) -> treebank.TaggedSentence:
    text, covered, span = "", 0, (0, 0)
    words: list[tuple[int, list[str], Span]] = []
    for number, line in block:
        row = line.split("\t")
        if line.startswith("#") or re.fullmatch(r"\d+\.\d+", row[0]):  # an empty node is no word
            continue
        numbers = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", row[0])
        if len(row) != 10 or not numbers or int(numbers[1]) != len(words) + 1 or not row[1].strip():
            raise WsdError(f"{name}:{number}: expected word {len(words) + 1} in ten columns with tabs; correct it")
        if len(words) >= covered:  # the words of a contraction ("im": in, dem) share its place
            span = (len(text), len(text) + len(row[1]))
            text += row[1] + ("" if _misc(row).get("spaceafter") == "No" else " ")
        if numbers[2]:
            covered = int(numbers[2])
        else:
            words.append((number, row, span))

    heads = {"_": -1} | {str(index + 1): index for index in range(-1, len(words))}
    tokens = []
    parts: dict[str, list[Token]] = {}
    for number, row, span in words:
        if row[6] not in heads:
            raise WsdError(f"{name}:{number}: the head {shown(row[6])} is no word of the sentence; correct it")
        lemma, pos, tag, dep = ("" if row[column] == "_" else row[column] for column in (2, 3, 4, 7))
        tokens.append(Token(*span, lemma, tag, pos, heads[row[6]], dep))
        parts.setdefault(_misc(row).get("senseof", row[0]), []).append(tokens[-1])
    text = text.removesuffix(" ")
    analysed = any(token.tag or token.pos or token.dep for token in tokens)
    sentence = treebank.TaggedSentence(text, f"{name}:{block[0][0]}", tuple(tokens) if analysed else ())
    sentence_id = _comments(block).get("sent_id")
    for (number, row, _), token in zip(words, tokens, strict=True):
        senses = _misc(row).get("sense")
        if senses and (own := parts.get(row[0])):
            lemma = " ".join(part.lemma or text[part.start : part.end] for part in own)
            sentence.targets.append(
                treebank.Target(
                    [(part.start, part.end) for part in own],
                    treebank.word(lemma, token.pos or token.tag),
                    f"{sentence_id}:{row[0]}" if sentence_id else "",
                    keys.label(senses.split(",")),
                    f"{name}:{number}",
                )
            )
    return sentence


def _tokens(item: Item) -> list[Token]:
    """The item's own tokens, or else its words and marks, cut at the edges of the target."""
    if item.tokens:
        return list(item.tokens)
    edges = [0, *chain.from_iterable(item.spans), len(item.text)]
    pattern = re.compile(r"\w[\w\u0300-\u036f]*|\S")
    return [Token(*match.span()) for start, end in pairwise(edges) for match in pattern.finditer(item.text, start, end)]


def _value(name: str) -> str:
    return re.sub("[|,]", "_", keys.spelt(name))


def write(rows: Iterable[Row], stream: BinaryIO) -> None:
    for record, prediction in rows:
        item, tokens = record.item, _tokens(record.item)
        inside = [
            n for n, t in enumerate(tokens, 1) if any(t.start < end and start < t.end for start, end in item.spans)
        ]
        answers = [_value(answer) for answer in keys.answers(record)] if inside else []
        misc = {number: [f"SenseOf={inside[0]}"] for number in inside[1:]}
        if inside:
            misc[inside[0]] = [f"Sense={','.join(answers)}"] if answers else []
            if prediction and prediction.predicted:
                misc[inside[0]].append(f"Predicted={_value(prediction.predicted)}")
        lines = [
            f"# sent_id = {keys.spelt(item.id or item.key)}",
            f"# text = {' '.join(map(keys.spelt, item.text.split()))}",
            f"# {_FIELDS} = {embedded.encode(record, prediction, answers)}",
        ]
        for (start, end), group in groupby(enumerate(tokens, 1), key=lambda pair: (pair[1].start, pair[1].end)):
            words, form = list(group), keys.spelt(item.text[start:end])
            spacing = ["SpaceAfter=No"] if item.text[end : end + 1].strip() else []
            if len(words) > 1:
                lines.append(_line([f"{words[0][0]}-{words[-1][0]}", form, *[""] * 7, "|".join(spacing)]))
            for number, token in words:
                notes = "|".join(misc.get(number, []) + (spacing if len(words) == 1 else []))
                lemma = token.lemma or (item.lemma if inside == [number] else "")
                head = str(token.head + 1) if token.dep else ""
                written = form if len(words) == 1 else token.lemma
                lines.append(_line([str(number), written, lemma, token.pos, token.tag, "", head, token.dep, "", notes]))
        stream.write(("\n".join(lines) + "\n\n").encode())


def _line(cells: list[str]) -> str:
    return "\t".join(keys.spelt(cell) or "_" for cell in cells)
