"""Sense inventories and relations."""

from typing import Protocol

from wsd_tui.domain import Sense, Word

RELATIONS = ("hypernym", "hyponym", "meronym", "holonym", "synonym", "antonym")


class Lexicon(Protocol):
    """A wordnet. Look-ups ignore letter case, a part of speech of "" means any, and any thread may ask."""

    def senses(self, word: Word) -> list[Sense]:
        """The word's senses in the inventory's order, or [] when it is unknown."""

    def own_name(self, word: Word, name: str) -> str | None:
        """The name of the word's sense that another tool calls `name`, such as huge.s.01."""

    def synset(self, word: Word, name: str) -> str | None:
        """The synset of one of a word's senses: for WordNet its name, such as bank.n.01, and otherwise its id."""

    def base(self, form: str, pos: str) -> Word | None:
        """The inventory's lemma for an inflected word or phrase, with `pos` as it was given."""

    def bases(self, form: str) -> list[Word]:
        """Every word that an inflected word or phrase may be, the commonest lemma first."""

    def related(self, lemma: str, pos: str, relation: str, depth: int) -> list[str]:
        """The lemmas up to `depth` steps along one of RELATIONS from any sense, nearest first."""
