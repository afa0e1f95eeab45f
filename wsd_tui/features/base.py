"""What a feature plugin is given and gives back, and how a spec names one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, get_args, get_origin, get_type_hints
from zlib import crc32

import msgspec
import numpy as np
from numpy.typing import NDArray

from wsd_tui import plugins
from wsd_tui.domain import Item, Token, WsdError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from wsd_tui.lexicon import Lexicon

Array = NDArray[Any]

COLUMNS = 2**20
"""The width of the sparse rows, into which the names of features are hashed."""


@dataclass(frozen=True, slots=True)
class Context:
    """An item with its analysis. `tokens` cover `item.text`, and `targets` index the target's own."""

    item: Item
    tokens: tuple[Token, ...]
    targets: tuple[int, ...]
    language: str = "en"
    lexicon: "Lexicon | None" = None


class Feature(Protocol):
    """A sparse plugin: a frozen dataclass or Struct whose fields are its parameters."""

    needs: ClassVar[frozenset[str]]  # of "tags", "parse" and "relations"
    variants: ClassVar[tuple[str, ...]]  # parameters worth trying, such as "window=3"

    def extract(self, context: Context) -> Iterable[str]:
        """The names of the features that the item has."""


@lru_cache(maxsize=1024)
def make_feature(spec: str) -> Any:
    """The plugin that "name" or "name:key=value,key=value" stands for. A list is joined by "+"."""
    name, _, parameters = spec.partition(":")
    plugin = plugins.load("features", name.strip())
    types = _parameter_types(plugin)
    values: dict[str, object] = {}
    for parameter in filter(str.strip, parameters.split(",")):
        key, equals, value = (part.strip() for part in parameter.partition("="))
        if key not in types or not equals:
            known = ", ".join(f"{key}=VALUE" for key in types) or "no parameters"
            raise WsdError(f"feature '{spec}': '{parameter}' is not understood; {name} takes {known}")
        values[key] = [part.strip() for part in value.split("+") if part] if _is_list(types[key]) else value
    try:
        return msgspec.convert(values, plugin, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace("$.", "")
        raise WsdError(f"feature '{spec}': {problem}; correct that parameter") from None


def hashed(spec: str, names: Iterable[str]) -> list[int]:
    """The column of each of a plugin's features."""
    seed = crc32(spec.encode())
    return [crc32(name.encode("utf-8", "replace"), seed) % COLUMNS for name in names]


def _parameter_types(plugin: Any) -> dict[str, Any]:
    hints = get_type_hints(plugin)
    names = plugin.__struct_fields__ if issubclass(plugin, msgspec.Struct) else [f.name for f in fields(plugin)]
    return {name: hints[name] for name in names}


def _is_list(hint: Any) -> bool:
    return any(get_origin(option) in (tuple, list, frozenset, set) for option in (hint, *get_args(hint)))


def unit(vectors: Array) -> Array:
    """The vectors along the last axis at length one; zero stays zero."""
    return np.asarray(vectors / (np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True)) + 1e-12))


@dataclass(frozen=True, eq=False)
class Rows:
    """The features of some items: the encoder's vectors, if it is used, and ones in hashed columns."""

    dense: Array | None
    sparse: "csr_array"

    def __len__(self) -> int:
        return int(self.sparse.shape[0])

    def __getitem__(self, indices: slice | Sequence[int] | Array) -> Self:
        chosen = indices if isinstance(indices, slice) else np.asarray(indices)
        if isinstance(chosen, np.ndarray) and not chosen.size:
            chosen = slice(0)
        return type(self)(None if self.dense is None else self.dense[chosen], self.sparse[chosen])

    @classmethod
    def of(cls, dense: Array | None, columns: Sequence[Sequence[int] | Array]) -> Self:
        """Rows from each item's columns."""
        from scipy.sparse import csr_array

        indices = np.concatenate([np.zeros(0), *columns], dtype=np.int32, casting="unsafe")
        ends = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        sparse = csr_array((np.ones(len(indices), np.float32), indices, ends), shape=(len(columns), COLUMNS))
        sparse.sum_duplicates()
        sparse.data[:] = 1
        return cls(dense, sparse)

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        from scipy.sparse import vstack

        filled = [part for part in parts if len(part)]
        if len(filled) < 2:
            return (filled or parts or [cls.of(None, [])])[0]
        dense = [part.dense for part in filled if part.dense is not None]
        return cls(np.concatenate(dense) if dense else None, vstack([p.sparse for p in filled], format="csr"))
