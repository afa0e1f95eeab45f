"""OntoNotes in the columns of the CoNLL-2011 and CoNLL-2012 shared tasks."""

import re
from collections import Counter
from collections.abc import Iterator

from wsd_tui.domain import Passage, Record, Token, WsdError
from wsd_tui.formats import conllu, treebank
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_DEPTH
from wsd_tui.formats.wire import name_of

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "/.": ".", "/?": "?"}


def recognises(infile: InputFile) -> bool:
    return infile.head.lstrip().startswith("#begin document")


def read(infile: InputFile) -> Iterator[Record | Passage]:
    infile.recognise("OntoNotes CoNLL-2012")
    return treebank.entries(_sentences(infile), infile.reading, passages=False)


def _sentences(infile: InputFile) -> Iterator[treebank.TaggedSentence]:
    counts: Counter[str] = Counter()
    for block in conllu.blocks(infile):
        rows = [(f"{infile.name}:{number}", line.split()) for number, line in block if not line.startswith("#")]
        if not rows:
            continue
        short = next((place for place, row in rows if len(row) < 11), None)
        if short:
            infile.reading.bad(f"{short}: fewer than the 11 columns of CoNLL-2012; correct the line")
            continue
        if rows[0][1][3] == "[WORD]":
            raise WsdError(f"{rows[0][0]}: a skeleton with no words; fill it with OntoNotes' skeleton2conll")
        text, spans = treebank.joined(_ESCAPES.get(row[3], row[3]) for _, row in rows)
        sentence = treebank.TaggedSentence(text, rows[0][0])
        part = ":".join(rows[0][1][:2])
        tokens: list[Token] = []
        phrases: list[str] = []
        for span, (place, row) in zip(spans, rows, strict=True):
            tag, parse, lemma, sense = row[4], row[5], "" if row[6] == "-" else row[6], row[8]
            phrases += re.findall(r"\(([^(*]+)", parse)
            if len(phrases) > MAX_DEPTH:
                raise WsdError(f"{place}: the tree is over {MAX_DEPTH} deep; correct its brackets")
            around = tuple(phrase for phrase in reversed(phrases) if phrase != "TOP")
            tokens.append(Token(*span, lemma, tag, treebank.universal(tag), phrases=around))
            del phrases[max(0, len(phrases) - parse.count(")")) :]
            if sense != "-":
                word, name = treebank.word(lemma, tag), f"{part}:{counts[part]}:{row[2]}"
                sentence.targets.append(treebank.Target([span], word, name, {"senses": (name_of(sense),)}, place))
        counts[part] += 1
        sentence.tokens = tuple(tokens)
        yield sentence
