"""Figures of a word's model, kept in memory and on disk until the model may have changed."""

from collections.abc import Callable

import msgspec

from wsd_tui.domain import Word, digest
from wsd_tui.engine.engine import Engine
from wsd_tui.store.cache import Cache


class WordCache[T]:
    def __init__(self, engine: Engine, kind: type[T], make: Callable[[Word], T], *, of_window: bool) -> None:
        """Figures `of_window` also depend on how much of the pool has been looked at."""
        self._engine, self._kind, self._make, self._of_window = engine, kind, make, of_window
        self._cache = Cache(engine.store.cache, kind.__name__.lower())
        self._known: dict[Word, tuple[object, T | None]] = {}

    def _version(self, word: Word) -> tuple[object, int]:
        return self._engine.version(word), self._engine.reached(word) if self._of_window else 0

    def _stamp(self, word: Word) -> str:
        engine = self._engine
        if engine.store.cache is None:
            return ""
        settings = msgspec.json.encode(engine.settings)
        return digest(engine.store.fingerprint(word), settings, self._version(word)[1], engine.trust())

    def known(self, word: Word) -> T | None:
        """If it is at hand and up to date."""
        version = self._version(word)
        if word not in self._known or self._known[word][0] != version:
            self._known[word] = version, self._cache.get(str(word), self._stamp(word), self._kind)
        return self._known[word][1]

    def get(self, word: Word) -> T:
        value = self.known(word)
        if value is None:
            value = self._make(word)
            self._known[word] = self._version(word), value
            self._cache.put(str(word), self._stamp(word), value)
        return value
