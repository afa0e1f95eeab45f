"""From items to rows of features, with what is costly cached by content."""

from bisect import bisect_left, bisect_right
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from wsd_tui.domain import Item, Progress, Token, WsdError, digest, quiet
from wsd_tui.features import word_classes
from wsd_tui.features.base import Context, hashed, make_feature
from wsd_tui.features.encoder import cache as encoder_cache
from wsd_tui.features.encoder.model import Encoder
from wsd_tui.features.encoder.weights import Choice
from wsd_tui.features.rows import NO_ROWS, Array, Rows
from wsd_tui.lexicon.catalogue import open_lexicon
from wsd_tui.resources import installation
from wsd_tui.settings import Settings
from wsd_tui.store.vectors import Shards
from wsd_tui.text.analysis import Analyser, given_by, load_analyser

_CHUNK = 1024  # items between two reports of progress, and in a shard
_AT_ONCE = 16_384  # items that are not kept. The more there are, the more windows of one length share a run
_TOKENS = msgspec.msgpack.Decoder(tuple[Token, ...])
_SPACY = "install spaCy and a model, and set analyser to spacy:MODEL in wsd.toml"
_REMEDIES = {
    "tags": f"part-of-speech tags; set analyser to nltk (English) in wsd.toml, or {_SPACY}",
    "parse": f"a parse; add CoNLL-U or TIGER XML files, or {_SPACY}",
    "relations": "a wordnet; set relations to wordnet, wn:ID or germanet:FOLDER in wsd.toml",
}


class _Recent:
    """The values that were last used."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, Any] = OrderedDict()

    def get(self, keys: Sequence[Hashable], make: Callable[[list[int]], Iterable[Any]]) -> list[Any]:
        """The value of each key. `make` is given the places of those that are missing."""
        values = [self._values.pop(key, None) for key in keys]
        missing = [place for place, value in enumerate(values) if value is None]
        if missing:
            for place, value in zip(missing, make(missing), strict=True):
                values[place] = value
        self._values.update(zip(keys, values, strict=True))
        while len(self._values) > self._size:
            self._values.popitem(last=False)
        return values


class Featuriser:
    """`cache` is the project's cache folder. Nothing is loaded until it is needed."""

    def __init__(self, settings: Settings, cache: Path | None, progress: Progress = quiet) -> None:
        self.settings, self.progress = settings, progress
        self.choice = Choice.of(settings)
        vectors = Path("vectors", encoder_cache.fingerprint(self.choice))
        self._own = Shards(cache / vectors) if cache else None
        self._common = Shards(installation.cache_folder() / vectors)
        analyses = Path("analyses", digest(settings.analyser, settings.language))
        self._analyses = Shards(cache / analyses) if cache else None
        self._vectors, self._tokens, self._columns = _Recent(15_000), _Recent(4_000), _Recent(30_000)
        self._encoder: Encoder | None = None

    def load_encoder(self, download: bool = True) -> None:
        """Make the encoder ready, if the project has one, or raise EncoderUnavailable."""
        if self._encoder is None and self.choice.name != "none":
            self._encoder = encoder_cache.load(self.choice, installation.cache_folder(), download, self.progress)

    def encodes(self, specs: Sequence[str]) -> bool:
        """Whether rows of these specs have vectors."""
        return self.choice.name != "none" and any(map(_is_dense, specs))

    def rows(self, items: Sequence[Item], specs: Sequence[str], *, keep: bool = True, common: bool = False) -> Rows:
        """Without `keep` no cache is used. With `common`, vectors go to the cache that projects share."""
        if not items:
            return NO_ROWS
        sparse = [spec for spec in dict.fromkeys(specs) if not _is_dense(spec)]
        columns = self._sparse(items, sparse, keep) if sparse else [np.zeros(0, np.int32)] * len(items)
        dense = cues = None
        if self.encodes(specs):
            plugin = make_feature(next(filter(_is_dense, specs)))
            vectors = self._dense(plugin, items, keep, self._common if common else self._own)
            dense = np.frombuffer(b"".join(vectors), np.float16).reshape(len(items), -1).astype(np.float32)
            if self.knows_classes:
                dense, scores = np.hsplit(dense, [-len(word_classes.CLASSES)])
                dense, cues = np.ascontiguousarray(dense), word_classes.cues(scores, items)
        return Rows.of(dense, columns, cues)

    @property
    def knows_classes(self) -> bool:
        """Whether the encoder tells a use's part of speech, and a name from a word."""
        return bool(self.choice.training) and self.choice.name != "none"

    def likeliest_pos(self, items: Sequence[Item], among: Sequence[str]) -> Iterator[str]:
        columns = [*map(word_classes.CLASSES.index, among)]
        for start in _starts(items):
            self.progress("Telling parts of speech apart", start, len(items))
            cues = self.rows(items[start : start + _CHUNK], ["encoder"]).cues
            assert cues is not None
            yield from (among[best] for best in cues[:, columns].argmax(axis=1).tolist())

    def parses(self, items: Sequence[Item]) -> list[tuple[Token, ...]]:
        """Each item's own parse, or else the analyser's; () where there is neither."""
        own = [item.tokens if "parse" in given_by(item.tokens) else () for item in items]
        if "parse" not in self._analyser().gives:
            return own
        made = iter(self._analyse([item for item, tokens in zip(items, own, strict=True) if not tokens], True))
        return [tokens or next(made) for tokens in own]

    def explain(self, item: Item, specs: Sequence[str]) -> dict[str, list[str]]:
        """The features that each plugin extracts from an item."""
        vector = f"the vector of '{item.form}' at layer {self.choice.layer} of {self.choice.name}"
        return {
            spec: [vector] if _is_dense(spec) else list(dict.fromkeys(self._names(spec, [item], True, {})[0]))
            for spec in specs
            if not _is_dense(spec) or self.encodes([spec])
        }

    def lacks(self, spec: str, item: Item) -> str | None:
        """Why a plugin cannot work on an item, with the remedy; None if it can."""
        missing = set(make_feature(spec).needs)
        if self.settings.relations != "none":
            missing.discard("relations")
        if missing and not self._has_own_analysis(spec, item):
            missing -= self._analyser().gives
        else:
            missing -= {"tags", "parse"}
        return f"the feature '{spec}' needs {_REMEDIES[min(missing)]}" if missing else None

    def _dense(self, plugin: Any, items: Sequence[Item], keep: bool, shards: Shards | None) -> list[bytes]:
        def encode(chunk: list[Item]) -> list[bytes]:
            self.load_encoder()
            return [vector.tobytes() for vector in plugin.dense(self._encoder, chunk)]

        if not keep:
            starts = range(0, len(items), _AT_ONCE)
            return [vector for start in starts for vector in encode([*items[start : start + _AT_ONCE]])]
        keys = [digest(item.text, [tuple(span) for span in item.spans]) for item in items]
        return self._vectors.get(keys, self._stored("Encoding", items, keys, shards, encode))

    def _stored(
        self,
        what: str,
        items: Sequence[Item],
        keys: list[str],
        shards: Shards | None,
        make: Callable[[list[Item]], list[bytes]],
    ) -> Callable[[list[int]], list[bytes]]:
        """A function from places in `items` to their values: those on disk are read, others made and written."""

        def by_lemma(places: Iterable[int]) -> Iterable[tuple[str, list[str]]]:
            groups = defaultdict(list)
            for place in places:
                groups[items[place].lemma].append(keys[place])
            return groups.items()

        def values(places: list[int]) -> list[bytes]:
            found: dict[str, bytes] = {}
            if shards:
                for lemma, wanted in by_lemma(places):
                    found |= shards.get(lemma, wanted)
            missing = list({keys[place]: place for place in places if keys[place] not in found}.values())
            missing.sort(key=lambda place: items[place].text)  # the targets of a sentence share its pass
            for start in _starts(missing):
                chunk = missing[start : start + _CHUNK]
                found.update(zip((keys[p] for p in chunk), make([items[p] for p in chunk]), strict=True))
                if shards:
                    for lemma, made in by_lemma(chunk):
                        shards.put(lemma, {key: found[key] for key in made})
                if len(missing) > _CHUNK:
                    self.progress(what, start + len(chunk), len(missing))
            return [found[keys[place]] for place in places]

        return values

    def _sparse(self, items: Sequence[Item], specs: list[str], keep: bool) -> list[Array]:
        analysed: dict[str, tuple[Token, ...]] = {}
        keys = [hash((i.text, str(i.spans), i.lemma, i.pos, i.before, i.after, tuple(i.tokens))) for i in items]

        def columns(spec: str) -> list[Array]:
            def make(places: Iterable[int]) -> list[Array]:
                features = self._names(spec, [items[place] for place in places], keep, analysed)
                return [np.array(hashed(spec, names), np.int32) for names in features]

            return self._columns.get([(spec, key) for key in keys], make) if keep else make(range(len(items)))

        return list(map(np.concatenate, zip(*map(columns, specs), strict=True)))

    def _names(
        self, spec: str, items: list[Item], keep: bool, analysed: dict[str, tuple[Token, ...]]
    ) -> list[Iterable[str]]:
        """A plugin's features for each item. `analysed` gains the analyses that were needed."""
        plugin, settings = make_feature(spec), self.settings
        if plugin.needs and (problem := next(filter(None, (self.lacks(spec, i) for i in items)), None)):
            raise WsdError(problem)
        lexicon = None
        if "relations" in plugin.needs:
            lexicon = open_lexicon(settings.relations, settings.language, self.progress)
        own = [self._has_own_analysis(spec, item) for item in items]
        new = {i.text: i for i, has in zip(items, own, strict=True) if not has and i.text not in analysed}
        analysed.update(zip(new, self._analyse(list(new.values()), keep), strict=True))
        tokens = [item.tokens if has else analysed[item.text] for item, has in zip(items, own, strict=True)]
        return [
            plugin.extract(Context(item, each, _targets(item, each), settings.language, lexicon))
            for item, each in zip(items, tokens, strict=True)
        ]

    def _analyser(self) -> Analyser:
        return load_analyser(self.settings.analyser, self.settings.language)

    def _has_own_analysis(self, spec: str, item: Item) -> bool:
        needs = make_feature(spec).needs - {"relations"}
        return bool(item.tokens) and (not needs or needs <= given_by(item.tokens))

    def _analyse(self, items: list[Item], keep: bool) -> list[tuple[Token, ...]]:
        def analyse(chunk: list[Item]) -> list[tuple[Token, ...]]:
            return list(self._analyser().analyse([item.text for item in chunk]))

        if not items:
            return []
        if not keep or not self._analyser().gives:  # plain tokens are quicker made than read
            return analyse(items)
        keys = [digest(item.text) for item in items]
        stored = self._stored(
            "Analysing", items, keys, self._analyses, lambda c: [*map(msgspec.msgpack.encode, analyse(c))]
        )
        return self._tokens.get(keys, lambda places: map(_TOKENS.decode, stored(places)))


def _is_dense(spec: str) -> bool:
    return hasattr(make_feature(spec), "dense")


def _starts(things: Sequence[object]) -> range:
    return range(0, len(things), _CHUNK)


def _targets(item: Item, tokens: tuple[Token, ...]) -> tuple[int, ...]:
    touched = (
        range(bisect_right(tokens, start, key=attrgetter("end")), bisect_left(tokens, end, key=attrgetter("start")))
        for start, end in item.spans
    )
    return tuple(dict.fromkeys(index for indices in touched for index in indices))
