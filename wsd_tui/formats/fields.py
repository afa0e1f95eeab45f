"""Which of our fields a column header or a JSON key stands for."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from wsd_tui.domain import WsdError
from wsd_tui.formats.reading import shown

LABEL = ("sense", "outcome", "annotator", "flag", "note")
GUESS = ("predicted", "confidence", "reason")
DETAILS = ("gloss", "synset", "null_reason", "alternatives")  # of a guess; in a row without one, they are the user's
WIRE = ("id", "text", "spans", "lemma", "pos", *LABEL, "before", "after", "origin", "tokens", *GUESS)

# Other names of each field, the likeliest first, as `_plain` spells them.
_OTHER_NAMES = {
    "id": "itemid instanceid identifier",
    "text": "sentence satz context kontext sentences sentencetext beleg usage utterance content",
    "spans": "span offsets indexestargettoken",
    "lemma": "headword stichwort lexeme lexem grundform lemmas word wort term",
    "pos": "partofspeech wortart wordclass postag upos",
    "sense": "senseid sensekey sensename senselabel senseno sensenumber sensenr senses label lesart "
    "bedeutungsnummer bedeutungsnr bedeutungsid sinn frame",
    "start": "begin startoffset charstart startchar targetstart offset anfang",
    "end": "endoffset charend endchar targetend ende",
    "left": "leftcontext contextleft contextbefore links linkerkontext kontextlinks",
    "keyword": "kwic node hit match queryitem target targetword form wordform treffer zielwort",
    "right": "rightcontext contextright contextafter rechts rechterkontext kontextrechts",
    "gloss": "definition description meaning bedeutung beschreibung erklärung paraphrase glosse def",
    "examples": "example examplesentence examplesentences beispiele beispiel beispielsatz",
    "shared": "",
}
_NAMES = {field: [field, *_OTHER_NAMES.get(field, "").split()] for field in (*WIRE, *_OTHER_NAMES)}
_MEANING = ("meaning", "bedeutung")
_NUMBER = ("id", "no", "nr", "number", "nummer", "name", "key")


def _plain(header: str) -> str:
    return re.sub(r"\([^()]*\)|[\W_]", "", unicodedata.normalize("NFC", header[:200])).lower()


def match(headers: Sequence[str], columns: Mapping[str, str]) -> dict[str, int]:
    """The index of each field among the headers. `columns` holds the user's own choices."""
    return _match(tuple(headers), tuple(columns.items()))


@lru_cache(256)
def _match(headers: tuple[str, ...], columns: tuple[tuple[str, str], ...]) -> dict[str, int]:
    names = [_plain(header) for header in headers]
    found: dict[str, int] = {}

    def take(field: str, candidates: Sequence[str], among: Sequence[str] = names) -> None:
        if field not in found:
            for candidate in candidates:
                if candidate in among and (index := among.index(candidate)) not in found.values():
                    found[field] = index
                    return

    for ours, theirs in columns:
        field = next((field for field, usual in _NAMES.items() if _plain(ours) in usual), None)
        if field is None:
            raise WsdError(f"--columns: {shown(ours)} is not a field; use {', '.join(_NAMES)}")
        take(field, [theirs], headers)
        take(field, [_plain(theirs) or theirs])
    for field in _NAMES:
        take(field, [field], headers)
    for field, usual in _NAMES.items():
        take(field, usual)

    # Some headers change their meaning with their company.
    def recast(field: str, other: str) -> None:
        if field not in found and other in found:
            found[field] = found.pop(other)

    if "sense" not in found and not found.keys() & {"text", "keyword"} and "gloss" in found:
        found.pop("id", None)
        take("sense", _NUMBER)
    if "gloss" in found and names[found["gloss"]] in _MEANING:
        recast("sense", "gloss")
    if "text" not in found:
        if "keyword" in found:
            recast("left", "before")
            recast("right", "after")
        if "left" in found and "right" in found:
            recast("keyword", "lemma")
        elif found.keys() & {"spans", "start"} or not found.keys() & {"sense", "gloss"}:
            recast("text", "examples")
        else:
            recast("lemma", "keyword")
    return found


def holds_items(found: Mapping[str, int]) -> bool:
    return "text" in found or found.keys() >= {"left", "keyword", "right"}
