"""MaJo's six feature classes, on spaCy's parses and on treebank analyses."""

import re

import pytest
from analysers import PLAIN, spacy_model

from wsd_tui import plugins
from wsd_tui.domain import Item, Token, WsdError
from wsd_tui.features.base import Context, make_feature
from wsd_tui.features.majo import majo_features
from wsd_tui.features.syntax import FUNCTIONS

EVERY_FUNCTION = f"functions:functions={'+'.join(FUNCTIONS)}"


class Lexicon:
    def related(self, lemma, pos, relation, depth):
        chain = {("firm", "n"): ["business", "group"], ("plan", "n"): ["idea"], ("bold", "a"): ["brave"]}
        return chain.get((lemma, pos), [])[:depth]


def context(text, targets, tokens):
    indices = tuple(i for i, token in enumerate(tokens) if text[token.start : token.end] in targets.split())
    spans = tuple((tokens[i].start, tokens[i].end) for i in indices)
    return Context(Item(text, spans, targets), tokens, indices, lexicon=Lexicon())


def analysed(text, targets, analyser=PLAIN):
    return context(text, targets, analyser.analyse([text])[0])


def treebank(rows, targets):
    """From "word/tag/pos/head/dep/phrase+phrase" for each token."""
    cells = [row.split("/") for row in rows.split()]
    text = " ".join(cell[0] for cell in cells)
    tokens = tuple(
        Token(*match.span(), "", tag, pos, int(head), dep, tuple(filter(None, phrases.split("+"))))
        for match, (_, tag, pos, head, dep, phrases) in zip(re.finditer(r"\S+", text), cells, strict=True)
    )
    return context(text, targets, tokens)


def features(spec, where):
    return set(make_feature(spec).extract(where))


@pytest.fixture
def english():
    return analysed("The firm has given the bold plan up in May to save money.", "given up", spacy_model("en"))


@pytest.fixture
def german():
    text = "Der Chef hat dem alten Mann mit einer Klage gedroht, um ihn zu ärgern."
    return analysed(text, "gedroht", spacy_model("de"))


def test_words_are_counted_from_each_part_of_the_target():
    where = analysed("Well, She gave a very bold plan up, at last.", "gave up")
    assert features("words:window=1", where) == {"she", "a", "plan", "at"}
    assert features("words:window=1,places=true", where) == {"-1=she", "between=a", "between=plan", "+1=at"}


def test_tags_with_and_without_punctuation(german):
    assert features("tags:window=1", german) == {"-1=NN", "0=VVPP", "+1=KOUI"}
    assert features("tags:window=1,punctuation=true,grain=coarse", german) == {"-1=NOUN", "0=VERB", "+1=PUNCT"}


def test_english_functions(english):
    assert features(EVERY_FUNCTION, english) == {
        "root=given",
        "subject=firm",
        "auxiliary=has",
        "object=plan",
        "particle=up",
        "prepositional-phrase=in",
        "prepositional-phrase=may",
        "prepositional-object=may",
    }
    assert features("functions:functions=subject+object,show=tags", english) == {"subject/NN", "object/NN"}


def test_german_functions_reach_the_subject_of_the_auxiliary(german):
    assert features(EVERY_FUNCTION, german) == {
        "root=hat",
        "head=hat",
        "auxiliary=hat",
        "subject=chef",
        "dative=mann",
        "prepositional-object=mit",
        "prepositional-object=klage",
    }


def test_a_noun_has_its_attributes_and_the_functions_of_its_clause():
    where = analysed("Der Chef kauft die alte Bank.", "Bank", spacy_model("de"))
    expected = {"root=kauft", "head=kauft", "attribute=alte", "subject=chef"}
    assert features(EVERY_FUNCTION, where) == expected


def test_universal_dependencies():
    where = treebank(
        "Ihm/PPER/PRON/4/obl:arg/ wird/VAFIN/AUX/4/aux:pass/ mit/APPR/ADP/3/case/ Haft/NN/NOUN/4/obl/"
        " gedroht/VVPP/VERB/-1/root/",
        "gedroht",
    )
    expected = {"dative=ihm", "auxiliary=wird", "prepositional-phrase=mit", "prepositional-phrase=haft"}
    assert features(EVERY_FUNCTION, where) == expected | {"root=gedroht"}
    assert features("phrases:categories=PP", where) == {"PP=mit", "PP=haft"}


def test_phrases_from_subtrees(english, german):
    assert features("phrases:categories=PP", english) == {"PP=in", "PP=may"}
    assert features("phrases:categories=VZ", english) == {"VZ=to", "VZ=save"}
    assert features("phrases:categories=VZ,show=tags", german) == {"VZ/PTKZU", "VZ/VVINF"}
    assert "NP=chef" in features("phrases:categories=NP", german)
    assert "VP=chef" not in features("phrases:categories=VP", german)


def test_a_treebank_s_own_constituents_win():
    where = treebank("Es/PPER//1/SB/S droht/VVFIN//-1//S zu/PTKZU//3/PM/VZ+S regnen/VVINF//1/OC/VZ+S", "droht")
    assert features("phrases:categories=VZ+NP", where) == {"VZ=zu", "VZ=regnen"}
    assert features("functions", where) == {"subject=es"}


def test_a_tree_with_a_cycle_ends():
    where = treebank("a/NN/NOUN/1/nsubj/ b/NN/NOUN/0/dep/ c/NN/NOUN/9/dep/", "b")
    assert features("functions", where) == {"subject=a"}
    assert features("phrases", where) == {"NP=a", "NP=b", "NP=c"}


def test_relations(english):
    assert features("relations:depth=1", english) == {"hypernym=business", "hypernym=idea"}
    assert features("relations:relations=synonym,tags=JJ", english) == {"synonym=brave"}
    expected = {"subject hypernym=business", "subject hypernym=group"}
    assert features("function-relations:functions=subject", english) == expected


@pytest.mark.parametrize("name", ["words", "tags", "functions", "phrases", "relations", "function-relations"])
def test_every_variant_is_a_distinct_setting(name):
    variants = plugins.load("features", name).variants
    assert len({make_feature(f"{name}:{variant}") for variant in variants}) == len(variants)


@pytest.mark.parametrize(
    ("spec", "hint"),
    [
        ("functions:functions=subjct", "subject, object"),
        ("phrases:categories=XP", "NP, VP"),
        ("function-relations:relations=cousin", "hypernym"),
        ("words:window=0", ">= 1"),
    ],
)
def test_a_wrong_parameter_is_refused(spec, hint):
    with pytest.raises(WsdError, match=hint):
        make_feature(spec)


@pytest.mark.parametrize(("gives", "count"), [((), 1), (("tags",), 2), (("tags", "parse"), 4)])
def test_the_tuned_set_asks_for_no_more_than_the_analyser_gives(gives, count):
    specs = majo_features(frozenset(gives))
    assert len(specs) == count
    assert all(make_feature(spec).needs <= set(gives) for spec in specs)
