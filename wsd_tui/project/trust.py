"""Opening someone else's project must not run anything that came with it."""

from pathlib import Path

from wsd_tui.domain import WsdError
from wsd_tui.files import FILE_NAME
from wsd_tui.settings import Settings


def check_trusted(folder: Path, settings: Settings) -> None:
    """An analyser's model is in part a program, so it may not be one that travels with the project."""
    model = settings.analyser.partition(":")[2]
    path = Path(model)
    if model and path.exists() and (not path.is_absolute() or path.resolve().is_relative_to(folder.resolve())):
        raise WsdError(
            f"{folder / FILE_NAME}: the analyser's model '{model}' could have come with the project; "
            "if you trust it, move it outside and give its absolute path"
        )
