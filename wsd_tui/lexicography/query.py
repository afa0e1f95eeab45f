"""The concordance's filter, parsed into conditions that a line has to meet."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wsd_tui.domain import WsdError
from wsd_tui.text.spelling import UNSPACED, fold

_TERM = re.compile(r'\s*(?P<minus>-(?=[\w"*]))?(?:(?P<field>[^\W\d][\w.-]*|"[^"]+"):)?(?P<value>(?:"[^"]*"|[^\s"])*)')
_ALTERNATIVE = re.compile(r'((?:"[^"]*"|[^|"])*)(?:\||$)')
_LETTER = rf"[^\W{UNSPACED}]"


class Condition(NamedTuple):
    field: str  # "" for the text
    values: list[str]  # any will do; for the text there is one, a regular expression
    negated: bool = False


def comparable(text: str) -> str:
    return " ".join(fold(text).split())


def wildcards(value: str, star: str = ".*") -> str:
    """A regular expression. Stars in a row count as one."""
    return star.join(map(re.escape, re.split(r"\*+", comparable(value))))


def _values(term: str, written: str) -> list[str]:
    values = [each.replace('"', "") for each in _ALTERNATIVE.findall(written)]
    values = values[:-1] if len(values) > 1 and not written.endswith("|") else values
    if not all(value.strip() for value in values):
        raise WsdError(f"the filter's '{term}' lacks a word; give one, or put it in quotes to look for it as it is")
    if any(len(re.findall(r"\*+", value)) > 3 for value in values):
        raise WsdError(f"the filter's '{term}' has over three stars; leave some out")
    return values


def _whole_words(values: list[str]) -> str:
    def one(value: str) -> str:
        pattern = wildcards(value, rf"{_LETTER}*" if value.strip("*") else rf"{_LETTER}+")
        starts, ends = (re.match(rf"{_LETTER}|\*", edge) for edge in (value.strip()[0], value.strip()[-1]))
        return rf"(?<!{_LETTER})" * bool(starts) + pattern + rf"(?!{_LETTER})" * bool(ends)

    return f"(?:{'|'.join(map(one, values))})"


def conditions(text: str) -> Iterator[Condition]:
    """Bare words in a row are one phrase, which may begin and end inside a word."""
    text = re.sub("[“”„]", '"', text)
    if text.count('"') % 2:
        raise WsdError('a quotation mark in the filter has no partner; close the phrase, as in "bank of"')
    phrase: list[str] = []
    for term in _TERM.finditer(text.strip()):
        if not term[0]:
            continue
        field, written, negated = (term["field"] or "").strip('"'), term["value"], bool(term["minus"])
        values = _values(term[0].strip(), written)
        if not (field or negated or '"' in written):
            phrase.append(_whole_words(values) if re.search(r"[|*]", written) else re.escape(fold(written)))
            continue
        if phrase:
            yield Condition("", [" ".join(phrase)])
            phrase = []
        yield Condition(field, values if field else [_whole_words(values)], negated)
    if phrase:
        yield Condition("", [" ".join(phrase)])
