"""From the trained network to the two files that wsd-tui ships for English."""

import numpy as np

from wsd_tui.features.encoder import shipped
from wsd_tui.features.rows import unit

PULL = 0.25
KEPT = 192  # principal axes of the senses' vectors
STEP = 0.335  # in standard deviations: the best even spacing of 16 levels for a normal distribution


def in_8_bits(name, matrix):
    scale = np.abs(matrix).max(axis=1, keepdims=True) / 127 + 1e-12
    return {name: np.rint(matrix / scale).astype(np.int8), f"{name}.scale": scale.astype(np.float32)}


def adapters(network):
    arrays = {}
    for name, (up, down) in network.adapters().items():
        arrays |= in_8_bits(f"{name}.weight.up", up) | in_8_bits(f"{name}.weight.down", down)
    return arrays


def heads(state, centre, topics):
    """`state` has the network's parameters, and `topics` are centred sentence embeddings, to be narrowed by PCA."""
    axes = np.linalg.eigh(topics.T @ topics)[1][:, ::-1][:, : shipped.TOPIC.stop - shipped.TOPIC.start]
    return {
        "use.mean": state["mean"],
        "use.spread": state["spread"],
        **in_8_bits("use.weight", np.concatenate([state["use.weight"], state["kind.weight"]])),
        "use.bias": np.concatenate([state["use.bias"], state["kind.bias"]]),
        "topic.mean": centre,
        "topic.spread": np.ones(1, np.float32),
        **in_8_bits("topic.weight", axes.T),
        "topic.bias": np.zeros(axes.shape[1], np.float32),
        **in_8_bits("gloss", state["gloss.weight"] @ axes),
    }


def senses(vectors, uses, keys, counts, rows, proper):
    """Each synset's vector, drawn a little towards its `uses`, whose senses are `keys`, in 4 bits a number."""
    owners = [rows[key] for key in keys]
    sums, sizes = np.zeros_like(vectors), np.bincount(owners, minlength=len(vectors))[:, None]
    np.add.at(sums, owners, uses)
    vectors = unit(vectors + PULL * unit(sums) * sizes / (sizes + 2)).astype(np.float32)
    mean = vectors.mean(axis=0)
    axes = np.linalg.eigh(np.cov(vectors.T))[1][:, ::-1][:, :KEPT].astype(np.float32)
    turned = (vectors - mean) @ axes
    steps = STEP * turned.std(axis=0)
    codes = np.floor(turned / steps + 8).clip(0, 15).astype(np.uint8)
    order = sorted(rows, key=lambda key: shipped.hashed(key.rpartition("%")[0], key))
    return {
        "vectors": codes[:, : KEPT // 2] << 4 | codes[:, KEPT // 2 :],
        "axes": (axes * steps).T,
        "mean": mean,
        "keys": np.array([shipped.hashed(key.rpartition("%")[0], key) for key in order], np.uint64),
        "rows": np.array([rows[key] for key in order], np.uint32),
        "counts": np.array([counts[key] for key in order], np.uint16),
        "proper": np.array([key in proper for key in order]),
    }
