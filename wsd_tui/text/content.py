"""Every content word of running text, as an item."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice

from wsd_tui.domain import Item, Passage, Span, Token, Word
from wsd_tui.text import english, german
from wsd_tui.text.analysis import Analyser, given_by, word_class
from wsd_tui.text.finder import BATCH, passage_item
from wsd_tui.text.forms import forms_of
from wsd_tui.text.literals import literals, overlaps
from wsd_tui.text.matching import OBJECT, REACH, CutSentence
from wsd_tui.text.patterns import Part
from wsd_tui.text.plain import PlainAnalyser
from wsd_tui.text.spelling import fold, lemmatise, tidy

Lookup = Callable[[str, str], Word | None]
"""The inventory's base form for a word or phrase with a part of speech, which may be ""."""

_LONGEST_PHRASE = 4


def content_items(passages: Iterable[Passage], analyser: Analyser, language: str, lookup: Lookup) -> Iterator[Item]:
    """The nouns, verbs, adjectives and adverbs in order, with their tokens. A known phrase is one item."""
    lookup = lru_cache(maxsize=1 << 16)(lookup)
    remaining = iter(passages)
    # Only a parser gains from batches, and a batch holds back the answer to a line that is being typed.
    while batch := list(islice(remaining, BATCH if "parse" in analyser.gives else 1)):
        ready = [bool(p.tokens) and ("tags" in given_by(p.tokens) or not analyser.gives) for p in batch]
        texts = [passage.text for passage, done in zip(batch, ready, strict=True) if not done]
        analyses = iter(analyser.analyse(texts) if texts else ())
        for passage, done in zip(batch, ready, strict=True):
            tokens = passage.tokens if done else next(analyses)
            code = [*passage.code, *literals(passage.text)]
            for spans, word in _Reading(passage.text, tokens, language, lookup).words():
                if not overlaps(spans, code):
                    yield passage_item(passage, spans, word, tokens)


def every_reading(passage: Passage, language: str, bases: Callable[[str], list[Word]]) -> Iterator[Item]:
    """Every word and phrase of an inventory that the sentence may hold, so items overlap. No tagger is asked."""
    tokens = passage.tokens or PlainAnalyser(language).analyse([passage.text])[0]
    sentence = _Reading(passage.text, tokens, language, lambda form, pos: next(iter(bases(form)), None))
    code = [*passage.code, *literals(passage.text)]
    for spans, word in sentence.readings(bases):
        if not (code and overlaps(spans, code)):
            yield passage_item(passage, spans, word, ())


@cache
def function_words(language: str) -> frozenset[str]:
    if language == "de":
        return german.FUNCTION_WORDS.union(*(forms_of(Word(v, "v"), "de") for v in german.AUXILIARIES))
    return english.FUNCTION_WORDS if language == "en" else frozenset()


class _Reading:
    """One sentence, read from left to right."""

    def __init__(self, text: str, tokens: tuple[Token, ...], language: str, lookup: Lookup) -> None:
        self._text = text
        self._tokens = tokens
        self._language = language
        self._lookup = lookup
        self._tagged = "tags" in given_by(tokens)
        self._forms = [tidy(text[token.start : token.end]) for token in tokens]
        self._folded = [fold(form) for form in self._forms]
        self._classes = [word_class(token) for token in tokens]
        self._content = [self._is_content(index) for index in range(len(tokens))]
        self._sentence: CutSentence | None = None

    def _is_content(self, index: int) -> bool:
        form, token, pos = self._forms[index], self._tokens[index], self._classes[index]
        if not any(map(str.isalpha, form)) or token.pos == "AUX" or (self._tagged and not pos):
            return False
        if self._folded[index] not in function_words(self._language):
            return self._tagged or len(form) > 1
        if self._language == "de":  # "Waren" and "Würde"
            return pos == "n" if self._tagged else form.istitle() and self._is_word(index - 1)
        return pos in ("n", "v", "a") and self._folded[index] in english.ALSO_CONTENT

    def _is_word(self, index: int) -> bool:
        return 0 <= index < len(self._forms) and self._forms[index][:1].isalnum()

    def words(self) -> Iterator[tuple[tuple[Span, ...], Word]]:
        taken: set[int] = set()
        for index, token in enumerate(self._tokens):
            if index in taken or not self._content[index]:
                continue
            phrase = self._phrase(index, taken)
            if phrase:
                last, word = phrase
                taken.update(range(index, last + 1))
                yield ((token.start, self._tokens[last].end),), word
            elif separated := self._separated(index, taken):
                last, word = separated
                taken.add(last)
                yield ((token.start, token.end), (self._tokens[last].start, self._tokens[last].end)), word
            else:
                yield ((token.start, token.end),), self._single(index)

    def readings(self, bases: Callable[[str], list[Word]]) -> Iterator[tuple[tuple[Span, ...], Word]]:
        for first, token in enumerate(self._tokens):
            form, span = self._forms[first], (token.start, token.end)
            if not (self._content[first] or (self._language == "en" and self._folded[first] in english.MAYBE_CONTENT)):
                continue
            words = bases(form) or bases(form.replace("-", " ")) or bases(form.replace("-", ""))
            if self._language == "en" and not self._content[first]:
                words = [word for word in words if english.may_be(self._folded[first], word.pos)]
            yield from (((span,), word) for word in words or [Word(self._lemma(first))])
            last = first
            while last + 1 < first + _LONGEST_PHRASE and self._is_word(last + 1):
                last += 1
                for word in bases(" ".join(self._forms[first : last + 1])):
                    if not word.lemma.isalnum() and (self._content[last] or self._may_end(first, last, word)):
                        yield ((token.start, self._tokens[last].end),), word
            if any(word.pos == "v" for word in words) and (separated := self._separated(first, set())):
                particle = self._tokens[separated[0]]
                yield (span, (particle.start, particle.end)), Word(separated[1].lemma, "v")

    def _may_end(self, first: int, last: int, phrase: Word) -> bool:
        return phrase.pos != "v" or bool(self._phrase_classes(first, last))

    def _lemma(self, index: int) -> str:
        return self._tokens[index].lemma or lemmatise(self._forms[index], self._language)

    def _single(self, index: int) -> Word:
        pos = self._classes[index]
        known = self._lookup(self._forms[index], pos)
        if known:
            return known
        lemma = self._lemma(index)
        return self._lookup(lemma, pos) or Word(lemma, pos)

    def _phrase(self, first: int, taken: set[int]) -> tuple[int, Word] | None:
        """The longest known phrase that starts here, and its last token."""
        end = first + 1
        while end < first + _LONGEST_PHRASE and self._is_word(end) and end not in taken:
            end += 1
        for last in range(end - 1, first, -1):
            for pos in self._phrase_classes(first, last):
                word = self._lookup(" ".join(self._forms[first : last + 1]), pos)
                if word and not word.lemma.isalnum():  # a stemmer reads "Robert S" as a plural
                    return last, word
        return None

    def _phrase_classes(self, first: int, last: int) -> list[str]:
        opening, closing = self._classes[first], self._classes[last]
        if self._content[last]:
            return list(dict.fromkeys([closing, "v"] if opening == "v" else [closing]))
        # Only a verb's phrase ends in a function word, and "go to" or "live in" is mostly a plain verb.
        ending = self._folded[last]
        governs = ending in english.PREPOSITIONAL_PARTICLES and self._is_word(last + 1)
        plain = last == first + 1 and (ending == "to" or (governs and self._tokens[last].tag != "RP"))
        return [opening] if opening in ("v", "") and not plain else []

    def _separated(self, verb: int, taken: set[int]) -> tuple[int, Word] | None:
        """The particle that stands apart from this verb, and the verb that they make."""
        pos = self._classes[verb]
        if pos not in ("v", "") or self._language not in ("en", "de"):
            return None
        in_german = self._language == "de"
        for index in range(verb + 1, min(verb + 2 + (REACH if in_german else OBJECT), len(self._tokens))):
            particle = self._folded[index]
            if index in taken or not (
                german.PREFIX.fullmatch(particle) if in_german else particle in english.PARTICLES
            ):
                continue
            if in_german:
                lemma = self._forms[index].lower() + self._lemma(verb).lower()
                attached = self._tokens[index].tag == "PTKVZ" and self._tokens[index].head == verb
                word = self._lookup(lemma, pos) or (Word(lemma, pos) if attached else None)
            else:
                word = self._lookup(f"{self._forms[verb]} {particle}", pos)
            if word and self._belongs(verb, index, Part("clause-end" if in_german else "particle", (particle,))):
                return index, word
        return None

    def _belongs(self, verb: int, particle: int, part: Part) -> bool:
        self._sentence = self._sentence or CutSentence(self._text, self._tokens, self._language)
        head, wanted = (self._sentence.run_of(self._tokens[index]) for index in (verb, particle))
        return self._sentence.complete(head, (part,)) == [head, wanted]
