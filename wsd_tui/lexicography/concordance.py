"""A word's uses as lines of a concordance: filtered, in some order, and with the model's view of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from math import log
from pathlib import Path, PurePath
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from wsd_tui.annotation import team
from wsd_tui.annotation.senses import Draft
from wsd_tui.domain import NULL_CLASSES, Item, Span, Word, WsdError
from wsd_tui.engine.predicting import best_classes, confidences
from wsd_tui.features.rows import Array
from wsd_tui.formats import write_table
from wsd_tui.learning import strategies
from wsd_tui.lexicography import fields
from wsd_tui.lexicography.collocates import contexts
from wsd_tui.lexicography.query import Condition, comparable, conditions, wildcards
from wsd_tui.lexicography.uses import all_uses, measured, probabilities
from wsd_tui.text.content import function_words
from wsd_tui.workspace import Workspace

Order = Literal["corpus", "left", "right", "form", "source", "sense", "confidence", "like", "novel", "groups"]
SIDE = 90  # characters of context
KEY_WORDS = 5
COSTS = {"with": 1, "sense": 2}  # such conditions are tested last, on the lines that are left
GROUPS, GROUPED = 8, 2000  # so many groups, of a random sample of so many uses


class Query(Struct, frozen=True):
    filter: str = ""  # see query.py
    order: Order = "corpus"
    like: str = ""  # the key of the item that "like" compares with


class KeywordLine(Struct, frozen=True, gc=False):
    key: str
    left: str
    target: str
    right: str
    parts: tuple[Span, ...]  # where the target's later parts are in `right`
    source: str = ""
    group: int = 0


class Group(Struct, frozen=True):
    size: int
    key_words: tuple[str, ...]


class Listing(Struct, frozen=True):
    lines: list[KeywordLine]
    hidden: set[str]  # the keys of the items whose answers the annotator may not see yet
    groups: list[Group]  # by number, if the lines are in groups


def _line(key: str, item: Item) -> KeywordLine:
    start, end = item.spans[0]
    left, right = item.text[max(start - SIDE, 0) : start], item.text[end : end + SIDE]
    if start > SIDE and " " in left:
        left = left.partition(" ")[2]
    if end + SIDE < len(item.text) and " " in right:
        right = right.rpartition(" ")[0]
    parts = tuple((first - end, last - end) for first, last in item.spans[1:] if last <= end + len(right))
    return KeywordLine(key, left, item.text[start:end], right, parts, item.origin)


def guesses(space: Workspace, word: Word, keys: Sequence[str]) -> dict[str, tuple[str, float] | None]:
    """The likeliest class of each item, with its probability; None for one that is to be labelled blind."""
    model, blind = space.engine.trainer(word).model(), team.hidden(space)
    if space.settings.audit_share:  # one of these may be on the annotator's screen
        blind |= {key for scope in (word, None) for _, key in islice(space.queue.audit.unanswered(scope), 2)}
    rows = probabilities(space, word, keys)
    answers = best_classes(model, rows)
    found = zip(keys, zip(answers, confidences(model, rows, answers), strict=True), strict=True)
    return {key: guess if guess[0] and key not in blind else None for key, guess in found}


def _classes(space: Workspace, word: Word, keys: list[str]) -> dict[str, tuple[tuple[str, ...], float]]:
    """Each item's label, or else the model's guess, with how sure that is."""
    labels, blind = space.store.ledger(word).labels, team.hidden(space)
    guessed = guesses(space, word, [key for key in keys if key not in labels])
    known = {key: (labels[key], 2.0) for key in keys if key in labels and key not in blind}
    return dict.fromkeys(keys, (("~",), 2.0)) | known | {k: ((g[0],), g[1]) for k, g in guessed.items() if g}


def _test(space: Workspace, word: Word, condition: Condition, keys: list[str]) -> Callable[[str], bool]:
    """Whether one of some items meets a condition, were it not negated."""
    uses, ledger, blind = all_uses(space.store, word), space.store.ledger(word), team.hidden(space)
    name, values = condition.field.lower(), condition.values
    if not name:
        search = re.compile(values[0]).search
        return lambda key: bool(search(comparable(uses[key][0].text)))
    if name == "is":
        guessed = ledger.machine_labels()
        states: dict[str, Callable[[str], bool]] = {
            "labelled": lambda key: key in ledger.labels and key not in blind,
            "unlabelled": lambda key: key not in ledger.labels or key in blind,
            "machine": guessed.__contains__,
            "starred": ledger.stars.__contains__,
            "flagged": lambda key: ledger.all_remarks(key).flag,
            "noted": lambda key: bool(ledger.all_remarks(key).note),
        }
        if unknown := [value for value in values if value.lower() not in states]:
            raise WsdError(f"is:{unknown[0]} is no filter; use {', '.join(f'is:{state}' for state in states)}")
        return lambda key: any(states[value.lower()](key) for value in values)
    if name == "by":
        people = {space.store.person(value) for value in values}
        guessed_by = {key for each in people for key in ledger.machines.get(each, ())}
        return lambda key: key in guessed_by or not people.isdisjoint(ledger.answers(key))
    if name == "sense":
        wanted = {value if value in NULL_CLASSES else Draft(space).sense(word, value).id for value in values}
        classes = _classes(space, word, keys)
        return lambda key: not wanted.isdisjoint(classes[key][0])
    if name == "with":
        around = dict(zip(keys, contexts(space, [uses[key][0] for key in keys]), strict=True))
        return lambda key: any(value in around[key] or value.lower() in around[key] for value in values)
    matches = re.compile("|".join(map(wildcards, values))).fullmatch
    if name == "form":
        return lambda key: bool(matches(comparable(uses[key][0].form)))
    try:
        field = fields.known(condition.field, (use for own in uses.values() for use in own))
    except fields.NoSuchField as error:
        raise WsdError(f"{error}, and sense, form, with, by and is; put a word with a colon in quotes") from None
    bounds = ([*map(fields.number, value.split(".."))] for value in values if value.count("..") == 1)
    ranges = [(low, high) for low, high in bounds if low is not None and high is not None]

    @cache
    def fits(value: str) -> bool:
        at, names = fields.number(value), [value, *[PurePath(value).name] * (field in fields.PLACES)]
        within = at is not None and any(low <= at <= high for low, high in ranges)
        return within or any(matches(comparable(each)) for each in names)

    return lambda key: any(fits(fields.value(use, field)) for use in uses[key])


def _matching(space: Workspace, word: Word, text: str) -> list[str]:
    keys = list(all_uses(space.store, word))
    for condition in sorted(conditions(text), key=lambda each: COSTS.get(each.field.lower(), 0)):
        test = _test(space, word, condition, keys)
        keys = [key for key in keys if test(key) != condition.negated]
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
    keys = _matching(space, word, query.filter)
    items = {key: own[0] for key, own in all_uses(space.store, word).items()}
    lines = {key: _line(key, items[key]) for key in keys}
    if query.order == "left":
        keys.sort(key=lambda key: _neighbours(lines[key].left)[:-4:-1])
    elif query.order == "right":
        keys.sort(key=lambda key: _neighbours(lines[key].right)[:3])
    elif query.order == "form":
        keys.sort(key=lambda key: (items[key].form.casefold(), _neighbours(lines[key].right)[:3]))
    elif query.order == "source":
        keys.sort(key=lambda key: fields.natural(lines[key].source))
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
        scores: dict[str, Array] = dict(zip(keys, measured(space, word, keys, measure), strict=True))
        keys.sort(key=lambda key: -scores[key])
    ordered = [lines[key] for key in keys]
    return Listing(
        ordered, team.hidden(space), _groups(ordered, space.settings.language) if query.order == "groups" else []
    )


def rows(space: Workspace, word: Word, found: Listing) -> Iterator[dict[str, Any]]:
    """Lines as plain fields: each with its label, or else the model's guess."""
    ledger, names, uses = space.store.ledger(word), space.store.names(word), all_uses(space.store, word)
    labels = {line.key: ledger.labels.get(line.key, ()) for line in found.lines if line.key not in found.hidden}
    guessed = guesses(space, word, [key for key, label in labels.items() if not label])
    for line in found.lines:
        item, guess = uses[line.key][0], guessed.get(line.key)
        yield {
            "id": space.store.ids().of(item) or line.key,
            "left": line.left,
            "target": line.target,
            "right": line.right,
            "group": line.group,
            "senses": [names[each] for each in labels.get(line.key, ())],
            "predicted": guess and names[guess[0]],
            "confidence": guess and round(guess[1], 4),
            "source": line.source,
            "star": line.key in ledger.stars,
            **ledger.all_remarks(line.key)._asdict(),
        }


def write(space: Workspace, word: Word, found: Listing, path: Path, *, force: bool) -> None:
    """As a table, in the format of the path's suffix."""
    header = ["id", "left", "target", "right", "sense", "predicted", "confidence", "source", "star", "flag", "note"]
    shown = (row | {"sense": " + ".join(row["senses"])} for row in rows(space, word, found))
    write_table(
        header,
        (["yes" if row[name] is True else row[name] or "" for name in header] for row in shown),
        path,
        force=force,
    )
