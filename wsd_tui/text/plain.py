"""The analyser that needs no model: tokens, cut much as the Penn Treebank cuts them."""

import re
from collections.abc import Sequence

from wsd_tui.domain import Token
from wsd_tui.text.spelling import CODE_SUFFIX, LETTERS

TOKEN = re.compile(
    rf"""
      [a-z]{{1,6}}(?=n['’]t\b) | n['’]t\b
    | (?<!['’‘])['’](?:s|re|ve|ll|d|m)\b
    | (?:[a-z]\.){{2,}} | (?:mrs?|ms|dr|prof|inc|corp|ltd)\.
    | (?:\d+(?:[.,:]\d+)+ | {LETTERS}) (?:[-‐‑&]{LETTERS} | ['’](?!(?:s|re|ve|ll|d|m)\b){LETTERS})*
      (?:{CODE_SUFFIX})?
    | \.\.+ | --+ | `` | '' | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)


class PlainAnalyser:
    gives: frozenset[str] = frozenset()

    def __init__(self, language: str, argument: str = "") -> None:
        """Every language is cut in the same way."""

    def analyse(self, texts: Sequence[str]) -> list[tuple[Token, ...]]:
        return [tuple([Token(*match.span()) for match in TOKEN.finditer(text)]) for text in texts]
