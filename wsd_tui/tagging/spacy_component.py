"""A tagger as a spaCy component: `nlp.add_pipe("wsd_tui", config={"model": FOLDER})`."""

from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec
from spacy.language import Language
from spacy.tokens import Span, Token

from wsd_tui.domain import WsdError

if TYPE_CHECKING:
    from wsd_tui.tagging.tagger import Tagger

FILE = "tagger.msgpack"


class SenseTagger:
    """It sets `doc.spans["senses"]`, and `_.sense` and `_.use` on those spans and on their tokens."""

    def __init__(self, model: str, all_words: bool, threshold: float, alternatives: int) -> None:
        self._model = model
        self._options: dict[str, Any] = {"all_words": all_words, "threshold": threshold, "alternatives": alternatives}
        self._tagger: Tagger | None = None

    @property
    def tagger(self) -> Tagger:
        """Opened late, since a pipeline that is loaded from disk has its own copy, and the folder may be gone."""
        from wsd_tui.tagging.tagger import open_tagger  # spaCy imports this module in every program that it runs in

        if self._tagger is None:
            if not self._model:
                raise WsdError('the component has no tagger; give config={"model": FOLDER}')
            self._tagger = open_tagger(Path(self._model))
        return self._tagger

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], batch_size: int = 0) -> Iterator[Any]:
        for kind in (Token, Span):
            for name in ("sense", "use"):
                if not kind.has_extension(name):
                    kind.set_extension(name, default=None)
        docs, ahead = tee(docs)
        for doc, uses in zip(docs, self.tagger.pipe((doc.text for doc in ahead), **self._options), strict=True):
            doc.spans["senses"] = []
            for use in uses:
                span = doc.char_span(use["start"], use["end"], use["predicted"] or "", alignment_mode="expand")
                tokens = (token for part in use["spans"] for token in doc.char_span(*part, alignment_mode="expand"))
                for each in (span, *tokens):
                    each._.sense, each._.use = use["predicted"], use
                doc.spans["senses"].append(span)
            yield doc

    def to_bytes(self, **_: Any) -> bytes:
        return msgspec.msgpack.encode(self.tagger.files())

    def from_bytes(self, data: bytes, **_: Any) -> Self:
        from wsd_tui.tagging.tagger import from_files

        self._tagger = from_files(msgspec.msgpack.decode(data, type=dict[str, bytes]))
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        (Path(path) / FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        return self.from_bytes((Path(path) / FILE).read_bytes())


def make(nlp: Any, name: str, model: str, all_words: bool, threshold: float, alternatives: int) -> SenseTagger:
    return SenseTagger(model, all_words, threshold, alternatives)


Language.factory(
    "wsd_tui", default_config={"model": "", "all_words": False, "threshold": 0.0, "alternatives": 0}, func=make
)
