"""Tags, lemmas and dependency parses from a spaCy model."""

import threading
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from wsd_tui.domain import Token, WsdError
from wsd_tui.resources import installation
from wsd_tui.text.spelling import tidy


class SpacyAnalyser:
    gives = frozenset({"tags", "parse"})

    def __init__(self, language: str, argument: str) -> None:
        if not argument:
            raise WsdError("the spacy analyser needs a model's name or folder, as in spacy:en_core_web_sm")
        self._language = language
        self._model = argument
        self._lock = threading.Lock()

    def _source(self) -> str | Path:
        # spacy.load imports any package it is named, and the name may come from someone else's project.
        if self._model in entry_points(group="spacy_models").names:
            return self._model
        folder = Path(self._model).expanduser()
        for config in (folder / "config.cfg", *sorted(folder.glob("*/config.cfg"))):
            if config.is_file():
                return config.parent
        raise WsdError(
            f"'{self._model}' is neither an installed spaCy model nor a model's folder; install it with "
            f"`python -m spacy download {folder.name}`, or use another analyser"
        )

    @cached_property
    def _nlp(self) -> Any:
        installation.require("spacy")
        import spacy

        try:
            nlp = spacy.load(self._source(), exclude=["ner"])
        except (OSError, ValueError, ImportError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise WsdError(f"{self._model}: spaCy cannot load it ({cause}); install it again") from None
        if nlp.lang != self._language:
            raise WsdError(f"{self._model} is a model for '{nlp.lang}'; choose one for '{self._language}'")
        if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
            raise WsdError(f"{self._model} has no parser; choose a model that has one")
        return nlp

    def analyse(self, texts: Sequence[str]) -> list[tuple[Token, ...]]:
        with self._lock:
            nlp = self._nlp
            from spacy.tokens import Doc

            # The model sees tidy words and no tokens of white space; the offsets stay those of the text.
            cut = [[t for t in nlp.tokenizer(text) if not t.is_space] for text in texts]
            docs = (Doc(nlp.vocab, [tidy(t.text) or t.text for t in words]) for words in cut)
            return [
                tuple(
                    Token(w.idx, w.idx + len(w), t.lemma_, t.tag_, t.pos_, _head(t), t.dep_)
                    for w, t in zip(words, doc, strict=True)
                )
                for words, doc in zip(cut, nlp.pipe(docs, batch_size=64), strict=True)
            ]


def _head(token: Any) -> int:
    return -1 if token.head.i == token.i else int(token.head.i)
