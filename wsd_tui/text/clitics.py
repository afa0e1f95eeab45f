"""Small words that are written as part of their neighbour: "lasciar|lo", "dá|me|lo", "ב|בית"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from wsd_tui.text.spelling import is_known, lemmatise


class Host(NamedTuple):
    """The word that clitics may have been attached to."""

    form: str
    pos: str = "nvar"  # the parts of speech that take them


_PRONOUNS = {
    "es": re.compile("(?:se|te|me|nos|os|les?|l[oa]s?)$"),
    "gl": re.compile("(?:se|te|me|che|nos|vos|lles?|l?[oa]s?)$"),
    "it": re.compile("(?:[mtscv][ie]|glie?|ne|l[oaie])$"),
}
_REFLEXIVE = re.compile("[aeií]rs[ei]$")
_STRESS = str.maketrans("áéíóú", "aeiou")

# Hebrew: "and", then "that" or "when", then a preposition, then the article.
_HEBREW_PREFIX = re.compile("ו?(?:ש|כש)?(?:[בלכ]|[מכ]?ה|מ)?")
_HEBREW_SUFFIX = re.compile("י?(?:ו|ה|ך|כם|כן|הם|הן|נו)|י|ם|ן|ים|ות")
_FINAL_LETTERS = str.maketrans("כמנפצ", "ךםןףץ")
# Arabic: "and" or "so", then a preposition or the mark of the future, then the article.
_ARABIC_PREFIX = re.compile("[وف]?(?:[بك]?ال|لل|[بلكس])?")
_ARABIC_SUFFIX = re.compile("هما|كما|هم|هن|كم|كن|ها|نا|ني|ه|ك|ي")

LANGUAGES = frozenset([*_PRONOUNS, "he", "ar"])


@lru_cache(maxsize=1 << 16)
def hosts(word: str, language: str) -> tuple[Host, ...]:
    """What a folded word may be without its clitics."""
    if language == "he":
        return tuple(_hebrew(word))
    if language == "ar":
        return tuple(_arabic(word))
    found = tuple(_without_pronouns(word, language))
    # "tomate" is a word of its own, but "considerarse" is listed only because the verb is often reflexive.
    if found and is_known(word, language) and not any(map(_REFLEXIVE.search, (word, lemmatise(word, language)))):
        return ()
    return found


def _without_pronouns(word: str, language: str) -> Iterator[Host]:
    for _ in range(3):
        pronoun = _PRONOUNS[language].search(word, 2)
        if not pronoun:
            return
        word = word[: pronoun.start()]
        yield Host(word.translate(_STRESS), "v")  # a longer word is written with an accent
        yield Host(word, "v")
        if language == "it" and word.endswith("r"):  # the infinitive has lost its end
            yield from (Host(word + "e", "v"), Host(word + "re", "v"))
        elif language == "it" and word[-1] == pronoun[0][0]:  # "dammi"
            yield Host(word[:-1], "v")
        elif word.endswith("mo"):  # "vámonos"
            yield Host(word.translate(_STRESS) + "s", "v")


def _without_prefixes(word: str, prefix: re.Pattern[str]) -> list[str]:
    return [word[size:] for size in range(min(5, len(word) - 1)) if prefix.fullmatch(word, 0, size)]


def _without_suffixes(word: str, suffix: re.Pattern[str]) -> list[str]:
    return [word[:size] for size in range(max(2, len(word) - 3), len(word)) if suffix.fullmatch(word, size)]


def _hebrew(word: str) -> Iterator[Host]:
    for rest in _without_prefixes(word, _HEBREW_PREFIX):
        if rest.startswith("וו") and rest != word:  # the letter is doubled after a prefix
            rest = rest[1:]
        yield Host(rest)
        if rest.endswith("ת"):  # the construct state and the plural of a feminine noun
            yield from (Host(rest[:-1] + "ה", "n"), Host(rest.removesuffix("ות") + "ה", "n"))
        for stem in _without_suffixes(rest, _HEBREW_SUFFIX):
            yield Host(stem[:-1] + stem[-1].translate(_FINAL_LETTERS), "n")
            if stem.endswith("ת"):
                yield Host(stem[:-1] + "ה", "n")


def _arabic(word: str) -> Iterator[Host]:
    for rest in _without_prefixes(word, _ARABIC_PREFIX):
        yield Host(rest)
        for stem in _without_suffixes(rest, _ARABIC_SUFFIX):
            yield Host(stem)
            if stem.endswith("ت"):  # the feminine ending opens before a pronoun
                yield Host(stem[:-1] + "ة", "na")
