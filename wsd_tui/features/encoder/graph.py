"""Turns the first layers of a BERT, MPNet or RoBERTa checkpoint into an ONNX graph."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from wsd_tui.features.encoder.shipped import USE
from wsd_tui.features.rows import Array

Weights = Callable[[str], Array]

_BERT = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
_MPNET = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")


def build_graph(
    config: dict[str, Any], weights: Weights, layers: int, longest: int, *, exact: bool, heads: bool = False
) -> bytes:
    """A graph for batches of sequences of one length, which is at most `longest`.

    It takes `words` (batch, length, width), the word embeddings, and `rows`, indices into the flattened
    batch. It gives `chosen`, the last layer's output at those rows, and `below`, that layer's whole input.
    With `heads` it gives only `chosen`, which is then what `_heads` make of those rows.
    With `exact` it computes in float32, and otherwise in 8-bit integers.
    """
    graph = _Graph(config, weights, exact, unfused=heads)
    mpnet = config["model_type"] == "mpnet"
    shape = graph.op("Shape", "words")
    length = graph.op("Gather", shape, np.array([1]))

    first = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
    positions = weights("embeddings.position_embeddings.weight")[first : first + longest]
    if not mpnet:
        positions = positions + weights("embeddings.token_type_embeddings.weight")[0]
    placed = graph.op("Add", "words", graph.op("Slice", positions, np.array([0]), length))
    norm = [weights(f"embeddings.LayerNorm.{part}") for part in ("weight", "bias")]
    flat = np.array([-1, config["hidden_size"]])
    state = graph.op("Reshape", graph.op("LayerNormalization", placed, *norm, epsilon=graph.epsilon), flat)

    bias = ""
    if mpnet:
        table = weights("encoder.relative_attention_bias.weight")[_buckets(longest)].transpose(2, 0, 1)
        ends = graph.op("Concat", length, length, axis=0)
        bias = graph.op("Slice", table[None], np.array([0, 0]), ends, np.array([2, 3]))

    states = []
    for layer in range(layers):
        prefix = f"encoder.layer.{layer}."
        *projections, out, out_norm = (f"{prefix}attention.{name}" for name in (_MPNET if mpnet else _BERT))
        inputs = [graph.op("Reshape", product, shape) for product in graph.products(state, *projections)]
        offsets = np.concatenate([weights(f"{name}.bias") for name in projections])
        count = config["num_attention_heads"]
        attended = graph.fused("MultiHeadAttention", *inputs, offsets, "", bias, num_heads=count)
        attended = graph.op("Reshape", attended, flat)
        if layer == layers - 1 and not heads:  # what is left works on each token alone, so only the wanted ones go on
            graph.nodes.append(helper.make_node("Reshape", [state, shape], ["below"]))
            state, attended = graph.op("Gather", state, "rows"), graph.op("Gather", attended, "rows")
        state = graph.residual(attended, out, state, out_norm)
        inner = f"{prefix}intermediate.dense"
        hidden = graph.fused("BiasGelu", *graph.products(state, inner), weights(f"{inner}.bias"))
        state = graph.residual(hidden, f"{prefix}output.dense", state, f"{prefix}output.LayerNorm")
        states.append(state)
    chosen = _heads(graph, states, shape, length) if heads else state
    graph.nodes.append(helper.make_node("Identity", [chosen], ["chosen"]))
    return graph.serialise(["chosen"] if heads else ["chosen", "below"])


def _heads(graph: _Graph, states: list[str], shape: str, length: str) -> str:
    """For each row, the parts of its vector as shipped.py names them, and the scores of the word classes."""

    def head(name: str, state: str) -> str:
        centred = graph.op("Sub", state, graph.weights(f"{name}.mean"))
        (product,) = graph.products(graph.op("Div", centred, graph.weights(f"{name}.spread")), name)
        return graph.op("Add", product, graph.weights(f"{name}.bias"))

    owners = graph.op("Div", "rows", length)
    means = graph.op("ReduceMean", graph.op("Reshape", states[-1], shape), axes=[1], keepdims=0)
    taps = [graph.op("Gather", state, "rows") for state in states[3::4]]
    target = head("use", graph.op("Concat", *taps, graph.op("Gather", means, owners), axis=1))
    use, classes = (graph.op("Slice", target, *np.array([[a], [b], [1]])) for a, b in ((0, USE.stop), (USE.stop, 999)))
    topic = graph.op("Gather", head("topic", graph.op("LpNormalization", means)), owners)
    return graph.op("Concat", use, topic, classes, axis=1)


def _buckets(length: int) -> Array:
    """MPNet's bucket for each pair of positions: exact up to 8 apart, logarithmic from there to 128."""
    ahead = np.arange(length)[None, :] - np.arange(length)[:, None]
    distance = np.abs(ahead)
    far = 8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(int)
    return np.asarray(16 * (ahead > 0) + np.where(distance < 8, distance, np.minimum(far, 15)))


class _Graph:
    def __init__(self, config: dict[str, Any], weights: Weights, exact: bool, unfused: bool) -> None:
        """`unfused` normalises in plain steps, which is quicker. It rounds differently, so it is for new encoders."""
        self.unfused = unfused
        self.weights = weights
        self.exact = exact
        self.width = config["hidden_size"]
        self.epsilon = float(config.get("layer_norm_eps", 1e-12))
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def fused(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        return self.op(kind, *inputs, domain="com.microsoft", **attributes)

    def _constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def products(self, state: str, *names: str) -> list[str]:
        """`state` times each named matrix, without its bias."""
        matrices = [self.weights(f"{name}.weight").T for name in names]
        if self.exact:
            return [self.op("MatMul", state, matrix) for matrix in matrices]
        # Each token has a scale of its own, so a vector does not depend on what it is batched with.
        largest = self.op("ReduceMax", self.op("Abs", state), axes=[1])
        step = self.op("Add", self.op("Div", largest, np.array(127, np.float32)), np.array(1e-12, np.float32))
        one, middle = np.array(1, np.float32), np.array(128, np.uint8)
        small = self.op("QuantizeLinear", self.op("Div", state, step), one, middle)
        products = []
        for matrix in matrices:
            # Seven bits, because processors without VNNI saturate on the sum of two 8-bit products.
            scales = np.abs(matrix).max(axis=0) / 63 + np.float32(1e-12)
            whole = np.rint(matrix / scales).astype(np.int8)
            product = self.fused("MatMulIntegerToFloat", small, whole, one, scales, middle)
            products.append(self.op("Mul", product, step))
        return products

    def residual(self, state: str, dense: str, skip: str, norm: str) -> str:
        scale, shift, bias = map(self.weights, (f"{norm}.weight", f"{norm}.bias", f"{dense}.bias"))
        (product,) = self.products(state, dense)
        if not self.unfused:
            return self.fused("SkipLayerNormalization", product, skip, scale, shift, bias, epsilon=self.epsilon)
        total = self.op("Sum", product, skip, bias)
        centred = self.op("Sub", total, self.op("ReduceMean", total, axes=[1]))
        variance = self.op("ReduceMean", self.op("Mul", centred, centred), axes=[1])
        spread = self.op("Sqrt", self.op("Add", variance, np.array(self.epsilon, np.float32)))
        return self.op("Add", self.op("Mul", self.op("Mul", centred, self.op("Reciprocal", spread)), scale), shift)

    def serialise(self, names: list[str]) -> bytes:
        declare, real = helper.make_tensor_value_info, TensorProto.FLOAT
        inputs = [declare("words", real, ["batch", "length", self.width]), declare("rows", TensorProto.INT64, ["rows"])]
        outputs = [declare(name, real, None) for name in names]
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())
