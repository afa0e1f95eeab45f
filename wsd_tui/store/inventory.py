"""A lemma's senses as the sense events leave them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wsd_tui.domain import NULL_CLASSES, Label, Sense, digest
from wsd_tui.store.events import Define, Event, Merge, Retire


class _Names(dict[str, str]):
    def __missing__(self, key: str) -> str:
        """An outcome is its own name; a sense whose making was undone goes by its first one."""
        return key.split(":", 1)[-1]


class Inventory:
    def __init__(self, events: Iterable[Event]) -> None:
        self._events = events = [event for event in events if isinstance(event, Define | Retire | Merge)]
        self.defined: dict[str, Sense] = {}  # by id, in the order of the menu, merged and retired ones too
        self.merged: dict[str, str] = {}
        self.retired: set[str] = set()
        self.improvised = False
        self._menus: dict[str, list[Sense]] = {}
        self.history: list[Sense] = []  # every definition there has been
        for event in events:
            if isinstance(event, Define):
                self.defined[event.sense.id] = event.sense
                self.history.append(event.sense)
                self.improvised |= event.improvised
            elif isinstance(event, Retire):
                self.retired.add(event.sense)
            elif self.current(event.into) != self.current(event.sense):
                self.merged[self.current(event.sense)] = self.current(event.into)

        self._classes = {*NULL_CLASSES, *self.defined} - self.retired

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
                menu.append(replace(sense, name=name + f" ({seen[name]})" * (seen[name] > 1)))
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

    def identified(self, sense: Sense, *, improvised: bool = False) -> Sense:
        """A new sense with its id. Two copies of a project that make the very same sense agree on it."""
        sense_id = f"{sense.pos}{digest(sense.gloss)[:6] if improvised and sense.gloss else ''}:{sense.name}"
        while sense_id in self.defined:
            sense_id += "'"
        return replace(sense, id=sense_id)

    def additions(self, senses: Iterable[Sense]) -> list[Define]:
        """The events that copy in a lexicon's senses, for the parts of speech that have none yet."""
        covered = {sense.pos for sense in self.defined.values()}
        new = () if "" in covered else (sense for sense in senses if sense.pos not in covered)
        return [Define(word=sense.word, sense=self.identified(sense)) for sense in new]

    def extended(self, events: Sequence[Event]) -> "Inventory":
        """What this would be after more events."""
        return Inventory([*self._events, *events]) if events else self
