"""The forms of a word: by rule in English and German, from simplemma's dictionaries elsewhere."""

from collections import defaultdict
from functools import cache, lru_cache
from itertools import product

from wsd_tui.domain import Word
from wsd_tui.text import english, german
from wsd_tui.text.patterns import Pattern
from wsd_tui.text.spelling import fold, has_lemmatiser


@cache
def _listed_forms(language: str) -> dict[str, list[str]]:
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

    forms = defaultdict(list)
    if has_lemmatiser(language):
        for form, lemma in DEFAULT_DICTIONARY_FACTORY.get_dictionary(language).items():
            forms[fold(lemma)].append(form)
    return dict(forms)


@lru_cache(maxsize=4096)
def patterns_of(word: Word, language: str) -> list[Pattern]:
    words = fold(word.lemma).split()
    if not words:
        return []
    if language == "en":
        return english.patterns(" ".join(words), word.pos)
    if language == "de":
        return german.patterns(" ".join(words), word.pos, [w[0].isupper() for w in word.lemma.split()])
    # The first two words inflect, which covers a verb or a noun with its adjective and bounds the product.
    choices = [{w, *map(fold, _listed_forms(language).get(w, ()))} for w in words[:2]]
    return [Pattern({" ".join([*choice, *words[2:]]) for choice in product(*choices)})]


def forms_of(word: Word, language: str) -> set[str]:
    """The folded forms of a word, with " ... " where other words stand between its parts.

    Rules also make forms that nobody writes. Those cost nothing, whereas a missing form loses uses unseen.
    """
    return {form for pattern in patterns_of(word, language) for form in pattern.written()}
