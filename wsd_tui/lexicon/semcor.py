"""SemCor 3.0 as a source of labelled examples."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import msgpack

from wsd_tui.domain import Item, Progress, Record, Span, Word, clean_lemma, quiet
from wsd_tui.lexicon.index import Index, IndexRows
from wsd_tui.lexicon.princeton import key_word, unmarked
from wsd_tui.resources import installation, nltk_packages

if TYPE_CHECKING:
    from lxml.etree import _Element

_Use = tuple[str, int, tuple[Span, ...], tuple[str, ...]]  # file, sentence, spans, sense keys
_USES = msgpack.Decoder(list[_Use])
_SENTENCES = msgpack.Decoder(list[str])
_WORDS = msgpack.Decoder(list[Word])


class SemCor:
    """The first use indexes the corpus; after that a word costs milliseconds."""

    def __init__(self, progress: Progress = quiet) -> None:
        wordnet, place = installation.obtain("wordnet", progress), installation.obtain("semcor", progress)
        self._index = Index(str(place), installation.stamp(place), lambda: _rows(place, wordnet, progress))

    def words(self) -> list[Word]:
        """Every word that has an example, in lower case."""
        return self._index.get("all", _WORDS) or []

    def examples(self, word: Word) -> list[Record]:
        """The labelled uses of a word, in the order of the corpus. Items bear the word as it was asked."""
        lemma = clean_lemma(word.lemma).lower()
        uses = [use for pos in word.pos or "nvar" for use in self._index.get(f"w{pos}{lemma}", _USES) or ()]
        sentences = cache(lambda file: ["", *(self._index.get(f"d{file}", _SENTENCES) or ()), ""])
        records = []
        for file, number, spans, keys in sorted(uses):
            before, text, after = sentences(file)[number : number + 3]
            records.append(Record(Item(text, spans, *word, before=before, after=after, origin=file), keys))
        return records


def _rows(place: Path, wordnet: Path, progress: Progress) -> IndexRows:
    from lxml import etree

    what = "Indexing SemCor, once"
    progress(what, 0, None)
    valid = set(nltk_packages.read("wordnet", wordnet)["index.sense"].decode().split()[::4])
    files = nltk_packages.read("semcor", place)
    parser = etree.XMLParser(resolve_entities=False)
    uses: dict[Word, list[_Use]] = defaultdict(list)
    for done, (name, content) in enumerate(sorted(files.items()), 1):
        file = name.removesuffix(".xml")
        texts = []
        for number, sentence in enumerate(etree.fromstring(content, parser).iter("s")):
            forms = [(token.text or "").replace("_", " ").strip() for token in sentence]
            texts.append(" ".join(forms))
            for spans, keys in _targets(forms, list(sentence), valid):
                uses[key_word(keys[0])].append((file, number, spans, keys))
        yield f"d{file}", texts
        progress(what, done, len(files))
    yield from ((f"w{word.pos}{word.lemma}", found) for word, found in uses.items())
    yield "all", sorted(uses)


def _targets(
    forms: list[str], tokens: list[_Element], valid: set[str]
) -> Iterator[tuple[tuple[Span, ...], tuple[str, ...]]]:
    """The spans and keys of each labelled token. A token may have several keys, or ones that 3.0 lacks."""
    spans: dict[int, list[Span]] = defaultdict(list)
    start = 0
    for at, (form, token) in enumerate(zip(forms, tokens, strict=True)):
        # In "trim it down", `dc` leads from "down" back to "trim".
        spans[at + int(token.get("dc", 0))].append((start, start + len(form)))
        start += len(form) + 1
    for at, token in enumerate(tokens):
        # A name is tagged as the word "person", "group" or "location", which it is no use of.
        if forms[at] and spans[at] and token.get("rdf") not in ("person", "group", "location"):
            lemma = token.get("lemma", "").lower()
            keys = (unmarked(f"{lemma}%{sense}") for sense in token.get("lexsn", "").split(";"))
            known = tuple(dict.fromkeys(key for key in keys if key in valid))
            if known:
                yield tuple(spans[at]), known
