"""Sense inventories and relations."""

from typing import Protocol

from wsd_tui.domain import Progress, Sense, Word, WsdError, quiet

RELATIONS = ("hypernym", "hyponym", "meronym", "holonym", "synonym", "antonym")


class Lexicon(Protocol):
    """A wordnet. Look-ups ignore letter case, a part of speech of "" means any, and any thread may ask."""

    def senses(self, word: Word) -> list[Sense]:
        """The word's senses in the inventory's order, or [] when it is unknown."""

    def own_name(self, word: Word, name: str) -> str | None:
        """The name of the word's sense that another tool calls `name`, such as huge.s.01."""

    def base(self, form: str, pos: str) -> Word | None:
        """The inventory's lemma for an inflected word or phrase, with `pos` as it was given."""

    def related(self, lemma: str, pos: str, relation: str, depth: int) -> list[str]:
        """The lemmas up to `depth` steps along one of RELATIONS from any sense, nearest first."""


_opened: dict[tuple[str, str], Lexicon] = {}


def open_lexicon(spec: str, language: str, progress: Progress = quiet) -> Lexicon:
    """Open "wordnet", "wn:ID_OR_LMF_FILE" or "germanet:FOLDER". The first use indexes it."""
    if (spec, language) not in _opened:
        _opened[spec, language] = _open(spec, language, progress)
    return _opened[spec, language]


def _open(spec: str, language: str, progress: Progress) -> Lexicon:
    from wsd_tui.lexicon import germanet, lmf, princeton
    from wsd_tui.lexicon.network import Network

    if spec == "wordnet":
        return Network(princeton.index(progress), "en")
    kind, _, name = spec.partition(":")
    if kind == "wn" and name:
        return Network(lmf.index(name, language, progress), language)
    if kind == "germanet" and name:
        return Network(germanet.index(name, progress), "de")
    raise WsdError(f"'{spec}' names no lexicon; use wordnet, wn:ID, wn:FILE or germanet:FOLDER")
