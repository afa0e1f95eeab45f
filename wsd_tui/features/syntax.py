"""Dependency functions and phrases: MaJo's feature classes 3 and 4.

One table serves spaCy's English labels, TIGER's (which spaCy's German models use) and Universal Dependencies,
since no label means different things in two of them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar, Literal

from wsd_tui.domain import Token
from wsd_tui.features.base import Context
from wsd_tui.features.windows import is_punctuation, tag_at, word_at
from wsd_tui.text.analysis import word_class

Show = Literal["words", "tags", "both"]

_LABELS = {
    "subject": "nsubj nsubjpass csubj csubjpass expl sb ep",
    "object": "dobj obj oa oa2",
    "dative": "dative iobj da obl:arg",
    "auxiliary": "aux auxpass cop",
    "particle": "prt svp compound:prt",
    "attribute": "amod poss compound nmod nk ag",
    "predicative": "attr acomp oprd pd",
    "clause": "ccomp xcomp oc",
}
_FUNCTION_OF = {label: function for function, labels in _LABELS.items() for label in labels.split()}
FUNCTIONS = ("root", "head", *_LABELS, "prepositional-object", "prepositional-phrase")

_TREEBANK_CATEGORIES = {
    "NP": {"NP", "CNP", "PN", "MPN"},
    "VP": {"VP", "CVP"},
    "PP": {"PP", "CPP"},
    "AP": {"AP", "CAP", "ADJP"},
    "AVP": {"AVP", "CAVP", "ADVP"},
    "VZ": {"VZ", "CVZ"},
}
_DEEPEST = 50  # also ends the walk up a damaged tree that has a cycle


def check_names(kind: str, chosen: Collection[str], known: Collection[str]) -> None:
    if not chosen or any(name not in known for name in chosen):
        raise ValueError(f"{kind} takes one or more of {', '.join(known)}, joined by +")


def _is_preposition(token: Token) -> bool:
    return token.pos == "ADP" or token.tag.startswith(("APPR", "APPO"))


def _is_auxiliary(token: Token) -> bool:
    return token.pos == "AUX" or token.tag.startswith(("VA", "VM"))


def _is_verb(token: Token) -> bool:
    return word_class(token) == "v" or _is_auxiliary(token)


class Tree:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._labels = [token.dep.lower() for token in tokens]
        self._children: dict[int, list[int]] = defaultdict(list)
        for index, token in enumerate(tokens):
            self._children[token.head].append(index)

    def upwards(self, index: int) -> Iterator[int]:
        """The token, its head, and so on to the root."""
        for _ in range(_DEEPEST):
            yield index
            index = self._tokens[index].head
            if not 0 <= index < len(self._tokens):
                return

    def _labelled(self, head: int, *labels: str) -> list[int]:
        return [child for child in self._children[head] if self._labels[child] in labels]

    def _function(self, index: int) -> str:
        label = self._labels[index]
        if label == "nk" and word_class(self._tokens[index]) not in ("a", "n"):
            return ""  # TIGER gives articles the label of adjectives
        return _FUNCTION_OF.get(label) or _FUNCTION_OF.get(label.partition(":")[0], "")

    def _dependents(self, head: int) -> Iterator[tuple[str, int]]:
        for child in self._children[head]:
            label = self._labels[child]
            markers = [case for case in self._labelled(child, "case") if _is_preposition(self._tokens[case])]
            if markers or label == "op" or (_is_preposition(self._tokens[child]) and self._children[child]):
                # A preposition and its noun, whichever of them the scheme makes the head.
                nouns = self._labelled(child, "pobj", "nk")[-1:]
                function = "prepositional-object" if label in ("op", "obl:arg") else "prepositional-phrase"
                yield from ((function, index) for index in (child, *markers, *nouns))
                # The English labels do not tell a verb's prepositional object from an adjunct.
                yield from (("prepositional-object", index) for index in self._labelled(child, "pobj"))
            else:
                yield self._function(child), child

    def functions(self, targets: Collection[int]) -> Iterator[tuple[str, int]]:
        """The tokens that have a function towards the target, or in the clause of one that is no verb."""
        heads = dict.fromkeys(targets)
        for target in targets:
            path = list(self.upwards(target))
            yield "root", path[-1]
            yield from (("head", index) for index in path[1:2] if index not in targets)
            verb = next((index for index in path if _is_verb(self._tokens[index])), target)
            heads[verb] = None
            # In TIGER the auxiliary heads the clause and has the subject.
            for above in islice(self.upwards(verb), 1, None):
                if self._labels[verb] not in ("oc", "pd") or not _is_auxiliary(self._tokens[above]):
                    break
                yield "auxiliary", above
                verb = above
                heads[verb] = None
        for head in heads:
            for function, index in self._dependents(head):
                if index not in heads or function == "particle":
                    yield function, index

    def _category(self, head: int) -> str:
        token = self._tokens[head]
        if _is_verb(token):
            return "VP"
        if _is_preposition(token):
            return "PP" if self._children[head] else ""
        return "NP" if token.pos == "PRON" else {"n": "NP", "a": "AP", "r": "AVP"}.get(word_class(token), "")

    def categories(self, index: int) -> set[str]:
        """The categories of the subtrees that hold a token, as far up as its own clause."""
        found = set()
        for head in self.upwards(index):
            found.add(self._category(head))
            if any(_is_preposition(self._tokens[case]) for case in self._labelled(head, "case")):
                found.add("PP")
            if self._function(head) == "subject" or _is_verb(self._tokens[head]):
                break
        marked = (self._tokens[i] for i in (index, *self._children[index]))
        if any(t.tag in ("PTKZU", "TO") and not _is_preposition(t) for t in marked):
            found.add("VZ")
        return found | {"VZ"} if self._tokens[index].tag == "VVIZU" else found


def _shown(context: Context, name: str, index: int, show: Show) -> Iterator[str]:
    if show != "tags":
        yield f"{name}={word_at(context, index)}"
    if show != "words":
        yield f"{name}/{tag_at(context, index)}"


@dataclass(frozen=True)
class Functions:
    """The words or tags that have chosen dependency functions."""

    functions: tuple[str, ...] = ("subject", "object")
    show: Show = "words"

    needs: ClassVar[frozenset[str]] = frozenset({"parse"})
    variants: ClassVar[tuple[str, ...]] = (
        "functions=subject+object",
        "functions=subject+object,show=tags",
        "functions=prepositional-object+prepositional-phrase",
        "functions=head+attribute",
        f"functions={'+'.join(FUNCTIONS)},show=both",
    )

    def __post_init__(self) -> None:
        check_names("functions", self.functions, FUNCTIONS)

    def extract(self, context: Context) -> Iterator[str]:
        for function, index in Tree(context.tokens).functions(context.targets):
            if function in self.functions:
                yield from _shown(context, function, index, self.show)


@dataclass(frozen=True)
class Phrases:
    """The words or tags inside the sentence's phrases of chosen categories."""

    categories: tuple[str, ...] = ("NP",)
    show: Show = "words"

    needs: ClassVar[frozenset[str]] = frozenset({"parse"})
    variants: ClassVar[tuple[str, ...]] = (
        "categories=NP",
        "categories=PP",
        "categories=VP",
        "categories=VP,show=tags",
        "categories=VZ,show=tags",
    )

    def __post_init__(self) -> None:
        check_names("categories", self.categories, _TREEBANK_CATEGORIES)

    def extract(self, context: Context) -> Iterator[str]:
        tree = None if any(token.phrases for token in context.tokens) else Tree(context.tokens)
        for index, token in enumerate(context.tokens):
            if not is_punctuation(context, index):
                around = tree.categories(index) if tree else token.phrases
                for category in self.categories:
                    if not _TREEBANK_CATEGORIES[category].isdisjoint(around):
                        yield from _shown(context, category, index, self.show)
