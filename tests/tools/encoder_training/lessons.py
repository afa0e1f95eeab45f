"""What the encoder learns from: WordNet's synsets, and sentences whose words have a class and perhaps a sense."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from lxml import etree
from nltk.corpus import wordnet

from wsd_tui.domain import Item, digest, quiet
from wsd_tui.features.word_classes import CLASSES as CLASSES
from wsd_tui.lexicon.princeton import unmarked
from wsd_tui.resources import installation, nltk_packages

TAGS = {"NNP": "name", "NP": "name", "NN": "n", "VB": "v", "MD": "v", "JJ": "a", "RB": "r"}


class Token(NamedTuple):
    form: str
    kind: str = ""  # one of CLASSES, where that is known
    keys: tuple[str, ...] = ()  # of its senses


class Sentence(NamedTuple):
    tokens: list[Token]
    origin: str  # a file of SemCor, "example" or "gloss"


def held_out(origin):
    """Whether training leaves this file of SemCor out, so that settings can be chosen on it."""
    return origin.startswith("br-") and int(digest(origin), 16) % 30 == 0


@cache
def synsets():
    return list(wordnet.all_synsets())


@cache
def rows():
    """Each sense key's place in `synsets`."""
    return {unmarked(lemma.key()): row for row, synset in enumerate(synsets()) for lemma in synset.lemmas()}


def proper_keys():
    return {unmarked(lemma.key()) for synset in synsets() for lemma in synset.lemmas() if lemma.name()[0].isupper()}


def pos_of(synset):
    return synset.pos().replace("s", "a")


def spaced(lemma):
    return lemma.name().replace("_", " ")


def definition(synset):
    above = sorted(synset.hypernyms() + synset.instance_hypernyms())
    head = ", ".join(map(spaced, synset.lemmas()[:4]))
    return f"{head}{f' ({spaced(above[0].lemmas()[0])})' if above else ''}: {synset.definition()}"


def neighbours(synset):
    """The synsets that say most about this one, in two groups: those like it, and those about the same thing."""
    alike = [*synset.hypernyms(), *synset.instance_hypernyms(), *synset.similar_tos(), *synset.verb_groups()]
    alike += [*synset.also_sees(), *synset.hyponyms()[:8]]
    linked = [other for lemma in synset.lemmas() for other in lemma.derivationally_related_forms() + lemma.pertainyms()]
    about = [*synset.topic_domains(), *synset.attributes(), *synset.part_holonyms(), *synset.member_holonyms()]
    return alike, list(dict.fromkeys([other.synset() for other in linked] + about))


@cache
def readings(form, lemma):
    """The keys of every sense that the form may have, in any part of speech."""
    form = form.lower().replace(" ", "_")
    lemmas = {lemma, *(base for pos in "nvar" for base in wordnet._morphy(form, pos))}
    return tuple(dict.fromkeys(unmarked(found.key()) for name in sorted(lemmas) for found in wordnet.lemmas(name)))


def semcor():
    files = nltk_packages.read("semcor", installation.obtain("semcor", quiet))
    return [
        Sentence([token for at, word in enumerate(words) for token in _tokens(word, at)], name.removesuffix(".xml"))
        for name, content in sorted(files.items())
        for words in etree.fromstring(content).iter("s")
    ]


def _tokens(word, at):
    form, tag = (word.text or "").replace("_", " ").strip(), word.get("pos", "")
    if word.tag == "punc" or not form:
        return [Token(form.replace("``", '"').replace("''", '"'))]
    if word.get("pn") or tag.startswith(("NNP", "NP")):
        return [Token(part, "name" if part[0].isupper() else "") for part in form.split()]
    keys = (unmarked(f"{word.get('lemma', '').lower()}%{sense}") for sense in word.get("lexsn", "").split(";"))
    keys = tuple(key for key in keys if key in rows())
    kind = pos_of(synsets()[rows()[keys[0]]]) if keys else TAGS.get(tag[:2], "other")
    return [Token(form, "name" if kind == "n" and at > 1 and form.istitle() else kind, keys)]


def examples():
    """WordNet's own examples, where one of the synset's lemmas can be found in them."""
    found = (_marked(synset, text) for synset in synsets() for text in synset.examples())
    return [Sentence(tokens, "example") for tokens in found if tokens]


def _marked(synset, text):
    words, pos = re.findall(r"\w+(?:[-']\w+)*|\S", text), pos_of(synset)
    for lemma in sorted(synset.lemmas(), key=lambda lemma: -len(lemma.name())):
        parts = lemma.name().lower().split("_")
        for at in range(len(words) - len(parts) + 1):
            here = [word.lower() for word in words[at : at + len(parts)]]
            if all(a == b or b in wordnet._morphy(a, pos) for a, b in zip(here, parts, strict=True)):
                target = Token(" ".join(words[at : at + len(parts)]), pos, (unmarked(lemma.key()),))
                return [*map(Token, words[:at]), target, *map(Token, words[at + len(parts) :])]
    return []


def gloss(synset):
    """A definition as a use of its first word."""
    first = synset.lemmas()[0]
    rest = definition(synset).removeprefix(spaced(first))
    return Sentence([Token(spaced(first), "", (unmarked(first.key()),)), *map(Token, rest.split())], "gloss")


def items(sentence):
    """Each token as an item, in a text that is spaced as people write."""
    text, spans = "", []
    for token in sentence.tokens:
        text += "" if not text or re.match(r"[.,;:!?)]|'\w|n't", token.form) else " "
        spans.append((len(text), len(text) + len(token.form)))
        text += token.form
    return [(Item(text, (span,), ""), token) for span, token in zip(spans, sentence.tokens, strict=True) if token.form]


def counts(sentences):
    return Counter(key for sentence in sentences for token in sentence.tokens for key in token.keys)


def abbreviated(token, rng):
    """A noun written as an acronym, of which only the context tells the sense."""
    letters = "".join(part[0] for part in token.form.split())
    letters += "".join(rng.choice(list("acdeilmnprst"), max(0, rng.integers(2, 4) - len(letters))))
    return Token(letters.upper(), "", token.keys)
