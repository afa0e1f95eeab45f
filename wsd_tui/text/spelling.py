"""What counts as a word, and as the same spelling."""

import re
import unicodedata
from functools import cache, lru_cache

# Python's \w leaves out combining marks and the soft hyphen, which belong to their word.
_MARKS = "\xad" + "".join(c for c in map(chr, range(0x300, 0x2100)) if unicodedata.category(c)[0] == "M")
LETTERS = rf"[^\W_]+(?:[{_MARKS}]+[^\W_]*)*"
CODE_SUFFIX = r"\+\+|\#(?!\w)"  # C++, C#

# Targets are matched on units: words, parts of hyphenated words, and single symbols. "'t" stays with its
# word, or "won't" would be a use of "win".
UNIT = re.compile(rf"{LETTERS}(?:{CODE_SUFFIX}|['’][tT]\b)?|[^\w\s\-‐‑]|(?<!\w)[-‐‑]|[-‐‑](?!\w)")
_ASCII_UNIT = re.compile(UNIT.pattern.replace(LETTERS, "[a-z0-9]+"), re.ASCII)  # the same, and much quicker


def tidy(text: str) -> str:
    """The text with composed accents, straight apostrophes and no soft hyphens."""
    if text.isascii():
        return text
    # Old German prints write the umlaut as a small e above the vowel.
    text = text.replace("’", "'").replace("\xad", "").replace("\u0364", "\u0308")
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """The spelling under which words are compared: tidy, in lower case, with ss for ß."""
    return tidy(text).casefold()


def units(text: str) -> list[str]:
    return (_ASCII_UNIT if text.isascii() else UNIT).findall(fold(text))


def spanned_units(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The units, and their places in the text as it is given."""
    if text.isascii():  # folding moves nothing
        matches = list(_ASCII_UNIT.finditer(text.lower()))
        return list(map(re.Match.group, matches)), list(map(re.Match.span, matches))
    matches = list(UNIT.finditer(text))
    return [fold(match[0]) for match in matches], list(map(re.Match.span, matches))


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


@cache
def has_lemmatiser(language: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return language in SUPPORTED_LANGUAGES


@lru_cache(maxsize=1 << 16)
def lemmatise(form: str, language: str) -> str:
    """The likeliest lemma of a form, whatever its part of speech."""
    from simplemma import lemmatize

    return lemmatize(tidy(form), language) if tidy(form) and has_lemmatiser(language) else form
