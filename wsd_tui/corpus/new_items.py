"""An add in progress. Item files are written first, and one journal line then makes all of it count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from wsd_tui.annotation import moves
from wsd_tui.annotation.file_labels import Importer
from wsd_tui.annotation.senses import Draft, GlossesChanged
from wsd_tui.corpus.earlier_items import RULES, EarlierItems
from wsd_tui.corpus.inputs import Input, entries, ids_for, with_targets
from wsd_tui.corpus.text_sizes import WordCounter
from wsd_tui.domain import Item, Passage, Record, Role, Sense, Word, WsdError, counted, some
from wsd_tui.formats import Reading
from wsd_tui.formats.reading import SKIP_BAD
from wsd_tui.store.events import Add, Event, Searched
from wsd_tui.store.ids import id_suffix
from wsd_tui.store.item_files import ID, KEY, ItemWriter
from wsd_tui.store.item_keys import number
from wsd_tui.text.finder import Finder
from wsd_tui.text.forms import form_of
from wsd_tui.text.spelling import in_capitals
from wsd_tui.workspace import Workspace

OTHER_FIELD = "if labels are in another field than `sense`, name it: --columns sense=label"


class Added(Struct):
    role: Role
    added: int = 0
    known: int = 0  # already in the project
    repeats: int = 0  # further uses of a sentence: counted, not asked twice
    moved: int = 0  # from another part of speech of the lemma
    labels: int = 0
    hits: dict[str, dict[str, int]] = field(default_factory=dict)  # word: form: uses
    recognised: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class NewItems:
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
        self.importer = Importer(self.draft, reading)
        self.cut_short = False
        self.hits: defaultdict[Word, Counter[str]] = defaultdict(Counter)
        self.passed = reading.passed
        self.raw: set[Word] = set()
        self._contested: defaultdict[tuple[Word, Word], dict[str, str]] = defaultdict(dict)  # each key's form
        self._moves: dict[tuple[Word, Word], list[str]] = {}
        self._open: dict[Word, bool] = {}  # whether labels may make up the word's senses
        self._stored: dict[str, tuple[dict[int, Word], Counter[int]]] = {}
        self._id_pairs: dict[str, set[tuple[int, int]]] = {}
        self._seen: Counter[int] = Counter()
        self._spelt = cache(lambda lemma: lemma if any(word.lemma == lemma for word in only) else space.spelt(lemma))
        self._earlier = cache(lambda lemma: EarlierItems(self.store, lemma, role, reading.lines))
        self._words = WordCounter()
        self._runs: defaultdict[Word, list[tuple[str, int]]] = defaultdict(list)  # see Add
        self._other_labels = self._searched = False

    def read(self, sources: list[Input], words: list[Word], first: int | None, dry_run: bool) -> None:
        finders: list[Finder] = []
        unasked = {Word(word.lemma) for word in self.prose_only}

        def find(passages: Iterable[Passage]) -> Iterator[Item]:
            if self.role != "pool":
                raise WsdError(f"{next(iter(passages)).origin}: no labelled target; {self.role} items need labels")
            if not finders:
                wanted = words or [*dict.fromkeys(self.space.words() + [s.word for s in self.draft.made])]
                if not wanted:
                    raise WsdError("say which words to find in raw text: --lemma bank.n, --top N or a sense table")
                self.hits.update({word: Counter() for word in wanted if word not in self.hits})
                self._searched = True
                finders.append(self.space.finder(wanted, self.by_tag))
            passages = self._words.counting(passages)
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
                self.cut_short = True
                break
            if count % 2000 == 1999:
                self.space.progress("Reading items", count + 1, None)
            if isinstance(entry, Sense):
                self._sense(entry)
            elif isinstance(entry, Item):
                self.raw.add(entry.word)
                self._record(Record(self._earlier(entry.lemma).earlier(entry) or entry), dry_run)
            elif record := self._wanted(entry):
                self._record(record, dry_run)
        self._settle_contested()

    def _settle_contested(self) -> None:
        """An earlier add took the forms that two parts of speech share. Now each gets its own."""
        for (source, word), forms in self._contested.items():
            keys = self._moves[source, word] = moves.claimed(self.space, source, word, list(forms))
            for key, uses in zip(keys, self.store.items(source).counts(keys).tolist(), strict=True):
                self.hits[source] -= Counter({forms[key]: uses})
                self.hits[word][forms[key]] += uses
                self.result.moved += uses
                self.result.known = max(self.result.known - uses, 0)
            if keys:
                self.draft.copy_in(word)
            if not self.hits[source]:
                del self.hits[source]
            if len(keys) < len(forms):
                self.result.notes.append(
                    f"Of the hits for {word}, {len(forms) - len(keys):,} stay with {source}; "
                    "p in the annotator moves one."
                )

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
        if record.machine and self.role != "pool":
            self.passed[f"machine labels, which cannot be {self.role}"] += 1
            return None
        given_id = "" if item.id in ("", item.key) else self.id_prefix + item.id
        item = replace(item, lemma=word.lemma, id=given_id)
        if "~" in item.id and item.id.endswith(suffix := id_suffix(item)):  # it was exported from merged copies
            item = replace(item, id=item.id.removesuffix(suffix).removesuffix(item.key))
        if item.id and (item.before or item.after):  # its sentence may have been cut out of a longer context
            item = self._earlier(item.lemma).earlier(item) or item
        return replace(record, item=item)

    def _record(self, record: Record, dry_run: bool) -> None:
        item, key = record.item, record.item.key
        homes, counts = self._of_lemma(item.lemma)
        code = int(key, 16)
        word = homes.get(code, item.word)
        if word != item.word and word.pos and item.pos and item.found and self.role == "pool":
            self._contested[word, item.word][key] = form_of(item)
        if word not in self._open:
            self.draft.copy_in(word)
            unlisted = not self.draft.inventory(word.lemma).senses(word.pos)
            unlisted &= not self.space.has_lexicon or self.role != "source"
            self._open[word] = self.space.settings.senses == "none" or unlisted
        if self.role == "pool":
            if not self.importer.take(word, record, partial(self._senses, word, record)):
                return
        elif (senses := self._senses(word, record)) is None:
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
                    self.writers[word] = ItemWriter(self.store.item_files, word)
                labels = (senses, record.outcome) if self.role != "pool" else ()
                self.writers[word].write(Record(stored, *labels), key)
                runs, file = self._runs[word], "" if stored.origin else record.place.rpartition(":")[0]
                runs.append((file, runs.pop()[1] + 1 if runs and runs[-1][0] == file else 1))
        else:
            self.result.known += 1

    def _of_lemma(self, lemma: str) -> tuple[dict[int, Word], Counter[int]]:
        """The word under which each of a lemma's items is stored, and how many uses it has."""
        if lemma not in self._stored:
            homes, counts = self._stored[lemma] = {}, Counter()
            for word in Word(lemma).siblings():
                keys = self.store.every(lemma, self.role, word.pos, kept=False).index[:, KEY].tolist()
                homes.update(dict.fromkeys(keys, word))
                counts.update(keys)
        return self._stored[lemma]

    @cached_property
    def _ids(self) -> dict[int, int]:
        """The key of each id in the pool."""
        indexes = (self.store.every(word.lemma, "pool", word.pos).index for word in self.store.words())
        return {i: key for each in indexes for key, i in each[each[:, ID] != 0][:, [KEY, ID]].tolist()}

    def _holds(self, item: Item, code: int) -> bool:
        """Whether an add that still counts gave this item this id. After a merge, other items may have it too."""
        if item.lemma not in self._id_pairs:
            indexes = map(self.store.item_files.index, self.store.files(item.lemma, "pool"))
            self._id_pairs[item.lemma] = {(key, i) for each in indexes for key, i in each[:, [KEY, ID]].tolist()}
        return (code, number(item.id)) in self._id_pairs[item.lemma]

    def _free_id(self, item: Item, code: int) -> str:
        ids = (each and self.id_prefix + each for each in ids_for(item))
        free = next(each for each in ids if number(each) not in self._ids)
        if free:
            self._ids[number(free)] = code
        return free

    def _id_is_new(self, item: Item, code: int, place: str) -> bool:
        if self.role != "pool":  # nothing refers to these by id
            return self._seen[code] > self._of_lemma(item.lemma)[1][code]
        if self._holds(item, code):
            return False
        if self._ids.setdefault(number(item.id), code) != code and not self._was_here(item):
            raise WsdError(
                f"{place}: the id '{item.id}' is used for another item; "
                "change it, or add this file by itself with --id-prefix"
            )
        self._id_pairs[item.lemma].add((code, number(item.id)))
        return True

    def _was_here(self, item: Item) -> bool:
        """Whether an item only stays for its labels, and shares its id since a merge."""
        return item.key in self.store.kept(item.word)

    def _senses(self, word: Word, record: Record, named_at: int = 0) -> tuple[str, ...] | None:
        """The ids of a record's senses, which were named at some clock or else now; None if it is left out."""
        ids, unknown = set(), []
        for name in record.senses:
            retired = self.draft.inventory(word.lemma).named_at(name, word.pos, named_at) if named_at else None
            sense_id = retired or self.draft.find(word, name)
            if sense_id:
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

    def commit(self, paths: list[Path], more: Iterable[Event]) -> None:
        if self.role != "pool" and not self.hits:
            raise WsdError(f"{some(paths) or 'the input'}: no item has a label in the project's senses; {OTHER_FIELD}")
        names = self.space.relative(paths)
        events: list[Event] = [*self.draft.events]
        for done, (word, writer) in enumerate(self.writers.items()):
            if done % 50 == 49:
                self.space.progress("Storing lemmas", done, len(self.writers))
            raw, by_tag = word in self.raw, word in self.by_tag
            file, count = writer.finish(), writer.count
            add = Add(word=word, file=file, role=self.role, count=count, paths=names, raw=raw, by_tag=by_tag)
            add = replace(add, runs=tuple(self._runs[word])) if any(run[0] for run in self._runs[word]) else add
            events.append(replace(add, rules=RULES, lines=self.reading.lines, encoding=self.reading.encoding))
        if self.writers and (sizes := self._words.sizes(self.space)):
            events.append(Searched(sizes=sizes))
        for (source, word), keys in self._moves.items():
            events += moves.moving(self.space, source, word, keys)
        self.space.record([*events, *self.importer.events, *more], setup=True)

    def _gold_in_pool(self, lemma: str) -> int:
        gold = list(self.store.every(lemma, "gold"))
        return int(self.store.every(lemma, "pool").counts(gold).astype(bool).sum()) if gold else 0

    def report(self) -> Added:
        result = self.result
        result.labels = sum(not event.remarks for event in self.importer.events)
        remarks = len(self.importer.events) - result.labels
        if remarks:
            result.notes.append(f"Notes and flags that are new or changed: {remarks:,}.")
        by_hits = sorted(self.hits.items(), key=lambda pair: (-pair[1].total(), pair[0]))
        result.hits = {str(word): dict(forms.most_common()) for word, forms in by_hits}
        result.left_out = self.reading.omissions()
        capitals = [word for word in self.hits if in_capitals(word.lemma) and self._searched]
        if capitals:
            result.notes.append(f"Found only where written in capitals, like the lemma: {some(capitals)}.")
        if self._other_labels and not self.importer.met_labels:
            result.notes.append(f"No label was read; {OTHER_FIELD}.")
        if self.role != "source" and (both := sum(map(self._gold_in_pool, {word.lemma for word in self.hits}))):
            result.notes.append(f"{counted(both, 'item')} of the pool are gold too, so never shown or trained on.")
        if self.draft.made:
            result.notes.append(f"New senses: {some(f'{sense.word} {sense.name}' for sense in self.draft.made)}.")
        bare = [word for word in self._open if not self.draft.inventory(word.lemma).senses(word.pos)]
        if bare:
            result.notes.append(f"No senses yet for {some(bare)}: make them as you annotate.")
        if self.space.groups and self.space.settings.source == "semcor" and self.writers:
            sources = [self.space.engine.new_trainer(word).source() for word in self.writers]
            result.notes.append(
                f"{sum(len(kept) for kept, _ in sources):,} source examples map onto the coarse senses; "
                f"{sum(lost for _, lost in sources):,} are in no group and are left out."
            )
        return result
