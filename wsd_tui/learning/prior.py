"""Scores for a word's senses before any label, from source examples, glosses and dictionary examples."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from wsd_tui.features.encoder.cache import fingerprint
from wsd_tui.features.rows import Array, Rows, unit
from wsd_tui.learning import evidence, scorer, sense_vectors
from wsd_tui.learning.base import Task, softmax
from wsd_tui.learning.blend import Blend
from wsd_tui.learning.geometry import Linear, cosine_scales
from wsd_tui.learning.outcomes import NO_OPINION, Outcomes, corrected, with_outcomes

_SHARPNESS = 9  # turns a cosine into a log probability, where no trained scorer does


@dataclass(frozen=True, eq=False)
class Prior:
    """Its scores have a column for each sense. With `outcomes`, the two log odds of the null classes follow."""

    linear: Linear
    outcomes: Outcomes | None = None

    def scores(self, rows: Rows) -> Array:
        """Those of the senses are centred, so that zero is the score of an average sense."""
        senses = self.linear.scores(rows, cosine_scales(rows))
        odds = np.zeros((len(rows), 2 if self.outcomes else 0))
        if self.outcomes and rows.cues is not None:
            odds = self.outcomes.odds(senses - self.linear.bias, rows.cues)
            senses += self.outcomes.case(rows.cues)
        return np.hstack([senses - senses.sum(axis=1, keepdims=True) / max(senses.shape[1], 1), odds])

    def expected(self, scores: Array) -> Array:
        """The senses' probabilities among themselves, softened since the domain may be new."""
        return softmax(scores[:, : len(self.linear.bias)] / 2)

    def errors(self, scores: Array, targets: Array) -> Array:
        """What the regression is to learn."""
        expected, errors = self.expected(scores), targets.copy()
        if self.outcomes:
            expected = with_outcomes(expected, scores[:, -2:])
        errors[:, : expected.shape[1]] -= expected
        return errors

    def blended(
        self, blend: Blend, scores: Array, correction: Array, counts: Array, expected: Array | None = None
    ) -> Array:
        """The probabilities of the classes, after the regression's correction."""
        expected = self.expected(scores) if expected is None else expected
        if self.outcomes is None:
            return blend.probabilities(scores, expected, correction, counts).astype(np.float32, copy=False)
        senses = blend.probabilities(scores[:, :-2], expected, correction[:, :-2], counts[..., :-2])
        return with_outcomes(senses, corrected(scores[:, -2:], correction[:, -2:])).astype(np.float32, copy=False)

    def arrays(self) -> dict[str, Array]:
        return self.linear.arrays("prior") | (self.outcomes.arrays() if self.outcomes else {})

    @classmethod
    def restore(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(Linear.restore(arrays, "prior"), Outcomes.restore(arrays))


def prior_of(task: Task) -> Prior:
    featuriser = task.featuriser
    if not (featuriser.knows_classes and featuriser.encodes(task.specs)):
        return Prior(_from_evidence(task))
    if featuriser.choice.for_senses:
        linear, proper, (level, slope) = sense_vectors.described(task)
    else:
        linear, proper, (level, slope) = _from_evidence(task), np.zeros(len(task.senses), bool), NO_OPINION
    if task.trust != 1:
        linear = replace(linear, dense=task.trust * linear.dense, bias=task.trust * linear.bias)
    parts = {task.word.pos or sense.pos for sense in task.senses} or {task.word.pos}
    capital, foreign = task.word.lemma != task.word.lemma.lower(), not featuriser.choice.for_senses
    return Prior(linear, Outcomes.of(parts, capital, proper, (level, slope / task.trust), foreign=foreign))


def _from_evidence(task: Task) -> Linear:
    """Log probabilities of the senses, up to a constant. They do not depend on the pool."""
    if len(task.senses) < 2:
        return Linear.constant(np.zeros(len(task.senses)))
    items, members, counts = gathered = evidence.gather(task, task.senses)
    order = evidence.order(task.senses, counts)
    plain = Linear.constant(order + 0.5 * np.log(counts + 0.5))
    featuriser = task.featuriser
    # Of the sparse plugins, only these need no analysis that a gloss may lack.
    specs = [spec for spec in task.specs if featuriser.encodes([spec])] or [
        spec for spec in task.specs if spec.partition(":")[0] in ("ims", "words")
    ]
    if not items or not specs:
        return plain
    rows = evidence.rows_of(task, gathered, specs)
    sizes = members.sum(axis=0)
    known = sizes.sum(axis=0) > 0
    weights = (members / np.sqrt(np.maximum(sizes, 1))).sum(axis=1)
    if not rows.dense.size:
        columns = np.unique(rows.columns)
        prototypes = unit((rows.narrowed(columns).T @ (weights * cosine_scales(rows)[:, None])).T)
        return replace(plain, columns=columns, sparse=evidence.completed(_SHARPNESS * prototypes, known))
    runs = scorer.shipped(fingerprint(featuriser.choice))
    if runs:
        sums = np.tensordot(members.T, rows.dense, axes=1)
        found = [scorer.classifier(run, sums, scorer.amounts(sizes.T, counts)) for run in runs]
        slopes, bias = (np.mean(parts, axis=0) for parts in zip(*found, strict=True))
        bias[~known] = bias[known].min()
        return replace(plain, dense=evidence.completed(slopes, known), bias=order + bias)
    return replace(plain, dense=evidence.completed(_SHARPNESS * unit(weights.T @ rows.dense), known))
