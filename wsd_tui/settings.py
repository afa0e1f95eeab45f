"""A project's settings, as its wsd.toml holds them."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from wsd_tui.domain import WsdError
from wsd_tui.files import FILE_NAME, replacing

FORMAT = 2

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Preset = Literal["default", "ims", "majo"]
Adaptation = Literal["source", "target", "concatenate", "augment"]
Strategy = Literal["default", "margin", "least-confidence", "random"]
Allocation = Literal["errors", "round-robin"]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = FORMAT
    language: Annotated[str, Meta(pattern="^[a-z]{2,3}$")] = "en"
    senses: str = "none"  # "none", "table", "wordnet", "wn:LEXICON" or "germanet:FOLDER"
    relations: str = "none"  # the lexicon of the relation features, named as for `senses`
    source: Literal["semcor", "none"] = "none"
    encoder: str = "none"  # "none", a hub id or a folder
    encoder_revision: str = ""
    encoder_layer: Count = 0
    encoder_training: Literal["", "english-1", "multilingual-1"] = ""  # the shipped weights that go with it
    analyser: str = "plain"
    preset: Preset = "default"
    features: tuple[str, ...] = ("encoder", "ims")
    learner: str = "default"
    adaptation: Adaptation = "augment"
    strategy: Strategy = "default"
    allocation: Allocation = "errors"
    threshold: Share = 0.9  # MaJo's loop asks about every item less certain than this
    audit_share: Share | Literal["auto"] = "auto"
    precision: Annotated[float, Meta(ge=0.005, le=0.5)] = (
        0.05  # half the width that the accuracy's interval should have
    )
    target_accuracy: Share = 0.0  # 0: none
    label_budget: Count = 0  # 0: none
    shared: bool = False
    overlap: Count = 0
    seed: Count = 0
    keys: dict[str, str] = {}

    @property
    def in_rounds(self) -> bool:
        """Whether questions come in MaJo's rounds, each of all that is below the threshold."""
        return self.preset == "majo"


def checked(values: dict[str, Any], place: str) -> Settings:
    """Settings from plain values, or a refusal that names the wrong one."""
    try:
        return msgspec.convert(values, Settings)
    except msgspec.ValidationError as error:
        problem = str(error).replace("$.", "").replace("Object contains unknown field", "unknown setting")
        raise WsdError(f"{place}: {problem}; docs/reference.md lists the settings and their values") from None


def load(folder: Path) -> Settings:
    path = folder / FILE_NAME
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError, NotADirectoryError:
        raise WsdError(f"{folder}: no project here; make one with `wsd-tui init`, or give --project") from None
    except ValueError as error:
        raise WsdError(f"{path}: {error}; correct that line") from None
    version = values.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise WsdError(f"{path}: made by a newer wsd-tui (format {version}, this reads {FORMAT}); upgrade wsd-tui")
    return checked(values, str(path))


def mark_format(folder: Path) -> None:
    """Raise the format in wsd.toml and keep the rest as it was typed. In a shared project only its owner can."""
    path = folder / FILE_NAME
    with suppress(OSError):
        marked = re.sub(rb"(?m)^(format\s*=\s*)1\b", rb"\g<1>%d" % FORMAT, path.read_bytes(), count=1)
        with replacing(path) as stream:
            stream.write(marked)


def save(settings: Settings, folder: Path) -> None:
    with replacing(folder / FILE_NAME) as stream:
        stream.write(msgspec.toml.encode(settings))
