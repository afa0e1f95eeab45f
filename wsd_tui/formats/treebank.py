"""Sentences that come as tokens, with their targets: what the corpus formats have in common."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wsd_tui.domain import Item, Passage, Record, Span, Token, Word, clean_lemma, part_of_speech
from wsd_tui.formats import targets
from wsd_tui.formats.documents.paragraphs import in_context
from wsd_tui.formats.reading import MAX_TEXT, Reading

_UNIVERSAL = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}


class Target(NamedTuple):
    spans: Sequence[Span]
    word: Word
    id: str
    label: dict[str, Any]  # fields of a Record
    place: str


@dataclass
class TaggedSentence:
    text: str
    place: str
    tokens: tuple[Token, ...] = ()
    targets: list[Target] = field(default_factory=list)


def joined(forms: Iterable[str]) -> tuple[str, list[Span]]:
    """Tokens with spaces between them, and where each one is."""
    words, spans, start = list(forms), [], 0
    for form in words:
        spans.append((start, start + len(form)))
        start += len(form) + 1
    return " ".join(words), spans


def word(lemma: str, tag: str) -> Word:
    """A word from a lemma and any tag. Every verb tag of the Penn Treebank and of STTS starts with V."""
    return Word(clean_lemma(lemma), "v" if tag.startswith("V") else part_of_speech(tag) or "")


def universal(tag: str) -> str:
    """The coarse tag of a content word's or a punctuation mark's fine tag."""
    if tag in ("NE", "NNP", "NNPS"):
        return "PROPN"
    if tag and not any(map(str.isalpha, tag)):
        return "PUNCT"
    return _UNIVERSAL.get(word("", tag).pos, "")


def entries(sentences: Iterable[TaggedSentence], reading: Reading, passages: bool) -> Iterator[Record | Passage]:
    """A record for each target, and if asked a passage for each sentence that has none."""
    for before, sentence, after in in_context(sentences):
        text, tokens = sentence.text, sentence.tokens
        if len(text) > MAX_TEXT:
            reading.bad(f"{sentence.place}: the sentence has over {MAX_TEXT:,} characters; split it")
            continue
        if passages and text.strip() and not sentence.targets:
            yield Passage(text, before, after, sentence.place, tokens)
        for target in sentence.targets:
            spans = tuple(sorted({span for span in target.spans if span[0] < span[1]}))
            if not spans or not target.word.lemma:
                reading.bad(f"{target.place}: the target has no {'lemma' if spans else 'word'}; give it one")
                continue
            item = Item(text, spans, *target.word, target.id, before, after, sentence.place, tokens)
            label = target.label if reading.labels else {}
            yield Record(targets.with_proof(item, reading.language), **label, place=target.place)
