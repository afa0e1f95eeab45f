"""Ready combinations of settings: our own, and the systems of the two papers."""

from typing import Any, NamedTuple

from wsd_tui.domain import WsdError
from wsd_tui.features.encoder.weights import Choice
from wsd_tui.features.majo import majo_features
from wsd_tui.text.analysis import load_analyser


class Preset(NamedTuple):
    values: dict[str, Any]
    uses_encoder: bool = False
    uses_semcor: bool = True
    uses_syntax: bool = False  # its features depend on what the analyser gives, and it would like a parse


PRESETS = {
    "default": Preset({}, uses_encoder=True),
    "ims": Preset(
        {"features": ("ims",), "learner": "svm", "strategy": "least-confidence", "allocation": "round-robin"}
    ),
    "majo": Preset(
        {"learner": "maxent", "strategy": "least-confidence", "adaptation": "concatenate"},
        uses_semcor=False,
        uses_syntax=True,
    ),
}


def preset_named(name: str) -> Preset:
    if name not in PRESETS:
        raise WsdError(f"there is no preset '{name}'; use one of {', '.join(PRESETS)}")
    return PRESETS[name]


def wants_semcor(name: str, learner: str, encoder: Choice) -> bool:
    """For WordNet's senses. The encoder that is trained for senses has what SemCor teaches in its weights."""
    return preset_named(name).uses_semcor and not (name == learner == "default" and encoder.for_senses)


def preset_values(name: str, analyser: str, language: str) -> dict[str, Any]:
    preset = preset_named(name)
    if preset.uses_syntax:
        return preset.values | {"features": majo_features(load_analyser(analyser, language).gives)}
    return preset.values
