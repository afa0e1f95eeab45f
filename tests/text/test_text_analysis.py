"""Sentences, analysers and content words."""

import json
import sys

import pytest
from analysers import PLAIN, spacy_model
from hypothesis import given
from hypothesis import strategies as st

from wsd_tui.domain import Passage, Token, Word, WsdError
from wsd_tui.resources import installation, nltk_packages
from wsd_tui.text.analysis import load_analyser
from wsd_tui.text.content import content_items
from wsd_tui.text.finder import Finder
from wsd_tui.text.forms import form_of
from wsd_tui.text.sentences import split

MESSY = "😀  Die Ba\u0308nke\xa0stehen\r\n im Gar\xadten, don’t they?"


@pytest.fixture
def tagger(shared):
    return load_analyser("nltk", "en")


def words(analyser, text):
    return [text[token.start : token.end] for token in analyser.analyse([text])[0]]


def test_sentences_keep_abbreviations_and_lose_outer_space():
    assert split(" Dr. Lee left.  It rained.\n\n", "en") == ["Dr. Lee left.", "It rained."]
    assert split("Sie kam am 3. Mai an. Er nicht.", "de") == ["Sie kam am 3. Mai an.", "Er nicht."]
    assert split(" \n", "xx") == []


def test_plain_cuts_clitics_and_keeps_numbers_and_compounds():
    text = "The U.S. bank’s well-known C++ team can't pay $1,200.50... (O'Neil's)"
    expected = "The U.S. bank ’s well-known C++ team ca n't pay $ 1,200.50 ... ( O'Neil 's )"
    assert words(PLAIN, text) == expected.split()


@given(st.text() | st.text("an't’.- 1\u0308\xad_"))
def test_plain_tokens_hold_every_visible_character_once(text):
    assert "".join(words(PLAIN, text)) == "".join(text.split())


def test_the_matrix_gives_the_tags_that_nltk_gives(shared, tagger):
    from nltk.tag.perceptron import PerceptronTagger

    theirs = PerceptronTagger(load=False)
    files = nltk_packages.read("tagger", installation.obtain("tagger"))
    theirs.decode_json_params(json.loads(files[name]) for name in theirs.param_files("eng"))
    for line in (shared / "finance" / "pool.jsonl").read_bytes().splitlines()[::8]:
        text = " ".join(word for word in json.loads(line)["text"].split() if word.isascii() and word.isalpha())
        sentence = words(tagger, text)
        assert [token.tag for token in tagger.analyse([text])[0]] == [tag for _, tag in theirs.tag(sentence)]


def test_nltk_gives_fine_and_coarse_tags_and_lemmas(tagger):
    tokens = tagger.analyse(["“The banks didn’t lend.”"])[0]
    assert [token.tag for token in tokens] == ["``", "DT", "NNS", "VBD", "RB", "VB", ".", "''"]
    assert (tokens[2].lemma, tokens[2].pos) == ("bank", "NOUN")


@pytest.mark.parametrize(
    ("spec", "language", "remedy"),
    [
        ("nltk", "de", "English only"),
        ("spacy", "en", "spacy:en_core_web_sm"),
        ("stanza", "en", "use one of nltk, plain, spacy"),
        ("spacy:xx_absent_sm", "en", "spacy download xx_absent_sm"),
    ],
)
def test_a_wrong_analyser_is_refused_with_the_remedy(spec, language, remedy):
    if ":" in spec:
        spacy_model("en")
    with pytest.raises(WsdError, match=remedy):
        load_analyser(spec, language).analyse(["Text."])


def test_a_package_that_is_no_model_is_not_imported():
    spacy_model("en")
    with pytest.raises(WsdError, match="neither an installed spaCy model"):
        load_analyser("spacy:this", "en").analyse(["Text."])
    assert "this" not in sys.modules


def test_spacy_offsets_are_those_of_the_text_as_given():
    analyser = spacy_model("de")
    assert "".join(words(analyser, MESSY)) == "".join(MESSY.split())
    empty, tokens = analyser.analyse(["", "Die Ba\u0308nke  stehen dort."])
    assert empty == ()
    assert (tokens[1].lemma, tokens[1].dep, tokens[1].head, tokens[2].head) == ("Bank", "sb", 2, -1)


def test_a_parse_finds_a_far_particle_and_refuses_a_preposition():
    finder = Finder([Word("give up", "v"), Word("run up", "v")], "en", analyser=spacy_model("en"))
    texts = ["She gave the plan that we made up.", "She gave the plan up.", "He ran quickly up the hill."]
    assert [(item.text, form_of(item)) for item in finder.find(map(Passage, texts))] == [(texts[1], "gave ... up")]
    assert len(list(Finder([Word("run up", "v")], "en").find([Passage(texts[2])]))) == 1


KNOWN = {
    "interest rates": "interest rate.n",
    "interest": "interest.n",
    "gave up": "give up.v",
    "rose": "rise.v",
    "live in": "live in.v",
    "in": "inch.n",
    "has": "have.v",
    "umbringen": "umbringen.v",
}


def lookup(form, pos):
    word = Word.parse(KNOWN[form.lower()]) if form.lower() in KNOWN else None
    return Word(word.lemma, pos) if word and pos in ("", word.pos) else None


def content(text, analyser, language="en"):
    return [(form_of(item), str(item.word)) for item in content_items([Passage(text)], analyser, language, lookup)]


def test_content_words_with_tags(tagger):
    assert content("Interest rates rose, and she gave the plans up.", tagger) == [
        ("interest rates", "interest rate.n"),
        ("rose", "rise.v"),
        ("gave ... up", "give up.v"),
        ("plans", "plan.n"),
    ]
    assert content("They will live in Rome, which has been fine.", tagger) == [
        ("live", "live.v"),
        ("rome", "Rome.n"),
        ("fine", "fine.a"),
    ]


def test_a_function_word_s_homograph_counts_when_it_is_tagged_as_a_noun():
    tokens = (Token(0, 4, "will", "NN", "NOUN"), Token(5, 9, "will", "MD", "AUX"))
    items = content_items([Passage("will will", tokens=tokens)], PLAIN, "en", lookup)
    assert [item.spans for item in items] == [((0, 4),)]


def test_content_words_without_tags():
    assert content("It has been 20% of the interest rates in these cities, hasn't it?", PLAIN) == [
        ("interest rates", "interest rate"),
        ("cities", "city"),
    ]


@pytest.mark.parametrize("parsed", [False, True])
def test_german_content_words(parsed):
    analyser = spacy_model("de") if parsed else load_analyser("plain", "de")
    found = content("Er bringt den Grafen um, weil die Waren schlecht waren.", analyser, "de")
    assert [form for form, _ in found] == ["bringt ... um", "grafen", "waren", "schlecht"]
    assert found[0][1] == ("umbringen.v" if parsed else "umbringen")


def test_content_items_stream_and_keep_a_ready_analysis():
    tokens = (Token(0, 4, "rose", "NN", "NOUN"),)

    def passages():
        yield Passage("rose", origin="a.conllu:1", tokens=tokens)
        raise AssertionError("read too far")

    item = next(content_items(passages(), PLAIN, "en", lookup))
    assert (item.word, item.tokens, item.origin) == (Word("rose", "n"), tokens, "a.conllu:1")
