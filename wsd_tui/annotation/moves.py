"""Moving items to another part of speech of their lemma."""

from collections.abc import Sequence

from msgspec.structs import replace

from wsd_tui.annotation.senses import Draft
from wsd_tui.domain import POS_WORDS, Item, Passage, Record, Word, WsdError, part_of_speech
from wsd_tui.store.events import Add
from wsd_tui.store.item_files import ItemWriter
from wsd_tui.workspace import Workspace


def move(space: Workspace, item: Item, part: str) -> Item:
    """A person says that an item has another part of speech. It is one step, which `undo` takes back."""
    pos = part_of_speech(part)
    if pos is None:
        raise WsdError(f"'{part}' is no part of speech; use one of {', '.join(POS_WORDS.values())}")
    word, moved = Word(item.lemma, pos), replace(item, pos=pos, found=False)
    if pos == item.pos:
        return item
    if not _finds(space, [word], item):
        raise WsdError(f"'{item.form}' is no form of the {POS_WORDS[pos]} '{item.lemma}'; mark it as not this word")
    others = space.store.ledger(item.word).answers(item.key).keys() - {space.annotator}
    if others:
        raise WsdError(f"{min(others)} has labelled this as {item.word}, so it stays; mark it as not this word")
    draft = Draft(space)
    draft.copy_in(word)
    adds = moving(space, item.word, word, [item.key], by_hand=True)
    space.record([*adds, *draft.events])
    return moved


def other_pos(space: Workspace, item: Item, likeliest: str) -> str:
    """The first of some parts of speech, other than the item's, in which its lemma has senses."""
    usual = {"v": "n", "a": "r", "r": "a"}.get(item.pos, "v")
    words = (Word(item.lemma, pos) for pos in f"{likeliest}{usual}nvar" if pos != item.pos)
    known = (w.pos for w in words if any(sense.pos for sense in space.store.senses(w)) or space.lexicon_senses(w))
    return next(known, usual)


def moving(space: Workspace, source: Word, word: Word, keys: Sequence[str], *, by_hand: bool = False) -> list[Add]:
    """Write the files that hold some items under `word`. Each keeps the paths that it was read from."""
    store, adds = space.store, []
    for add in {add.file: add for add in store.events(Add, source) if add.role == "pool"}.values():
        writer = ItemWriter(store.item_files, word)
        for record in store.items(source).records(keys, add.file):
            writer.write(Record(replace(record.item, pos=word.pos, found=not by_hand)), record.item.key)
        if writer.count:
            fields = {"word": word, "file": writer.finish(), "count": writer.count, "raw": not by_hand}
            adds.append(replace(add, **fields, by_tag=False, moves=True, batch="", setup=False))
    return adds


def claimed(space: Workspace, source: Word, word: Word, keys: Sequence[str]) -> list[str]:
    """Those of some items of `source` that are rather `word`. What a person has answered or vouched for stays."""
    answered = space.store.ledger(source).judgements
    pool = space.store.items(source)
    items = [item for item in pool.get(key for key in keys if key in pool and key not in answered) if item.found]
    if space.featuriser.knows_classes:
        likeliest = space.featuriser.likeliest_pos(items, (source.pos, word.pos))
        return [item.key for item, pos in zip(items, likeliest, strict=True) if pos == word.pos]
    return [item.key for item in items if _finds(space, [source, word], item) == word]


def _finds(space: Workspace, words: list[Word], item: Item) -> Word | None:
    """Which of some words a search for them all takes the item for."""
    found = space.finder(words).find([Passage(item.text)])
    return next((each.word for each in found if each.spans == item.spans), None)
