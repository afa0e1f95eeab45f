"""MPNet in PyTorch, with low-rank adapters on its upper layers, and the heads that read it."""

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from wsd_tui.features.encoder.graph import _buckets

LAYERS, FROZEN, TAPS = 12, 4, (4, 8, 12)
WIDTH, RANK, SENSE_WIDTH = 768, 32, 256
MATRICES = {
    "attention": ("attention.attn.q", "attention.attn.k", "attention.attn.v"),
    "out": ("attention.attn.o",),
    "inner": ("intermediate.dense",),
    "outer": ("output.dense",),
}


def attention(queries, keys, values, bias):
    """On a processor, PyTorch's own takes several times as long to differentiate in bfloat16."""
    return (queries @ keys.transpose(2, 3) / 8 + bias).softmax(-1) @ values


class Adapted(nn.Module):
    """A frozen product in bfloat16, to which a trained one of low rank is added."""

    def __init__(self, weights, names, trained):
        super().__init__()
        self.weight, self.bias = (torch.cat([weights[f"{n}.{part}"] for n in names]) for part in ("weight", "bias"))
        self.names, self.trained = names, trained
        if trained:
            outputs, inputs = self.weight.shape
            self.down = nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, state):
        product = functional.linear(state, self.weight, self.bias)
        return product.addmm_(state @ self.down.bfloat16().T, self.up.bfloat16().T) if self.trained else product


class Network(nn.Module):
    def __init__(self, folder, classes, fields):
        super().__init__()
        self.weights = {name: value.bfloat16() for name, value in load_file(folder / "model.safetensors").items()}
        self.layers = nn.ModuleList(
            nn.ModuleDict(
                {
                    part: Adapted(self.weights, [f"encoder.layer.{layer}.{name}" for name in names], layer >= FROZEN)
                    for part, names in MATRICES.items()
                }
            )
            for layer in range(LAYERS)
        )
        read = WIDTH * (len(TAPS) + 1)
        self.register_buffer("mean", torch.zeros(read))
        self.register_buffer("spread", torch.ones(read))
        self.use = nn.Linear(read, SENSE_WIDTH)
        self.kind = nn.Linear(read, classes)
        self.gloss = nn.Linear(WIDTH, SENSE_WIDTH, bias=False)
        self.related = nn.Linear(2 * WIDTH, SENSE_WIDTH, bias=False)
        self.pos, self.field = nn.Embedding(4, SENSE_WIDTH), nn.Embedding(fields, SENSE_WIDTH)
        self.none = nn.Parameter(torch.tensor(0.3))
        for table in self.pos, self.field:
            nn.init.normal_(table.weight, std=0.05)

    def _norm(self, state, name):
        return functional.layer_norm(state, (WIDTH,), self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def forward(self, ids, pooling, owners):
        """What the heads read for each target (a row of `pooling`, in window `owners`), and each window's mean."""
        size, length = ids.shape
        state = self.weights["embeddings.word_embeddings.weight"][ids]
        state = state + self.weights["embeddings.position_embeddings.weight"][2 : 2 + length]
        state = self._norm(state, "embeddings.LayerNorm").view(-1, WIDTH)
        bias = self.weights["encoder.relative_attention_bias.weight"][_buckets(length)].permute(2, 0, 1)[None]
        taps = []
        for number, layer in enumerate(self.layers):
            heads = layer["attention"](state).view(size, length, 3, 12, 64).permute(2, 0, 3, 1, 4)
            attended = attention(*heads, bias)
            state = state + layer["out"](attended.transpose(1, 2).reshape(-1, WIDTH))
            state = self._norm(state, f"encoder.layer.{number}.attention.LayerNorm")
            state = state + layer["outer"](functional.gelu(layer["inner"](state)))
            state = self._norm(state, f"encoder.layer.{number}.output.LayerNorm")
            if number + 1 in TAPS:
                taps.append((pooling @ state).float())
        topics = state.view(size, length, WIDTH).float().mean(dim=1)
        return (torch.cat([*taps, topics[owners]], dim=1) - self.mean) / self.spread, topics

    def senses(self, glosses, related, pos, fields, known):
        """`known` is 0 for a sense of which only the gloss is to be used, as with a user's own."""
        with torch.autocast("cpu"):
            own, more = self.gloss(glosses), self.related(related)
        return functional.normalize(own.float() + self.pos(pos) + known * (more.float() + self.field(fields)))

    def adapters(self):
        """For each adapted matrix of the checkpoint, the two factors whose product is added to it."""
        found = {}
        for part in (part for layer in self.layers[FROZEN:] for part in layer.values()):
            ups = np.split(part.up.detach().numpy(), len(part.names))
            found |= {name: (up, part.down.detach().numpy()) for name, up in zip(part.names, ups, strict=True)}
        return found
