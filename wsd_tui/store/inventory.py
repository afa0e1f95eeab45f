"""A lemma's senses as the sense events leave them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wsd_tui.domain import NULL_CLASSES, Label, Sense, digest
from wsd_tui.store.events import Define, Event, Merge, Retire


def _first_name(sense_id: str) -> str:
    return re.sub(r" #[0-9a-f]{6}'*$", "", sense_id.split(":", 1)[-1])


class _Names(dict[str, str]):
    def __missing__(self, key: str) -> str:
        """An outcome is its own name; a sense whose making was undone goes by its first one."""
        return _first_name(key)


class Inventory:
    def __init__(self, events: Iterable[Event]) -> None:
        self._events = events = [event for event in events if isinstance(event, Define | Retire | Merge)]
        self.defined: dict[str, Sense] = {}  # by id, in the order of the menu, merged and retired ones too
        self.merged: dict[str, str] = {}
        self.retired: set[str] = set()
        self.improvised = False
        self._names_ever: dict[str, set[str]] = {}
        self._made: dict[str, Define] = {}
        self._menus: dict[str, list[Sense]] = {}
        self.history: list[Sense] = []  # every definition there has been
        for event in events:
            if isinstance(event, Define):
                self._define(event)
            elif isinstance(event, Retire):
                self.retired.add(event.sense)
            elif self.current(event.into) != self.current(event.sense):
                self.merged[self.current(event.sense)] = self.current(event.into)

        self._classes = {*NULL_CLASSES, *self.defined} - self.retired

    def _define(self, event: Define) -> None:
        """An edit sets only its own fields, so a renaming here and a new gloss there both hold."""
        sense, known = event.sense, self.defined.get(event.sense.id)
        if known is not None and event.changed is not None:
            sense = replace(known, **{field: getattr(sense, field) for field in event.changed})
        self.defined[sense.id] = sense
        self.history += [event.sense, sense]
        self.improvised |= event.improvised
        self._made.setdefault(sense.id, event)

    def parts(self, label: Label) -> set[str]:
        """The senses that a label may become now. If one of its senses was retired without parts, that is any."""
        found: set[str] = set()
        waiting, passed = list(label), set()
        while waiting:
            sense = self.current(waiting.pop())
            if sense not in self.retired:
                found.add(sense)
            elif sense not in passed:
                passed.add(sense)
                splits = {e.batch for e in self._events if isinstance(e, Retire) and e.sense == sense and e.batch}
                parts = [e.sense.id for e in self._events if isinstance(e, Define) and e.batch in splits]
                if not parts:
                    return set(self._classes)
                waiting += parts
        return found

    def names_ever(self, sense_id: str) -> set[str]:
        """In lower case, every name that a file may have for a sense."""
        if sense_id not in self._names_ever:
            ids = {sense_id, self.current(sense_id)}
            senses = [sense for sense in [*self.history, *self.senses("")] if sense.id in ids]
            names = [name for sense in senses for name in (sense.name, *sense.members)]
            self._names_ever[sense_id] = {name.casefold() for name in [*names, _first_name(sense_id)]}
        return self._names_ever[sense_id]

    def named_at(self, name: str, pos: str, clock: int) -> str | None:
        """The sense that a name stood for in a label of that time, if that is a retired one."""
        older = [sense for sense in self.history if sense.name == name and self.fits(sense, pos)]
        older = [sense for sense in older if self._made[sense.id].clock < clock and self._made[sense.id].batch]
        return older[-1].id if older and all(self.current(sense.id) in self.retired for sense in older) else None

    def current(self, sense_id: str) -> str:
        while sense_id in self.merged:
            sense_id = self.merged[sense_id]
        return sense_id

    def label(self, label: Label) -> Label:
        """A stored label in today's sense ids."""
        return label if len(label) == 1 and not self.merged else tuple(sorted({*map(self.current, label)}))

    def usable(self, label: Label) -> bool:
        """Whether a label says something about today's senses: not so after a split."""
        return bool(label) and self._classes.issuperset(label)

    def _active(self, pos: str) -> list[Sense]:
        gone = self.retired | self.merged.keys()
        return [sense for sense in self.defined.values() if sense.id not in gone and self.fits(sense, pos)]

    def namesakes(self) -> list[Sense]:
        """Senses with the name of an earlier one, as two copies of a project can make them."""
        first: dict[tuple[str, str], Sense] = {}
        return [sense for sense in self._active("") if first.setdefault((sense.pos, sense.name), sense) is not sense]

    def senses(self, pos: str) -> list[Sense]:
        """The menu, in which no two have one name. An unknown part of speech is offered them all."""
        if pos not in self._menus:
            active, seen, menu = self._active(pos), Counter[str](), []
            kinds = Counter(name for name, _ in {(sense.name, sense.pos) for sense in active})
            for sense in map(self._with_merged, active):
                name = f"{sense.name}.{sense.pos}" if kinds[sense.name] > 1 and sense.pos else sense.name
                seen[name] += 1
                menu.append(replace(sense, name=name if seen[name] == 1 else f"{name} ({seen[name]})"))
            self._menus[pos] = menu
        return self._menus[pos]

    @staticmethod
    def fits(sense: Sense, pos: str) -> bool:
        return not pos or sense.pos in (pos, "")

    def _with_merged(self, sense: Sense) -> Sense:
        for other in (self.defined.get(each) for each in self.merged if self.current(each) == sense.id):
            if other is not None:
                sense = replace(sense, examples=(*sense.examples, *other.examples))
        return sense

    def names(self, pos: str) -> dict[str, str]:
        """The name of every class that a label or a prediction can hold."""
        return _Names({sense.id: sense.name for sense in [*self.defined.values(), *self.senses(pos)]})

    def ids(self, pos: str) -> dict[str, str]:
        """Every name by which a file may call a sense: its own, a former one, or a key that it groups."""
        names = [(key, sense.id) for sense in self.defined.values() for key in sense.members]
        names += [(sense.name, sense.id) for sense in self.history]
        names = [(name, each) for name, each in names if self.fits(self.defined[each], pos)]
        meanings: dict[str, set[str]] = {}
        for name, each in names:
            if self.current(each) not in self.retired:
                meanings.setdefault(name, set()).add(self.current(each))
        clear = {name: ids.pop() for name, ids in meanings.items() if len(ids) == 1}
        return clear | {sense.name: sense.id for sense in self.senses(pos)}

    def identified(self, sense: Sense, about: str = "") -> Sense:
        """A new sense with its id. Two copies of a project agree on it only if they agree on all that is `about` it."""
        sense_id = f"{sense.pos}:{sense.name}" + (f" #{digest(about)[:6]}" if about else "")
        while sense_id in self.defined:
            sense_id += "'"
        return replace(sense, id=sense_id)

    def additions(self, senses: Iterable[Sense]) -> list[Define]:
        """The events that copy in a lexicon's senses, for the parts of speech that have none yet."""
        covered = {sense.pos for sense in self.defined.values()}
        new = () if "" in covered else (sense for sense in senses if sense.pos not in covered)
        return [Define(word=sense.word, sense=self.identified(sense), changed=()) for sense in new]

    def extended(self, events: Sequence[Event]) -> Inventory:
        """What this would be after more events."""
        return Inventory([*self._events, *events]) if events else self
