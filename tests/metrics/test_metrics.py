import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_tui.metrics.agreement import Disagreement, Pair, agreement, cohen_kappa, krippendorff_alpha
from wsd_tui.metrics.intervals import paired_t_test, wilson
from wsd_tui.metrics.scores import Confusion, Recall, calibration_error, score

answer_pairs = st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abcd")), min_size=1, max_size=30)


@pytest.mark.parametrize(
    ("hits", "n", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_matches_newcombe(hits, n, interval):
    """Newcombe (1998), Two-sided confidence intervals for the single proportion, method 3."""
    assert wilson(hits, n) == pytest.approx(interval, abs=5e-5)


@given(st.integers(0, 500), st.integers(0, 500))
def test_wilson_holds_the_proportion(hits, misses):
    low, high = wilson(hits, hits + misses)
    assert 0 <= low <= hits / max(hits + misses, 1) <= high <= 1


def test_t_test_on_students_sleep_data():
    """Student (1908), The probable error of a mean: t = 4.06 on 9 degrees of freedom."""
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    assert paired_t_test(second, first) == pytest.approx(0.002833 / 2, abs=1e-6)
    assert paired_t_test(first, second) == pytest.approx(1 - 0.002833 / 2, abs=1e-6)


def test_t_test_without_variance():
    assert paired_t_test([1], [0]) == paired_t_test([1, 2], [1, 2]) == 1
    assert paired_t_test(np.array([True, True]), np.array([False, False])) == 0


def test_any_gold_class_is_right_and_no_answer_is_wrong():
    scores = score([("a", "b"), ("a",), ("a",), ("b",), ()], ["b", "b", None, "b", "a"])
    assert (scores.n, scores.accuracy, (scores.low, scores.high)) == (4, 0.5, wilson(2, 4))
    assert scores.recall == {"a": Recall(2, 0, 0), "b": Recall(2, 2, 1)}
    assert scores.confusions == [Confusion("a", "b", 1), Confusion("a", None, 1)]
    assert (score([], []).n, score([], []).high) == (0, 1)


@given(answer_pairs)
def test_f1_and_kappa_match_scikit_learn(pairs):
    from sklearn.metrics import cohen_kappa_score, f1_score

    a, b = zip(*pairs, strict=True)
    assert score([(x,) for x in a], b).macro_f1 == pytest.approx(f1_score(a, b, average="macro"))
    assert cohen_kappa(a, b) == (pytest.approx(cohen_kappa_score(a, b)) if len({*a, *b}) > 1 else None)


def test_calibration_error_weighs_bins_by_size():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([1.0, 1.0, 1.0, 0.2], [True, True, False, True]) == pytest.approx(0.45)


def test_kappa_of_the_grant_readers():
    """The "Simple example" of Wikipedia's article on Cohen's kappa."""
    a, b = zip(*["yy"] * 20, *["yn"] * 5, *["ny"] * 10, *["nn"] * 15, strict=True)
    assert cohen_kappa(a, b) == pytest.approx(0.4)


def test_alpha_matches_krippendorff():
    """Krippendorff (2011), Computing Krippendorff's alpha-reliability: binary data, and data with gaps."""
    assert krippendorff_alpha(zip("0100000010", "1110010000", strict=True)) == pytest.approx(0.095, abs=5e-4)
    table = {"A": "123321412...", "B": "1233224125.3", "C": ".3332342251.", "D": "12332441251."}
    units = [{who: row[at] for who, row in table.items() if row[at] != "."} for at in range(12)]
    result = agreement(units)
    assert (result.items, len(result.pairs)) == (11, 6)
    assert result.alpha == pytest.approx(0.743, abs=5e-4)
    assert result.raw == pytest.approx(9 / 11)


def test_agreement_lists_pairs_and_confusions():
    result = agreement([{"al": "x", "bo": "y"}, {"bo": "x", "al": "y"}, {"al": "x", "cy": "x"}, {"cy": "y"}])
    assert result.pairs == [Pair("al", "bo", 2, 0, -1, -1), Pair("al", "cy", 1, 1, None, None)]
    assert result.confusions == [Disagreement("x", "y", 2)]


def test_agreement_is_undefined_without_overlap_or_variety():
    assert (agreement([{"al": "x"}]).raw, agreement([]).alpha, cohen_kappa([], [])) == (None, None, None)
    same = agreement([{"al": "x", "bo": "x"}] * 3)
    assert (same.raw, same.alpha) == (1, None)
