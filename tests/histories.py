"""Random histories of three people with three copies of a project, checked against a small model of the rule.

    python tests/histories.py 5000

The model keeps a set of facts for each copy and works every label out from scratch. It shares no code with the
store. It takes only the order of the facts from there, and checks that against the clocks.
"""

import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from wsd_tui import Project, WsdError
from wsd_tui.annotation.labels import judged
from wsd_tui.domain import Word
from wsd_tui.store.events import Judge

BANK = Word("bank", "n")
FILES = {"one.csv": "abc", "two.csv": "de"}
PEOPLE = ("ana", "Ana", "ben", "cy")


class Fact(NamedTuple):
    order: tuple
    step: int
    kind: str
    who: str = ""
    item: str = ""
    value: object = None
    how: str = ""  # of an answer: read, bulk, again, or file
    origin: object = None  # of an answer from a file: the exported answer, or the correction that it is


class Model:
    def __init__(self, facts):
        self.facts = sorted(facts, key=lambda fact: (fact.order, fact.step))
        gone = {fact.value for fact in facts if fact.kind == "undo"}
        self.withdrawn = {step for fact in facts if fact.kind == "remove" for step in fact.value[0]}
        self.live = [f for f in self.facts if f.step not in gone and not (f.how == "file" and f.step in self.withdrawn)]
        self.into = {}
        for fact in self.of("merge"):
            first, second = map(self.current, fact.value)
            if first != second:
                self.into[first] = second
        used = {fact.value for fact in self.of("answer", "ruling")} | {fact.value[1] for fact in self.of("merge")}
        naming = [f for f in self.facts if f.kind == "name" and (f in self.live or (f.how == "new" and f.item in used))]
        self.names = {fact.item: fact.value for fact in naming}
        self.history = {(fact.value, fact.item) for fact in naming}
        self.usable = self.names.keys() - {fact.value for fact in self.of("retire")}
        self.menu = [sense for sense in self.names if sense in self.usable and sense not in self.into]

    def of(self, *kinds):
        return [fact for fact in self.live if fact.kind in kinds]

    def current(self, sense):
        return self.current(self.into[sense]) if sense in self.into else sense

    def added(self):
        return {item for fact in self.of("add") if fact.step not in self.withdrawn for item in fact.value}

    def items(self):
        seen = {each for fact in self.of("remove") for each in fact.value[1]}
        unseen = {fact.item for fact in self.of("answer", "ruling", "note") if fact not in seen}
        return self.added() | unseen

    def said(self, item):
        """Each person's standing answer, and the standing ruling."""
        given = [f for f in self.facts if f.item == item and f.kind in ("answer", "ruling") and f.how != "file"]
        originals = {(f.who, f.order[0]) for f in given}
        answers, ruling = {}, None
        for fact in self.of("answer", "ruling"):
            marks = {(fact.who, fact.order[0]), (fact.who, fact.origin or fact.order[0])}
            if fact.item != item or (fact.how == "file" and marks & originals):
                continue
            originals |= marks
            if fact.kind == "ruling":
                ruling = fact
            else:
                answers[fact.who] = fact
        return answers, ruling

    def verdict(self, item):
        """The fact that the label goes by, and whether the item is disputed."""
        answers, ruling = self.said(item)
        if ruling and self.current(ruling.value) in self.usable:
            return ruling, False
        votes = [fact for fact in answers.values() if not ruling or fact.order[0] > ruling.order[0]]
        fresh = [fact for fact in votes if self.current(fact.value) in self.usable]
        votes = [fact for fact in fresh if fact.how != "bulk"] or fresh or votes
        counts = Counter(self.current(fact.value) for fact in votes).most_common()
        if not counts:
            return ruling, False
        if counts[1:] and counts[0][1] == counts[1][1]:
            return None, True
        return min((f for f in votes if self.current(f.value) == counts[0][0]), key=lambda f: f.who), len(counts) > 1

    def labels(self):
        found = {item: fact for item in self.items() if (fact := self.verdict(item)[0])}
        return {
            item: (self.names[self.current(f.value)], self.current(f.value) not in self.usable)
            for item, f in found.items()
        }

    def notes(self, item):
        return sorted({fact.who: fact.value for fact in self.of("note") if fact.item == item}.values())


class History:
    def __init__(self, seed, folder):
        self.random, self.folder, self.steps, self.log = random.Random(seed), folder, 0, []
        self.now, self.skews = 1.8e9, dict.fromkeys("ABC", 0)
        self.exports = []
        for name, items in FILES.items():
            (folder / name).write_text("id,text,lemma\n" + "".join(f"{i},The [[bank]] {i}.,bank.n\n" for i in items))
        (folder / "senses.csv").write_text("lemma,pos,sense\nbank,n,x\nbank,n,y\nbank,n,z\n")
        self.copy = "A"

    def time(self):
        return self.now + self.skews[self.copy]

    def begin(self):
        options = {"senses": self.folder / "senses.csv", "encoder": "none", "audit_share": 0, "annotator": "ana"}
        Project.create(self.folder / "A", **options).add(self.folder / "one.csv")
        facts = {Fact((0, name), 0, "name", item=name, value=name) for name in "xyz"}
        facts.add(Fact((1, ""), -1, "add", item="one.csv", value="abc"))
        for name in "BC":
            shutil.copytree(self.folder / "A", self.folder / name)
        self.facts = {name: set(facts) for name in "ABC"}
        self.open = {name: Project.open(self.folder / name) for name in "ABC"}  # these follow, as an annotator does

    def step(self):
        self.copy, person = self.random.choice("ABC"), self.random.choice(PEOPLE)
        self.now, self.steps, self.who = self.now + 1, self.steps + 1, person.lower()
        if self.random.random() < 0.15:
            self.skews[self.copy] = self.random.choice([0, 0, -3, 3, -3600, 3600])
        self.project, self.model = Project.open(self.folder / self.copy, annotator=person), Model(self.facts[self.copy])
        self.before = self.project.store.clock
        action = self.random.choice(ACTIONS)
        self.log.append(f"{self.copy} {person} {action.__name__} {action(self) or ''}")
        self.check(self.copy)

    def record(self, kind, item="", value=None, *, index=0, step=None, order=None, who=None, **more):
        """The fact for the step's event with that index, or for its answer on an item."""
        new = [event for event in self.project.store.latest() if event.clock > self.before][::-1]
        assert new[0].clock >= round(self.time() * 1e6), "an event is dated before its time of day"
        if kind in ("answer", "ruling", "note"):
            index = next(
                n
                for n, e in enumerate(new)
                if isinstance(e, Judge)
                and self.project.space.item_name(e) == item
                and bool(e.judgement.label) == (kind != "note")
            )
        own = new[index].clock, new[index].id
        fact = Fact(
            (order, *own) if order else (own[0], *own), step or self.steps, kind, who or self.who, item, value, **more
        )
        self.facts[self.copy].add(fact)

    def item(self):
        return self.random.choice(sorted(self.model.items()) or [None])

    def sense(self):
        """One whose name is its own. Two copies can give one name to two senses."""
        names = Counter(self.model.names[sense] for sense in self.model.menu)
        return self.random.choice([sense for sense in self.model.menu if names[self.model.names[sense]] == 1] or [None])

    def label(self, ruling=False):
        item, sense = self.item(), self.sense()
        if not (item and sense):
            return None
        answers, old = self.model.said(item)
        old = old if ruling else answers.get(self.who)
        self.project.label(item, self.model.names[sense], adjudicate=ruling)
        kind = "ruling" if ruling else "answer"
        if old and old.how != "bulk" and self.model.current(old.value) == sense:
            self.record(
                kind, item, sense, how="again", step=old.step, origin=old.origin if old.how == "again" else old.order[0]
            )
        else:
            self.record(kind, item, sense, how="read")
        return item, sense

    def adjudicate(self):
        return self.label(ruling=True)

    def bulk(self):
        items, sense = sorted(self.model.items())[: self.random.randint(2, 4)], self.sense()
        if len(items) > 1 and sense:
            keys = [self.project.item(item).key for item in items]
            self.project.label_lines(BANK, keys, self.model.names[sense])
            for item in items:
                self.record("answer", item, sense, how="bulk")
        return items, sense

    def note(self):
        if item := self.item():
            key = self.project.item(item).key
            self.project.space.record([judged(self.project.space, BANK, key, (), "search", note=f"n{self.steps}")])
            self.record("note", item, f"n{self.steps}", how="read")
        return item

    def undo(self):
        steps = [
            f
            for f in self.model.live
            if f.who == self.who and f.how not in ("file", "again") and f.kind not in ("add", "remove", "undo")
        ]
        try:
            self.project.undo()
        except WsdError:
            assert not steps
        else:
            self.record("undo", value=steps[-1].step)

    def rename(self):
        if sense := self.sense():
            self.project.edit_senses.rename(BANK, self.model.names[sense], f"s{self.steps}")
            self.record("name", sense, f"s{self.steps}")
        return sense

    def merge_senses(self):
        first, second = self.sense(), self.sense()
        if first != second:
            self.project.edit_senses.merge(BANK, self.model.names[first], self.model.names[second])
            self.record("merge", value=(first, second))
        return first, second

    def split(self, parts=2):
        if not (sense := self.sense()):
            return None
        names = [self.random.choice([self.model.names[sense], f"p{self.steps}"]), f"q{self.steps}"][:parts]
        if names:
            glossed = [(name, f"gloss {self.steps}") for name in names]
            self.project.edit_senses.split(BANK, self.model.names[sense], glossed)
        else:
            self.project.edit_senses.retire(BANK, self.model.names[sense])
        self.record("retire", value=sense)
        for index, name in enumerate(names, 1):
            self.record("name", f"{name}/{self.steps}", name, index=index, how="new")
        return sense, names

    def retire(self):
        return self.split(parts=0)

    def add(self):
        name = self.random.choice(list(FILES))
        self.project.add(self.folder / name)
        if new := "".join(sorted(set(FILES[name]) - self.model.added())):
            self.record("add", name, new)
        return name

    def remove(self):
        adds = [fact for fact in self.model.of("add") if fact.step not in self.model.withdrawn]
        if not adds:
            return None
        name = self.random.choice(adds).item
        self.project.remove([self.folder / name], force=True)
        staying = {item for fact in adds if fact.item != name for item in fact.value}
        steps = frozenset(fact.step for fact in self.model.of("add") if fact.item == name)
        leaving = {item for fact in self.model.of("add") if fact.item == name for item in fact.value} - staying
        seen = frozenset(fact for fact in self.model.of("answer", "ruling", "note") if fact.item in leaving)
        self.record("remove", value=(steps, seen))
        return name

    def export(self):
        """Notes have rules of their own in an export, which other tests check."""
        rows = [{name: value for name, value in row.items() if name != "note"} for row in self.project.export()]
        facts = {item: self.model.verdict(item)[0] for item in self.model.labels()}
        self.exports.append([(row, facts[row["id"]], self.model.current(facts[row["id"]].value)) for row in rows])

    def add_export(self, edit=False):
        """Any copy's export, of any age. Rows whose sense has another name here, or none, are left out."""
        model, rows, news = self.model, [], []
        edited = self.random.choice(sorted(FILES["one.csv"])) if edit else None
        for row, fact, sense in self.random.choice(self.exports or [[]]):
            item, place = row["id"], fact.origin if fact.how == "again" else fact.order[0]
            earlier = [f for f in model.facts if f.kind in ("answer", "ruling") and f.item == item]
            if item == edited and (sense := self.sense()) and model.names[sense] != row["sense"].partition(" ")[0]:
                correction = place, row["sense"], model.names[sense]
                earlier = [f for f in earlier if f.origin == correction]
                answers, ruling = model.said(item)
                overrules = bool(ruling or answers.keys() - {fact.who})
                new = {
                    "kind": "ruling" if overrules else "answer",
                    "who": self.who if overrules else fact.who,
                    "origin": correction,
                }
                row = row | {"sense": model.names[sense]}
            elif item == edited:
                continue
            else:
                earlier = [f for f in earlier if (f.who, f.order[0]) == (fact.who, place)]
                new = {"kind": fact.kind, "who": fact.who, "order": place}
            if earlier and not all(f.how == "file" and f not in model.live for f in earlier):
                rows.append(row)
            elif {each for name, each in model.history if name == row["sense"]} == {sense} and sense not in model.into:
                rows.append(row)
                news.append(new | {"item": item, "value": sense} | ({"order": earlier[-1].order[0]} if earlier else {}))
        (path := self.folder / f"export{self.steps}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        with mock.patch("wsd_tui.annotation.file_labels.Importer._saved", lambda *_: round(self.time() * 1e6)):
            self.project.add(path)
        for new in news:
            self.record(**new, how="file")
        if missing := "".join(sorted({row["id"] for row in rows} - model.added())):
            self.record("add", path.name, missing)
        return [(row["id"], row["sense"]) for row in rows]

    def add_edited_export(self):
        return self.add_export(edit=True)

    def merge(self):
        other = self.random.choice("ABC")
        before = {
            event.id for name in (self.copy, other) for event in Project.open(self.folder / name).store.journal.events()
        }
        self.project.merge(self.folder / other)
        assert {event.id for event in self.project.store.journal.events()} == before, "a merge wrote events"
        self.facts[self.copy] |= self.facts[other]
        return other

    def union(self):
        other = self.random.choice("ABC")
        unite(self.folder / other, self.folder / self.copy)
        self.facts[self.copy] |= self.facts[other]
        return other

    def check(self, copy):
        model, fresh = Model(self.facts[copy]), Project.open(self.folder / copy)
        rows = fresh.export()
        assert rows == self.open[copy].export(), "following the journal gives something else than opening it"
        assert {row["id"]: (row["sense"].partition(" ")[0], "ask_again" in row) for row in rows} == model.labels()
        assert {row["id"]: sorted(row.get("note", "").split(" | ")) for row in rows} == {
            item: model.notes(item) or [""] for item in model.labels()
        }
        items = fresh.store.items(BANK)
        assert {item.id for item in items.get(items)} == model.items()
        disputed = {item.id for item in items.get(fresh.store.disputed(BANK))}
        assert disputed == {item for item in model.items() if model.verdict(item)[1]}
        assert sorted(s.name.partition(" ")[0] for s in fresh.store.senses(BANK)) == sorted(
            map(model.names.get, model.menu)
        )

    def end(self):
        """Merging in any order, and the plain union of the files, give one export."""
        for name in "ABC":
            unite(self.folder / name, self.folder / "all")
        shutil.copy(self.folder / "A" / "wsd.toml", self.folder / "all")
        expected = Project.open(self.folder / "all").export(judgements=True), Project.open(self.folder / "all").export()
        everything = set().union(*self.facts.values())
        for name in self.random.sample("ABC", 3):
            for other in self.random.sample("ABC", 3):
                self.open[name].merge(self.folder / other)
            self.facts[name] = everything
            self.check(name)
            assert (self.open[name].export(judgements=True), self.open[name].export()) == expected


ACTIONS = [
    *[History.label] * 6,
    *[History.undo, History.merge, History.union, History.export] * 2,
    *(
        History.bulk,
        History.note,
        History.adjudicate,
        History.rename,
        History.merge_senses,
        History.split,
        History.retire,
    ),
    *(History.add, History.add, History.remove, History.add_export, History.add_export, History.add_edited_export),
]


def unite(source, target):
    """What git or a synchronised folder does."""
    for path in [*source.glob("journal/*"), *source.glob("items/*/*")]:
        copy = target / path.relative_to(source)
        if not copy.exists() or copy.stat().st_size < path.stat().st_size:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def run(seed, steps=40):
    with tempfile.TemporaryDirectory() as folder:
        history = History(seed, Path(folder))
        with mock.patch("time.time", history.time), mock.patch("os.fsync"):
            history.begin()
            try:
                for _ in range(steps):
                    history.step()
                history.end()
            except (AssertionError, WsdError, StopIteration) as error:
                error.add_note(f"seed {seed}:\n" + "\n".join(history.log))
                raise


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        run(seed)
    print(f"{sys.argv[1]} histories, no difference")
