"""The default English encoder: the right word, the right part of speech, and how sure it is."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import SAMPLES

from wsd_tui import Project, Tagger
from wsd_tui.domain import Item, Word
from wsd_tui.features.encoder.weights import ENGLISH, FAST, Choice

pytestmark = pytest.mark.usefixtures("english_encoder")
BANKS = [
    "They bank online these days.",
    "Pilots bank steeply before they land.",
    "We met Joseph Banks in London.",
    "The bank refused the loan.",
    "We sat on the bank of the stream.",
]


@pytest.fixture
def nouns(tmp_path):
    (table := tmp_path / "senses.csv").write_text(
        "lemma,pos,sense,gloss\nbank,n,money,a business that lends money\nbank,n,river,the land beside a river\n"
        "crane,n,bird,a tall bird that wades in marshes\n"
        "CT,n,scan,computed tomography\nCT,n,state,Connecticut\nCT,n,time,central time\n"
    )
    return Project.create(tmp_path / "p", senses=table)


@pytest.fixture
def general(tmp_path, shared):
    return Project.create(tmp_path / "p")


def raw(*texts):
    return [{"text": text} for text in texts]


def test_other_parts_of_speech_and_names_get_null_and_are_not_asked_first(nouns):
    assert [row["predicted"] for row in nouns.tag(raw(*BANKS))] == [None, None, None, "money", "river"]
    assert nouns.add(raw(*BANKS), lemmas="bank.n").added == 5
    assert {row["text"] for row in nouns.next(2)} == set(BANKS[3:])


def test_a_file_that_marks_its_target_is_believed(nouns):
    marked = {"text": "The Bank of Japan cut its rate.", "spans": [[4, 8]], "lemma": "bank", "pos": "n"}
    assert nouns.tag(marked)[0]["predicted"] == "money"


def test_labels_overrule_the_opinion_that_it_is_another_word(nouns):
    texts = [f"The Bank of {place} raised its rate." for place in ("England", "Japan", "Canada", "Spain")]
    nouns.add(raw(*texts[:3]), lemmas="bank.n")
    nouns.label({"id": row["id"], "sense": "money"} for row in nouns.next(3))
    assert [row["predicted"] for row in nouns.tag(raw(texts[3], BANKS[0]))] == ["money", None]


def test_the_sentence_decides_for_an_acronym(nouns):
    texts = "A CT of the chest showed a small tumour.", "She moved from Boston to a town near Hartford, CT."
    assert [row["predicted"] for row in nouns.tag(raw(*texts))] == ["scan", "state"]


def test_one_sense_is_not_certain_and_status_names_the_word_that_it_does_not_fit(general):
    texts = [f"Use git to {do} your source code." for do in ("track", "clone", "commit", "merge")]
    general.add(raw(*texts, "The ferryman rowed us across the river."), lemmas=["git.n", "ferryman.n"])
    git, ferryman = general.tag(raw(texts[0], "The ferryman rowed us across."))
    assert git["predicted"] is None or git["confidence"] < 0.7
    assert 0.8 < ferryman["confidence"] < 1
    assert list(general.status().unfit) == ["git.n"]


@pytest.mark.parametrize(
    ("text", "form", "word"),
    [
        ("Long races need stamina.", "stamina", "stamina.n"),
        ("The dog barks at night.", "barks", "bark.v"),
        ("The army closed both bases.", "bases", "base.n"),
        ("He saw the saw.", "saw", "see.v"),
        ("She gave up smoking.", "gave up", "give up.v"),
        ("The interest rate fell.", "interest rate", "interest rate.n"),
        ("They asked about the `` causes `` of it.", "causes", "cause.n"),
        ("She has two dogs.", "has", "have.v"),
        ("We keep the source code safe.", "source code", "source code.n"),
        ("It was a roll-call vote.", "roll-call", "roll call.n"),
        ("We flew to China.", "China", "china.n"),
    ],
)
def test_all_words_weighs_every_reading(general, text, form, word):
    rows = [row for row in general.tag(raw(text), all_words=True) if row["predicted"]]
    assert [text.index(form), text.index(form) + len(form)] in [
        row["spans"][0] for row in rows if str(Word(row["lemma"], row["pos"])) == word
    ]


def test_all_words_leaves_out_auxiliaries(general):
    rows = general.tag(raw("It has not been raining, but it will."), all_words=True)
    assert [row["lemma"] for row in rows if row["predicted"] and row["pos"] == "v"] == ["rain"]


def test_all_words_knows_the_projects_own_phrases(general):
    general.edit_senses.add(Word("merge request", "n"), "review", "a request to merge a branch of code")
    rows = general.tag(raw("Two merge requests are open."), all_words=True)
    assert [row["predicted"] for row in rows if "request" in row["lemma"]] == ["review"]


def test_a_second_part_of_speech_gets_its_uses(general):
    texts = raw("The swallow flies south and returns in May.", "The returns on the fund were poor.")
    for lemma in ("return.v", "return.n"):
        general.add(texts, lemmas=lemma)
    assert general.store.words() == {Word("return", "n"): 1, Word("return", "v"): 1}
    assert [row["predicted"][:8] for row in general.tag(texts)] == ["return%2", "return%1"]


def test_the_default_needs_no_semcor_but_the_papers_system_gets_it(general):
    from wsd_tui.experiments.simulated import variant

    assert [variant(general.space, name).source for name in ("default", "ims", "majo")] == ["none", "semcor", "none"]


def test_a_renamed_or_merged_sense_keeps_what_wordnet_knows(general):
    general.add(raw(BANKS[4]), lemmas="bank.n")
    general.edit_senses.rename(Word("bank", "n"), "bank%1:17:01::", "shore")
    assert general.tag(raw(BANKS[4]))[0]["predicted"] == "shore"
    general.edit_senses.merge(Word("bank", "n"), "shore", "bank%1:21:01::")
    assert general.tag(raw(BANKS[4]))[0]["predicted"] == "bank%1:21:01::"


def test_labels_against_the_prior_lower_its_trust_for_every_word(tmp_path, truth):
    project = Project.create(tmp_path / "p", senses=SAMPLES / "en-senses.csv", audit_share=0)
    project.add(SAMPLES / "en-pool.jsonl", without_labels=True)
    text = raw("Flowers open in the spring.")
    before = project.tag(text)[0]["confidence"]
    rows = [row for row in project.export(everything=True) if row["lemma"] != "spring"][::8]
    wrong = {row["id"]: [s.name for s in project.senses(row["lemma"]) if s.name != row["predicted"]] for row in rows}
    project.label({"id": key, "sense": names[0]} for key, names in wrong.items())
    assert project.tag(text)[0]["confidence"] < before
    shutil.rmtree(project.folder / "cache")
    assert Project.open(project.folder).tag(text) == project.tag(text)


def test_an_exported_tagger_answers_alike(nouns, tmp_path):
    nouns.add(raw(*BANKS), lemmas="bank.n")
    nouns.label(nouns.next()[0]["id"], "money")
    nouns.export_model(tmp_path / "m")
    texts = raw(*BANKS, "A crane stood in the marsh.")
    assert Tagger.load(tmp_path / "m").tag(texts) == nouns.tag(texts)


def test_an_exported_tagger_keeps_the_trust_for_words_that_it_does_not_hold(general, tmp_path):
    general.add(SAMPLES / "en-news.txt", lemmas="bank.n")
    general.label({"id": row["id"], "sense": "bank%1:04:00::"} for row in general.next(8))
    general.export_model(tmp_path / "m")
    text = raw("The plant closed last spring.")
    assert general.space.engine.trust() < 1
    assert Tagger.load(tmp_path / "m").tag(text, all_words=True) == general.tag(text, all_words=True)


def test_a_vector_does_not_depend_on_its_batch(nouns):
    items = [Item(f"{'very ' * n}{text}", ((0, 3),), "x") for text in BANKS for n in (0, 1, 2, 60)]
    together = nouns.space.featuriser.rows(items, ["encoder"], keep=False)
    for place, item in enumerate(items):
        alone = nouns.space.featuriser.rows([item], ["encoder"], keep=False)
        assert np.array_equal(alone.dense[0], together.dense[place])
        assert np.array_equal(alone.cues[0], together.cues[place])


def test_a_released_project_moves_to_the_new_encoder_in_one_step(tmp_path, cli):
    folder = shutil.copytree(Path(__file__).parents[1] / "projects" / "format-1-manual" / "project", tmp_path / "p")
    labels = Project.open(folder).export()
    assert "trained for senses" in cli("encoder", "auto", "-p", folder).stdout
    project = Project.open(folder)
    assert (Choice.of(project.settings), project.export()) == (ENGLISH, labels)
    assert all(record.item.found for record in project.store.items(project.words()[0]).records())
    project.use_encoder("fast")
    assert Choice.of(Project.open(folder).settings) == FAST


def test_all_that_ships_is_under_25_megabytes():
    import wsd_tui

    shipped = [path for folder in (Path(wsd_tui.__file__).parent, SAMPLES) for path in folder.rglob("*")]
    assert sum(path.stat().st_size for path in shipped if path.is_file() and path.suffix != ".pyc") < 25e6
