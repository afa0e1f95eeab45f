"""A terminal annotator that trains a word sense tagger from a few labels."""

from typing import TYPE_CHECKING, Any

from wsd_tui.domain import WsdError

if TYPE_CHECKING:
    from wsd_tui.project.project import Project
    from wsd_tui.tagging.tagger import Tagger

__all__ = ["Project", "Tagger", "WsdError"]


def __getattr__(name: str) -> Any:
    """The API is imported on first use, so that `wsd-tui --help` stays quick."""
    if name == "Project":
        from wsd_tui.project.project import Project

        return Project
    if name == "Tagger":
        from wsd_tui.tagging.tagger import Tagger

        return Tagger
    raise AttributeError(name)
