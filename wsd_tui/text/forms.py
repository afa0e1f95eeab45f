"""The forms of a word: by rule in English and German, from simplemma's dictionaries elsewhere."""

import re
from functools import lru_cache
from itertools import product

from wsd_tui.domain import Item, Word
from wsd_tui.text import english, german
from wsd_tui.text.paradigms import paradigms_of
from wsd_tui.text.patterns import GAP, Pattern
from wsd_tui.text.spelling import fold, in_capitals, tidy


@lru_cache(maxsize=4096)
def patterns_of(word: Word, language: str) -> list[Pattern]:
    words = fold(word.lemma, language).split()
    if not words:
        return []
    if in_capitals(word.lemma):
        lemma = " ".join(words)
        return [Pattern({lemma, lemma + "s", *([lemma + "es"] if lemma.endswith(("s", "x")) else [])})]
    if language == "en":
        return english.patterns(" ".join(words), word.pos)
    if language == "de":
        return german.patterns(" ".join(words), word.pos, [w[0].isupper() for w in word.lemma.split()])
    # The first two words inflect, which covers a verb or a noun with its adjective and bounds the product.
    paradigms = paradigms_of(language)
    choices = [paradigms.forms(words[0], word.pos), *(paradigms.forms(second, "") for second in words[1:2])]
    return [Pattern({" ".join([*choice, *words[2:]]) for choice in product(*choices)})]


def forms_of(word: Word, language: str) -> set[str]:
    """The forms of a word as `form_of` spells them, with " ... " where other words stand between its parts.

    Rules also make forms that nobody writes. Those cost nothing, whereas a missing form loses uses unseen.
    """
    forms = {form for pattern in patterns_of(word, language) for form in pattern.written()}
    if in_capitals(word.lemma):
        return {word.lemma + form.removeprefix(fold(word.lemma, language)) for form in forms}
    return forms


def is_acronym(form: str) -> bool:
    """True of "IT" and of "CIs"."""
    return in_capitals(re.sub("e?s$", "", form))


@lru_cache(maxsize=1 << 16)
def typed_form(form: str) -> str:
    """A form as a person typed it, in the spelling of `form_of`."""
    pieces = [" ".join(piece.split()) for piece in re.split(r"\.\.\.|…", tidy(form))]
    joined = GAP.join(filter(None, pieces))
    return joined if is_acronym(joined) else fold(joined)


def form_of(item: Item) -> str:
    """The form under which a hit is counted, removed or added: "banks", "gave up", "gave ... up".

    It is in lower case, except for capitals that stand out from their sentence: "IT" is not "it".
    """
    (start, previous), *others = item.spans
    written = item.text[start:previous]
    for start, end in others:
        between = item.text[previous:start]
        written += (GAP if between.strip() else between) + item.text[start:end]
        previous = end
    if written.islower():
        return typed_form(written)
    if item.text.isupper() and not in_capitals(item.lemma):
        written = written.lower()
    if "ı" in item.lemma and written.istitle():
        written = fold(written, "tr")
    return typed_form(written)
