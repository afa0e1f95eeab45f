"""Commands and their keys. wsd.toml can give a command another key, on every screen that has it."""

import string
from collections.abc import Iterable, Mapping

from textual.binding import Binding
from textual.keys import format_key

from wsd_tui.domain import WsdError

SENSE_KEYS = "1234567890" + string.ascii_uppercase
SPELT_OUT = ("enter", "tab", "space")  # shown by name, not by a symbol
RESERVED = {
    **dict.fromkeys(SENSE_KEYS, "the sense menu"),
    **dict.fromkeys(("up", "down", "left", "right", "pageup", "pagedown", "home", "end"), "moving about"),
    "ctrl+c": "quitting",
    "ctrl+q": "quitting",
    "ctrl+z": "suspending",
    "ctrl+p": "the command palette",
}


def command(keys: str, action: str, explanation: str, footer: str = "") -> Binding:
    """In wsd.toml it has its action's name, with hyphens. The footer shows it if it has a word for that."""
    return Binding(keys, action, footer or explanation, bool(footer), tooltip=explanation, id=action.replace("_", "-"))


def commands_of(screen: type) -> dict[str, Binding]:
    """A screen's commands by name, its own before those that it inherits."""
    found: dict[str, Binding] = {}
    for ancestor in screen.__mro__:
        for binding in vars(ancestor).get("BINDINGS", ()):
            if isinstance(binding, Binding) and binding.id:
                found.setdefault(binding.id, binding)
    return found


def keys_in_force(binding: Binding, remapped: Mapping[str, str]) -> list[str]:
    """In Textual's spelling, in which "/" is "slash"."""
    keys = remapped.get(binding.id or "", binding.key)
    return [each.key for each in Binding.make_bindings([(keys, binding.action)])]


def shown_key(binding: Binding, remapped: Mapping[str, str]) -> str:
    key = keys_in_force(binding, remapped)[0]
    return key if key in SPELT_OUT else format_key(key)


def check(remapped: Mapping[str, str], screens: Iterable[type]) -> None:
    """Refuse a key that another command has on any screen."""
    by_screen = {screen: commands_of(screen) for screen in screens}
    names = sorted({name for commands in by_screen.values() for name in commands})
    for name, keys in remapped.items():
        if name not in names:
            raise WsdError(f"wsd.toml: [keys] has no command '{name}'; use one of {', '.join(names)}")
        if not all(key.strip() for key in keys.split(",")):
            raise WsdError(f"wsd.toml: [keys] {name} = '{keys}' lacks a key; give one such as 'z' or 'comma'")
    for screen, commands in by_screen.items():
        for name in filter(commands.__contains__, remapped):
            owners = {
                key: f"{other} on the screen '{getattr(screen, 'TITLE', '')}'"
                for other, binding in commands.items()
                for key in keys_in_force(binding, remapped)
                if other != name
            }
            for key in keys_in_force(commands[name], remapped):
                owner = owners.get(key) or RESERVED.get(key)
                if owner:
                    raise WsdError(
                        f"wsd.toml: [keys] {name} = '{remapped[name]}' clashes with {owner}; choose another key"
                    )
