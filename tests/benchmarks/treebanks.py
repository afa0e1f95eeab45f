"""The Universal Dependencies treebanks as raw text, with the place of each noun and verb in it."""

from collections import Counter
from typing import NamedTuple

from common import DATA

from wsd_tui.domain import Word

LANGUAGES = ("en", "de", "es", "fr", "it", "he")


class Use(NamedTuple):
    word: Word
    start: int
    end: int  # of the written word, which may hold a pronoun or a preposition too


class Sentence(NamedTuple):
    text: str
    uses: list[Use]
    auxiliaries: list[Use]


def sentences(language):
    (path,) = (DATA / "treebanks").glob(f"{language}_*.conllu")
    return [_sentence(block) for block in path.read_text("utf-8").split("\n\n") if block.strip()]


def _sentence(block):
    text, covered, span, uses, auxiliaries = "", 0, (0, 0), [], []
    for row in (line.split("\t") for line in block.split("\n") if line[:1].isdigit()):
        first, _, last = row[0].partition("-")
        if "." in first:
            continue
        if int(first) > covered:
            span = len(text), len(text) + len(row[1])
            text += row[1] + ("" if "SpaceAfter=No" in row[9] else " ")
        if last:
            covered = int(last)
        elif row[3] in ("NOUN", "VERB"):
            uses.append(Use(Word(row[2], row[3][0].lower()), *span))
        elif row[3] == "AUX":
            auxiliaries.append(Use(Word(row[2], "v"), *span))
    return Sentence(text.strip(), uses, auxiliaries)


def commonest(treebank, first=0, last=25):
    """The nouns and the verbs of some ranks."""
    counts = Counter(use.word for sentence in treebank for use in sentence.uses if use.word.lemma.isalpha())
    return [word for pos in "nv" for word in [each for each, _ in counts.most_common() if each.pos == pos][first:last]]
