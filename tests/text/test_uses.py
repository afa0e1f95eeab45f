"""Which written words are uses of a lemma, in many languages."""

import re

import pytest

from wsd_tui import Project
from wsd_tui.corpus.mediawiki import _addresses
from wsd_tui.domain import Passage, Token, Word, WsdError
from wsd_tui.text.finder import Finder, locate
from wsd_tui.text.languages import same_language, standard


@pytest.mark.parametrize(
    ("language", "word", "marked"),
    [
        ("en", "US", "Let us see the [US] and the [US]'s uses."),
        ("en", "CI.n", "The [CIs] of the CIS, a ci and a [CI]."),
        ("en", "OS.n", "Two [OSes], and Os."),
        ("en", ".NET", "We use [.NET] and a net. NET income fell."),
        ("en", "have.v", "We [haven't], she [hasn’t], and [they've] a haven."),
        ("en", "be.v", "[It's] John's, and it [isn't]."),
        ("en", "bank.n", "See www.bank.org, /srv/bank, bank.txt, me@bank.org, bank_id, bank() and --bank."),
        ("en", "bank.n", "A [bank]/lender, a [bank](s), the [bank]. The [bank]--yes, the [bank]² too."),
        ("en", "node.js", "We run [node.js] on node.js.org."),
        ("de", "aufgeben.v", "Die Aufgaben, die sie [aufgaben]. „[Aufgeben] will ich nicht.“"),
        ("es", "tomar.v", "[Toma] un tomate, [tómatelo], o ella la [toma] tras una toma."),
        ("es", "contar.v", "Él [cuenta] que quiere [contárselo]."),
        ("es", "entrar.v", "[Entra] entre dos."),
        ("fr", "porter.v", "Il la [porte] à la porte, et elle est [portée]."),
        ("it", "lasciare.v", "Devo [lasciarlo], [lasciami], [lasciandogliela]."),
        ("tr", "ırmak", "[Irmak] ve [IRMAK] ve [ırmaklar], irmak değil."),
        ("tr", "iş", "[İş] ve [iş], Iş değil."),
        ("he", "בית.n", "[בית] [והבית] [בבית] [ביתו] [בַּיִת]"),
        ("ar", "مدرسة.n", "[والمدرسة] [بمدرستهم] مدرب"),
        ("hr", "ključ.n", "Nema [ključa]."),
        ("zh", "银行", "我去[银行]了，很行。"),
        ("ja", "銀行", "[銀行]に行く。"),
    ],
)
def test_uses(language, word, marked):
    items = Finder([Word.parse(word)], language).find([Passage(re.sub(r"[][]", "", marked))])
    assert [item.form for item in items] == re.findall(r"\[(.*?)\]", marked)


def test_a_row_that_names_its_lemma_is_believed():
    assert locate(Word("US"), "the us army", "en") == [((4, 6),)]
    assert locate(Word("US"), "let us see the US", "en") == [((15, 17),)]


def test_a_files_own_lemmas_decide():
    tokens = (Token(0, 3, "saw"), Token(4, 7, "see"), Token(8, 12, "see"))
    items = Finder([Word("see", "v")], "en").find([Passage("saw saw seed", tokens=tokens)])
    assert [item.spans for item in items] == [((4, 7),), ((8, 12),)]


def test_forms_tells_capitals_from_small_letters(cli):
    text = "He has AIDS.\nShe aids us.\nAIDS SPREADS.\nAsk IT about it.\n"
    cli("init", "--senses", "none", "--encoder", "none")
    assert "only where written in capitals" in cli("add", "-", "--lemma=aid", "--lemma=IT", stdin=text).stdout

    def hits(*arguments):
        (forms,) = cli("forms", *arguments, "--json").rows()[0].values()
        return {form: count for form, count in forms.items() if count}

    assert hits("IT") == {"IT": 1}
    assert hits("aid") == {"aids": 2, "AIDS": 1}
    assert hits("aid", "--remove", "AIDS") == {"aids": 2}
    assert hits("aid", "--add", "AIDS", "--remove", "aids") == {"AIDS": 1}


def test_capitals_are_kept_in_a_wordnet_project(shared, tmp_path):
    project = Project.create(tmp_path / "p", source="none", encoder="none")
    assert project.add({"text": "Ask IT to reset it."}, lemmas="IT.n").hits == {"IT.n": {"IT": 1}}
    assert [row["predicted"] for row in project.tag({"text": "It is for IT."})] == ["it%1:09:00::"]


def test_language_codes(tmp_path):
    assert [standard(code) for code in ("hr", "no", "cmn", "DEU", "pt_BR", "jpn")] == [
        "hr",
        "no",
        "zh",
        "de",
        "pt",
        "ja",
    ]
    assert same_language("cmn-Hans", "zh") and same_language("nb", "no") and not same_language("nn", "no")
    assert [_addresses(None, code)[0].split(".")[0] for code in ("hr", "nb", "cmn")] == [
        "https://hr",
        "https://no",
        "https://zh",
    ]
    with pytest.raises(WsdError, match="no language 'jp'"):
        standard("jp")
    project = Project.create(tmp_path / "p", language="cmn", encoder="none")
    assert project.add({"text": "我去银行取钱。"}, lemmas="银行").added == 1
    assert project.next()[0]["spans"] == [[2, 4]]
