"""What counts as a word, and as the same spelling."""

import re
import unicodedata
from functools import lru_cache

from wsd_tui.text.languages import dictionary_of

# Chinese, Japanese, Thai, Lao, Khmer and Burmese put no spaces between words, so each letter stands for itself.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
UNSPACED += "\U00020000-\U0003ffff"
_ALONE = UNSPACED + "¹²³⁰⁴-⁹"  # a raised digit is no part of "km²", nor of a word with a footnote
# Python's \w leaves out combining marks and the soft hyphen, which belong to their word.
_MARKS = "\xad" + "".join(c for c in map(chr, range(0x300, 0x2100)) if unicodedata.category(c)[0] == "M")
LETTERS = rf"[^\W_{_ALONE}]+(?:[{_MARKS}]+[^\W_{_ALONE}]*)*"
CODE_SUFFIX = r"\+\+|\#(?!\w)"  # C++, C#

# Targets are matched on units: words, parts of hyphenated words, and single symbols. "'t" stays with its
# word, or "won't" would be a use of "win".
_UNIT_SHAPE = rf"(%s(?:{CODE_SUFFIX}|['’][tT]\b)?|%s[^\w\s\-‐‑]|(?<!\w)[-‐‑]|[-‐‑](?!\w))"
_UNIT = re.compile(_UNIT_SHAPE % (LETTERS, f"[{_ALONE}]|"))
_ASCII_UNIT = re.compile(_UNIT_SHAPE % ("[a-z0-9]+", ""), re.ASCII)  # the same, and much quicker

_DOTLESS = ("tr", "az")  # languages in which the small letter of I is ı
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u0652\u0670]")  # Hebrew and Arabic


def tidy(text: str) -> str:
    """The text with composed accents, straight apostrophes and no soft hyphens."""
    if text.isascii():
        return text
    # Old German prints write the umlaut as a small e above the vowel.
    text = text.replace("’", "'").replace("\xad", "").replace("\u0364", "\u0308")
    return unicodedata.normalize("NFC", text)


def fold(text: str, language: str = "") -> str:
    """The spelling under which words are compared: tidy, in lower case, with ss for ß and no vowel points."""
    if language in _DOTLESS:
        text = tidy(text).replace("I", "ı")
    if text.isascii():
        return text.lower()
    return _VOWEL_POINTS.sub("", tidy(text).replace("İ", "i").casefold())


def in_capitals(word: str) -> bool:
    """True of "US" and ".NET". A single capital, as in "C++", says nothing."""
    return word.isupper() and sum(map(str.isupper, word)) > 1


def units(text: str) -> list[str]:
    return (_ASCII_UNIT if text.isascii() else _UNIT).findall(fold(text))


def cut(text: str, language: str = "") -> tuple[list[str], list[str]]:
    """The units, and the pieces of the text: what is before the first unit, that unit, what follows it, and so on."""
    if text.isascii() and language not in _DOTLESS:  # folding moves nothing
        pieces = _ASCII_UNIT.split(text.lower())
        return pieces[1::2], pieces
    pieces = _UNIT.split(text)
    # One call folds them all, since no unit holds a line break.
    return fold("\n".join([*pieces[1::2], ""]), language).split("\n")[:-1], pieces


def shared_start(first: str, second: str) -> int:
    """How many characters two texts begin with alike."""
    differences = (index for index, (ours, theirs) in enumerate(zip(first, second, strict=False)) if ours != theirs)
    return next(differences, min(len(first), len(second)))


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


@lru_cache(maxsize=1 << 16)
def lemmatise(form: str, language: str) -> str:
    """The likeliest lemma of a form, whatever its part of speech."""
    from simplemma import lemmatize

    dictionary = dictionary_of(language)
    return lemmatize(tidy(form), dictionary) if tidy(form) and dictionary else form


def is_known(form: str, language: str) -> bool:
    """Whether the language's dictionary lists a form."""
    import simplemma

    dictionary = dictionary_of(language)
    return bool(form and dictionary and simplemma.is_known(tidy(form), dictionary))
