"""Wordnet relations of the words around the target: MaJo's feature classes 5 and 6."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

from msgspec import Meta

from wsd_tui.domain import part_of_speech
from wsd_tui.features.base import Context
from wsd_tui.features.syntax import FUNCTIONS, Tree, check_names
from wsd_tui.features.windows import Window, neighbours
from wsd_tui.text.analysis import word_class
from wsd_tui.text.spelling import lemmatise

RELATIONS = ("hypernym", "hyponym", "meronym", "holonym", "synonym", "antonym")


@dataclass(frozen=True)
class _Related:
    relations: tuple[str, ...] = ("hypernym",)
    depth: Annotated[int, Meta(ge=1, le=20)] = 2

    def __post_init__(self) -> None:
        check_names("relations", self.relations, RELATIONS)

    def related(self, context: Context, index: int) -> Iterator[str]:
        token = context.tokens[index]
        if context.lexicon is not None and (pos := word_class(token)):
            lemma = token.lemma or lemmatise(context.item.text[token.start : token.end], context.language)
            for relation in self.relations:
                for other in context.lexicon.related(lemma, pos, relation, self.depth):
                    yield f"{relation}={other}"


@dataclass(frozen=True)
class Relations(_Related):
    """What the wordnet relates to the context words that have chosen tags, fine or coarse."""

    tags: tuple[str, ...] = ("NOUN",)
    window: Window = 10

    needs: ClassVar[frozenset[str]] = frozenset({"tags", "relations"})
    variants: ClassVar[tuple[str, ...]] = (
        "depth=1",
        "depth=3",
        "tags=VERB",
        "relations=synonym,tags=NOUN+VERB+ADJ",
        "relations=meronym+holonym,depth=1",
    )

    def extract(self, context: Context) -> Iterator[str]:
        wanted = {tag.upper() for tag in self.tags}
        # A treebank may give fine tags only, and "NOUN" should still find its nouns.
        classes = {part_of_speech(tag) for tag in wanted & {"NOUN", "VERB", "ADJ", "ADV"}}
        for _, index in neighbours(context, self.window):
            token = context.tokens[index]
            if token.tag in wanted or (token.pos in wanted if token.pos else word_class(token) in classes):
                yield from self.related(context, index)


@dataclass(frozen=True)
class FunctionRelations(_Related):
    """What the wordnet relates to the words that have chosen dependency functions."""

    functions: tuple[str, ...] = ("subject", "object")

    needs: ClassVar[frozenset[str]] = frozenset({"parse", "relations"})
    variants: ClassVar[tuple[str, ...]] = (
        "depth=1",
        "depth=3",
        "functions=prepositional-object+prepositional-phrase",
        "functions=head+attribute",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_names("functions", self.functions, FUNCTIONS)

    def extract(self, context: Context) -> Iterator[str]:
        for function, index in Tree(context.tokens).functions(context.targets):
            if function in self.functions:
                yield from (f"{function} {name}" for name in self.related(context, index))
