import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_tui.domain import Item, Sense, Word, WsdError
from wsd_tui.features.featuriser import Featuriser
from wsd_tui.features.rows import Rows, unit
from wsd_tui.learning import bounded, ridge
from wsd_tui.learning.base import Learner, Model
from wsd_tui.learning.strategies import choose, gain, groups, likeness, novelty, similarity
from wsd_tui.learning.task import prepare, restore, why
from wsd_tui.settings import Settings

LEARNERS = ["default", "maxent", "svm"]
IDS = ["s:0", "s:1", "s:2"]
FEATURISER = Featuriser(Settings(), None)


def learner(name="default", glosses=("", "", ""), source=(), ranks=(0, 0, 0), **settings):
    senses = [Sense("bank", "n", id, g, rank=r, id=id) for id, g, r in zip(IDS, glosses, ranks, strict=False)]
    return prepare(Word("bank", "n"), senses, source, [], FEATURISER, ["ims"], Settings(learner=name, **settings))


def use(context):
    return Item(f"bank {context}", ((0, 4),), "bank", "n")


def rows_of(*contexts):
    return FEATURISER.rows([use(context) for context in contexts], ["ims"])


def clusters(count, seed=0):
    """Rows of three senses in turn, with their labels."""
    rng, senses = np.random.default_rng(seed), np.arange(count) % 3
    dense = unit(np.eye(24)[senses] + rng.normal(0, 0.15, (count, 24))).astype(np.float32)
    return Rows.of(dense, [[s, *rng.integers(3, 40, 4)] for s in senses]), [(IDS[s],) for s in senses]


def answers(model, rows):
    return [model.classes[place] for place in model.probabilities(rows).argmax(axis=1)]


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_learns_and_is_restored_exactly(name):
    model, (test, expected) = learner(name).fit(*clusters(30)), clusters(60, seed=1)
    assert [(answer,) for answer in answers(model, test)] == expected
    stream = io.BytesIO()
    np.savez(stream, **model.arrays())
    stream.seek(0)
    restored = restore(name, dict(np.load(stream)))
    alone = np.concatenate([restored.probabilities(test[[place]]) for place in range(len(test))])
    assert restored.classes == model.classes
    assert np.array_equal(alone, model.probabilities(test))


@pytest.mark.parametrize("name", LEARNERS)
@given(senses=st.integers(0, 3), data=st.data())
def test_any_labels_give_probabilities_and_questions(name, senses, data):
    kinds = [("none",), ("not-word",), *((id,) for id in IDS[:senses]), tuple(IDS[:senses]) or ("none",)]
    labels = data.draw(st.lists(st.sampled_from(kinds), max_size=4))
    pool = clusters(8)[0]
    model = learner(name, glosses=[""] * senses).fit(pool[: len(labels)], labels)
    assert model.classes == (*IDS[:senses], *(c for c in ("none", "not-word") if (c,) in labels))
    for table, size in (model.probabilities(pool), 8), (model.left_out(), len(labels)):
        assert table.shape == (size, len(model.classes))
        assert np.allclose(table.sum(axis=1), bool(model.classes), atol=1e-5)
    strategy = data.draw(st.sampled_from(["default", "margin", "least-confidence", "random"]))
    open = np.arange(len(labels), 8)
    assert sorted(choose(strategy, model, pool, open, 20, np.random.default_rng(0))) == open.tolist()
    assert 0 <= gain(model, pool, open) <= 1


@given(steps=st.lists(st.lists(st.integers(0, 11), max_size=8), min_size=1, max_size=5))
def test_a_fit_does_not_depend_on_earlier_fits(steps):
    pool, labels = clusters(12)
    used, chosen, models = learner(), [], []
    for step in steps:
        chosen = chosen[: len(step)] + step
        models.append((chosen, used.fit(pool[chosen], [labels[place] for place in chosen])))
        models[-1][1].survey(pool)
    for chosen, model in models:
        fresh = learner().fit(pool[chosen], [labels[place] for place in chosen]).probabilities(pool)
        assert np.allclose(model.probabilities(pool), fresh, atol=1e-6)
        assert np.allclose(model.survey(pool), fresh, atol=1e-4)


@pytest.mark.parametrize("name", LEARNERS)
def test_a_left_out_prediction_ignores_its_own_label(name):
    rows, labels = clusters(30)
    right, wrong = (learner(name).fit(rows, [first, *labels[1:]]).left_out() for first in (labels[0], labels[1]))
    assert np.allclose(right[0], wrong[0], atol=1e-5)
    assert wrong[0].argmax() == 0


def test_the_bounded_form_agrees_with_the_exact_one(monkeypatch):
    (rows, labels), test = clusters(60), clusters(9, seed=1)[0]
    exact = learner().fit(rows, labels)
    monkeypatch.setattr(ridge, "MOST_EXACT", 10)
    model = learner().fit(rows, labels)
    assert np.allclose(model.probabilities(test), exact.probabilities(test), atol=1e-4)
    assert np.allclose(model.left_out(), exact.left_out(), atol=1e-4)


def test_the_bounded_form_does_not_depend_on_earlier_fits(monkeypatch):
    monkeypatch.setattr(ridge, "MOST_EXACT", 5)
    monkeypatch.setattr(bounded, "_BLOCK", 8)
    (rows, labels), used = clusters(30), learner()
    for given_labels in labels[:17], labels[:18], labels[:9], [labels[1], *labels[1:19]], labels:
        models = (each.fit(rows[: len(given_labels)], given_labels) for each in (used, learner()))
        assert np.array_equal(*(model.probabilities(rows) for model in models))


def test_glosses_tag_before_any_label_and_explain_it():
    model = learner(glosses=["land beside a river", "a firm that lends money"]).fit(rows_of(), [])
    assert answers(model, rows_of("of the river", "has our money")) == IDS[:2]
    assert why(model, FEATURISER, use("has our money"), ["ims"])[0][0] == "ims: money"


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize(
    ("adaptation", "expected"), [("source", ["s:0", "s:1"]), ("target", ["s:2", "s:2"]), ("augment", ["s:2", "s:1"])]
)
def test_adaptation_weighs_source_and_target(name, adaptation, expected):
    source = [(use("on a river"), ("s:0",)), (use("lends us money"), ("s:1",))] * 6
    model = learner(name, source=source, adaptation=adaptation).fit(rows_of("on a river"), [("s:2",)])
    if adaptation == "augment":
        model = learner(name, source=source).fit(
            rows_of(*["on a river"] * 3, "lends us cash"), [("s:2",)] * 3 + [("s:1",)]
        )
    assert answers(model, rows_of("on a river", "lends us money")) == expected


def test_concatenating_lets_the_source_outvote_the_target():
    source = [(use("on a river"), ("s:0",)), (use("lends us money"), ("s:1",))] * 6
    model = learner("svm", source=source, adaptation="concatenate").fit(rows_of("on a river"), [("s:2",)])
    assert answers(model, rows_of("on a river")) == ["s:0"]


@pytest.mark.parametrize("name", LEARNERS)
def test_without_evidence_the_first_sense_wins(name):
    assert answers(learner(name, ranks=(2, 1, 3)).fit(rows_of(), []), rows_of("x")) == ["s:1"]


def test_a_first_batch_is_varied():
    pool, labels = clusters(90)
    picks = choose("default", learner().fit(pool[:0], []), pool, np.arange(90), 3, np.random.default_rng(0))
    assert len({labels[place] for place in picks}) == 3


@pytest.mark.parametrize("strategy", ["default", "margin", "least-confidence"])
def test_the_sense_without_a_label_is_asked_about(strategy):
    pool, labels = clusters(90)
    model = learner().fit(pool[[0, 1, 3, 4]], [labels[place] for place in (0, 1, 3, 4)])
    assert labels[choose(strategy, model, pool, np.arange(5, 90), 1, np.random.default_rng(0))[0]] == ("s:2",)


def test_an_unknown_sense_is_the_most_novel_and_forms_a_group():
    pool, labels = clusters(300)
    known = [place for place in range(30) if place % 3 != 2]
    model = learner(glosses=("", "")).fit(pool[known], [labels[place] for place in known])
    rare = pool[[2, 5, 8, *(place for place in range(30, 300) if place % 3 != 2)]]
    measure = novelty(model, pool[known], rare)
    assert measure(rare).argmax() < 3
    assert np.array_equal(measure(rare)[:7], measure(rare[:7]))
    assert novelty(model, pool[:0], pool[:0])(rare).shape == (len(rare),)
    assert likeness(pool[[7]], pool)(pool).argmax() == 7
    assert len(set(zip(groups(pool, 3), labels, strict=True))) == 3
    assert similarity(pool[[7]], pool).argmax() == 7
    assert groups(pool[[0, 0]], 5).tolist() == [0, 0]


def test_a_plugin_needs_only_two_methods():
    class Frequencies(Model):
        def __init__(self, counts):
            self.shares = counts / counts.sum()

        def probabilities(self, rows):
            return np.tile(self.shares, (len(rows), 1))

    class Commonest(Learner):
        def train(self, rows, targets, classes):
            return Frequencies(targets.sum(axis=0) + 1)

    pool, labels = clusters(4)
    model = Commonest(learner().task).fit(pool, labels)
    assert answers(model, pool) == ["s:0"] * 4
    assert np.allclose(model.left_out()[0], 1 / 3)
    assert len(choose("default", model, pool, np.arange(4), 2, np.random.default_rng(0))) == 2
    with pytest.raises(WsdError, match="cannot be exported"):
        model.arrays()
