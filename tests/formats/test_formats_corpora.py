"""The corpus formats, on small examples and on the public corpora."""

from collections import Counter

import pytest

from wsd_tui.domain import Passage, Record, Sense, Word, WsdError
from wsd_tui.formats import Reading, read, read_senses, write

# The fuzzer starts from these too.
EXAMPLES = {
    "wrapped.txt": "The bank raised its rates on Monday and\nlowered them again before the week was\n"
    "out. Nobody at the bank would say why.\n\nWe sat on the bank.\n",
    "clusters.senses": "bank%1:14:00:: bank%1:06:00::\nbank%1:17:01::\nHot_dog%1:13:01::\n",
    "items.csv": 'id,Sentence,Headword,POS,start,end,sense\n1,"Well, the bank shut.",bank,noun,10,14,01\n'
    "2,Two [[banks]] merged.,bank,NN,,,1.10\n3,A steep bank.,bank,,,,\n",
    "kwic.tsv": "Left\tKWIC\tRight\tlemma\nTwo\tbanks\tmerged.\tbank\nA steep\tbank\t.\tbank\n",
    "senses.csv": "lemma,pos,sense,gloss,examples\nbank,n,1,a lender,Ask a bank.|Bank!\nbank,n,2,a slope,\n",
    "items.jsonl": '{"id": "n7", "text": "She gave the plan up.", "spans": [[4, 8], [18, 20]], '
    '"lemma": "give up", "pos": "v", "sense": ["quit", "yield"], "year": {"of": [1999]}}\n'
    '{"text": "A bank", "spans": [[2, 6]], "lemma": "bank", "outcome": "none", "note": "odd", "flag": true, '
    '"tokens": [{"start": 0, "end": 1, "head": 1, "dep": "det"}, {"start": 2, "end": 6, "tag": "NN"}]}\n'
    '{"sentence": "Both banks shut.", "word": "bank"}\n',
    "sample.xml": """<lexelt item="bank.n">
<instance id="1">
<answer instance="1" senseid="money"/>
<context>
It rained .  R&D at the <head> bank </head> costs &frac12; as much . Nobody minds . All is well .
</context>
</instance>
<!-- <instance id="gone">
-->
<instance
  id="2"><context>A steep <head>bank</head>.</context></instance>
</lexelt>
<lexelt item="give_up-v">
<instance id="2"><context><wf pos="PRP">We</wf> <head sats="a"><wf pos="VBD">gave</wf></head>
<wf pos="PRP">it</wf> <sat id="a"><wf pos="RP">up</wf></sat></context></instance>
</lexelt>
""",
    "sample.key": "bank.n 2 U\ngive_up-v 2 quit/0.6 yield/0.4 never/0.0 U !! unsure\n",
    "dictionary.xml": '<lexelt item="bank.n">\n<sense id="7" synset="bank river_bank" '
    'gloss="(a slope; "we sat on the bank")"/>\n</lexelt>\n',
    "all.data.xml": """<?xml version="1.0" encoding="UTF-8"?>
<corpus lang="en"><text id="d0">
<sentence id="s0"><wf lemma="ten" pos="NUM">Ten</wf>
<instance id="t0" lemma="percent" pos="NOUN">%</instance></sentence>
<sentence id="s1">Two
<instance id="t1" lemma="Bank" pos="n">Banks</instance>
merge</sentence>
</text></corpus>
""",
    "all.gold.key.txt": "t0 percent%1:24:00::\nd0 t1 bank%1:14:00:: bank%1:06:00::\n",
    "salsa.xml": """<corpus><body>
<s id="s1"><graph><terminals>
<t id="1" word="Sie" lemma="sie" pos="PPER"/><t id="2" word="gibt" lemma="geben" pos="VVFIN"/>
<t id="3" word="den" lemma="der" pos="ART"/><t id="4" word="Ball" lemma="Ball" pos="NN"/>
<t id="5" word="ab" lemma="ab" pos="PTKVZ"/></terminals><nonterminals>
<nt id="np" cat="NP"><edge idref="3" label="NK"/><edge idref="4" label="NK"/></nt>
<nt id="s" cat="S"><edge idref="1" label="SB"/><edge idref="2" label="HD"/><edge idref="np" label="OA"/>
<edge idref="5" label="SVP"/></nt></nonterminals></graph><sem><frames>
<frame name="Giving" id="f0"><target lemma="abgeben"><fenode idref="5"/><fenode idref="2"/></target></frame>
<frame name="Sending" id="f1"><target lemma="abgeben"><fenode idref="2"/><fenode idref="5"/></target></frame>
</frames></sem></s>
<s id="s2"><graph><terminals><t id="6" word="Tor" lemma="Tor" pos="NN"/></terminals></graph></s>
</body></corpus>
""",
    "bank-n.xml": """<!DOCTYPE inventory SYSTEM "inventory.dtd">
<inventory lemma="bank-n"><sense n="1" name="a lender"><examples>
  The bank shut.
</examples><mappings><wn version="2.1">1, 4</wn><wn version="2.1" lemma="bank_note">2</wn>
<wn version="MAC">3</wn></mappings></sense></inventory>
""",
    "tree.conllu": "# sent_id = a\n"
    "1-2\tIm\t_\t_\t_\t_\t_\t_\t_\t_\n1\tIn\tin\tADP\tAPPR\t_\t3\tcase\t_\t_\n"
    "2\tdem\tder\tDET\tART\t_\t3\tdet\t_\t_\n3\tPark\tPark\tNOUN\tNN\t_\t0\troot\t_\tSpaceAfter=No\n"
    "4\t.\t.\tPUNCT\t$.\t_\t3\tpunct\t_\t_\n\n"
    "# sent_id = b\n1\tBänke\tBank\tNOUN\tNN\t_\t0\troot\t_\tSense=Sitz\n",
    "wsj.gold_conll": """#begin document (nw/x); part 000
nw/x 0 0 Banks NNS (TOP(S(NP*) bank - 1   - * -
nw/x 0 1 close VBP (VP*)       close 01 7.1 - * -
nw/x 0 2 /.    .   *))         -    - -   - * -

#end document
""",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in EXAMPLES.items():
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path


def test_ill_formed_lexical_sample(folder):
    first, second, third = read([folder / "sample.xml"])
    assert (first.item.text, first.item.form) == ("R&D at the bank costs ½ as much .", "bank")
    assert (first.item.before, first.item.after, first.senses) == ("It rained .", "Nobody minds .", ("money",))
    assert (second.item.id, second.outcome, second.senses) == ("2", "none", ())
    assert (third.item.id, third.item.word, third.item.form) == ("2#2", Word("give up", "v"), "gave up")
    assert third.senses == ("quit", "yield")
    assert [token.tag for token in third.item.tokens] == ["PRP", "VBD", "PRP", "RP"]


def test_a_lexical_sample_that_is_cut_short_is_refused(folder):
    (folder / "sample.xml").write_text(EXAMPLES["sample.xml"].partition("costs")[0])
    with pytest.raises(WsdError, match=r"sample.xml:2: the file ends inside"):
        list(read([folder / "sample.xml"]))


def test_decomposed_sense_names_in_a_key_are_composed(folder):
    (folder / "sample.key").write_text("bank.n 2 Bo\u0308schung\n", "utf-8")
    assert list(read([folder / "sample.xml"]))[1].senses == ("Böschung",)


def test_a_named_key_wins_and_must_fit(folder):
    (folder / "other").write_text("bank.n 1 river\n")
    assert next(read([folder / "sample.xml"], Reading(key=folder / "other"))).senses == ("river",)
    with pytest.raises(WsdError, match="answers no instance"):
        list(read([folder / "all.data.xml"], Reading(key=folder / "other")))


def test_without_labels_no_format_gives_one(folder):
    (folder / "sample.key").write_bytes(b"\x81\x8d")
    records = [entry for entry in read([folder], Reading(labels=False)) if isinstance(entry, Record)]
    assert len(records) == 17
    assert not any(record.senses or record.outcome or record.note for record in records)


def test_all_words_in_both_layouts(folder):
    first, second = read([folder / "all.data.xml"])
    assert (first.item.text, first.item.after, first.item.tokens) == ("Ten %", "Two Banks merge", ())
    assert (second.item.word, second.item.spans) == (Word("bank", "n"), ((4, 9),))
    assert second.senses == ("bank%1:14:00::", "bank%1:06:00::")


@pytest.mark.parametrize("name", ["again.jsonl", "again.csv"])
def test_a_corpus_target_unlike_its_lemma_can_be_read_back(folder, name):
    record = next(read([folder / "all.data.xml"]))
    write([(record, None)], None, folder / name)
    assert next(read([folder / name])).item == record.item


def test_salsa_frames_are_shared_senses(folder):
    giving, sending, record, passage = read([folder / "salsa.xml"], Reading("de"))
    assert (giving, sending.name) == (Sense("abgeben", "v", "Giving", shared=True), "Sending")
    assert (record.item.form, record.senses) == ("gibt ab", ("Giving", "Sending"))
    analysis = [(token.head, token.dep) for token in record.item.tokens]
    assert analysis == [(1, "sb"), (-1, "ROOT"), (3, "nk"), (1, "oa"), (1, "svp")]
    assert record.item.tokens[3].phrases == ("NP", "S")
    assert isinstance(passage, Passage) and passage.tokens[0].pos == "NOUN"


def test_conllu_keeps_its_analysis(folder):
    passage, record = read([folder / "tree.conllu"], Reading("de"))
    assert passage.text == "Im Park."
    assert [(t.start, t.lemma, t.head) for t in passage.tokens[:3]] == [(0, "in", 2), (0, "der", 2), (3, "Park", -1)]
    assert (record.item.id, record.item.word, record.senses) == ("b:1", Word("Bank", "n"), ("Sitz",))


def test_conll_2012(folder):
    noun, verb = read([folder / "wsj.gold_conll"])
    assert (noun.item.text, noun.item.word, noun.senses) == ("Banks close .", Word("bank", "n"), ("1",))
    assert (verb.item.id, verb.senses, verb.item.tokens[1].phrases) == ("nw/x:0:0:1", ("7.1",), ("VP", "S"))


def test_inventories(folder):
    assert read_senses(folder / "dictionary.xml") == [
        Sense("bank", "n", "7", "a slope", ("we sat on the bank",), ("river bank",))
    ]
    assert read_senses(folder / "bank-n.xml") == [
        Sense("bank", "n", "1", "a lender", ("The bank shut.",), members=("#1@2.1", "#4@2.1"))
    ]
    money, _, food = read_senses(folder / "clusters.senses")
    assert (money.name, money.members[1], food.lemma) == ("bank%1:14:00::", "bank%1:06:00::", "hot dog")


def test_xml_never_resolves_an_entity(folder):
    (folder / "secret").write_text("hidden")
    declared = f'<!DOCTYPE corpus [<!ENTITY x SYSTEM "{(folder / "secret").as_uri()}">]>\n'
    (folder / "a.xml").write_text(declared + EXAMPLES["all.data.xml"].partition("\n")[2].replace("Ten", "&x;"))
    with pytest.raises(WsdError, match="never resolved"):
        list(read([folder / "a.xml"]))
    (folder / "b.xml").write_text(declared + EXAMPLES["sample.xml"].replace("R&D", "&x;"))
    assert "&x;" in next(read([folder / "b.xml"])).item.text


@pytest.mark.parametrize(
    ("name", "records", "passages", "senses"),
    [
        ("all-words", 7253 + 455, 0, 0),
        ("coarse-all-words", 2269, 0, 29974),
        ("finance", 3149, 0, 0),
        ("four-words", 15196, 0, 19),
        ("german-idioms", 4069, 0, 44),
        ("german-words", 567, 0, 44),
        ("ontonotes-wsj", 4851, 0, 489),
        ("senseval3", 3944 + 7860, 0, 369),
        ("formats/conllu", 0, 799, 0),
        ("formats/salsa", 106, 0, 32),
        ("formats/senseval", 2, 0, 0),
    ],
)
def test_public_corpora(shared, name, records, passages, senses):
    reading = Reading("de" if "german" in name or "salsa" in name else "en")
    entries = list(read([shared / name], reading))
    assert Counter(map(type, entries)) == Counter({Record: records, Passage: passages, Sense: senses})
    assert all(entry.senses or entry.outcome for entry in entries if isinstance(entry, Record))
    assert [note for note in reading.left_out if "an answer key for none" not in note] == []
