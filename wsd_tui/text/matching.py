"""Where the parts of a pattern stand in one sentence."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

from wsd_tui.domain import Span, Token
from wsd_tui.text import english, german
from wsd_tui.text.analysis import given_by
from wsd_tui.text.patterns import Part
from wsd_tui.text.spelling import cut, units

Run = tuple[int, int]
"""Neighbouring units of a sentence: the first, and the one after the last."""

REACH = 40  # units between the parts of one target
OBJECT = 6  # units between an English verb and its particle, or a German preposition and its noun
_PARTICLE_LABELS = ("prt", "compound:prt", "svp")


@lru_cache(maxsize=4096)
def _by_first_unit(forms: tuple[str, ...]) -> dict[str, list[list[str]]]:
    index: dict[str, list[list[str]]] = {}
    for form in filter(None, map(units, forms)):
        index.setdefault(form[0], []).append(form)
    return index


class CutSentence:
    def __init__(self, text: str, tokens: tuple[Token, ...], language: str) -> None:
        self.text = text
        self.adopt(tokens)
        self.words, self._pieces = cut(text, language)

    def adopt(self, tokens: tuple[Token, ...]) -> None:
        self.tokens = tokens
        self.gives = given_by(tokens)

    @cached_property
    def _edges(self) -> list[int]:
        """The start and the end of each unit in turn."""
        return list(accumulate(map(len, self._pieces[:-1])))

    def span(self, run: Run) -> Span:
        return self._edges[2 * run[0]], self._edges[2 * run[1] - 1]

    def token_at(self, unit: int) -> int:
        return max(bisect_right(self.tokens, self._edges[2 * unit], key=lambda token: token.start) - 1, 0)

    def run_of(self, token: Token) -> Run:
        """The units that start inside a token."""
        return (bisect_left(self._edges, token.start) + 1) // 2, (bisect_left(self._edges, token.end) + 1) // 2

    def complete(self, head: Run, parts: tuple[Part, ...]) -> list[Run] | None:
        """The runs of the head and of each part, or None if a part is missing."""
        runs = [head]
        for part in parts:
            found = (
                run
                for run in self._candidates(part, head, runs[-1])
                if all(run[1] <= start or end <= run[0] for start, end in runs) and self._fits(part, head, run)
            )
            run = next(found, None)
            if run is None:
                return None
            runs.append(run)
        return runs

    def _candidates(self, part: Part, head: Run, previous: Run) -> Iterator[Run]:
        """The part's occurrences, the nearest first."""
        if part.place == "preposition":
            starts = self._walk(previous[0] - 1, -1, OBJECT)
        elif part.place == "anywhere":
            starts = self._walk(head[0] - 1, -1, REACH) + self._walk(head[1], 1, REACH)
            starts.sort(key=lambda start: abs(start - head[0]))
        else:
            starts = self._walk(previous[1], 1, REACH)
        forms = _by_first_unit(part.forms)
        for start in starts:
            for form in forms.get(self.words[start], ()):
                if self.words[start : start + len(form)] == form:
                    yield start, start + len(form)

    def _walk(self, start: int, step: int, limit: int) -> list[int]:
        """The units from `start` on, as far as the sentence goes."""
        reached = []
        for index in range(start, min(max(start + step * limit, -1), len(self.words)), step):
            word, before = self.words[index], self.words[index - 1]
            # After a number or a short word, a full stop may mark an ordinal or an abbreviation.
            if word in (";", "!", "?") or (word == "." and len(before) > 3 and before.isalpha()):
                break
            reached.append(index)
        return reached

    def _fits(self, part: Part, verb: Run, run: Run) -> bool:
        if part.place not in ("particle", "clause-end"):
            return True
        between = self.words[verb[1] : run[0]]
        following = self.words[run[1]] if run[1] < len(self.words) else "."
        if part.place == "particle" and not between:
            return False  # the unbroken phrase has a pattern of its own
        if "parse" in self.gives and run[1] - run[0] == 1:
            particle = self.tokens[self.token_at(run[0])]
            if particle.dep in _PARTICLE_LABELS:
                return particle.head == self.token_at(verb[0])
            # Small German models take many a prefix for a preposition, so only English parses may refuse.
            if part.place == "particle" and particle.dep in ("prep", "case") and following.isalnum():
                return False
        if part.place == "clause-end":
            opens_infinitive = self.words[run[0] - 1 : run[1]] == [",", "um"] and following.isalnum()
            return not opens_infinitive and _ends_clause(between, following)
        return _follows_object(between, " ".join(self.words[run[0] : run[1]]), following)


def _follows_object(between: list[str], particle: str, following: str) -> bool:
    """True of "gave the plan up" and "took him on", false of "took the train on Monday"."""
    if len(between) > OBJECT or between[-1] in english.DETERMINERS - {"her", "this", "that", "these", "those"}:
        return False
    if any(word in english.LINKS - {"of"} or not (word.isalnum() or word in "'’$%") for word in between):
        return False
    return particle not in english.PREPOSITIONAL_PARTICLES or following in english.LINKS or not following.isalnum()


def _ends_clause(between: list[str], following: str) -> bool:
    """True of "bringt ihn um.", false of "bringt es um acht" and "bringt Brot, und er dreht sich um"."""
    if following.isalnum() and following not in german.CONJUNCTIONS and following not in german.PREPOSITIONS:
        return False
    breaks = [index for index, word in enumerate(between) if word in (",", "und", "aber", "oder")]
    return not breaks or german.SUBJECTS.isdisjoint(between[breaks[-1] :])
