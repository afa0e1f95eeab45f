"""Penn Treebank tags from NLTK's averaged perceptron."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import msgspec

from wsd_tui.domain import Token, WsdError
from wsd_tui.resources import installation, nltk_packages
from wsd_tui.text.plain import TOKEN
from wsd_tui.text.spelling import lemmatise, tidy

_PENN_TAGS = {
    "NOUN": "NN NNS",
    "PROPN": "NNP NNPS",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "AUX": "MD",
    "ADJ": "JJ JJR JJS",
    "ADV": "RB RBR RBS WRB",
    "ADP": "IN RP",
    "DET": "DT PDT WDT",
    "PRON": "PRP PRP$ WP WP$ EX",
    "CCONJ": "CC",
    "NUM": "CD",
    "PART": "TO POS",
    "INTJ": "UH",
    "SYM": "$ # SYM",
    "PUNCT": ". , : ( ) `` ''",
}
_COARSE = {tag: coarse for coarse, tags in _PENN_TAGS.items() for tag in tags.split()}
_TREEBANK_SPELLING = {"“": "``", "”": "''", '"': "''", "‘": "`", "—": "--", "–": "--", "…": "..."}


class NltkAnalyser:
    gives = frozenset({"tags"})

    def __init__(self, language: str, argument: str = "") -> None:
        if language != "en":
            raise WsdError(f"the nltk analyser tags English only; for '{language}' use plain or spacy:MODEL")

    @cached_property
    def _tagger(self) -> Any:
        """It is handed its data, since NLTK's loader refuses many of the places where that may lie."""
        from nltk.tag.perceptron import PerceptronTagger

        place = installation.obtain("tagger")
        files = nltk_packages.read("tagger", place)
        tagger = PerceptronTagger(load=False)
        try:
            parts = [files[f"averaged_perceptron_tagger_eng.{part}.json"] for part in ("weights", "tagdict", "classes")]
            tagger.decode_json_params([msgspec.json.decode(part) for part in parts])
        except msgspec.DecodeError as error:
            raise WsdError(f"{place}: damaged tagger ({error}); delete it and run `wsd-tui setup`") from None
        return tagger

    def analyse(self, texts: Sequence[str]) -> list[tuple[Token, ...]]:
        return [self._tokens(text) for text in texts]

    def _tokens(self, text: str) -> tuple[Token, ...]:
        matches = list(TOKEN.finditer(text))
        words = ["``" if m[0] == '"' and text[m.end() : m.end() + 1].isalnum() else tidy(m[0]) for m in matches]
        tags = [tag for _, tag in self._tagger.tag([_TREEBANK_SPELLING.get(word) or word or "-" for word in words])]
        return tuple(
            Token(match.start(), match.end(), lemmatise(match[0], "en"), tag, _COARSE.get(tag, "X"))
            for match, tag in zip(matches, tags, strict=True)
        )
