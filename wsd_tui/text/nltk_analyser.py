"""Penn Treebank tags from NLTK's averaged perceptron.

Its weights are applied as one matrix, which gives NLTK's tags without NLTK's slow import and inner loop.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from wsd_tui.domain import Token, WsdError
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


def _shape(word: str) -> str:
    if "-" in word and word[0] != "-":
        return "!HYPHEN"
    if word[:1].isdigit():
        return "!YEAR" if word.isdigit() and len(word) == 4 else "!DIGITS"
    return word.lower()


class Perceptron:
    def __init__(self, folder: Path) -> None:
        import numpy as np

        def read(part: str) -> bytes:
            return (folder / f"averaged_perceptron_tagger_eng.{part}.json").read_bytes()

        try:
            weights = msgspec.json.decode(read("weights"), type=dict[str, dict[str, float]])
            self._unambiguous = msgspec.json.decode(read("tagdict"), type=dict[str, str])
            # NLTK gives a tie to the last tag of the alphabet, argmax to the first column.
            self._tags = sorted(msgspec.json.decode(read("classes"), type=list[str]), reverse=True)
        except (OSError, msgspec.DecodeError) as error:
            raise WsdError(f"{folder}: damaged tagger ({error}); delete it and run `wsd-tui setup`") from None
        column = {tag: index for index, tag in enumerate(self._tags)}
        self._row = {feature: index for index, feature in enumerate(weights)}
        self._matrix = np.zeros((len(weights), len(column)))
        rows = np.repeat(np.arange(len(weights)), [len(row) for row in weights.values()])
        columns = [column[tag] for row in weights.values() for tag in row]
        self._matrix[rows, columns] = [weight for row in weights.values() for weight in row.values()]

    def tag(self, words: Sequence[str]) -> list[str]:
        shapes = ["-START-", "-START2-", *map(_shape, words), "-END-", "-END2-"]
        tags = ["-START2-", "-START-"]
        for index, word in enumerate(words):
            tag = self._unambiguous.get(word)
            if tag is None:
                far_left, left, own, right, far_right = shapes[index : index + 5]
                features = (
                    "bias",
                    f"i suffix {word[-3:]}",
                    f"i pref1 {word[:1]}",
                    f"i-1 tag {tags[-1]}",
                    f"i-2 tag {tags[-2]}",
                    f"i tag+i-2 tag {tags[-1]} {tags[-2]}",
                    f"i word {own}",
                    f"i-1 tag+i word {tags[-1]} {own}",
                    f"i-1 word {left}",
                    f"i-1 suffix {left[-3:]}",
                    f"i-2 word {far_left}",
                    f"i+1 word {right}",
                    f"i+1 suffix {right[-3:]}",
                    f"i+2 word {far_right}",
                )
                rows = [row for row in map(self._row.get, features) if row is not None]
                tag = self._tags[self._matrix.take(rows, 0).sum(0).argmax()]
            tags.append(tag)
        return tags[2:]


class NltkAnalyser:
    gives = frozenset({"tags"})

    def __init__(self, language: str, argument: str = "") -> None:
        if language != "en":
            raise WsdError(f"the nltk analyser tags English only; for '{language}' use plain or spacy:MODEL")

    @cached_property
    def _perceptron(self) -> Perceptron:
        from wsd_tui.resources import tagger_folder

        return Perceptron(tagger_folder())

    def analyse(self, texts: Sequence[str]) -> list[tuple[Token, ...]]:
        return [self._tokens(text) for text in texts]

    def _tokens(self, text: str) -> tuple[Token, ...]:
        matches = list(TOKEN.finditer(text))
        words = ["``" if m[0] == '"' and text[m.end() : m.end() + 1].isalnum() else tidy(m[0]) for m in matches]
        tags = self._perceptron.tag([_TREEBANK_SPELLING.get(word, word) for word in words])
        return tuple(
            Token(match.start(), match.end(), lemmatise(match[0], "en"), tag, _COARSE.get(tag, "X"))
            for match, tag in zip(matches, tags, strict=True)
        )
