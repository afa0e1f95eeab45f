"""The person's theme, which is remembered for all their projects."""

from contextlib import suppress

from textual.theme import BUILTIN_THEMES

from wsd_tui.resources.installation import data_folder

DARK, LIGHT = "textual-dark", "textual-light"
COLOURLESS = "ansi-dark"  # the terminal's own foreground and background


def remembered() -> str:
    with suppress(OSError, ValueError):
        name = (data_folder() / "theme.txt").read_text("utf-8").strip()
        if name in BUILTIN_THEMES:
            return name
    return DARK


def remember(name: str) -> None:
    with suppress(OSError):  # a home folder that cannot be written costs only the theme
        data_folder().mkdir(parents=True, exist_ok=True)
        (data_folder() / "theme.txt").write_text(name, "utf-8")
