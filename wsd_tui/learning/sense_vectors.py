"""The prior of the encoder that is trained for senses: a use's vector is compared with one for each sense."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wsd_tui.domain import Sense
from wsd_tui.features.encoder import shipped
from wsd_tui.features.encoder.shipped import LENGTHS, TOPIC, USE
from wsd_tui.features.rows import Array, unit
from wsd_tui.learning import evidence
from wsd_tui.learning.base import Task
from wsd_tui.learning.geometry import Linear
from wsd_tui.learning.outcomes import NO_OPINION
from wsd_tui.text.spelling import in_capitals


class Weights(NamedTuple):
    """They turn cosines into log probabilities, and were chosen on the benchmarks' pools and on held-out SemCor."""

    target: float
    topic: float
    misfit: float  # the cosine at which "none of these" is as likely as not


WORDNET = Weights(18, 0, 0.37)
GLOSSED = Weights(17, 3, 0.2)  # a gloss alone matches its uses less closely
OPAQUE = Weights(4, 12.5, 0)  # an acronym or a term that the encoder does not know says little by itself
_FREQUENCY = 0.25  # the weight of a sense's log count in SemCor: more holds on to wrong senses in a new domain
_OWN_SENSE = 2.0  # makes up for that looser match, where someone has added a sense to WordNet's
_STEEPNESS = 20  # of the log odds of "none of these" against the cosine
_PULL = np.array([1.0, 0.0, 0.3])  # of a sense's vector towards its source examples, and its dictionary's


class Described(NamedTuple):
    linear: Linear
    proper: Array
    fit: tuple[float, float]


def described(task: Task) -> Described:
    name, count = task.featuriser.choice.training, len(task.senses)
    keys, known = shipped.of_keys(name, list(task.aliases))
    # A coarse or merged sense has several keys, and its commoner ones count for more.
    owners = np.array([[task.aliases[key] == sense.id for key in keys] for sense in task.senses], float)
    owners = owners.reshape(count, len(keys))
    listed, proper = owners.sum(axis=1) > 0, owners @ known.proper > 0
    targets = unit((owners * np.sqrt(known.counts + 1.0)) @ known.vectors)
    counts = owners @ known.counts * (task.settings.adaptation != "target")
    bias = _FREQUENCY * np.log1p(counts) + evidence.order(task.senses, counts)
    if listed.all() and not task.source:
        return Described(_linear(WORDNET.target * targets, bias), proper, _fit(WORDNET))

    senses = [_bare(sense) if there else _worded(sense) for sense, there in zip(task.senses, listed, strict=True)]
    found = evidence.gather(task, senses)
    sizes, topics = found.members.sum(axis=0), np.zeros((count, TOPIC.stop - TOPIC.start))
    if found.items:
        means = unit(np.tensordot(found.members, evidence.rows_of(task, found, ["encoder"]).dense, (0, 0)))
        uses, contexts = unit(means[:, :, USE]), unit(means[:, :, TOPIC])
        targets += unit(unit(contexts[1] @ shipped.matrix(name, "gloss").T) + 0.2 * uses[1])
        pull = (_PULL[:, None] * sizes / (sizes + 1))[:, :, None]
        targets = unit(targets + (pull * uses).sum(axis=0))
        topics = unit(contexts[1] + (pull * contexts).sum(axis=0))
    lemma = task.word.lemma
    opaque = in_capitals(lemma) or not (" " in lemma or shipped.of_lemma(name, lemma).keys)
    weights = WORDNET if listed.any() else OPAQUE if opaque else GLOSSED
    told = listed | sizes.any(axis=0)
    bias += _OWN_SENSE * listed.any() * ~listed + (0.25 if listed.any() else 0.5) * np.log1p(2 * found.counts)
    slopes = np.hstack([weights.target * targets, weights.topic * topics / LENGTHS[1]])
    slopes = evidence.completed(slopes, told).T if told.any() else slopes
    sure = listed.all() or (
        weights != OPAQUE and all(s.gloss or there for s, there in zip(task.senses, listed, strict=True))
    )
    return Described(_linear(slopes, bias), proper, _fit(weights) if sure else NO_OPINION)


def _bare(sense: Sense) -> Sense:
    """WordNet's vector has all that its entry says."""
    return Sense(sense.lemma, sense.pos, sense.name, id=sense.id)


def _worded(sense: Sense) -> Sense:
    """A name such as "river" stands in for a gloss, but not one such as "a" or "bank2"."""
    name = sense.name.replace("_", " ").replace("-", " ")
    telling = len(name) > 2 and name.replace(" ", "").isalpha() and name.lower() != sense.lemma.lower()
    return replace(sense, gloss=name) if telling and not sense.gloss else sense


def _linear(slopes: Array, bias: Array) -> Linear:
    dense = np.zeros((TOPIC.stop, len(bias)), np.float16)
    dense[: slopes.shape[1]] = slopes.T
    return Linear(dense, np.zeros(0, np.int32), np.zeros((0, len(bias)), np.float32), bias)


def _fit(weights: Weights) -> tuple[float, float]:
    return _STEEPNESS * weights.misfit, _STEEPNESS / weights.target
