"""Analysers cut sentences into tokens and may add tags and a parse."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

from wsd_tui import plugins
from wsd_tui.domain import Token, part_of_speech


class Analyser(Protocol):
    """Made as `Class(language, argument)`, where the argument is what follows the colon in "spacy:MODEL".

    Making one is cheap: a model is loaded by the first call of `analyse`.
    """

    gives: frozenset[str]  # of "tags" and "parse"

    def analyse(self, texts: Sequence[str]) -> list[tuple[Token, ...]]:
        """The tokens of each text, with offsets into the text exactly as given."""


@cache
def load_analyser(spec: str, language: str) -> Analyser:
    name, _, argument = spec.partition(":")
    analyser: Analyser = plugins.load("analysers", name)(language, argument)
    return analyser


def given_by(tokens: Sequence[Token]) -> frozenset[str]:
    """What a ready analysis holds, in the terms of `Analyser.gives`."""
    if not tokens:
        return frozenset()
    held = {"tags": any(t.tag or t.pos for t in tokens), "parse": any(t.dep for t in tokens)}
    return frozenset(name for name, present in held.items() if present)


def word_class(token: Token) -> str:
    """n, v, a or r; "" for any other part of speech, and without tags."""
    # German adjectives that are used as adverbs have the coarse tag ADV, but an adjective's senses.
    return part_of_speech(token.tag) or part_of_speech(token.pos) or ""
