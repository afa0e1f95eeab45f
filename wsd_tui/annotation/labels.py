"""Recording labels, and undoing what was recorded."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

import numpy as np
from msgspec.structs import replace

from wsd_tui.annotation.senses import Draft
from wsd_tui.domain import (
    OUTCOMES,
    Item,
    Judgement,
    Label,
    Passage,
    Reason,
    Record,
    Sense,
    Word,
    WsdError,
    counted,
    parted,
)
from wsd_tui.engine.audit import Audit
from wsd_tui.engine.eligibility import closed_keys
from wsd_tui.engine.question import Question
from wsd_tui.store.events import Add, Define, Event, Judge, Merge, Retire, Undo
from wsd_tui.store.item_files import ID, KEY, ItemWriter
from wsd_tui.store.item_keys import keys_of, number
from wsd_tui.store.ledger import Remarks
from wsd_tui.workspace import Workspace


def judged(space: Workspace, word: Word, key: str, label: Label, reason: Reason, **more: Any) -> Judge:
    """The event for a label, which may be one of OUTCOMES, or () for a flag or a note alone."""
    author = space.machine if more.get("machine") else space.annotator
    judgement = Judgement(key, *parted(tuple(sorted(label))), annotator=author, reason=reason, **more)
    return Judge(
        word=word, judgement=judgement, remarks=tuple(name for name in ("flag", "note", "star") if name in more)
    )


def locate(space: Workspace, ids: Iterable[str]) -> dict[str, tuple[Word, str]]:
    """The word and key of each of the pool's items that has one of these ids, or keys."""
    by_id, known = {number(each): each for each in ids if each}, space.store.ids()
    clash = next((each for each in by_id.values() if each in known.clashes), None)
    if clash:
        raise WsdError(
            f"merged copies gave the id '{clash}' to different items; use {' or '.join(known.clashes[clash])}"
        )
    by_key = {}
    for each in by_id.values():
        with suppress(ValueError):
            if len(each) == 16 and each.isalnum():
                by_key[int(each, 16)] = each
    found = {each: known.renamed[each] for each in by_id.values() if each in known.renamed}
    for column, wanted in ((ID, by_id), (KEY, by_key)):
        values = np.array(sorted(wanted), np.uint64)  # sorted once, not for each of thousands of words
        for word in space.store.words() if wanted else ():
            index = space.store.items(word).index
            rows = index[values.take(values.searchsorted(index[:, column]), mode="clip") == index[:, column]]
            for value, key in zip(rows[:, column].tolist(), keys_of(rows[:, KEY]), strict=True):
                found.setdefault(wanted[value], (word, key))
    return found


def find_item(space: Workspace, item_id: str, of: Word | None = None) -> Item:
    found = locate(space, [item_id])
    if not found or of not in (None, found[item_id][0]):
        raise WsdError(f"{of or 'the pool'} has no item '{item_id}'; take an id from `wsd-tui next` or `export`")
    word, key = found[item_id]
    return space.store.items(word).get([key])[0]


def _names(value: object) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(each) for each in values if each not in (None, "")]


def _label(draft: Draft, word: Word, answer: Mapping[str, Any], place: str) -> Label:
    names, outcome = _names(answer.get("sense")), answer.get("outcome")
    if bool(names) == bool(outcome):
        raise WsdError(f"{place}: give either a `sense` or an `outcome` ({', '.join(OUTCOMES)})")
    if outcome:
        known = str(outcome).strip().lower()
        if known not in OUTCOMES:
            raise WsdError(f"{place}: there is no outcome '{outcome}'; use one of {', '.join(OUTCOMES)}")
        return (known,)
    ids = set()
    for name in names:
        sense_id = draft.find(word, name)
        if sense_id is None:
            if draft.space.settings.senses != "none":
                raise WsdError(f"{place}: {draft.unknown(word, name)}; correct it, or use `wsd-tui senses add`")
            sense_id = draft.define(Sense(word.lemma, word.pos, name), improvised=True).id
        ids.add(sense_id)
    return tuple(sorted(ids))


def label(
    space: Workspace, answers: Iterable[tuple[str, Mapping[str, Any]]], *, ruling: bool = False, machine: bool = False
) -> tuple[int, list[Sense]]:
    """Record answers, each with its place, all or nothing. Returns how many were news, and senses made."""
    if ruling and machine:
        raise WsdError("a machine cannot adjudicate; leave out --machine or --adjudicate")
    answers = list(answers)
    found = locate(space, (str(answer.get("id", "")) for _, answer in answers))
    audit = Audit(space.store).among({key for _, key in found.values()}) if space.settings.audit_share else set()
    overlap, draft = space.store.overlap(), Draft(space)
    closed: dict[Word, set[str]] = {}
    events: dict[str, Judge | None] = {}
    for place, answer in answers:
        item_id = str(answer.get("id", ""))
        if item_id not in found:
            raise WsdError(f"{place}: the pool has no item '{item_id}'; take the `id` from `wsd-tui next`")
        word, key = found[item_id]
        ledger, given = space.store.ledger(word), _label(draft, word, answer, place)
        by_machine = machine or answer.get("machine") is True  # a row of an export stays what it was
        checked = answer.get("reason") == "check" or ledger.machine_answer(key)
        reason: Reason = "overlap" if key in overlap else "audit" if key in audit else "check" if checked else "model"
        more: dict[str, Any] = {"flag": bool(answer["flag"])} if "flag" in answer else {}
        more |= {"note": str(answer["note"])} if answer.get("note") else {}
        more |= {"machine": by_machine, "suggested": bool(answer.get("predicted"))}
        event = judged(space, word, key, given, "model" if by_machine else reason, **more)
        if given == ("skip",) and word not in closed:
            closed[word] = closed_keys(space.store, word, space.annotator)
        old = ledger.rulings.get(key) if ruling else ledger.latest(key, event.judgement.annotator, machine=by_machine)
        skipped_anew = given == ("skip",) and key not in closed[word] and not by_machine
        if old is None or not _same(draft, old, event) or skipped_anew:
            events[key] = replace(event, ruling=ruling and not by_machine)
        else:
            events[key] = _repeated(old, event, answer.get("reason") == "check") if given != ("skip",) else None
    recorded = [event for event in events.values() if event]
    space.record([*draft.events, *recorded])
    space.claims.release(events)
    return sum(not event.repeats for event in recorded), draft.made


def _repeated(old: Judge, new: Judge, checked: bool) -> Judge:
    """The same answer again is no step of its own, and is undone with the first.

    It is stored all the same: it is the person's latest word, should another copy hold a different one.
    """
    reason: Reason = "check" if checked else "search" if old.judgement.reason == "import" else old.judgement.reason
    judgement = replace(new.judgement, reason=reason)
    return replace(
        new, judgement=judgement, ruling=old.ruling, repeats=old.repeats or old.place, batch=old.batch, setup=True
    )


def _same(draft: Draft, old: Judge, new: Judge) -> bool:
    before, now = old.judgement, new.judgement
    remarks = draft.space.store.ledger(old.word).remarks.get(now.item, {}).get(now.annotator, Remarks())
    if before.reason == "bulk" or any(getattr(remarks, name) != getattr(now, name) for name in new.remarks or ()):
        return False
    return (draft.inventory(old.word.lemma).label(before.senses), before.outcome) == (now.senses, now.outcome)


def label_many(space: Workspace, word: Word, keys: Sequence[str], given: Label) -> str:
    """One label for many lines: one batch, so one retrain and one undo. Returns what it did."""
    if not keys:
        raise WsdError("there is no line to label; change the filter (overlap items are labelled in the annotator)")
    ledger = space.store.ledger(word)
    replaced = sum(ledger.answers(key).get(space.annotator, given) != given for key in keys)
    reason: Reason = "bulk" if len(keys) > 1 else "search"
    space.record([judged(space, word, key, given, reason) for key in keys])
    done = f"Labelled {counted(len(keys), 'line')}"
    return f"{done}, replacing {replaced:,} of your labels" if replaced else done


def mark(space: Workspace, uses: Iterable[tuple[Word, str]], **remarks: Any) -> None:
    """Set the `star`, `flag` or `note` of some items, as one step."""
    space.record([judged(space, word, key, (), "search", **remarks) for word, key in uses])


def typed_question(space: Workspace, word: Word, text: str) -> Question:
    for item in space.finder([word]).find([Passage(text.strip(), origin="typed")]):
        return space.queue.question(item, "typed")
    raise WsdError(f"no form of {word} is in that sentence; check the spelling, or add the form with `forms`")


def add_example(space: Workspace, item: Item, given: Label) -> None:
    """A sentence that the person typed, with its label."""
    events: list[Event] = []
    if item.key not in space.store.items(item.word):
        writer = ItemWriter(space.store.item_files, item.word)
        writer.write(Record(item), item.key)
        events.append(Add(word=item.word, file=writer.finish(), role="pool", count=1))
    space.record([*events, judged(space, item.word, item.key, given, "typed")])


def undo(space: Workspace) -> list[Event]:
    """Take back the annotator's last step, whichever run it was made in, and return its events."""

    me = space.annotator.casefold()
    steps: Iterator[Event] = (
        event
        for event in space.store.latest()
        if event.annotator.casefold() == me and not event.setup and not isinstance(event, Undo)
    )
    last = next(steps, None)
    if last is None:
        raise WsdError(f"{space.annotator} has nothing to undo; `wsd-tui remove` takes an add back")
    events: list[Event] = [last, *takewhile(lambda event: event.batch == last.batch, steps)]
    space.record([Undo(targets=(last.batch,))])
    return events[::-1]


def described(space: Workspace, events: list[Event]) -> str:
    """A step in a few words."""
    kinds, word = [type(event) for event in events], events[0].word
    labels = [event for event in events if isinstance(event, Judge)]
    if labels:
        first = labels[0].judgement
        what = "answer" if first.senses or first.outcome else "remark"
        return (
            f"{len(labels):,} {'labels' if what == 'answer' else 'remarks'}"
            if labels[1:]
            else f"the {what} for {space.item_name(labels[0])} ({word})"
        )
    if Add in kinds:
        return f"the move of an item to {word}"
    if Retire in kinds:
        return f"{'the split' if Define in kinds else 'the retirement'} of a sense of {word}"
    if Merge in kinds:
        return f"the merge of two senses of {word}"
    return f"a change to the {'senses' if Define in kinds else 'features'} of {word}"
