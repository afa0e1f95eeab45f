"""What stands in a sentence without being its words: addresses, paths, options and names from code."""

import re

from wsd_tui.domain import Span

_QUOTED = re.compile(r"``(?! )(?:(?!'')[^`])+``|`[^`'’]+`(?!`)")  # but not ``quotation marks'', nor `` these ``
_SUSPECT = re.compile(r"[`/\\@_=$(]|\.\w|(?<![\w-])--?[a-z]|::")
_CHUNK = re.compile(r"[!-~]+")
_LITERAL = re.compile(
    r"""
      :// | ^\W*www\. | \w@\w[\w-]*\.\w                     # addresses
    | ^[("'<\[]*(?:~|\.\.?|\$\w+)?/\w | [\w:]\\\w            # paths
    | \w/[\w.-]+/\W*$ | \w/[\w-]*\.[a-z] | ^\W*(?:src|usr|etc|bin|lib|var|tmp|docs?)/\w
    | [a-z0-9]{2}\.[a-z]{1,5}\b(?<!\.and)(?<!\.the)(?<!\.but) | [a-z]{2}\.\w+\.[a-z]{2}  # files and hosts
    | [A-Za-z0-9]_+[A-Za-z0-9] | \w::\w | \w=\S | \$\{?[A-Za-z]{2}  # names
    | \w\((?:\)|\d\w?\)|\w+,)                               # calls, and pages of the manual
    | ^[("'\[]*--?[a-z]{2}[\w-]*(?:=.*|\W*)$(?<!-)           # options
    """,
    re.VERBOSE,
)
_LONGEST = 300  # characters; more without a space is no word either


def literals(text: str) -> list[Span]:
    if not _SUSPECT.search(text):
        return []
    quoted = [match.span() for match in _QUOTED.finditer(text)]
    chunks = (chunk for chunk in _CHUNK.finditer(text) if not chunk[0].isalpha())
    return quoted + [chunk.span() for chunk in chunks if len(chunk[0]) > _LONGEST or _LITERAL.search(chunk[0])]


def overlaps(spans: tuple[Span, ...], others: list[Span] | tuple[Span, ...]) -> bool:
    return any(start < last and first < end for start, end in spans for first, last in others)
