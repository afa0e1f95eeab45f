"""Vectors of targets in context, from the first layers of a transformer on ONNX Runtime."""

import os
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from wsd_tui.domain import Item, Span
from wsd_tui.features.encoder import shipped
from wsd_tui.features.rows import Array, unit

_BATCH_PIECES = 256
_CONTEXT = 0.5  # the weight of the window's mean beside the target's own vector

# The vectors of these words give each dimension a rough mean and spread, whatever the encoder.
_PROBES = """The committee met on Tuesday but could not agree about the price of the new bridge.
She poured cold water into an old glass, looked at her brother and began to laugh.
Most cells divide only when they receive a chemical signal from the tissue around them.
I never thought that we would find the house so quickly in the dark.
Exports fell by four percent last year, while wages and rents kept rising.
After the war many families left their farms and moved north to work in factories.
If the engine does not start, check the fuel and press the red button twice.
His second novel tells the story of a young teacher who loses her faith.
The visitors scored late in the game and the crowd went home angry.
A judge may refuse such evidence unless both parties have seen it before the trial.
Heavy rain is expected along the coast, with strong winds in the mountains.
Why do children learn music more easily than adults who practise every day?
Die Regierung will im Herbst über höhere Steuern für große Betriebe entscheiden.
Am Abend ging er noch einmal durch den Garten und dachte an seine Mutter.
Les habitants du village attendent toujours une réponse du ministre.
El tren salió tarde porque nadie encontraba las llaves de la estación."""

_Window = tuple[int, ...]


@dataclass(frozen=True)
class EncoderVectors:
    """The plugin: the encoder's vector of the target in its sentence."""

    needs: ClassVar[frozenset[str]] = frozenset()
    variants: ClassVar[tuple[str, ...]] = ()

    def dense(self, encoder: Encoder, items: Sequence[Item]) -> Array:
        return encoder.encode(items)


class Encoder(ABC):
    """An item's vector is the same, bit for bit, whatever is encoded with it."""

    threads: ClassVar[int] = 0  # 0: one for each core
    stretch: ClassVar[int] = 0  # a text that is longer than the window by no more than this is still read whole

    def __init__(self, folder: Path, window: int) -> None:
        self.window = window
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a run for each core is faster than all cores on each run
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(folder / "graph.onnx", options, ["CPUExecutionProvider"])
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a sentence is text
        self._opening, self._closing = self._tokenizer.encode("").ids

    @abstractmethod
    def encode(self, items: Sequence[Item]) -> Array:
        """Vectors in float16, as the cache holds them. If it knows word classes, their scores follow."""

    @abstractmethod
    def _read(self, words: Array, rows: Array) -> Array:
        """What the graph says of some pieces of a batch of windows."""

    def raw(self, items: Sequence[Item]) -> Array:
        """For each item, the mean of what is read at the target's pieces."""
        by_text = defaultdict(list)
        for index, item in enumerate(items):
            by_text[item.text].append(index)
        wanted: dict[_Window, dict[int, None]] = defaultdict(dict)
        places: list[list[tuple[_Window, int]]] = [[] for _ in items]
        for text, indices in by_text.items():
            encoding = self._tokenizer.encode(text, add_special_tokens=False)
            ids, offsets = encoding.ids, encoding.offsets
            starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
            for index in indices:
                size = len(ids) if len(ids) <= self.window + self.stretch else self.window
                for first, piece in _placed(_pieces(items[index].spans, starts, ends), len(ids), size):
                    window = (self._opening, *ids[first : first + size], self._closing)
                    wanted[window][piece - first + 1] = None
                    places[index].append((window, piece - first + 1))

        found: dict[tuple[_Window, int], Array] = {}

        def run(batch: list[_Window]) -> None:
            keys = [(window, place) for window in batch for place in wanted[window]]
            owners = np.array([number for number, window in enumerate(batch) for _ in wanted[window]])
            rows = owners * len(batch[0]) + [place for _, place in keys]
            words = np.asarray(self._words[np.array(batch)], np.float32)
            found.update(zip(keys, self._read(words, rows), strict=True))

        threads = self.threads or cores()
        batches = list(_batches(list(wanted), threads))
        if min(threads, len(batches)) > 1:
            with ThreadPoolExecutor(threads, "encoder") as pool:
                list(pool.map(run, batches))
        else:
            list(map(run, batches))
        means = {parts: np.mean([found[p] for p in parts], axis=0) for parts in set(map(tuple, places)) if parts[1:]}
        return np.array([means[tuple(parts)] if parts[1:] else found[parts[0]] for parts in places])


class PlainEncoder(Encoder):
    """A model as the hub has it: the target's vector, mixed with the mean vector of the words around it."""

    def __init__(self, folder: Path, window: int, training: str = "") -> None:
        """`training` names a shipped head for word classes."""
        super().__init__(folder, window)
        self._training = training
        probes = [
            Item(line, ((start, start + 1),), "")
            for line in _PROBES.splitlines()
            for start in range(len(line))
            if start == 0 or line[start - 1] == " "
        ]
        vectors = self.raw(probes)
        self._mean, self._spread = vectors.mean(axis=0), vectors[:, 0].std(axis=0) + 1e-6

    def _read(self, words: Array, rows: Array) -> Array:
        """Two vectors a piece: its own, and the mean of its window's one layer lower."""
        chosen, below = self._session.run(None, {"words": words, "rows": rows})
        around = (below[:, 1:-1] if words.shape[1] > 2 else below).mean(axis=1)
        return np.stack([chosen, around[rows // words.shape[1]]], axis=1)

    def parts(self, items: Sequence[Item]) -> Array:
        """The raw vectors, standardised and of unit length."""
        return unit((self.raw(items) - self._mean) / self._spread)

    def encode(self, items: Sequence[Item]) -> Array:
        parts = self.parts(items)
        vectors = unit(parts[:, 0] + _CONTEXT * parts[:, 1])
        if self._training:
            head = shipped.stored(self._training)
            vectors = np.hstack([vectors, parts[:, 0].astype(float) @ head["classes"].T + head["classes.bias"]])
        return vectors.astype(np.float16)


class SenseEncoder(Encoder):
    """The English model with its adapters and heads."""

    stretch = 16

    def _read(self, words: Array, rows: Array) -> Array:
        return np.asarray(self._session.run(None, {"words": words, "rows": rows})[0])

    def encode(self, items: Sequence[Item]) -> Array:
        vectors = self.raw(items)
        for part, length in zip((shipped.USE, shipped.TOPIC), shipped.LENGTHS, strict=True):
            vectors[:, part] = length * unit(vectors[:, part])
        return vectors.astype(np.float16)


def _pieces(spans: Sequence[Span], starts: list[int], ends: list[int]) -> list[int]:
    """The pieces that the spans touch; the nearest one if the tokenizer dropped the whole target."""
    touched = [n for start, end in spans for n in range(bisect_right(ends, start), bisect_left(starts, end))]
    return touched or [max(0, min(bisect_right(ends, spans[0][0]), len(ends) - 1))]


def _placed(pieces: list[int], length: int, size: int) -> list[tuple[int, int]]:
    """Each piece after the start of the window that it is read in. The parts of a target share one if they can."""
    slack = length - size
    if slack <= 0:
        return [(0, piece) for piece in pieces]
    steps = -(-slack // (size // 2))

    def around(middle: float) -> int:
        return min(max(round((middle + 0.5 - size / 2) * steps / slack), 0), steps) * slack // steps

    first = around((pieces[0] + pieces[-1]) / 2)
    together = first <= pieces[0] and pieces[-1] < first + size
    return [(first if together else around(piece), piece) for piece in pieces]


def _batches(windows: list[_Window], threads: int) -> Iterator[list[_Window]]:
    """Windows of equal length go together, so that nothing is padded."""
    by_length = defaultdict(list)
    for window in windows:
        by_length[len(window)].append(window)
    for length, group in sorted(by_length.items(), reverse=True):
        size = min(_BATCH_PIECES // length, -(-len(windows) // threads))
        yield from (group[start : start + size] for start in range(0, len(group), size))


def cores() -> int:
    return os.process_cpu_count() or 1
