"""Make the files in wsd_tui/features/encoder/trained: python tests/tools/encoder_training FOLDER

It needs WordNet, SemCor, PyTorch, and about 75 minutes on two cores with AVX-512 BF16. FOLDER keeps the results of the
long steps, so that a second run goes on from there. New weights need a new name in weights.py and settings.py, and the
old files must stay, since projects and exported taggers depend on them. Then run tests/tools/fit_blend.py.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lessons
import multilingual
import numpy as np
import packing
import torch
import training
from network import Network

from wsd_tui.domain import quiet
from wsd_tui.features.encoder import cache, model, shipped, weights
from wsd_tui.features.encoder.weights import ENGLISH, MULTILINGUAL
from wsd_tui.features.rows import unit

WORK, TRAINED = Path(sys.argv[1]), Path(shipped.__file__).with_name("trained")
SOURCE = weights.fetch(ENGLISH, True, quiet)
FROZEN = cache.build(SOURCE, ENGLISH._replace(training=""), WORK / "frozen", window=training.WINDOW)


def embed(windows):
    """The sentence embeddings of the model as the hub has it."""

    def run(batch):
        words = np.asarray(FROZEN._words[np.array(batch)], np.float32)
        states = FROZEN._read(words, np.arange(np.size(batch)))[:, 0]
        return zip(batch, unit(states.reshape(words.shape).mean(axis=1)), strict=True)

    with ThreadPoolExecutor(model.cores()) as pool:
        found = dict(pair for pairs in pool.map(run, model._batches(list(set(windows)), 1)) for pair in pairs)
    return np.array([found[window] for window in windows])


def gloss_embeddings():
    if not (WORK / "glosses.npy").exists():
        pieces = (FROZEN._tokenizer.encode(lessons.definition(synset)).ids for synset in lessons.synsets())
        windows = [(*ids[:-1][: training.WINDOW + 1], ids[-1]) for ids in pieces]
        np.save(WORK / "glosses.npy", embed(windows).astype(np.float16))
    return np.load(WORK / "glosses.npy")


def trained_network(dictionary):
    if not (WORK / "network.pt").exists():
        torch.save(training.train(SOURCE, FROZEN._tokenizer, dictionary, embed).state_dict(), WORK / "network.pt")
    network = Network(SOURCE, len(lessons.CLASSES), int(dictionary.fields.max()) + 1)
    network.load_state_dict(torch.load(WORK / "network.pt"))
    return network


def english():
    dictionary = training.Dictionary(gloss_embeddings())
    network = trained_network(dictionary)
    state = {name: value.numpy() for name, value in network.state_dict().items()}
    heads = packing.heads(state, dictionary.centre, unit(gloss_embeddings() - dictionary.centre))
    np.savez_compressed(TRAINED / ENGLISH.training, **packing.adapters(network), **heads)

    encoder, semcor = cache.build(SOURCE, ENGLISH, WORK / "trained"), lessons.semcor()
    uses = [use for sentence in semcor + lessons.examples() for use in lessons.items(sentence) if use[1].keys]
    parts = ([item for item, _ in uses[start : start + 8000]] for start in range(0, len(uses), 8000))
    found = np.concatenate([encoder.encode(part)[:, shipped.USE] for part in parts])
    with torch.no_grad():
        vectors = dictionary.vectors(network, slice(None)).numpy()
    keys = [token.keys[0] for _, token in uses]
    table = packing.senses(vectors, found, keys, lessons.counts(semcor), lessons.rows(), lessons.proper_keys())
    np.savez(TRAINED / f"{ENGLISH.training}-senses", **table)


english()
np.savez(TRAINED / MULTILINGUAL.training, **multilingual.head())
