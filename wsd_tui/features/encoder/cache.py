"""Building an encoder from its weights into the user's cache, and loading it from there."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from wsd_tui.domain import EncoderUnavailable, Progress, digest
from wsd_tui.features.encoder import shipped, weights
from wsd_tui.features.encoder.model import Encoder, PlainEncoder, SenseEncoder
from wsd_tui.features.encoder.weights import Choice
from wsd_tui.features.rows import Array
from wsd_tui.files import replacing

VERSION = 1
"""Raise it with any change to the vectors, so that cached ones are not used. Then train the prior again."""

_TABLE = "embeddings.word_embeddings.weight"


def window_size(choice: Choice) -> int:
    """The most word pieces that are read at once. A longer text is read in windows that overlap by half."""
    # The English encoder has whole words for pieces more often, so it sees as much in fewer of them.
    return 40 if weights.identity(choice)[0] == weights.ENGLISH.revision else 64


def fingerprint(choice: Choice) -> str:
    """Equal for encoders that give equal vectors."""
    return digest(VERSION, *weights.identity(choice), window_size(choice))


_loading = threading.Lock()
_loaded: dict[Path, Encoder] = {}


def load(choice: Choice, cache: Path, download: bool, progress: Progress) -> Encoder:
    """The encoder, which is fetched and built into `cache` once for each user, and loaded once a process."""
    weights.check_unchanged(choice)
    folder = cache / "encoders" / fingerprint(choice)
    if folder in _loaded:
        return _loaded[folder]
    # Fetching holds no lock, so a caller that will not download never waits for one that does.
    source = None if (folder / "graph.onnx").exists() else weights.fetch(choice, download, progress)
    with _loading:
        if folder not in _loaded and (folder / "graph.onnx").exists():
            with suppress(Exception):  # damaged, so built again; these libraries share no narrower class
                _loaded[folder] = _opened(folder, choice)
        if folder not in _loaded:
            source = source or weights.fetch(choice, download, progress)
            progress("Preparing the encoder", 0, 1)
            _loaded[folder] = build(source, choice, folder)
            progress("Preparing the encoder", 1, 1)
        return _loaded[folder]


def _opened(folder: Path, choice: Choice) -> Encoder:
    if choice.for_senses:
        return SenseEncoder(folder, window_size(choice))
    return PlainEncoder(folder, window_size(choice), choice.training)


def build(source: Path, choice: Choice, folder: Path, *, exact: bool = False, window: int = 0) -> Encoder:
    """Write what Encoder reads. The graph comes last, so a folder that has it is whole."""
    from safetensors import safe_open

    from wsd_tui.features.encoder.graph import build_graph

    config = weights.read_config(source, choice.name)
    depth = config["num_hidden_layers"]
    if not 1 <= choice.layer <= depth:
        raise EncoderUnavailable(f"{choice.name} has no layer {choice.layer}; set encoder_layer to 1-{depth}")
    if choice.training and weights.identity(choice) not in map(weights.identity, weights.TRAINED):
        raise EncoderUnavailable(
            f"encoder_training = {choice.training} is for another model or layer; choose one with `wsd-tui encoder`"
        )

    # The file is mapped anew for each part. All of XLM-R's at once would count as a gigabyte of memory.
    def opened() -> Any:
        return safe_open(source / "model.safetensors", "numpy")

    def tensor(name: str, part: slice = slice(None)) -> Array:
        return np.asarray(opened().get_slice(names[name])[part], np.float32)

    def trained(name: str) -> Array:
        if name not in names:
            return shipped.matrix(choice.training, name)
        return shipped.adapted(choice.training, name, tensor(name))

    try:
        names = {_plain_name(name): name for name in list(opened().keys())}
        read, longest = trained if choice.for_senses else tensor, (window or window_size(choice)) + 2
        longest += SenseEncoder.stretch if choice.for_senses else 0
        graph = build_graph(config, read, choice.layer, longest, exact=exact, heads=choice.for_senses)
        count, width = opened().get_slice(names[_TABLE]).get_shape()
        with replacing(folder / "words.npy") as stream:
            header = {"descr": "<f2", "fortran_order": False, "shape": (count, width)}
            np.lib.format.write_array_header_1_0(stream, header)
            for start in range(0, count, 8192):
                stream.write(tensor(_TABLE, slice(start, min(start + 8192, count))).astype("<f2").tobytes())
        for name, data in ("tokenizer.json", (source / "tokenizer.json").read_bytes()), ("graph.onnx", graph):
            with replacing(folder / name) as stream:
                stream.write(data)
        return _opened(folder, choice)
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
