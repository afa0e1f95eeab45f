"""Opening a wordnet by the name that the settings give it."""

from wsd_tui.domain import Progress, WsdError, quiet
from wsd_tui.lexicon import Lexicon, germanet, lmf, princeton
from wsd_tui.lexicon.network import Network

_opened: dict[tuple[str, str], Lexicon] = {}


def open_lexicon(spec: str, language: str, progress: Progress = quiet) -> Lexicon:
    """Open "wordnet", "wn:ID_OR_LMF_FILE" or "germanet:FOLDER". The first use indexes it."""
    if (spec, language) not in _opened:
        _opened[spec, language] = _open(spec, language, progress)
    return _opened[spec, language]


def _open(spec: str, language: str, progress: Progress) -> Lexicon:
    if spec == "wordnet":
        return Network(princeton.index(progress), "en")
    kind, _, name = spec.partition(":")
    if kind == "wn" and name:
        return Network(lmf.index(name, language, progress), language)
    if kind == "germanet" and name:
        return Network(germanet.index(name, progress), "de")
    raise WsdError(f"'{spec}' names no lexicon; use wordnet, wn:ID, wn:FILE or germanet:FOLDER")
