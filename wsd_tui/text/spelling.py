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
_UNIT = re.compile(rf"({LETTERS}(?:{CODE_SUFFIX}|['’][tT]\b)?|[^\w\s\-‐‑]|(?<!\w)[-‐‑]|[-‐‑](?!\w))")
_ASCII_UNIT = re.compile(_UNIT.pattern.replace(LETTERS, "[a-z0-9]+"), re.ASCII)  # the same, and much quicker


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
    return (_ASCII_UNIT if text.isascii() else _UNIT).findall(fold(text))


def cut(text: str) -> tuple[list[str], list[str]]:
    """The units, and the pieces of the text: what is before the first unit, that unit, what follows it, and so on."""
    if text.isascii():  # folding moves nothing
        pieces = _ASCII_UNIT.split(text.lower())
        return pieces[1::2], pieces
    pieces = _UNIT.split(text)
    # One call folds them all, since no unit holds a line break.
    return fold("\n".join([*pieces[1::2], ""])).split("\n")[:-1], pieces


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
