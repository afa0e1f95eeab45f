"""Making and editing senses."""

import shlex
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from wsd_tui.domain import MAX_SENSES, Sense, Word, WsdError, some
from wsd_tui.store.events import Define, Event, Merge, Retire
from wsd_tui.store.inventory import Inventory
from wsd_tui.workspace import Workspace


def _loosely(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip().casefold())


class Draft:
    """The project's senses with changes that are not recorded yet."""

    def __init__(self, space: Workspace) -> None:
        self.space = space
        self.events: list[Event] = []
        self.made: list[Sense] = []
        self.twins: list[str] = []  # notes on new senses that may be old ones under another name
        self.lagging = 0  # rows of a table that have an earlier gloss
        self._inventories: dict[str, Inventory] = {}
        self._ids: dict[Word, dict[str, str]] = {}

    def inventory(self, lemma: str) -> Inventory:
        return self._inventories.get(lemma) or self.space.store.inventory(lemma)

    def add(self, events: Sequence[Event]) -> None:
        if events:
            word = events[0].word
            self._inventories[word.lemma] = self.inventory(word.lemma).extended(events)
            self.events += events
            for each in word.siblings():
                self._ids.pop(each, None)

    def copy_in(self, word: Word) -> None:
        """Senses in use are copied from the lexicon, so that opening the project needs none."""
        if not (word.pos and self.inventory(word.lemma).senses(word.pos)):
            self.add(self.inventory(word.lemma).additions(self.space.lexicon_senses(word)))

    def define(self, sense: Sense, *, improvised: bool, part_of: str = "") -> Sense:
        inventory = self.inventory(sense.lemma)
        self.check_name(sense.word, sense.name)
        if len(inventory.defined) >= MAX_SENSES:
            raise WsdError(f"{sense.word} would have over {MAX_SENSES:,} senses; check the column of senses")
        sense = inventory.identified(sense, part_of + sense.gloss)
        self.made.append(sense)
        self.add([Define(word=sense.word, sense=sense, improvised=improvised, changed=())])
        return sense

    def check_name(self, word: Word, name: str) -> None:
        if not name.strip() or not name.isprintable():
            raise WsdError("a sense needs a name on one line; type one such as 'money'")
        if any(sense.name == name for sense in self.inventory(word.lemma).senses(word.pos)):
            raise WsdError(f"{word} has a sense '{name}' already; choose another name, or merge the two")

    def find(self, word: Word, name: str) -> str | None:
        """The id of the sense that a file or a person means by a name."""
        if word not in self._ids:
            self._ids[word] = self.inventory(word.lemma).ids(word.pos)
        ids = self._ids[word]
        if name in ids:
            return ids[name]
        alike = {each for known, each in ids.items() if _loosely(known) == _loosely(name)}
        if not alike and self.space.has_lexicon:
            return ids.get(self.space.lexicon.own_name(word, name) or "")
        return alike.pop() if len(alike) == 1 else None

    def unknown(self, word: Word, name: str) -> str:
        names = [sense.name for sense in self.inventory(word.lemma).senses(word.pos)]
        return f"{word} has no sense '{name}' (it has {some(names) or 'none'})"

    def sense(self, word: Word, name: str) -> Sense:
        sense_id = self.find(word, name)
        if sense_id is None:
            raise WsdError(f"{self.unknown(word, name)}; name one of those")
        return self.inventory(word.lemma).defined[sense_id]

    def edit(self, old: Sense, **changes: Any) -> None:
        changes = {field: value for field, value in changes.items() if value is not None}
        self.add([Define(word=old.word, sense=replace(old, **changes), changed=tuple(changes))])

    def take(self, sense: Sense, *, reword: bool = False) -> str | None:
        """Bring in a row of a sense table. Returns a line about it if it rewords a sense."""
        inventory = self.inventory(sense.lemma)
        former = [old for old in inventory.history if old.name == sense.name and old.pos in (sense.pos, "")]
        if not former:
            stored = self.space.store.senses(sense.word)
            twin = next((old for old in stored if sense.gloss and old.gloss == sense.gloss), None)
            if twin:
                names = [str(sense.word), twin.name, sense.name, "--project", str(self.space.store.folder)]
                self.twins.append(
                    f"{sense.word} {sense.name} is new, and has the gloss of {twin.name}. If that was a renaming: "
                    f"wsd-tui senses merge {shlex.join(names)}"
                )
            self.define(sense, improvised=False)
            return None
        current = inventory.defined[former[-1].id]
        matching = [old for old in former if sense.gloss in ("", old.gloss) and sense.examples in ((), old.examples)]
        current = inventory.defined[matching[-1].id] if matching else current  # a split may have reused the name
        if sense.gloss in ("", current.gloss) and sense.examples in ((), current.examples):
            return None
        if matching and not reword:  # the row has not been edited; it only lags behind edits made here
            self.lagging += 1
            return None
        self.edit(current, gloss=sense.gloss or None, examples=sense.examples or None)
        reworded = current.gloss and sense.gloss not in ("", current.gloss)
        return f"{sense.word} {sense.name}: '{current.gloss}' would become '{sense.gloss}'" if reworded else None


class GlossesChanged(WsdError):
    def __init__(self, changes: list[str]) -> None:
        super().__init__(
            f"{len(changes)} glosses differ from the project's ({some(changes, 1)}), and renumbered senses would "
            "change what labels mean; `wsd-tui senses import FILE` shows them all, and --yes takes them"
        )
        self.changes = changes


def import_table(space: Workspace, table: Iterable[Sense], *, reword: bool = False, setup: bool = False) -> Draft:
    """Senses that the table lacks stay, with their labels."""
    draft = Draft(space)
    changes = [change for sense in table if (change := draft.take(sense, reword=reword))]
    if changes and not reword:
        raise GlossesChanged(changes)
    space.record(draft.events, setup=setup)
    return draft


class SenseEditor:
    """Senses are named as in a file. Each method is one batch of events, so one undo takes it back."""

    def __init__(self, space: Workspace) -> None:
        self._space = space

    def find(self, lemma: str | Word, sense: str) -> Sense:
        return Draft(self._space).sense(self._space.word(lemma), sense)

    def add(self, lemma: str | Word, name: str, gloss: str = "") -> Sense:
        """The lemma may be new too."""
        word = self._space.word(lemma) if self._space.named(lemma) else Word.parse(str(lemma))
        draft = Draft(self._space)
        draft.copy_in(word)
        sense = draft.define(Sense(word.lemma, word.pos, name.strip(), gloss.strip()), improvised=True)
        self._space.record(draft.events)
        return sense

    def rename(self, lemma: str | Word, sense: str, name: str) -> None:
        draft = Draft(self._space)
        for old in self._everywhere(self.find(lemma, sense)):
            if name.strip() != old.name:
                draft.check_name(old.word, name.strip())
            draft.edit(old, name=name.strip())
        self._space.record(draft.events)

    def regloss(self, lemma: str | Word, sense: str, gloss: str) -> None:
        draft = Draft(self._space)
        for old in self._everywhere(self.find(lemma, sense)):
            draft.edit(old, gloss=gloss.strip())
        self._space.record(draft.events)

    def _everywhere(self, sense: Sense) -> list[Sense]:
        """A shared sense, such as a frame, changes under every lemma."""
        if not sense.shared:
            return [sense]
        store = self._space.store
        senses = (each for lemma in list(store.lemmas()) for each in store.senses(Word(lemma)))
        return [
            store.inventory(each.lemma).defined[each.id] for each in senses if each.shared and each.name == sense.name
        ]

    def merge(self, lemma: str | Word, sense: str, into: str) -> None:
        old, new = self.find(lemma, sense), self.find(lemma, into)
        if old.id == new.id:
            raise WsdError(f"'{sense}' and '{into}' are the same sense; name two different ones")
        self._space.record([Merge(word=self._space.word(lemma), sense=old.id, into=new.id)])

    def retire(self, lemma: str | Word, *senses: str) -> int:
        """Take senses off the menu. Returns how many items had one: they keep it until they are asked again."""
        return self._replace(self._space.word(lemma), senses, ())

    def split(self, lemma: str | Word, sense: str, parts: Sequence[tuple[str, str]]) -> int:
        """Retire a sense for its parts, each a name and a gloss."""
        if len(parts) < 2:
            raise WsdError("a split needs two or more parts; name them all")
        return self._replace(self._space.word(lemma), [sense], parts)

    def _replace(self, word: Word, senses: Sequence[str], parts: Sequence[tuple[str, str]]) -> int:
        draft = Draft(self._space)
        old = {found.id: found for found in (draft.sense(word, name) for name in senses)}
        affected = sum(not old.keys().isdisjoint(label) for label in self._space.store.labels(word).values())
        draft.add([Retire(word=word, sense=sense_id) for sense_id in old])
        for name, gloss in parts:
            (whole,) = old.values()
            draft.define(Sense(whole.lemma, whole.pos, name.strip(), gloss.strip()), improvised=True, part_of=whole.id)
        self._space.record(draft.events)
        return affected

    def take_table(self, table: Iterable[Sense], *, reword: bool = False) -> Draft:
        """Take in a sense table again. Changed glosses are refused unless `reword`."""
        return import_table(self._space, table, reword=reword)
