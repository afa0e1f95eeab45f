"""An add in progress. Item files are written first, and one journal line then makes all of it count."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from wsd_tui.domain import Item, Judgement, Passage, Record, Role, Sense, Word, WsdError, counted
from wsd_tui.formats import Reading
from wsd_tui.formats.reading import SKIP_BAD
from wsd_tui.project.recut import RULES, Recut
from wsd_tui.project.senses import Draft, GlossesChanged
from wsd_tui.project.sources import Source, entries, ids_for, with_targets
from wsd_tui.project.workspace import Workspace, some
from wsd_tui.store.events import Add, Event, Judge
from wsd_tui.store.keys import number
from wsd_tui.store.shelf import ID, KEY, ItemWriter
from wsd_tui.text.finder import Finder
from wsd_tui.text.forms import form_of
from wsd_tui.text.spelling import in_capitals

OTHER_FIELD = "if labels are in another field than `sense`, name it: --columns sense=label"


class Added(Struct):
    role: Role
    added: int = 0
    known: int = 0  # already in the project
    repeats: int = 0  # further uses of a sentence: counted, not asked twice
    labels: int = 0
    hits: dict[str, dict[str, int]] = field(default_factory=dict)  # word: form: uses
    recognised: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Staging:
    def __init__(
        self,
        space: Workspace,
        reading: Reading,
        role: Role,
        id_prefix: str,
        only: set[Word],
        by_tag: set[Word],
        prose_only: set[Word],
    ) -> None:
        """The words in `prose_only` are not taken from a document's headings and other fragments."""
        self.prose_only = prose_only
        self.space, self.store, self.reading, self.role = space, space.store, reading, role
        self.id_prefix, self.only, self.by_tag = id_prefix, only, by_tag
        self.draft = Draft(space)
        self.result = Added(role, recognised=reading.recognised)
        self.writers: dict[Word, ItemWriter] = {}
        self.judgements: list[Judge] = []
        self.hits: defaultdict[Word, Counter[str]] = defaultdict(Counter)
        self.passed = reading.passed
        self.raw: set[Word] = set()
        self._open: dict[Word, bool] = {}  # whether labels may make up the word's senses
        self._stored: dict[str, tuple[dict[int, Word], Counter[int]]] = {}
        self._seen: Counter[int] = Counter()
        self._said: dict[Word, set[tuple[object, ...]]] = {}
        self._labelled: dict[tuple[str, str], object] = {}
        self._spelt = cache(lambda lemma: lemma if any(word.lemma == lemma for word in only) else space.spelt(lemma))
        self._recut = cache(lambda lemma: Recut(self.store, lemma, role, reading.lines))
        self._other_labels = self._searched = False

    def read(self, sources: list[Source], words: list[Word], first: int | None, dry_run: bool) -> None:
        finders: list[Finder] = []
        unasked = {Word(word.lemma) for word in self.prose_only}

        def find(passages: Iterable[Passage]) -> Iterator[Item]:
            if self.role != "pool":
                raise WsdError(f"{next(iter(passages)).origin}: no labelled target; {self.role} items need labels")
            if not finders:
                if not (wanted := words or [*dict.fromkeys(self.space.words() + [s.word for s in self.draft.made])]):
                    raise WsdError("say which words to find in raw text: --lemma bank.n, --top N or a sense table")
                self.hits.update({word: Counter() for word in wanted if word not in self.hits})
                self._searched = True
                finders.append(self.space.finder(wanted, self.by_tag))
            if not self.prose_only:
                yield from finders[0].find(passages)
                return
            for fragment, run in groupby(passages, key=attrgetter("fragment")):
                for item in finders[0].find(run):
                    if fragment and Word(item.lemma) in unasked:
                        self.passed["uses in headings and other fragments, which --lemma would add"] += 1
                    else:
                        yield item

        found = entries(sources, self.reading, projects=self.role != "pool")
        for count, entry in enumerate(with_targets(found, find)):
            if count == first:
                break
            if count % 2000 == 1999:
                self.space.progress("Reading items", count + 1, None)
            if isinstance(entry, Sense):
                self._sense(entry)
            elif isinstance(entry, Item):
                self.raw.add(entry.word)
                self._record(Record(self._recut(entry.lemma).earlier(entry) or entry), dry_run)
            elif record := self._wanted(entry):
                self._record(record, dry_run)

    def _sense(self, sense: Sense) -> None:
        if self.space.has_lexicon and not sense.shared:
            self.passed["rows of a sense table, since the project has its senses from a lexicon"] += 1
        elif change := self.draft.take(sense):
            raise GlossesChanged([change])

    def _wanted(self, record: Record) -> Record | None:
        item = record.item
        word = Word(self._spelt(item.lemma), item.pos)
        self._other_labels |= "label" in (item.extra or ()) and self.reading.labels
        if self.only and self.only.isdisjoint([word, Word(word.lemma)] if word.pos else word.siblings()):
            self.passed["items of other lemmas"] += 1
            return None
        given_id = "" if item.id in ("", item.key) else self.id_prefix + item.id
        item = replace(item, lemma=word.lemma, id=given_id)
        if item.id and (item.before or item.after):  # its sentence may have been cut out of a longer context
            item = self._recut(item.lemma).earlier(item) or item
        return replace(record, item=item)

    def _record(self, record: Record, dry_run: bool) -> None:
        item, key = record.item, record.item.key
        homes, counts = self._of_lemma(item.lemma)
        word = homes.get(code := int(key, 16), item.word)
        if word not in self._open:
            self.draft.copy_in(word)
            unlisted = not self.draft.inventory(word.lemma).senses(word.pos)
            unlisted &= not self.space.has_lexicon or self.role != "source"
            self._open[word] = self.space.settings.senses == "none" or unlisted
        if self.role == "pool" and record.senses and (old := self.store.ledger(word).stale.get(key)):
            names = self.draft.inventory(word.lemma).names(word.pos)
            if {*record.senses} == {names[each] for each in old}:
                self.passed["labels from before their sense was split or retired"] += 1
                record = replace(record, senses=())
        senses = self._senses(word, record)
        if senses is None:
            return
        self.hits[word][form_of(item)] += 1
        self._seen[code] += 1
        if self._id_is_new(item, code, record.place) if item.id else self._seen[code] > counts[code]:
            self.result.repeats += code in homes
            self.result.added += code not in homes
            homes[code] = word
            stored = replace(item, pos=word.pos) if word != item.word else item
            if not item.id and item.extra and self.role == "pool":
                stored = replace(stored, id=self._free_id(item, code))
            if not dry_run:
                if word not in self.writers:
                    self.writers[word] = ItemWriter(self.store.shelf, word)
                labels = (senses, record.outcome) if self.role != "pool" else ()
                self.writers[word].write(Record(stored, *labels), key)
        else:
            self.result.known += 1
        if self.role == "pool" and (senses or record.outcome):
            who = record.annotator or self.space.annotator
            self._judge(word, Judgement(key, senses, record.outcome, record.flag, record.note, who, "import"))

    def _of_lemma(self, lemma: str) -> tuple[dict[int, Word], Counter[int]]:
        """The word under which each of a lemma's items is stored, and how many uses it has."""
        if lemma not in self._stored:
            homes, counts = self._stored[lemma] = {}, Counter()
            for word in Word(lemma).siblings():
                for file in self.store.files(lemma, self.role, word.pos):
                    keys = self.store.shelf.index(file)[:, KEY].tolist()
                    homes.update(dict.fromkeys(keys, word))
                    counts.update(keys)
        return self._stored[lemma]

    @cached_property
    def _ids(self) -> dict[int, int]:
        """The key of each id in the pool."""
        indexes = (self.store.shelf.index(add.file) for add in self.store.events(Add) if add.role == "pool")
        return {i: key for each in indexes for key, i in each[each[:, ID] != 0][:, [KEY, ID]].tolist()}

    def _free_id(self, item: Item, code: int) -> str:
        ids = (each and self.id_prefix + each for each in ids_for(item))
        if free := next(each for each in ids if number(each) not in self._ids):
            self._ids[number(free)] = code
        return free

    def _id_is_new(self, item: Item, code: int, place: str) -> bool:
        if self.role != "pool":  # nothing refers to these by id
            return self._seen[code] > self._of_lemma(item.lemma)[1][code]
        if (known := self._ids.get(number(item.id))) is None:
            self._ids[number(item.id)] = code
        elif known != code:
            raise WsdError(
                f"{place}: the id '{item.id}' is used for another item; "
                "change it, or add this file by itself with --id-prefix"
            )
        return known is None

    def _senses(self, word: Word, record: Record) -> tuple[str, ...] | None:
        """The ids of a record's senses; None if the record is left out."""
        ids, unknown = set(), []
        for name in record.senses:
            if sense_id := self.draft.find(word, name):
                ids.add(sense_id)
            elif self._open[word]:
                ids.add(self.draft.define(Sense(word.lemma, word.pos, name), improvised=True).id)
            else:
                unknown.append(name)
        if self.role == "source" and not ids:
            self.passed["source examples with none of the project's senses"] += 1
        elif self.role == "gold" and not record.label:
            self.passed["gold items without a label"] += 1
        elif unknown and self.role != "source":
            self.reading.bad(
                f"{record.place}: {self.draft.unknown(word, unknown[0])}; correct it, add the sense with "
                f"`wsd-tui senses add`{SKIP_BAD}"
            )
        else:
            return tuple(sorted(ids))
        return None

    def _judge(self, word: Word, new: Judgement) -> None:
        """A label that its author has given before is no news: an old export must not undo later work."""
        current = self.draft.inventory(word.lemma).label
        if word not in self._said:
            old = (event.judgement for event in self.store.events(Judge, word))
            self._said[word] = {(each.item, each.annotator, current(each.senses), each.outcome) for each in old}
        if self._labelled.setdefault((new.item, new.annotator), new.label) != new.label:
            self.passed["labels that contradict an earlier one for the same sentence"] += 1
        elif (said := (new.item, new.annotator, new.senses, new.outcome)) not in self._said[word]:
            self._said[word].add(said)
            self.judgements.append(Judge(word=word, judgement=new))
        elif self.store.ledger(word).answers(new.item).get(new.annotator, new.label) != new.label:
            self.passed["labels that their author has changed since; `wsd-tui label` changes them back"] += 1

    def commit(self, paths: list[Path]) -> None:
        if self.role != "pool" and not self.hits:
            raise WsdError(f"{some(paths) or 'the input'}: no item has a label in the project's senses; {OTHER_FIELD}")
        names = tuple(os.path.relpath(path.resolve(), (self.space.folder or Path()).resolve()) for path in paths)
        events: list[Event] = [*self.draft.events]
        for done, (word, writer) in enumerate(self.writers.items()):
            if done % 50 == 49:
                self.space.progress("Storing lemmas", done, len(self.writers))
            raw, by_tag = word in self.raw, word in self.by_tag
            file, count = writer.finish(), writer.count
            add = Add(word=word, file=file, role=self.role, count=count, paths=names, raw=raw, by_tag=by_tag)
            events.append(replace(add, rules=RULES, lines=self.reading.lines, encoding=self.reading.encoding))
        self.space.record([*events, *self.judgements], setup=True)

    def _gold_in_pool(self, lemma: str) -> int:
        gold = list(self.store.every(lemma, "gold"))
        return int(self.store.every(lemma, "pool").counts(gold).astype(bool).sum()) if gold else 0

    def report(self) -> Added:
        result = self.result
        result.labels = len(self.judgements)
        by_hits = sorted(self.hits.items(), key=lambda pair: (-pair[1].total(), pair[0]))
        result.hits = {str(word): dict(forms.most_common()) for word, forms in by_hits}
        result.left_out = self.reading.omissions()
        if capitals := [word for word in self.hits if in_capitals(word.lemma) and self._searched]:
            result.notes.append(f"Found only where written in capitals, like the lemma: {some(capitals)}.")
        if self._other_labels and not self._labelled:
            result.notes.append(f"No label was read; {OTHER_FIELD}.")
        if self.role != "source" and (both := sum(map(self._gold_in_pool, {word.lemma for word in self.hits}))):
            result.notes.append(f"{counted(both, 'item')} of the pool are gold too, so never shown or trained on.")
        if self.draft.made:
            result.notes.append(f"New senses: {some(f'{sense.word} {sense.name}' for sense in self.draft.made)}.")
        if bare := [word for word in self._open if not self.draft.inventory(word.lemma).senses(word.pos)]:
            result.notes.append(f"No senses yet for {some(bare)}: make them as you annotate.")
        if self.space.groups and self.space.settings.source == "semcor" and self.writers:
            sources = [self.space.engine.new_trainer(word).source() for word in self.writers]
            result.notes.append(
                f"{sum(len(kept) for kept, _ in sources):,} source examples map onto the coarse senses; "
                f"{sum(lost for _, lost in sources):,} are in no group and are left out."
            )
        return result
