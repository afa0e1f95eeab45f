"""Joining two lines of a paragraph, which may have broken a word between them."""

import re

from wsd_tui.text.spelling import UNSPACED, is_known, word_set

_BROKEN = re.compile(r"([^\W\d_]+)[-‐]$")
_REST = re.compile(r"[^\W\d_]+")
_CONJUNCTIONS = word_set("and or und oder bzw sowie og och eller")
_NO_SPACE = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uff65]{{2}}")


def line_end(line: str, following: str, language: str) -> str:
    """A line as it stands before the next one in running text: with a space, a hyphen or neither at its end."""
    if line[-1].isascii() and line[-1] != "-":
        return line + " "
    if line.endswith("\xad"):
        return line[:-1]
    if not line.endswith(("-", "‐")):
        return line if _NO_SPACE.match(line[-1:] + following[:1]) else line + " "
    broken, rest = _BROKEN.search(line[-60:]), _REST.match(following)
    if not broken or not rest:
        return line if line[-2:-1].isalnum() else line + " "
    start, end = broken[1], rest[0]
    if end in _CONJUNCTIONS and not is_known(start + end, language):  # "pre- and post-war"
        return line + " "
    return line if _is_compound(start, end, language) else line[:-1]


def _is_compound(start: str, end: str, language: str) -> bool:
    """Whether a hyphen between these belongs to the word, as in "well-known"."""
    if start.isupper() != end.isupper() or end.istitle():  # "US-based", "Anglo-Saxon"
        return len(start) > 1 or not is_known(start + end, language)
    if is_known(f"{start}-{end}", language):
        return True
    if is_known(start + end, language) or (language == "de" and start.istitle()):
        return False
    return is_known(start, language) and is_known(end, language)
