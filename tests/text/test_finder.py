"""Word forms, and finding them in text."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_tui.domain import Item, Passage, Token, Word
from wsd_tui.text.finder import Finder, could_be, form_of, locate
from wsd_tui.text.forms import forms_of

BANK, TO_BANK = Word("bank", "n"), Word("bank", "v")


@pytest.mark.parametrize(
    ("language", "word", "forms", "others"),
    [
        ("en", "interest.n", "interest interests", "interesting interested"),
        ("en", "bank", "banks banked banking", "banker"),
        ("en", "hard", "harder hardest", "hardly"),
        ("en", "leave.v", "left leaving leaves", "leaved"),
        ("en", "hop.v", "hopped hopping", "hoped hoping"),
        ("en", "sing.v", "sang sung", "singed"),
        ("en", "undertake.v", "undertook undertaken", "took"),
        ("en", "die.v", "dying died", "dice"),
        ("en", "half.n", "halves", "halved"),
        ("en", "crisis.n", "crises", "critical"),
        ("en", "good.a", "better best", "goods"),
        ("de", "Engpaß.n", "engpass engpässe engpasses", "eng"),
        ("de", "Schlag.n", "schläge schlägen", "schläger"),
        ("de", "Steuer.n", "steuern", "steuert"),
        ("de", "Schloss.n", "schlösser", "schlosser"),
        ("de", "Angestellter.n", "angestellte angestellten", "angestellt"),
        ("de", "umbringen.v", "umgebracht umzubringen umbrachte", "bringt"),
        ("de", "anerkennen.v", "anerkannt anzuerkennen", "angeerkannt"),
        ("de", "übersetzen.v", "übersetzt übergesetzt", "setzt"),
        ("de", "antworten.v", "geantwortet antwortete", "angetwortet"),
        ("de", "bekanntgeben.v", "bekanntgab bekanntgegeben", "gab"),
        ("de", "meinen.v", "meinte gemeint", "mein"),
        ("de", "sein.v", "ist war wäre gewesen", "seit"),
        ("de", "dunkel.a", "dunkle dunkelsten", "dunkl"),
        ("fr", "cheval.n", "chevaux", "cheveux"),
        ("xx", "Tak.n", "tak", "taks"),
    ],
)
def test_forms(language, word, forms, others):
    found = forms_of(Word.parse(word), language)
    assert found >= set(forms.split())
    assert found.isdisjoint(others.split())


def unmarked(marked):
    """The text without its [brackets], and the spans that they marked."""
    matches = enumerate(re.finditer(r"\[.*?\]", marked))
    return re.sub(r"[][]", "", marked), tuple((m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in matches)


@pytest.mark.parametrize(
    ("language", "word", "marked"),
    [
        ("en", "bank.n", "😀 The [BANK]’s embankment"),
        ("en", "bank.n", "a [bank]-owned firm"),
        ("en", "bank.n", "the _[ban\xadks]_"),
        ("en", "win.v", "They won’t play."),
        ("en", "C++", "C, C# and [c++]."),
        ("en", "C", "C++ and [C]."),
        ("en", "AC/DC", "AC or DC? [AC/DC]!"),
        ("en", "interest rate.n", "[interest\xa0rates] and interest, rates"),
        ("en", "interest rate.n", "an [interest-rate] swap"),
        ("en", "mother-in-law.n", "two [mothers-in-law]"),
        ("en", "make up one's mind.v", "She [made up her mind]."),
        ("en", "rock 'n' roll", "[Rock ’n’ roll]"),
        ("en", "give up.v", "She [gave] the plan [up]."),
        ("en", "give up.v", "She [gave up] and stood up."),
        ("en", "give up.v", "She gave a talk and stood up."),
        ("en", "take on.v", "We [took] him [on]."),
        ("en", "take on.v", "We took the train on Monday."),
        ("en", "take into account.v", "[Taking] the cost [into account]"),
        ("de", "Bank.n", "Die [Ba\u0308nke] im Park"),
        ("de", "Engpass.n", "ein Liefer-[Engpaß]"),
        ("de", "umbringen.v", "Er [bringt] den Mann, der ihn verriet, [um]."),
        ("de", "umbringen.v", "Er bringt Gift und [bringt] ihn [um]."),
        ("de", "umbringen.v", "Er bringt das Brot um acht."),
        ("de", "umbringen.v", "Er bringt Geld, um zu helfen."),
        ("de", "umbringen.v", "Sie bringt Brot, und er dreht sich um."),
        ("de", "anfangen.v", "Sie [fing] am 3. Mai [an] zu lernen."),
        ("de", "sich erinnern.v", "Ich [erinnere] [mich] gut."),
        ("de", "sich erinnern.v", "Das erinnert an Rom."),
        ("de", "ins Wasser fallen.v", "Das Fest [fiel] leider [ins] [Wasser]."),
        ("de", "in Wasser fallen", "[Ins] kalte [Wasser] ist er [gefallen]."),
        ("de", "den Atem anhalten.v", "Sie [hielt] den [Atem] [an]."),
        ("de", "über Bord werfen.v", "Er ging über Bord. Wir werfen den Ball."),
        ("de", "schwarzes Loch.n", "in [schwarzen Löchern]"),
    ],
)
def test_locating(language, word, marked):
    text, spans = unmarked(marked)
    assert locate(Word.parse(word), text, language) == ([spans] if spans else [])


class Tagger:
    """Calls a word a verb after "to", a noun after "the" and an adjective elsewhere."""

    gives = frozenset({"tags"})

    def __init__(self):
        self.seen = []

    def analyse(self, texts):
        self.seen += texts
        return [tuple(self.tokens(text)) for text in texts]

    def tokens(self, text):
        pos = "ADJ"
        for match in re.finditer(r"\S+", text):
            yield Token(*match.span(), pos=pos)
            pos = {"to": "VERB", "the": "NOUN"}.get(match[0], "ADJ")


def found(words, *texts, language="en", **options):
    items = Finder(words, language, **options).find(map(Passage, texts))
    return [(item.form, str(item.word)) for item in items]


def test_one_part_of_speech_ignores_the_tagger_unless_asked():
    tagger = Tagger()
    assert len(found([BANK], "to bank the bank", analyser=tagger)) == 2
    assert tagger.seen == []
    assert len(found([BANK], "no hit", "to bank the bank", analyser=tagger, by_tag=[BANK])) == 1
    assert tagger.seen == ["to bank the bank"]


def test_several_parts_of_speech_give_one_item_a_hit():
    texts = ("banked", "to bank", "the bank", "a bank", "banking")
    tagged = ["bank.v", "bank.v", "bank.n", "bank", "bank.v"]
    assert [word for _, word in found([BANK, TO_BANK], *texts, analyser=Tagger())] == tagged
    assert [word for _, word in found([BANK, TO_BANK], *texts)] == ["bank.v", "bank", "bank", "bank", "bank.v"]


def test_lemmas_that_differ_in_case_get_their_own_hits():
    assert found([BANK, Word("Bank", "n")], "the Banks and the bank") == [("Banks", "Bank.n"), ("bank", "bank.n")]


def test_forms_can_be_removed_and_added():
    word = Word("give up", "v")
    edits = {"added": {word: ["Gaue…UP", " "]}, "removed": {word: ["gave  ... up", "Gives Up"]}}
    texts = ("He gaue it up.", "He gave it up.", "He gave up.", "He gives up.")
    finder = Finder([word], "en", **edits)
    assert [form_of(item) for item in finder.find(map(Passage, texts))] == ["gaue ... up", "gave up"]
    assert finder.forms(word) ^ forms_of(word, "en") == {"gaue ... up", "gave ... up", "gives up"}


def test_finding_streams_and_carries_the_passage_over():
    def passages():
        yield Passage("a bank", "before", "after", "file:1", (Token(0, 1), Token(2, 6)), {"year": 1990})
        raise AssertionError("read too far")

    item = next(Finder([BANK], "en").find(passages()))
    tokens = (Token(0, 1), Token(2, 6))
    assert item == Item("a bank", ((2, 6),), "bank", "n", "", "before", "after", "file:1", tokens, {"year": 1990}, True)


@given(st.lists(st.sampled_from(["bank", "BANKS", "😀", "İ", "ß", "e\u0301", "\r\n", "banker", "-", "ﬁ"])))
def test_every_use_is_found_at_its_own_offsets(words):
    text = " ".join(words)
    uses = [text[start:end] for ((start, end),) in locate(BANK, text, "en")]
    assert uses == [word for word in words if word in ("bank", "BANKS")]


@given(st.text(max_size=12) | st.text("aen -.'+", max_size=12), st.sampled_from(["", *"nvar"]))
@pytest.mark.parametrize("language", ["en", "de"])
def test_any_lemma_gives_spans_in_order(language, lemma, pos):
    for spans in locate(Word(lemma, pos), f"{lemma} {lemma}", language):
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("language", "word", "marked", "expected"),
    [
        ("en", "bank.n", "😀 the b[ank ]closed", False),
        ("en", "bank.n", "😀😀 the ba[nk c]losed", False),
        ("en", "bank.n", "the [ban]k", False),
        ("en", "bank.n", "the [tank]", False),
        ("en", "bank.n", "the bank[,] too", False),
        ("en", "bank.n", "the river[bank]", True),
        ("en", "bank.n", "the [riverbanks]", True),
        ("en", "go.v", "she [went]", True),
        ("en", "foot.n", "ten [ft.]", True),
        ("en", "percent.n", "ten [%]", True),
        ("en", "colour.n", "the [color]", True),
        ("de", "Rezeption.n", "die [Reception]", True),
        ("de", "Tür.n", "die [Thür]", True),
        ("de", "umbringen.v", "er [bringt] ihn [um]", True),
        ("de", "über Bord werfen.v", "ü[ber ]B[ord ]werfen", False),
    ],
)
def test_could_be(language, word, marked, expected):
    word = Word.parse(word)
    assert could_be(word, Item(*unmarked(marked), word.lemma), language) is expected


@pytest.mark.parametrize(
    ("corpus", "language", "recall"),
    [("four-words", "en", 0.99), ("finance", "en", 0.99), ("german-words", "de", 0.95), ("german-idioms", "de", 0.98)],
)
def test_the_pools_are_accepted_and_found(shared, corpus, language, recall):
    rows = [json.loads(line) for line in (shared / corpus / "pool.jsonl").read_bytes().splitlines()]
    items = [Item(row["text"], tuple(map(tuple, row["spans"])), row["lemma"], row["pos"]) for row in rows]
    assert all(could_be(item.word, item, language) for item in items)
    assert sum(item.spans in locate(item.word, item.text, language) for item in items) >= recall * len(items)
