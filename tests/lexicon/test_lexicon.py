import gzip
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import absent
from msgspec import msgpack

from wsd_tui.domain import Sense, Word, WsdError
from wsd_tui.lexicon.catalogue import open_lexicon
from wsd_tui.lexicon.groups import resolve_groups
from wsd_tui.lexicon.index import Index
from wsd_tui.lexicon.semcor import SemCor
from wsd_tui.resources import installation

LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="mini" label="Mini" language="de" email="a@example.com" license="MIT" version="1">
<LexicalEntry id="w1"><Lemma partOfSpeech="n" writtenForm="Bank"/>
  <Sense id="bank-1" synset="s1"><SenseRelation relType="antonym" target="lehne-1"/></Sense>
  <Sense id="bank-2" synset="s2"/></LexicalEntry>
<LexicalEntry id="w2"><Lemma partOfSpeech="n" writtenForm="Möbel"/><Form writtenForm="Meubel"/>
  <Sense id="moebel-1" synset="s3"/></LexicalEntry>
<LexicalEntry id="w3"><Lemma partOfSpeech="n" writtenForm="Lehne"/><Sense id="lehne-1" synset="s4"/>
</LexicalEntry>
<Synset id="s1" ili="" partOfSpeech="n"><Definition>langer Sitz</Definition>
  <SynsetRelation relType="hypernym" target="s3"/><SynsetRelation relType="mero_part" target="s4"/>
  <Example>Die Bank ist nass.</Example></Synset>
<Synset id="s2" ili="" partOfSpeech="n"><Definition>Geldhaus</Definition></Synset>
<Synset id="s3" ili="" partOfSpeech="n"><SynsetRelation relType="hyponym" target="s1"/></Synset>
<Synset id="s4" ili="" partOfSpeech="n"/>
</Lexicon></LexicalResource>"""


def synset(number, form, sense=1, inside="", after=""):
    flags = 'source="core" namedEntity="no" artificial="no" styleMarking="no"'
    unit = f'<lexUnit id="l{number}" sense="{sense}" {flags}><orthForm>{form}</orthForm>{inside}</lexUnit>'
    return f'<synset id="s{number}" category="nomen" class="Artefakt">{unit}{after}</synset>'


EXAMPLE = "<example><text>Die Bank ist nass.</text></example>"
GERMANET = {
    "nomen.Artefakt.xml": f"""<synsets>{synset(2, "Bank", 2)}
        {synset(1, "Bank", 1, EXAMPLE, "<paraphrase>langer Sitz</paraphrase>")}
        {synset(3, "Möbel", 1, "<oldOrthForm>Meubel</oldOrthForm>")}{synset(4, "Lehne")}</synsets>""",
    "gn_relations.xml": """<relations>
        <con_rel name="has_hypernym" from="s1" to="s3" dir="revert" inv="has_hyponym"/>
        <con_rel name="has_component_meronym" from="s1" to="s4" dir="revert" inv="has_component_holonym"/>
        <lex_rel name="has_antonym" from="l1" to="l4" dir="both"/></relations>""",
    "wiktionaryParaphrases-nomen.xml": """<wiktionaryParaphrases><wiktionaryParaphrase lexUnitId="l2"
        wiktionaryId="w1" wiktionarySenseId="0" wiktionarySense="Geldhaus" edited="no"/>
        </wiktionaryParaphrases>""",
}


def need(*names):
    for name in names:
        if not next(finding.where for finding in installation.inventory() if finding.name == name):
            absent(f"{name} is not installed")


@pytest.fixture(scope="module")
def wordnet():
    need("wordnet")
    return open_lexicon("wordnet", "en")


@pytest.fixture(scope="module")
def semcor():
    need("wordnet", "semcor")
    return SemCor()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("WSD_TUI_CACHE", str(tmp_path / "a cache?#%"))
    return tmp_path


def test_senses_come_in_order_with_keys_and_glosses(wordnet):
    senses = wordnet.senses(Word("Bank", "n"))
    assert [sense.rank for sense in senses] == list(range(1, 11))
    assert (senses[1].word, senses[1].name) == (Word("Bank", "n"), "bank%1:14:00::")
    assert "banking company" in senses[1].synonyms
    assert "financial institution" in senses[1].hypernyms
    assert all(sense.gloss and '"' not in sense.gloss for sense in senses)
    assert len(senses[1].examples) == 2
    assert len(wordnet.senses(Word("bank"))) == 18
    assert len(wordnet.senses(Word("break", "v"))) == 59
    assert any("%5" in sense.name for sense in wordnet.senses(Word("hard", "a")))
    assert wordnet.senses(Word("banks", "v")) == wordnet.senses(Word("\ud800'")) == []


@pytest.mark.parametrize(
    ("form", "pos", "lemma"),
    [
        ("Banks", "n", "bank"),
        ("found", "v", "find"),
        ("saw", "n", "saw"),
        ("bed", "v", "bed"),
        ("hoped", "v", "hope"),
        ("boss", "n", "boss"),
        ("mice", "", "mouse"),
        ("gave up", "v", "give up"),
        ("interest rates", "n", "interest rate"),
        ("the", "", None),
        ("", "", None),
    ],
)
def test_base_forms(wordnet, form, pos, lemma):
    assert wordnet.base(form, pos) == (lemma and Word(lemma, pos))


def test_relations(wordnet):
    near, far = (wordnet.related("oak", "n", "hypernym", depth) for depth in (1, 99))
    assert "tree" in near and "entity" not in near
    assert far[: len(near)] == near and "entity" in far
    assert "bumper" in wordnet.related("car", "n", "meronym", 1)
    assert "car" in wordnet.related("bumper", "", "holonym", 1)
    assert "automobile" in wordnet.related("car", "n", "synonym", 1)
    assert wordnet.related("buy", "v", "antonym", 3) == ["sell"]
    with pytest.raises(WsdError, match="hypernym"):
        wordnet.related("car", "n", "cousin", 1)


def test_threads_share_a_lexicon(wordnet):
    words = [Word(lemma) for lemma in wordnet.related("tree", "n", "hyponym", 2)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(wordnet.senses, words)) == [wordnet.senses(word) for word in words]


def test_semcor_examples_have_valid_keys_and_spans(semcor, wordnet):
    words = semcor.words()
    assert len(words) > 20_000
    for word in words[::100]:
        keys = {sense.name for sense in wordnet.senses(word)}
        records = semcor.examples(word)
        assert records
        for record in records:
            assert record.senses and set(record.senses) <= keys
            assert record.item.word == word and record.item.origin.startswith("br-")
            assert record.item.form == record.item.form.strip() != ""


def test_semcor_traps(semcor):
    assert all("person" in record.item.form.lower() for record in semcor.examples(Word("person", "n")))
    assert any(len(r.item.spans) == 2 and r.item.form == "trim down" for r in semcor.examples(Word("trim down")))
    assert any(len(record.senses) > 1 for record in semcor.examples(Word("make", "v")))
    first, second = (record.item for record in semcor.examples(Word("Say", "v"))[:2])
    assert (first.before, first.after, second.before) == ("", second.text, first.text)
    assert semcor.examples(Word("nonesuchword")) == []


def test_groups_by_number(wordnet):
    plain = Sense("bank", "n", "mine", rank=4)
    (money, land, same), notes = resolve_groups(
        [
            Sense("bank", "n", "1", members=("#9@2.1", "#2@2.1", "#99@2.1")),
            Sense("bank", "n", "2", "riverside", members=("#1@3.0", "#3@MAC")),
            plain,
        ],
        wordnet,
    )
    assert (money.members, money.rank) == (("bank%1:06:00::", "bank%1:14:00::"), 2)
    assert money.gloss.startswith("a financial") and money.examples and money.synonyms
    assert (land.members, land.gloss, same) == (("bank%1:17:01::",), "riverside", plain)
    assert "2.1" in notes[0] and notes[0].endswith("1 (bank.n)")
    assert notes[1].endswith("2 (bank.n #99@2.1, bank.n #3@MAC)")


def test_groups_by_key_keep_old_keys(wordnet):
    old = ("Alpine%3:01:00::", "alpine%5:00:00:upland(a):00", "alpine%3:44:44::")
    (sense,), notes = resolve_groups([Sense("alpine", "a", "1", members=old)], wordnet)
    assert sense.members == (*old, "alpine%3:01:00::", "alpine%5:00:00:upland:00")
    assert len(notes) == 1 and notes[0].endswith("1 (alpine%3:44:44::)")


@pytest.mark.parametrize("damage", [None, "stale", "empty", "cut", "changed"])
def test_an_index_is_built_once_unless_stale_or_damaged(scratch, damage):
    builds = []

    def build():
        builds.append(1)
        return [(str(number), f"value {number}.") for number in range(2000)]

    Index("test", "1", build)
    (path,) = scratch.rglob("*.sqlite")
    data = path.read_bytes()
    damaged = {"empty": b"", "cut": data[:9000], "changed": data.replace(b"value 77.", b"value 78.")}
    path.write_bytes(damaged.get(damage, data))
    index = Index("test", "2" if damage == "stale" else "1", build)
    assert index.get("77", msgpack.Decoder(str)) == "value 77."
    assert len(builds) == (2 if damage else 1)


def germanet(folder, **changes):
    need("germanet")
    (folder := folder / "gn").mkdir()
    for name, text in (GERMANET | changes).items():
        (folder / name).write_text(text, "utf-8")
    return f"germanet:{folder}"


def lmf(folder, text=LMF):
    need("wn")
    (folder / "mini.xml.gz").write_bytes(gzip.compress(text.encode()))
    return f"wn:{folder / 'mini.xml.gz'}"


@pytest.mark.parametrize("make", [lmf, germanet])
def test_other_wordnets(scratch, make, capsys):
    lexicon = open_lexicon(make(scratch), "de")
    seat, money = lexicon.senses(Word("Bank", "n"))
    assert (seat.gloss, seat.examples, seat.hypernyms) == ("langer Sitz", ("Die Bank ist nass.",), ("Möbel",))
    assert (money.gloss, money.rank) == ("Geldhaus", 0)
    assert lexicon.base("Bänke", "n") == Word("Bank", "n")
    assert lexicon.base("meubel", "") == Word("Möbel")
    assert lexicon.related("bank", "", "meronym", 2) == lexicon.related("Bank", "n", "antonym", 1) == ["Lehne"]
    assert lexicon.related("Möbel", "n", "hyponym", 1) == ["Bank"]
    assert capsys.readouterr() == ("", "")


def test_a_wordnet_in_wns_database(scratch):
    code = (
        "import sys, wn; from wsd_tui.domain import Word; from wsd_tui.lexicon.catalogue import open_lexicon;"
        "wn.add(sys.argv[1], progress_handler=None);"
        "print(open_lexicon('wn:mini:1', 'de').senses(Word('bank'))[1].name); open_lexicon('wn:other', 'de')"
    )
    environment = os.environ | {"WN_DATA_DIR": str(scratch / "wn")}
    command = [sys.executable, "-c", code, lmf(scratch).removeprefix("wn:")]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.stdout == "bank-2\n"
    assert "python -m wn download other" in result.stderr


def test_published_lmf_files(scratch, shared):
    need("wn")
    old, new = (f"wn:{shared}/formats/wn-lmf/mini-lmf-{version}.xml" for version in ("1.0", "1.4"))
    assert open_lexicon(old, "en").base("data", "n") == Word("datum", "n")
    assert open_lexicon(old, "es").senses(Word("ejemplo"))[0].hypernyms == ()
    assert open_lexicon(new, "en").senses(Word("foo bar"))[0].name == "test-1.4-foo_bar-n-2"
    with pytest.raises(WsdError, match="en, es"):
        open_lexicon(old, "de")


def test_bad_lexicons_are_refused(scratch):
    cases = {
        "verbnet": "names no lexicon",
        lmf(scratch, LMF[:900]): "valid WN-LMF",
        f"germanet:{scratch}": "gn_relations.xml",
        germanet(scratch, **{"gn_relations.xml": "<relations>"}): "damaged",
    }
    for spec, message in cases.items():
        with pytest.raises(WsdError, match=message):
            open_lexicon(spec, "de")
