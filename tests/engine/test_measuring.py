import numpy as np
import pytest
from conftest import SAMPLES, answer
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom
from test_engine import fill, made_up, toy  # noqa: F401

from wsd_tui import Project
from wsd_tui.engine.accuracy import Tally
from wsd_tui.engine.stopping import Unrest
from wsd_tui.metrics.agreement import gwet_ac1
from wsd_tui.metrics.frequencies import Evidence, shares
from wsd_tui.metrics.intervals import of_population


def test_a_forecast_comes_first_and_a_measurement_by_label_25(project, truth):
    status = project.status()
    assert (0 < status.forecast < 1, status.accuracy.estimate, status.advice.stop) == (True, None, False)
    assert "more labels to ±5 points" in status.advice.reason
    answer(project, truth, 25)
    status = project.status()
    assert status.accuracy.low < status.accuracy.estimate < status.accuracy.high
    assert status.curve[-1].forecast == status.forecast != status.curve[0].forecast
    assert 10 <= status.accuracy.n <= 14


@pytest.mark.parametrize(("uses", "precision"), [(150, 0.05), (1500, 0.05), (1500, 0.1)])
def test_auto_measures_until_the_interval_is_narrow_and_says_how_long_that_takes(toy, uses, precision):  # noqa: F811
    toy.configure(precision=precision)
    truth = fill(toy, made_up(uses, noise=0.1))
    answer(toy, truth, 30)
    promised, labels = toy.status().advice.labels_left, 0
    while toy.space.queue.schedule.labels_left():
        answer(toy, truth, 1)
        labels += 1
    accuracy = toy.status().accuracy
    assert 1.7 * precision < accuracy.high - accuracy.low <= 2 * precision
    assert labels < 2.5 * promised + 10 < 2.5 * 220
    assert "audit" not in {row["reason"] for row in toy.next(20)}


def test_a_number_fixes_the_share(project):
    project.configure(audit_share=0.15)
    assert sum(row["reason"] == "audit" for row in project.next(100)) == 15


def test_a_split_keeps_the_sample_and_asks_its_items_first(toy):  # noqa: F811
    truth = fill(toy, made_up(300))
    answer(toy, truth, 10)
    answer(toy, truth, 30, mode="audit")
    before, sample = toy.status().accuracy, {key for _, key in toy.space.queue.audit.sample()[0]}
    toy.edit_senses.split("bank", "a", [("a1", ""), ("a2", "")])
    waiting = {key for key in truth if truth[key] == "a" and toy.item(key).key in sample}
    between = toy.status()
    assert (between.accuracy.n, between.accuracy.low < 0.6, between.advice.stop) == (before.n, True, False)
    rows = toy.next(len(waiting))
    assert {(row["id"], "predicted" in row) for row in rows} == {(key, False) for key in waiting}
    toy.label({"id": key, "sense": "a1"} for key in waiting)
    assert toy.status().accuracy == before


def test_the_export_is_as_good_as_the_model_or_better_and_perfect_once_all_is_labelled(toy):  # noqa: F811
    truth = fill(toy, made_up(80, noise=0.4))
    answer(toy, truth, 40)
    assert toy.status().exported.estimate > toy.status().accuracy.estimate
    toy.label({"id": key, "sense": sense} for key, sense in truth.items())
    assert (toy.status().exported.low, toy.status().accuracy.high < 0.95) == (pytest.approx(1), True)


def test_the_figure_says_what_it_covers(tmp_path, shared):
    project = Project.create(tmp_path / "p", encoder="none", source="none", analyser="plain")
    for lemma in ("bank.n", "spring.n"):
        project.add(SAMPLES / "en-news.txt", lemmas=lemma)
    covers, size = project.status().covers, len((SAMPLES / "en-news.txt").read_text().split())
    assert (covers.words, covers.uses) == (("bank.n", "spring.n"), 27)
    assert covers.of_words == pytest.approx(27 / size, rel=0.02)
    assert 1.5 * covers.of_words < covers.of_ambiguous < 4 * covers.of_words


def test_not_this_word_is_no_sense(toy):  # noqa: F811
    truth = fill(toy, made_up(40))
    names = list(truth)[:10]
    toy.label({"id": key, "outcome": "not-word"} if key in names else {"id": key, "sense": truth[key]} for key in truth)
    (facts,) = toy.status().lemmas
    share = sum(truth[key] == "a" for key in truth if key not in names) / 30
    assert facts.not_word == 0.25
    assert [(s.name, s.frequency.low, s.frequency.high) for s in facts.senses] == [
        (name, pytest.approx(each), pytest.approx(each)) for name, each in (("a", share), ("b", 1 - share))
    ]
    ben = Project.open(toy.folder, annotator="ben")
    ben.label({"id": key, "outcome": "not-word"} if key in names else {"id": key, "sense": "a"} for key in truth)
    found = toy.agreement()
    assert (found.overall.pairs[0].kappa > 0.4, found.senses_only.pairs[0].kappa, found.senses_only.items) == (
        True,
        0,
        30,
    )


def test_the_commonest_sense_of_a_cross_validation_is_that_of_the_other_folds(toy):  # noqa: F811
    truth = fill(toy, made_up(40))
    toy.label({"id": key, "sense": sense} for sense in "ab" for key in [k for k in truth if truth[k] == sense][:3])
    assert toy.evaluate(folds=6).baselines["commonest sense"] == 0


def test_ac1_stays_high_where_one_answer_prevails():
    units = [("+", "+")] * 118 + [("+", "-")] * 5 + [("-", "+")] * 2
    chance = 2 * (243 / 250) * (7 / 250)
    assert gwet_ac1(units) == pytest.approx((118 / 125 - chance) / (1 - chance))
    assert (gwet_ac1([("a", "a")]), gwet_ac1([("a", "a")], 3), gwet_ac1([], 3)) == (None, 1, None)


@pytest.mark.parametrize(
    ("n", "population"), [(10, 150), (40, 150), (100, 150), (10, 10_000), (35, 10_000), (100, 10_000)]
)
def test_the_interval_holds_whatever_the_truth(n, population):
    bounds = np.array([of_population(hits, n, population) for hits in range(n + 1)])
    truths = np.arange(population // 2, population + 1, max(population // 400, 1))
    held = [
        hypergeom(population, right, n).pmf(range(n + 1)) @ ((bounds[:, 0] <= share) & (share <= bounds[:, 1]))
        for right, share in zip(truths, truths / population, strict=True)
    ]
    assert (min(held) > 0.9, 0.94 < np.mean(held) < 0.975) == (True, True)


@given(st.integers(10, 200), st.integers(0, 2000), st.floats(0, 1), st.floats(0.01, 0.3))
def test_more_precision_needs_no_smaller_a_sample(n, more, accuracy, precision):
    hits = round(accuracy * n)
    tally = Tally(hits, n, n + more, hits, n - hits)
    assert n <= tally.needed(2 * precision) <= tally.needed(precision) <= n + more
    found = tally.estimate()
    assert 0 <= found.low <= found.estimate <= found.high <= 1


def test_the_audit_corrects_a_model_that_overrates_a_sense():
    rng, held = np.random.default_rng(0), []
    truth = np.eye(2)[(np.arange(2000) < 600).astype(int)]
    predicted = np.where(np.arange(2000)[:, None] < 200, [0.9, 0.1], truth * 0.96 + 0.02)  # misses a third of them
    for _ in range(300):
        sample = rng.permutation(2000)
        known, rest = sample[:50], sample[50:]
        evidence = Evidence(truth[known].sum(axis=0), 1950, predicted[rest], truth[known] - predicted[known])
        found = shares(evidence, np.ones(2, bool))
        held.append((found.estimate[1], found.low[1] <= 0.3 <= found.high[1], found.high[1] - found.low[1]))
    estimate, coverage, width = np.mean(held, axis=0)
    assert (estimate, coverage > 0.9, width < 0.18) == (pytest.approx(0.3, abs=0.01), True, True)


@pytest.mark.parametrize(("change", "reason"), [(0.0, "still unsure"), (0.125, "changed 12.5%")])
def test_the_advice_to_go_on_names_what_has_not_settled(change, reason):
    unrest = Unrest(change, doubt=0.2)
    assert not unrest.settled(10)
    assert reason in unrest.why_unsettled()
