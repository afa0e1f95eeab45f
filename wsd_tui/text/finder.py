"""Finding the uses of words in running text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import compress, count

from wsd_tui.domain import Item, Passage, Span, Token, Word
from wsd_tui.text.analysis import Analyser, word_class
from wsd_tui.text.forms import forms_of, patterns_of
from wsd_tui.text.matching import Run, Sentence
from wsd_tui.text.patterns import GAP, Part, Pattern
from wsd_tui.text.spelling import LETTERS, fold, lemmatise, units

BATCH = 64  # sentences that go to the analyser together
_SIGNS = frozenset("%$€£§&°")  # written for words
_Head = tuple[Run, Word, tuple[Part, ...]]


@lru_cache(maxsize=1 << 16)
def typed_form(form: str) -> str:
    """A form as a person typed it, in the spelling of `form_of`."""
    pieces = (" ".join(piece.split()) for piece in re.split(r"\.\.\.|…", fold(form)))
    return GAP.join(filter(None, pieces))


def form_of(item: Item) -> str:
    """The form under which a hit is counted, removed or added: "banks", "gave up", "gave ... up"."""
    written, previous = "", item.spans[0][0]
    for start, end in item.spans:
        between = item.text[previous:start]
        written += (GAP if between.strip() else between) + item.text[start:end]
        previous = end
    return typed_form(written)


class Finder:
    """Finds every form of the words, less the `removed` and with the `added` ones.

    A tagger's opinion costs hits, so it counts only for the words in `by_tag`, and to choose among several
    parts of speech of one lemma.
    """

    def __init__(
        self,
        words: Iterable[Word],
        language: str,
        *,
        analyser: Analyser | None = None,
        added: Mapping[Word, Collection[str]] = {},
        removed: Mapping[Word, Collection[str]] = {},
        by_tag: Collection[Word] = (),
    ) -> None:
        self._language = language
        self._analyser = analyser
        self._added = {word: set(map(typed_form, forms)) - {""} for word, forms in added.items()}
        self._removed = {word: set(map(typed_form, forms)) for word, forms in removed.items()}
        self._by_tag = {word for word in by_tag if word.pos}
        self._index: dict[str, list[tuple[list[str], Word, tuple[Part, ...]]]] = {}
        for word in dict.fromkeys(words):
            typed = (form.split(GAP) for form in sorted(self._added.get(word, ())))
            extra = [Pattern([head], tuple(Part("later", (p,)) for p in rest)) for head, *rest in typed]
            for pattern in patterns_of(word, language) + extra:
                for form in filter(None, map(units, pattern.head)):
                    self._index.setdefault(form[0], []).append((form, word, pattern.parts))

    def forms(self, word: Word) -> set[str]:
        forms = forms_of(word, self._language) | self._added.get(word, set())
        return forms - self._removed.get(word, set())

    def find(self, passages: Iterable[Passage]) -> Iterator[Item]:
        waiting: list[tuple[Passage, Sentence, list[_Head]]] = []
        unanalysed: list[Sentence] = []
        for passage in passages:
            sentence = Sentence(passage.text, passage.tokens)
            if self._index.keys().isdisjoint(sentence.words):
                continue
            heads = list(self._heads(sentence))
            waiting.append((passage, sentence, heads))
            lacking = self._analyser and self._analyser.gives - sentence.gives
            if lacking and lacking & self._needs(sentence, heads):
                unanalysed.append(sentence)
            if not unanalysed or len(waiting) >= BATCH:
                yield from self._settle(waiting, unanalysed)
                waiting, unanalysed = [], []
        yield from self._settle(waiting, unanalysed)

    def _heads(self, sentence: Sentence) -> Iterator[_Head]:
        for start in compress(count(), map(self._index.__contains__, sentence.words)):
            for form, word, parts in self._index[sentence.words[start]]:
                if sentence.words[start : start + len(form)] == form:
                    yield (start, start + len(form)), word, parts

    def _needs(self, sentence: Sentence, heads: list[_Head]) -> set[str]:
        needs = set()
        first: dict[tuple[Run, str], Word] = {}
        for run, word, parts in heads:
            if not sentence.complete(run, tuple(Part("anywhere", part.forms) for part in parts)):
                continue
            if word in self._by_tag or first.setdefault((run, word.lemma), word) != word:
                needs.add("tags")
            if parts and parts[0].place in ("particle", "clause-end"):
                needs.add("parse")
        return needs

    def _settle(
        self, waiting: list[tuple[Passage, Sentence, list[_Head]]], unanalysed: list[Sentence]
    ) -> Iterator[Item]:
        if self._analyser and unanalysed:
            analyses = self._analyser.analyse([sentence.text for sentence in unanalysed])
            for sentence, tokens in zip(unanalysed, analyses, strict=True):
                sentence.adopt(tokens)
        for passage, sentence, heads in waiting:
            yield from sorted(self._items(passage, sentence, heads), key=lambda item: (item.spans, item.lemma))

    def _items(self, passage: Passage, sentence: Sentence, heads: list[_Head]) -> Iterator[Item]:
        hits: dict[tuple[str, Run, tuple[Run, ...]], set[Word]] = defaultdict(set)
        for head, word, parts in heads:
            if runs := sentence.complete(head, parts):
                hits[fold(word.lemma), head, tuple(sorted(runs))].add(word)
        # Where hits of one lemma share a word, the fuller and then the tighter one is the use.
        taken: set[tuple[str, int]] = set()
        for hit in sorted(hits, key=lambda hit: _looseness(hit[2])):
            lemma, head, ordered = hit
            covered = {(lemma, unit) for run in ordered for unit in range(*run)}
            if not taken.isdisjoint(covered):
                continue
            spans = tuple(map(sentence.span, ordered))
            if chosen := self._choose(hits[hit], sentence, head, spans):
                taken |= covered
                yield passage_item(passage, spans, chosen, passage.tokens)

    def _choose(self, words: set[Word], sentence: Sentence, head: Run, spans: tuple[Span, ...]) -> Word | None:
        """The word that a hit is a use of, among those that are spelt alike."""
        item = Item(sentence.text, spans, "")
        if len(words) > 1:
            lemma = max(sorted({word.lemma for word in words}), key=lambda lemma: _likeness(lemma, item.form))
            words = {word for word in words if word.lemma == lemma}
        if self._removed:
            words = {word for word in words if form_of(item) not in self._removed.get(word, ())}
        if "tags" in sentence.gives:
            # The last word of "interest rate" tells its part of speech, the first of "give up".
            first, last = (word_class(sentence.tokens[sentence.token_at(u)]) for u in (head[0], head[1] - 1))
            tagged = {word for word in words if word.pos and word.pos == (first if word.pos == "v" else last)}
            words = tagged or words - self._by_tag
        if len(words) > 1:
            return Word(words.pop().lemma)
        return words.pop() if words else None


def passage_item(passage: Passage, spans: tuple[Span, ...], word: Word, tokens: tuple[Token, ...]) -> Item:
    return Item(
        passage.text,
        spans,
        word.lemma,
        word.pos,
        before=passage.before,
        after=passage.after,
        origin=passage.origin,
        tokens=tokens,
        extra=passage.extra,
    )


def _looseness(runs: tuple[Run, ...]) -> tuple[int, int]:
    return -sum(end - start for start, end in runs), runs[-1][1] - runs[0][0]


def _likeness(lemma: str, form: str) -> tuple[bool, int]:
    return lemma[0].isupper() == form[0].isupper(), sum(map(str.__eq__, lemma, form))


@lru_cache(maxsize=4096)
def _finder(word: Word, language: str) -> Finder:
    return Finder([word], language)


def locate(word: Word, text: str, language: str) -> list[tuple[Span, ...]]:
    """The spans of each use of a word in a text."""
    return [item.spans for item in _finder(word, language).find([Passage(text)])]


@lru_cache(maxsize=4096)
def _pieces(lemma: str, language: str) -> frozenset[str]:
    """Every word that occurs in a form of the lemma, under any part of speech."""
    forms = (form for pos in "nva" for form in forms_of(Word(lemma, pos), language))
    return frozenset(unit for form in forms for unit in units(form.replace(GAP, " ")))


def _skeleton(word: str) -> str:
    """A spelling without what most often differs between periods and countries."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFD", word)))
    return re.sub(r"(.)\1", r"\1", re.sub("[cz]", "k", letters).replace("th", "t").replace("y", "i"))


def could_be(word: Word, item: Item, language: str) -> bool:
    """False only where the spans clearly miss the word: they are shifted, cut a word, or hold another."""
    text, pieces = item.text, _pieces(word.lemma, language)
    for start, end in item.spans:
        if not 0 <= start < end <= len(text):
            return False
        edges = (text[start - 1 : start + 1], text[end - 1 : end + 1])
        cut = any(len(edge) == 2 and re.fullmatch(LETTERS, edge) for edge in edges)
        if cut and not pieces.issuperset(units(text[start:end])):  # a part of a compound may be marked
            return False
    written = units(item.form)
    if not pieces.isdisjoint(written):
        return True
    if len(item.spans) > 1 and " " in word.lemma:  # idioms vary freely, and a shift would cut some word
        return all(text[start:end].isalpha() for start, end in item.spans)
    joined = "".join(written)
    lemma, form = _skeleton(fold(word.lemma)), _skeleton(joined)
    return (
        joined in _SIGNS
        or (joined.endswith(".") and 1 < len(form) < 5 and form[0] == lemma[:1])  # "ft."
        or any(len(piece) > 2 and piece in joined for piece in pieces)
        or any(len(piece) > 2 and _skeleton(piece) == form for piece in pieces)
        or (len(lemma) > 5 and SequenceMatcher(None, lemma, form[:100]).ratio() >= 0.72)
        or fold(lemmatise(item.form, language)) == fold(word.lemma)
    )
