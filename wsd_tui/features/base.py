"""What a feature plugin is given and gives back, and how a spec names one."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, ClassVar, Protocol, get_args, get_origin, get_type_hints
from zlib import crc32

import msgspec

from wsd_tui import plugins
from wsd_tui.domain import Item, Token, WsdError
from wsd_tui.features.rows import COLUMNS
from wsd_tui.lexicon import Lexicon


@dataclass(frozen=True, slots=True)
class Context:
    """An item with its analysis. `tokens` cover `item.text`, and `targets` index the target's own."""

    item: Item
    tokens: tuple[Token, ...]
    targets: tuple[int, ...]
    language: str = "en"
    lexicon: Lexicon | None = None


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
