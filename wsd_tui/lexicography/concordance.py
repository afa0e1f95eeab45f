"""A word's uses as lines of a concordance: filtered, in some order, and with the model's view of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import log
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from wsd_tui.annotation import team
from wsd_tui.annotation.senses import Draft
from wsd_tui.domain import Item, Span, Word, WsdError
from wsd_tui.engine.predicting import best_classes, confidences
from wsd_tui.features.rows import Array, Rows
from wsd_tui.learning import strategies
from wsd_tui.store.items import Items
from wsd_tui.text.content import function_words
from wsd_tui.text.spelling import fold
from wsd_tui.workspace import Workspace

Order = Literal["corpus", "left", "right", "sense", "confidence", "like", "novel", "groups"]
SIDE = 90  # characters of context
KEY_WORDS = 5
GROUPS, GROUPED = 8, 2000  # so many groups, of a random sample of so many uses


class Query(Struct, frozen=True):
    filter: str = ""  # words to find, with sense:NAME, by:ANNOTATOR, is:labelled, is:unlabelled, is:flagged
    order: Order = "corpus"
    like: str = ""  # the key of the item that "like" compares with


class KeywordLine(Struct, frozen=True, gc=False):
    key: str
    left: str
    target: str
    right: str
    parts: tuple[Span, ...]  # where the target's later parts are in `right`
    group: int = 0


class Group(Struct, frozen=True):
    size: int
    key_words: tuple[str, ...]


class Listing(Struct, frozen=True):
    lines: list[KeywordLine]
    hidden: set[str]  # the keys of the items whose answers the annotator may not see yet
    groups: list[Group]  # by number, if the lines are in groups


@lru_cache(maxsize=1)
def _all_items(items: Items) -> dict[str, Item]:
    return {record.item.key: record.item for record in items.records()}


def _line(key: str, item: Item) -> KeywordLine:
    start, end = item.spans[0]
    left, right = item.text[max(start - SIDE, 0) : start], item.text[end : end + SIDE]
    if start > SIDE and " " in left:
        left = left.partition(" ")[2]
    if end + SIDE < len(item.text) and " " in right:
        right = right.rpartition(" ")[0]
    parts = tuple((first - end, last - end) for first, last in item.spans[1:] if last <= end + len(right))
    return KeywordLine(key, left, item.text[start:end], right, parts)


def _measured(space: Workspace, word: Word, keys: Sequence[str], measure: Callable[[Rows], Any]) -> Iterator[Any]:
    """A value for each item. Only a few rows are in memory at a time."""
    trainer, items = space.engine.trainer(word), space.store.items(word)
    for start in range(0, len(keys), 512):
        space.engine.pause()
        space.progress("Reading lines with the model", start, len(keys))
        yield from measure(trainer.rows(items.get(keys[start : start + 512])))


def guesses(space: Workspace, word: Word, keys: Sequence[str]) -> dict[str, tuple[str, float] | None]:
    """The likeliest class of each item, with its probability; None for one that is to be labelled blind."""
    model, blind = space.engine.trainer(word).model(), team.hidden(space)
    if space.settings.audit_share:  # one of these may be on the annotator's screen
        blind |= {key for scope in (word, None) for _, key in islice(space.queue.audit.unanswered(scope), 2)}

    def best(rows: Rows) -> Iterator[tuple[str, float]]:
        probabilities = model.probabilities(rows)
        answers = best_classes(model, probabilities)
        return zip(answers, confidences(model, probabilities, answers), strict=True)

    found = zip(keys, _measured(space, word, keys, best), strict=True)
    return {key: guess if guess[0] and key not in blind else None for key, guess in found}


def _classes(space: Workspace, word: Word, keys: list[str]) -> dict[str, tuple[tuple[str, ...], float]]:
    """Each item's label, or else the model's guess, with how sure that is."""
    labels, blind = space.store.ledger(word).labels, team.hidden(space)
    guessed = guesses(space, word, [key for key in keys if key not in labels])
    known = {key: (labels[key], 2.0) for key in keys if key in labels and key not in blind}
    return dict.fromkeys(keys, (("~",), 2.0)) | known | {k: ((g[0],), g[1]) for k, g in guessed.items() if g}


def _matching(space: Workspace, word: Word, text: str) -> list[str]:
    items, ledger, blind = _all_items(space.store.items(word)), space.store.ledger(word), team.hidden(space)
    condition = r'\b(sense|by|is):(?:"([^"]*)"|(\S+))'
    phrase = " ".join(fold(re.sub(condition, "", text)).split())
    keys = [key for key, item in items.items() if not phrase or phrase in " ".join(fold(item.text).split())]
    states: dict[str, Callable[[str], bool]] = {
        "labelled": lambda key: key in ledger.labels and key not in blind,
        "unlabelled": lambda key: key not in ledger.labels or key in blind,
        "flagged": lambda key: ledger.all_remarks(key).flag,
    }
    for name, quoted, bare in sorted(re.findall(condition, text)):  # "sense" is last, as it is costly
        value = quoted or bare
        if name == "by":
            keys = [key for key in keys if space.store.person(value) in ledger.answers(key)]
        elif name == "sense":
            wanted = value if value in ("none", "not-word") else Draft(space).sense(word, value).id
            keys = [key for key, (label, _) in _classes(space, word, keys).items() if wanted in label]
        elif value in states:
            keys = list(filter(states[value], keys))
        else:
            raise WsdError(f"is:{value} is no filter; use {', '.join(f'is:{state}' for state in states)}")
    return keys


def _neighbours(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _groups(lines: Sequence[KeywordLine], language: str) -> list[Group]:
    """A group's key words are those whose lines are most often in it, given how common they are."""
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for line in lines:
        words = {word for word in _neighbours(f"{line.left} {line.right}") if word.isalpha() and len(word) > 2}
        counts[line.group].update(words - function_words(language))
    overall, sizes = sum(counts.values(), Counter[str]()), Counter(line.group for line in lines)
    groups = []
    for number in range(max(sizes, default=-1) + 1):
        share = sizes[number] / len(lines)
        scores = {word: count * log(count / (overall[word] * share)) for word, count in counts[number].items()}
        best = sorted(
            (word for word in scores if scores[word] > 0 and counts[number][word] > 1),
            key=lambda word: (-scores[word], word),
        )
        groups.append(Group(sizes[number], tuple(best[:KEY_WORDS])))
    return groups


def listing(space: Workspace, word: Word, query: Query) -> Listing:
    items, keys = _all_items(space.store.items(word)), _matching(space, word, query.filter)
    lines = {key: _line(key, items[key]) for key in keys}
    if query.order == "left":
        keys.sort(key=lambda key: _neighbours(lines[key].left)[:-4:-1])
    elif query.order == "right":
        keys.sort(key=lambda key: _neighbours(lines[key].right)[:3])
    elif query.order in ("sense", "confidence"):
        classes = _classes(space, word, keys)
        keys.sort(key=lambda k: (classes[k][0], -classes[k][1]) if query.order == "sense" else ((), classes[k][1]))
    elif query.order == "groups" and keys:
        keys = list(islice(filter(lines.__contains__, space.store.items(word)), GROUPED))
        rows = space.engine.trainer(word).rows([items[key] for key in keys])
        groups = strategies.groups(rows, min(GROUPS, max(len(keys) // 8, 2))).tolist()
        lines = {key: replace(lines[key], group=group) for key, group in zip(keys, groups, strict=True)}
        keys.sort(key=lambda key: lines[key].group)
    elif query.order in ("like", "novel"):
        trainer, sample = space.engine.trainer(word), space.engine.window(word)[1]
        if query.order == "novel":
            keys = [key for key in keys if key not in space.store.ledger(word).labels]
            measure = strategies.novelty(trainer.model(), trainer.training()[1], sample)
        else:
            measure = strategies.likeness(trainer.rows([items[query.like]]), sample)
        scores: dict[str, Array] = dict(zip(keys, _measured(space, word, keys, measure), strict=True))
        keys.sort(key=lambda key: -scores[key])
    ordered = [lines[key] for key in keys]
    return Listing(
        ordered, team.hidden(space), _groups(ordered, space.settings.language) if query.order == "groups" else []
    )
