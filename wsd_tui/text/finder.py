"""Finding the uses of words in running text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import compress, count

from wsd_tui.domain import Item, Passage, Span, Token, Word
from wsd_tui.text import clitics
from wsd_tui.text.analysis import Analyser, word_class
from wsd_tui.text.forms import form_of, forms_of, is_acronym, patterns_of, typed_form
from wsd_tui.text.literals import literals, overlaps
from wsd_tui.text.matching import CutSentence, Run
from wsd_tui.text.patterns import GAP, Part, Pattern
from wsd_tui.text.romance import noun_expected
from wsd_tui.text.spelling import LETTERS, fold, in_capitals, is_known, lemmatise, tidy, units

BATCH = 64  # sentences that go to the analyser together
_SIGNS = frozenset("%$€£§&°")  # written for words
_OPENERS = frozenset(".:!?`\"'„“‚‘»«([-–—•*…")  # after these, any German word may have a capital
_Head = tuple[Run, Word, tuple[Part, ...]]


class Finder:
    """Finds every form of the words, less the `removed` and with the `added` ones.

    A tagger's opinion costs hits, so it counts only for the words in `by_tag`, and to choose among several
    parts of speech of one lemma. Unless it is `strict`, the spelling alone decides: a hit may then be in an address
    or have the wrong letter case. With `every`, a hit comes once for each part of speech that it may have.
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
        strict: bool = True,
        every: bool = False,
    ) -> None:
        self._language = language
        self._analyser = analyser
        self._added = {word: set(map(typed_form, forms)) - {""} for word, forms in added.items()}
        self._removed = {word: set(map(typed_form, forms)) for word, forms in removed.items()}
        self._by_tag = {word for word in by_tag if word.pos}
        self._strict, self._every = strict, every
        self._index: dict[str, list[tuple[list[str], Word, tuple[Part, ...]]]] = {}
        self._by_lemma: defaultdict[str, list[Word]] = defaultdict(list)
        for word in dict.fromkeys(words):
            self._by_lemma[fold(word.lemma, language)].append(word)
            typed = (fold(form, language).split(GAP) for form in sorted(self._added.get(word, ())))
            extra = [Pattern([head], tuple(Part("later", (p,)) for p in rest)) for head, *rest in typed]
            for pattern in patterns_of(word, language) + extra:
                for form in filter(None, map(units, pattern.head)):
                    self._index.setdefault(form[0], []).append((form, word, pattern.parts))

    def forms(self, word: Word) -> set[str]:
        forms = forms_of(word, self._language) | self._added.get(word, set())
        return forms - self._removed.get(word, set())

    def find(self, passages: Iterable[Passage]) -> Iterator[Item]:
        waiting: list[tuple[Passage, CutSentence, list[_Head]]] = []
        unanalysed: list[CutSentence] = []
        for passage in passages:
            sentence = CutSentence(passage.text, passage.tokens, self._language)
            heads = self._heads(sentence)
            if not heads:
                continue
            waiting.append((passage, sentence, heads))
            lacking = self._analyser and self._analyser.gives - sentence.gives
            if lacking and lacking & self._needs(sentence, heads):
                unanalysed.append(sentence)
            if not unanalysed or len(waiting) >= BATCH:
                yield from self._settle(waiting, unanalysed)
                waiting, unanalysed = [], []
        yield from self._settle(waiting, unanalysed)

    def _heads(self, sentence: CutSentence) -> list[_Head]:
        words = sentence.words
        heads: list[_Head] = []
        if not self._index.keys().isdisjoint(words):
            for start in compress(count(), map(self._index.__contains__, words)):
                heads += self._starting(sentence, start, words[start])
        if self._language in clitics.LANGUAGES:
            for start, written in enumerate(words):
                for host in clitics.hosts(written, self._language):
                    heads += self._starting(sentence, start, *host)
        for token in sentence.tokens:  # the file's own lemmas, which know forms that no rule makes
            run = sentence.run_of(token)
            if run[0] < run[1]:
                heads += [(run, word, ()) for word in self._by_lemma.get(fold(token.lemma, self._language), ())]
        return heads

    def _starting(self, sentence: CutSentence, start: int, first: str, pos: str = "nvar") -> list[_Head]:
        """The forms that begin at a unit, if that is read as `first`, a word of one of those parts of speech."""
        return [
            ((start, start + len(form)), word, parts)
            for form, word, parts in self._index.get(first, ())
            if word.pos in pos and sentence.words[start + 1 : start + len(form)] == form[1:]
        ]

    def _needs(self, sentence: CutSentence, heads: list[_Head]) -> set[str]:
        needs = set()
        first: dict[tuple[Run, str], Word] = {}
        for run, word, parts in heads:
            if not sentence.complete(run, tuple(Part("anywhere", part.forms) for part in parts)):
                continue
            rival = first.setdefault((run, word.lemma), word)
            if word in self._by_tag or (rival != word and not self._every):
                needs.add("tags")
            if parts and parts[0].place in ("particle", "clause-end"):
                needs.add("parse")
        return needs

    def _settle(
        self, waiting: list[tuple[Passage, CutSentence, list[_Head]]], unanalysed: list[CutSentence]
    ) -> Iterator[Item]:
        if self._analyser and unanalysed:
            analyses = self._analyser.analyse([sentence.text for sentence in unanalysed])
            for sentence, tokens in zip(unanalysed, analyses, strict=True):
                sentence.adopt(tokens)
        for passage, sentence, heads in waiting:
            if _have_rivals(heads):
                yield from sorted(self._items(passage, sentence, heads), key=lambda item: (item.spans, item.lemma))
                continue
            for head, word, _ in heads:
                yield from self._uses({word}, passage, sentence, head, (sentence.span(head),))

    def _items(self, passage: Passage, sentence: CutSentence, heads: list[_Head]) -> Iterator[Item]:
        hits: dict[tuple[str, Run, tuple[Run, ...]], set[Word]] = defaultdict(set)
        for head, word, parts in heads:
            runs = sentence.complete(head, parts)
            if runs:
                hits[fold(word.lemma), head, tuple(sorted(runs))].add(word)
        # Where hits of one lemma share a word, the fuller and then the tighter one is the use.
        taken: set[tuple[str, int]] = set()
        for hit in sorted(hits, key=lambda hit: _looseness(hit[2])):
            lemma, head, ordered = hit
            covered = {(lemma, unit) for run in ordered for unit in range(*run)}
            if not taken.isdisjoint(covered):
                continue
            for item in self._uses(hits[hit], passage, sentence, head, tuple(map(sentence.span, ordered))):
                taken |= covered
                yield item

    def _uses(
        self, words: set[Word], passage: Passage, sentence: CutSentence, head: Run, spans: tuple[Span, ...]
    ) -> list[Item]:
        words = {word for word in words if self._is_use(word, passage, sentence, head, spans)}
        chosen = self._choose(words, sentence, head, spans) if words else ()
        return [passage_item(passage, spans, word, passage.tokens) for word in chosen]

    def _is_use(self, word: Word, passage: Passage, sentence: CutSentence, head: Run, spans: tuple[Span, ...]) -> bool:
        """Whether a hit is the word, and does not merely have its letters."""
        if not self._strict:
            return True
        if (passage.code and overlaps(spans, passage.code)) or _in_literal(passage.text, spans):
            return False
        if word in self._added:
            form = form_of(Item(passage.text, spans, *word))
            if not self._added[word].isdisjoint([form, fold(form)]):
                return True
            if any(is_acronym(added) and fold(added) == fold(form) for added in self._added[word]):
                return form in forms_of(word, self._language)
        written = passage.text[slice(*sentence.span(head))]
        if in_capitals(word.lemma):
            return " ".join(tidy(written).replace("-", " ").split()) in _spellings(word, self._language)
        if (
            passage.tokens
            and len(spans) == 1
            and " " not in word.lemma
            and (given := self._given_lemmas(passage, spans[0]))
        ):
            return fold(word.lemma, self._language) in given
        return word.pos != "v" or self._language == "en" or not self._is_noun(word, written, sentence.words, head[0])

    def _is_noun(self, verb: Word, written: str, words: list[str], index: int) -> bool:
        """True of "die Aufgaben" for "aufgeben", and of "una toma" for "tomar"."""
        if self._language == "de":
            return written.istitle() and index > 0 and words[index - 1] not in _OPENERS
        form, infinitive = words[index], fold(verb.lemma).split()[0]
        if not noun_expected(words, index, self._language) or form.startswith(infinitive.removesuffix("e")):
            return False
        return is_known(form, self._language) and fold(lemmatise(form, self._language)) != infinitive

    def _given_lemmas(self, passage: Passage, span: Span) -> set[str]:
        """The lemmas that the file gives the token at a span. A contraction has several, and so may a doubt."""
        tokens = (token for token in passage.tokens if (token.start, token.end) == span and token.lemma)
        return {fold(lemma, self._language) for token in tokens for lemma in token.lemma.split("|")}

    def _choose(self, words: set[Word], sentence: CutSentence, head: Run, spans: tuple[Span, ...]) -> list[Word]:
        """The word that a hit is a use of, among those that are spelt alike."""
        if len(words) > 1:
            form = Item(sentence.text, spans, "").form
            lemma = max(sorted({word.lemma for word in words}), key=lambda lemma: _likeness(lemma, form))
            words = {word for word in words if word.lemma == lemma}
        if self._removed:
            words = {w for w in words if form_of(Item(sentence.text, spans, *w)) not in self._removed.get(w, ())}
        if "tags" in sentence.gives:
            # The last word of "interest rate" tells its part of speech, the first of "give up".
            first, last = (word_class(sentence.tokens[sentence.token_at(u)]) for u in (head[0], head[1] - 1))
            tagged = {word for word in words if word.pos and word.pos == (first if word.pos == "v" else last)}
            words = tagged or words - self._by_tag
        if len(words) > 1 and not (self._every and all(word.pos for word in words)):
            return [Word(words.pop().lemma)]
        return sorted(words)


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
        found=True,
    )


def _have_rivals(heads: list[_Head]) -> bool:
    """False if each hit is in one piece and comes after the one before, as in nearly every sentence."""
    done = 0
    for (start, end), _, parts in heads:
        if parts or start < done:
            return True
        done = end
    return False


def _in_literal(text: str, spans: tuple[Span, ...]) -> bool:
    """A word that is itself written like an address, such as "node.js", is not inside one."""
    start, end = spans[0][0], spans[-1][1]
    if "`" not in text and text[start - 1 : start] in ("", " ") and text[end : end + 2].strip(".,")[:1] in ("", " "):
        return False  # nearly always
    for start, end in _literals(text):
        if overlaps(spans, [(start, end)]):
            rest = text[start : spans[0][0]] + text[spans[-1][1] : end]
            if "`" in rest or rest.startswith(("-", "/", "$")) or any(map(str.isalnum, rest)) or "()" in rest:
                return True
    return False


_literals = lru_cache(maxsize=1)(literals)


@lru_cache(maxsize=4096)
def _spellings(word: Word, language: str) -> set[str]:
    return {form.replace("-", " ") for form in forms_of(word, language)}


def _looseness(runs: tuple[Run, ...]) -> tuple[int, int]:
    return -sum(end - start for start, end in runs), runs[-1][1] - runs[0][0]


def _likeness(lemma: str, form: str) -> tuple[bool, int]:
    return lemma[0].isupper() == form[0].isupper(), sum(map(str.__eq__, lemma, form, strict=False))


@lru_cache(maxsize=4096)
def _finder(word: Word, language: str, strict: bool) -> Finder:
    return Finder([word], language, strict=strict)


def locate(word: Word, text: str, language: str) -> list[tuple[Span, ...]]:
    """The spans of each use of a word in a text that is said to hold one."""
    passages = [Passage(text)]
    items = list(_finder(word, language, True).find(passages)) or _finder(word, language, False).find(passages)
    return [item.spans for item in items]


@lru_cache(maxsize=4096)
def _pieces(lemma: str, language: str) -> frozenset[str]:
    """Every word that occurs in a form of the lemma, under any part of speech."""
    lemma = fold(lemma, language) if in_capitals(lemma) else lemma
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
    if language in clitics.LANGUAGES:
        written += [host.form for host in clitics.hosts(fold(item.form), language)]
    if not pieces.isdisjoint(written):
        return True
    if len(item.spans) > 1 and " " in word.lemma:  # idioms vary freely, and a shift would cut some word
        return all(text[start:end].isalpha() for start, end in item.spans)
    joined = "".join(units(item.form))
    lemma, form = _skeleton(fold(word.lemma)), _skeleton(joined)
    return (
        joined in _SIGNS
        or (joined.endswith(".") and 1 < len(form) < 5 and form[0] == lemma[:1])  # "ft."
        or any(len(piece) > 2 and piece in joined for piece in pieces)
        or any(len(piece) > 2 and _skeleton(piece) == form for piece in pieces)
        or (len(lemma) > 5 and SequenceMatcher(None, lemma, form[:100]).ratio() >= 0.72)
        or fold(lemmatise(item.form, language)) == fold(word.lemma)
    )
