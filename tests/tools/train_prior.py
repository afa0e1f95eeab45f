"""Train the scorer that the fast encoder's prior uses, and write wsd_tui/learning/scorer.npz.

    python tests/tools/train_prior.py

Needs WordNet, SemCor and PyTorch, and about ten minutes on two cores. The files for which
`scorer.held_out` is true are never read. Each step takes some words, splits their documents into a source
and a test part, and fits the weights to tag the test part from the source part and the dictionary.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from wsd_tui.domain import quiet
from wsd_tui.features.encoder import cache as encoder_cache
from wsd_tui.features.encoder.weights import FAST
from wsd_tui.learning import glosses, scorer
from wsd_tui.lexicon.catalogue import open_lexicon
from wsd_tui.lexicon.semcor import SemCor
from wsd_tui.resources import installation

RUNS = 3
STEPS = 1200
WORDS_A_STEP = 48
MOST_USES = 1500
WIDTH = 256
DROPOUT = 0.3


class Entry(NamedTuple):
    senses: int
    uses: np.ndarray  # rows of item, sense, document
    dictionary: np.ndarray  # rows of item, sense, kind (1: gloss, 2: example)


def corpus():
    wordnet, semcor = open_lexicon("wordnet", "en"), SemCor()
    items, entries, documents = [], [], {}

    def number(item):
        items.append(item)
        return len(items) - 1

    for word in semcor.words():
        senses = wordnet.senses(word)
        places = {sense.name: place for place, sense in enumerate(senses)}
        records = [r for r in semcor.examples(word) if r.senses[0] in places]
        records = [r for r in records if not scorer.held_out(r.item.origin)]
        if len(senses) < 2 or not records:
            continue
        uses = [
            (number(r.item), places[r.senses[0]], documents.setdefault(r.item.origin, len(documents)))
            for r in records[:: 1 + len(records) // MOST_USES]
        ]
        dictionary = [
            (number(item), place, kind)
            for place, sense in enumerate(senses)
            for kind, found in ((1, glosses.definition(word, sense)), (2, glosses.examples(word, sense, "en")))
            for item in found
        ]
        entries.append(Entry(len(senses), np.array(uses), np.array(dictionary)))
    return items, entries


def encoded(items):
    model = encoder_cache.load(FAST, installation.cache_folder(), True, quiet)
    order = np.array(sorted(range(len(items)), key=lambda place: items[place].text))
    vectors = np.empty((len(items), model.encode(items[:1]).shape[1]), np.float16)
    for start in range(0, len(order), 10_000):
        print(f"Encoding {start} of {len(items)}", file=sys.stderr)
        part = order[start : start + 10_000]
        vectors[part] = model.encode([items[place] for place in part])
    return vectors


def episode(entry, rng):
    """Evidence (item, sense, kind), the senses' amounts, and test uses. Users often have less than SemCor."""
    draws = rng.random(entry.uses[:, 2].max() + 1)
    draws[rng.choice(entry.uses[:, 2])] = 1
    uses = rng.permutation(entry.uses)
    kept = rng.choice([1, rng.random() ** 3, 0], p=[0.6, 0.3, 0.1])
    source, test = uses[draws[uses[:, 2]] < 0.75 * kept], uses[draws[uses[:, 2]] >= 0.75][:12]
    counts = np.bincount(source[:, 1], minlength=entry.senses)
    source = [source[source[:, 1] == sense][:24] * [1, 1, 0] for sense in np.flatnonzero(counts)]
    kinds = [(1, 2), (1,), (2,), ()][rng.choice(4, p=[0.8, 0.14, 0.02, 0.04])]
    evidence = np.concatenate([*source, entry.dictionary[np.isin(entry.dictionary[:, 2], kinds)]])
    sizes = np.bincount(3 * evidence[:, 1] + evidence[:, 2], minlength=3 * entry.senses).reshape(-1, 3)
    return evidence, scorer.amounts(sizes, counts), test


def loss(weights, vectors, episodes):
    evidence, known, tests = zip(*episodes, strict=True)
    sizes = [len(each) for each in known]
    starts = np.cumsum([0, *sizes])
    slots = np.concatenate(
        [3 * (rows[:, 1] + start) + rows[:, 2] for rows, start in zip(evidence, starts, strict=False)]
    )
    sums = torch.zeros(3 * starts[-1], vectors.shape[1])
    sums.index_add_(0, torch.tensor(slots), vectors[np.concatenate(evidence)[:, 0]].float())
    kept = (torch.rand(vectors.shape[1], 1) > DROPOUT) / (1 - DROPOUT)
    noisy = {name: value * kept if name.endswith("projection") else value for name, value in weights.items()}
    known = torch.tensor(np.concatenate(known)).float()
    slopes, bias = scorer.classifier(noisy, sums.view(starts[-1], 3, -1), known)
    owners = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
    tests = np.concatenate(tests)
    scores = vectors[tests[:, 0]].float() @ slopes.T + bias
    others = torch.tensor(owners[:, None] != np.repeat(np.arange(len(sizes)), sizes))
    answers = torch.tensor(starts[owners] + tests[:, 1])
    return torch.nn.functional.cross_entropy(scores.masked_fill(others, -1e4), answers)


def train(entries, vectors, seed):
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rng, vectors = np.random.default_rng(seed), torch.from_numpy(vectors)
    large = {name: 0.02 * torch.randn(vectors.shape[1], WIDTH) for name in ("projection", "gloss_projection")}
    small = {
        "hidden": 0.3 * torch.randn(6, 16),
        "hidden_bias": torch.zeros(16),
        "trust": 0.01 * torch.randn(16, 8),
        "trust_bias": torch.tensor([0.5, 0.3, 0.3, 0.2, 0.1, 0.1, 0.2, 0.0]),
    }
    weights = {name: value.requires_grad_() for name, value in (large | small).items()}
    groups = [{"params": [*large.values()]}, {"params": [*small.values()], "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [2e-3, 1e-2], STEPS, pct_start=0.1)
    chances = np.array([min(len(entry.uses), 500) ** 0.4 for entry in entries])
    for step in rng.choice(len(entries), (STEPS, WORDS_A_STEP), p=chances / chances.sum()):
        optimiser.zero_grad()
        loss(weights, vectors, [episode(entries[place], rng) for place in step]).backward()
        optimiser.step()
        schedule.step()
    return {name: value.detach().numpy().astype(np.float16) for name, value in weights.items()}


def save(runs):
    weights = {name: np.stack([run[name] for run in runs]) for name in runs[0]}
    path = Path(scorer.__file__).with_name(scorer.FILE_NAME)
    np.savez(path, encoder=np.array(encoder_cache.fingerprint(FAST)), **weights)
    print(f"Wrote {path}")


if __name__ == "__main__":
    items, entries = corpus()
    vectors = encoded(items)
    save([train(entries, vectors, seed) for seed in range(RUNS)])
