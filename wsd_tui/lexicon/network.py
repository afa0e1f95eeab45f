"""Any wordnet, once it is indexed: its senses, base forms and relations."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct, msgpack

from wsd_tui.domain import Sense, Word, WsdError, clean_lemma
from wsd_tui.lexicon import RELATIONS
from wsd_tui.lexicon.index import Index, IndexRows
from wsd_tui.text.spelling import lemmatise

# The rules of detachment of WordNet's Morphy, as (ending, replacement).
_ENDINGS = {
    pos: [tuple(rule.split(">")) for rule in rules.split()]
    for pos, rules in {
        "n": "s> ses>s xes>x zes>z ches>ch shes>sh men>man ies>y",
        "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
        "a": "er>e est>e er> est>",
        "r": "",
    }.items()
}


_SYNSET_NAME = re.compile(r"(.+?)\.([nvars])\.(\d{1,3})(?:\..+)?")


class Synset(Struct, array_like=True, gc=False):
    lemmas: list[str]
    gloss: str
    examples: list[str]
    links: dict[str, list[str]]  # from a relation to the ids of synsets


class LemmaEntry(Struct, array_like=True, gc=False):
    """A lemma's place in a synset."""

    lemma: str
    pos: str
    name: str
    synset: str
    antonyms: list[str]
    rank: int = 0
    count: int = 0  # its uses in a tagged corpus
    gloss: str = ""  # for a synset that has none
    examples: list[str] = []


_SYNSET = msgpack.Decoder(Synset)
_ENTRIES = msgpack.Decoder(list[LemmaEntry])
_BASES = msgpack.Decoder(list[Word])


def _folded(text: str) -> str:
    return clean_lemma(text).lower()


def rows(synsets: dict[str, Synset], entries: Iterable[LemmaEntry], forms: Iterable[tuple[str, Word]]) -> IndexRows:
    """The content of a Network's index. `forms` pairs irregular forms with their lemmas."""
    lists: dict[str, list[LemmaEntry | Word]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: "nvar".index(entry.pos)):
        lists[f"w{_folded(entry.lemma)}"].append(entry)
    for form, word in forms:
        lists[f"f{_folded(form)}"].append(word)
    yield from lists.items()
    yield from ((f"s{id}", synset) for id, synset in synsets.items())


class Network:
    """The Lexicon over an index of `rows`."""

    def __init__(self, index: Index, language: str) -> None:
        self._index = index
        self._language = language
        self._synset = lru_cache(20_000)(self._read_synset)
        self._bases = lru_cache(200_000)(self._find_bases)

    def _read_synset(self, id: str) -> Synset:
        # A wordnet may link to synsets that it does not hold.
        return self._index.get(f"s{id}", _SYNSET) or Synset([], "", [], {})

    def _entries(self, lemma: str, pos: str) -> list[LemmaEntry]:
        entries = self._index.get(f"w{_folded(lemma)}", _ENTRIES) or []
        return [entry for entry in entries if pos in ("", entry.pos)]

    def senses(self, word: Word) -> list[Sense]:
        senses = []
        for entry in self._entries(*word):
            synset = self._synset(entry.synset)
            above = (lemma for id in synset.links.get("hypernym", ()) for lemma in self._synset(id).lemmas)
            senses.append(
                Sense(
                    word.lemma,
                    word.pos,
                    entry.name,
                    synset.gloss or entry.gloss,
                    (*entry.examples, *synset.examples),
                    tuple(lemma for lemma in synset.lemmas if lemma.lower() != entry.lemma.lower()),
                    tuple(dict.fromkeys(above)),
                    rank=entry.rank,
                )
            )
        return senses

    def own_name(self, word: Word, name: str) -> str | None:
        entries, name = self._entries(*word), name.strip().lower()
        synset = _SYNSET_NAME.fullmatch(name)
        if synset:
            ids = self._synsets_named(synset[1], synset[2], int(synset[3]))
            found = [entry.name for entry in entries if entry.synset in ids]
        else:  # some keys have the type of a head adjective for its satellite, or a mark of its position
            key = re.sub(r"\((?:a|p|ip)\)", "", name)
            found = [entry.name for entry in entries if entry.name in (key, key.replace("%3:", "%5:"))]
        if len(found) > 1:
            raise WsdError(
                f"'{name}' is {' or '.join(found)}, since versions of NLTK number satellites differently; give the key"
            )
        return found[0] if found else None

    def synset(self, word: Word, name: str) -> str | None:
        entry = next((each for each in self._entries(*word) if each.name == name), None)
        if entry is None or not re.search(r"%\d:", name):
            return entry.synset if entry else None
        head, satellite = self._synset(entry.synset).lemmas[0], "%5:" in name
        ids = [each.synset for each in self._entries(head, entry.pos) if not satellite or "%5:" in each.name]
        return f"{head.lower().replace(' ', '_')}.{'s' if satellite else entry.pos}.{ids.index(entry.synset) + 1:02}"

    def _synsets_named(self, lemma: str, pos: str, number: int) -> set[str]:
        """A synset is named for its first lemma. NLTK numbered satellites among all adjectives, and now does not."""
        entries = self._entries(lemma, pos.replace("s", "a"))
        found = entries[number - 1 : number]
        if pos == "s":
            satellites = [entry for entry in entries if "%5:" in entry.name]
            found = [entry for entry in found if entry in satellites] + satellites[number - 1 : number]
        headed = [entry for entry in found if _folded(self._synset(entry.synset).lemmas[0]) == _folded(lemma)]
        return {entry.synset for entry in headed or found}

    def base(self, form: str, pos: str) -> Word | None:
        return next((Word(word.lemma, pos) for word in self._bases(form, pos)), None)

    def bases(self, form: str) -> list[Word]:
        return self._bases(form, "")

    def _find_bases(self, form: str, pos: str) -> list[Word]:
        """The commonest lemma comes first: "banks" is a bank, not Sir Joseph."""
        counts: dict[str, int] = {}
        words: dict[Word, None] = {}
        for candidate in dict.fromkeys(self._candidates(clean_lemma(form), pos)):
            entries = self._entries(*candidate)
            for entry in sorted(entries, key=lambda entry: entry.lemma != candidate.lemma):
                counts[entry.lemma] = counts.get(entry.lemma, 0) + entry.count
                words[Word(entry.lemma, entry.pos)] = None
        return sorted(words, key=lambda word: -counts[word.lemma])

    def _candidates(self, form: str, pos: str) -> Iterator[Word]:
        yield from (Word(form, each) for each in ([pos] if pos else _ENDINGS))
        yield from self._stems(form, pos)
        if " " in form:
            first, rest = form.split(" ", 1)
            yield from (Word(f"{stem.lemma} {rest}", stem.pos) for stem in self._stems(first, pos))
            start, last = form.rsplit(" ", 1)
            yield from (Word(f"{start} {stem.lemma}", stem.pos) for stem in self._stems(last, pos))

    def _stems(self, form: str, pos: str) -> Iterator[Word]:
        lower = form.lower()
        irregular = [word for word in self._index.get(f"f{lower}", _BASES) or () if pos in ("", word.pos)]
        yield from irregular
        if self._language != "en":
            yield Word(lemmatise(form, self._language), pos)
            return
        for each, endings in _ENDINGS.items():
            # The exception lists also block rules: "bed" is listed as itself, so it is no form of "be".
            if pos in ("", each) and not lower.endswith("ss") and all(word.pos != each for word in irregular):
                for ending, replacement in endings:
                    if lower.endswith(ending) and len(stem := lower.removesuffix(ending) + replacement) > 1:
                        yield Word(stem, each)

    def related(self, lemma: str, pos: str, relation: str, depth: int) -> list[str]:
        if relation not in RELATIONS:
            raise WsdError(f"'{relation}' is no relation; use one of {', '.join(RELATIONS)}")
        entries = self._entries(lemma, pos) if depth > 0 else []
        level = [entry.synset for entry in entries]
        found = [antonym for entry in entries for antonym in entry.antonyms] if relation == "antonym" else []
        reached = dict.fromkeys(level if relation == "synonym" else ())
        for _ in range(min(depth, 1) if relation == "antonym" else depth):
            linked = (target for id in level for target in self._synset(id).links.get(relation, ()))
            level = [id for id in dict.fromkeys(linked) if id not in reached]
            if not level:
                break
            reached |= dict.fromkeys(level)
        found += (name for id in reached for name in self._synset(id).lemmas)
        own = _folded(lemma)
        return [name for name in dict.fromkeys(found) if name.lower() != own]
