"""Coarse senses, which group those of WordNet."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from wsd_tui.domain import Sense
from wsd_tui.lexicon import Lexicon
from wsd_tui.lexicon.princeton import key_word, unmarked

# Some OntoNotes senses give the numbers of other dictionaries, under a "version" such as MAC.
_NUMBER = re.compile(r"#(\d{1,4})@(\d[\d.]*)?")
NAMED = 5


def resolve_groups(senses: Sequence[Sense], wordnet: Lexicon) -> tuple[list[Sense], list[str]]:
    """Turn members into WordNet 3.0 keys, fill what is empty from them, and note what was doubtful.

    A member is a sense key or "#NUMBER@VERSION". Keys that 3.0 lacks stay too, since gold files use them.
    """
    fine_senses = lru_cache(1000)(wordnet.senses)
    other_versions: dict[str, list[str]] = defaultdict(list)
    lost = []
    resolved = []
    for sense in senses:
        found = []
        for member in sense.members:
            number = _NUMBER.fullmatch(member)
            if number:
                known = fine_senses(sense.word) if sense.pos else ()
                matches = [fine for fine in known if fine.rank == int(number[1])]
                if number[2] not in (None, "3", "3.0"):
                    other_versions[number[2]].append(str(sense.word))
            else:
                key = unmarked(member).lower()
                matches = [fine for fine in fine_senses(key_word(key)) if fine.name == key]
            found += matches
            if not matches:
                lost.append(f"{sense.word} {member}" if member.startswith("#") else member)
        resolved.append(_filled(sense, found) if sense.members else sense)
    notes = []
    if other_versions:
        lemmas = _unique(word for words in other_versions.values() for word in words)
        versions = ", ".join(sorted(other_versions))
        notes.append(_note(f"lemmas mapped for WordNet {versions}, whose numbers are read as 3.0's", lemmas))
    if lost:
        notes.append(_note("members of coarse senses that WordNet 3.0 lacks", _unique(lost)))
    return resolved, notes


def _unique(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


def _filled(sense: Sense, members: list[Sense]) -> Sense:
    ranked = sorted(members, key=lambda fine: fine.rank)
    given = (member for member in sense.members if not member.startswith("#"))
    return replace(
        sense,
        members=_unique([*given, *(fine.name for fine in members)]),
        gloss=sense.gloss or "; ".join(_unique(fine.gloss for fine in ranked)),
        examples=sense.examples or _unique(text for fine in ranked for text in fine.examples),
        synonyms=sense.synonyms or _unique(text for fine in ranked for text in fine.synonyms),
        hypernyms=sense.hypernyms or _unique(text for fine in ranked for text in fine.hypernyms),
        rank=ranked[0].rank if ranked else sense.rank,
    )


def _note(what: str, names: Sequence[str]) -> str:
    return f"{what}: {len(names):,} ({', '.join(names[:NAMED])}{', ...' if len(names) > NAMED else ''})"
