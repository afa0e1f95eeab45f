"""One lazy registry, fed by entry points, for features, learners and analysers."""

from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from wsd_tui.domain import WsdError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Kind = Literal["features", "learners", "analysers"]


@cache
def _entry_points(kind: Kind) -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=f"wsd_tui.{kind}")}


def names(kind: Kind) -> list[str]:
    """The installed plugins of a kind. None of them is imported."""
    return sorted(_entry_points(kind))


def check(kind: Kind, name: str) -> None:
    if name not in _entry_points(kind):
        known = ", ".join(names(kind))
        raise WsdError(f"'{name}' is not among the installed {kind}; in options and wsd.toml, use one of {known}")


def load(kind: Kind, name: str) -> Any:
    """The class that is registered under a name."""
    check(kind, name)
    return _entry_points(kind)[name].load()
