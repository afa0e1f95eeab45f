"""Vectors of targets in context, from the first layers of a transformer on ONNX Runtime."""

import os
import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wsd_tui.domain import EncoderUnavailable, Item, Progress, Span, digest
from wsd_tui.features import encoder_weights
from wsd_tui.features.encoder_weights import Choice
from wsd_tui.features.rows import Array, unit
from wsd_tui.files import replacing

VERSION = 1
"""Raise it with any change to the vectors, so that cached ones are not used. Then train the prior again."""

_TABLE = "embeddings.word_embeddings.weight"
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
    """The plugin: the target's vector, mixed with the mean vector of the words around it."""

    needs: ClassVar[frozenset[str]] = frozenset()
    variants: ClassVar[tuple[str, ...]] = ()

    def dense(self, encoder: "Encoder", items: Sequence[Item]) -> Array:
        return encoder.encode(items)


class Encoder:
    """An item's vector is the same, bit for bit, whatever is encoded with it."""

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
        probes = [
            Item(line, ((start, start + 1),), "")
            for line in _PROBES.splitlines()
            for start in range(len(line))
            if start == 0 or line[start - 1] == " "
        ]
        vectors = self.raw(probes)
        self._mean, self._spread = vectors.mean(axis=0), vectors[:, 0].std(axis=0) + 1e-6

    def parts(self, items: Sequence[Item]) -> Array:
        """The raw vectors, standardised and of unit length."""
        return unit((self.raw(items) - self._mean) / self._spread)

    def encode(self, items: Sequence[Item]) -> Array:
        """Vectors of unit length in float16, as the cache holds them."""
        parts = self.parts(items)
        return unit(parts[:, 0] + _CONTEXT * parts[:, 1]).astype(np.float16)

    def raw(self, items: Sequence[Item]) -> Array:
        """Two vectors an item: the mean of the target's pieces, and of its window's one layer lower."""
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
                for first, piece in _placed(_pieces(items[index].spans, starts, ends), len(ids), self.window):
                    window = (self._opening, *ids[first : first + self.window], self._closing)
                    wanted[window][piece - first + 1] = None
                    places[index].append((window, piece - first + 1))

        found: dict[tuple[_Window, int], Array] = {}

        def run(batch: list[_Window]) -> None:
            keys = [(window, place) for window in batch for place in wanted[window]]
            owners = np.array([number for number, window in enumerate(batch) for _ in wanted[window]])
            rows = owners * len(batch[0]) + [place for _, place in keys]
            words = np.asarray(self._words[np.array(batch)], np.float32)
            chosen, below = self._session.run(None, {"words": words, "rows": rows})
            around = (below[:, 1:-1] if len(batch[0]) > 2 else below).mean(axis=1)
            found.update(zip(keys, np.stack([chosen, around[owners]], axis=1), strict=True))

        _on_all_cores(run, list(_batches(list(wanted))))
        vectors = np.empty((len(items), 2, self._words.shape[1]), np.float32)
        for vector, parts in zip(vectors, places, strict=True):
            vector[:] = found[parts[0]] if len(parts) == 1 else np.mean([found[p] for p in parts], axis=0)
        return vectors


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


def _batches(windows: list[_Window]) -> Iterator[list[_Window]]:
    """Windows of equal length go together, so that nothing is padded."""
    by_length = defaultdict(list)
    for window in windows:
        by_length[len(window)].append(window)
    for length, group in sorted(by_length.items(), reverse=True):
        size = min(_BATCH_PIECES // length, -(-len(windows) // _cores()))
        yield from (group[start : start + size] for start in range(0, len(group), size))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_all_cores(run: Callable[[list[_Window]], None], batches: list[list[_Window]]) -> None:
    if len(batches) == 1:
        run(batches[0])
    else:
        with ThreadPoolExecutor(_cores(), "encoder") as pool:
            list(pool.map(run, batches))


def window_size(choice: Choice) -> int:
    """The most word pieces that are read at once. A longer text is read in windows that overlap by half."""
    # The English encoder has whole words for pieces more often, so it sees as much in fewer of them.
    return 40 if encoder_weights.identity(choice)[0] == encoder_weights.ENGLISH.revision else 64


def fingerprint(choice: Choice) -> str:
    """Equal for encoders that give equal vectors."""
    return digest(VERSION, *encoder_weights.identity(choice), window_size(choice))


_loading = threading.Lock()
_loaded: dict[Path, Encoder] = {}


def load(choice: Choice, cache: Path, download: bool, progress: Progress) -> Encoder:
    """The encoder, which is fetched and built into `cache` once for each user, and loaded once a process."""
    encoder_weights.check_unchanged(choice)
    folder = cache / "encoders" / fingerprint(choice)
    if folder in _loaded:
        return _loaded[folder]
    # Fetching holds no lock, so a caller that will not download never waits for one that does.
    source = None if (folder / "graph.onnx").exists() else encoder_weights.fetch(choice, download, progress)
    with _loading:
        if folder not in _loaded and (folder / "graph.onnx").exists():
            with suppress(Exception):  # damaged, so built again; these libraries share no narrower class
                _loaded[folder] = Encoder(folder, window_size(choice))
        if folder not in _loaded:
            source = source or encoder_weights.fetch(choice, download, progress)
            progress("Preparing the encoder", 0, 1)
            _loaded[folder] = build(source, choice, folder)
            progress("Preparing the encoder", 1, 1)
        return _loaded[folder]


def build(source: Path, choice: Choice, folder: Path, *, exact: bool = False) -> Encoder:
    """Write what Encoder reads. The graph comes last, so a folder that has it is whole."""
    from safetensors import safe_open

    from wsd_tui.features.encoder_graph import build_graph

    config = encoder_weights.read_config(source, choice.name)
    if not 1 <= choice.layer <= (depth := config["num_hidden_layers"]):
        raise EncoderUnavailable(f"{choice.name} has no layer {choice.layer}; set encoder_layer to 1-{depth}")

    # The file is mapped anew for each part. All of XLM-R's at once would count as a gigabyte of memory.
    def opened() -> Any:
        return safe_open(source / "model.safetensors", "numpy")

    def weights(name: str, part: slice = slice(None)) -> Array:
        return np.asarray(opened().get_slice(names[name])[part], np.float32)

    try:
        names = {_plain_name(name): name for name in list(opened().keys())}
        graph = build_graph(config, weights, choice.layer, window_size(choice) + 2, exact=exact)
        count, width = opened().get_slice(names[_TABLE]).get_shape()
        with replacing(folder / "words.npy") as stream:
            header = {"descr": "<f2", "fortran_order": False, "shape": (count, width)}
            np.lib.format.write_array_header_1_0(stream, header)
            for start in range(0, count, 8192):
                stream.write(weights(_TABLE, slice(start, min(start + 8192, count))).astype("<f2").tobytes())
        for name, data in ("tokenizer.json", (source / "tokenizer.json").read_bytes()), ("graph.onnx", graph):
            with replacing(folder / name) as stream:
                stream.write(data)
        return Encoder(folder, window_size(choice))
    except OSError as error:
        raise EncoderUnavailable(
            f"{folder}: cannot store the encoder ({error.strerror}); make room, or set WSD_TUI_CACHE"
        ) from None
    except Exception as error:  # safetensors, tokenizers and ONNX Runtime share no narrower class
        problem = " ".join(str(error).split())[:80]
        raise EncoderUnavailable(
            f"{source}: the encoder's files are damaged ({problem}); fetch them again, or use --encoder none"
        ) from None


def _plain_name(name: str) -> str:
    """Checkpoints differ in a prefix, and old ones in what they call a normalisation's parameters."""
    for prefix in ("bert.", "mpnet.", "roberta."):
        name = name.removeprefix(prefix)
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")
