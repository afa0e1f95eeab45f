"""Telling code, tables and other layout from prose, in lines that no markup describes."""

import re

from wsd_tui.formats.documents.paragraphs import CODE_START, is_all_code, is_closed, unmarked

_COMMANDS = "sudo|apt|apt-get|dpkg|git|pip|npm|cd|ls|rm|mv|cp|mkdir|chmod|echo|export|curl|wget|docker|python3?|grep"
_START = re.compile(
    rf"""
      (?:[\w*&<>\[\]]+\ +){{0,2}}[$*&]*[\w.\[\]'"-]+\ *(?:[-+*/|:?]?=|<-)(?!=)\ *\S  # an assignment
    | (?:\w+\ )?[\w.:>$-]+\((?!s\)).*[(),;{{:]$ | [\w.]+\(.*\)\ +(?:\#|//)            # a call
    | (?:[\w@~:/.-]*\$|>>>|%)\ +[a-z./] | \./\w | (?:{_COMMANDS})\ +\S+(?:\ +\S+){{0,3}}$  # a command
    | [a-z][\w.-]*(?:\ \S+){{0,2}}\ --?[a-zA-Z][\w-]*(?:[\ =]\S+){{0,4}}$
    | \#!|\#include\b|\#define\b|\#if|//|/\*|\*/
    | (?:from\ \S+\ )?import\ [\w.*]+(?:,\ \w+|\ as\ \w+)*;?$ | return\ \S+(?:\ [^a-z]\S*\ \S+)*$
    | (?:def|class)\ \w+(?:\(.*)?:$ | for\ \S+(?:\ \S+)?\ in\ \S+:$ | (?:if|elif|while|with)\ .*[=<>_(\[.].*:$
    | (?:SELECT|INSERT\ INTO|UPDATE|DELETE\ FROM|CREATE\ TABLE)\ .*(?:FROM|SET|VALUES|[;(])
    | <[?!/]?[a-z].*(?<![.!?\ ])(?<![.!?]</[sp])>$ | "[\w-]+":\s
    | [|+│├└┌].*[|+│┤┘┐]$                                                        # a row of a table
    """,
    re.VERBOSE,
)
_ENDINGS = ("{", "}", "\\", ");", "];", "};")
_ANYWHERE = re.compile(r"\.(?:(?: ?\.){5}\s*\w*$|(?<=\w\.)\w+\()|   +\S.*\S   +\S| && | \|\| ")  # a table's too
_ONLY_WORDS = re.compile(r"(?:[A-Za-z0-9][\w'\"?!,-]*+\.?+(?: |$))++")
_BARE_STATEMENT = re.compile(rf"(?:{_COMMANDS}|import|return)(?: \S+){{1,3}}$|from \S+ import |SELECT .*FROM")
_WORDY = re.compile(r"(?:[^\W\d_]++,? ){5}")
_COMMENT = re.compile(r"(?:#+|;+|--|\.\.) ")
_LONGEST = 300  # characters; only the ends of a longer line are looked at


def is_code(line: str) -> bool:
    """Whether a line has the shape of a statement, a command or a row of a table."""
    if line[0].isalnum() and line[-1] == "." and line[-3:-1] != ". ":  # nearly every line of a corpus
        return False
    if _ONLY_WORDS.fullmatch(line):
        return bool(_BARE_STATEMENT.match(line))
    if CODE_START in line:
        return is_all_code(line) or (line[0] != CODE_START and bool(_START.match(unmarked(line[:_LONGEST]))))
    if len(line) > _LONGEST:
        line = line[: _LONGEST // 2] + line[-_LONGEST // 2 :]
    if is_closed(line) and not line.startswith(("//", "/*", ">>>")) and not line.endswith((")", '"', "'")):
        return False
    if _WORDY.match(line):
        return line.startswith(("if ", "while ", "SELECT ")) and bool(_START.match(line))
    return bool(_START.match(line) or line.endswith(_ENDINGS) or _ANYWHERE.search(line))


def is_comment(line: str) -> bool:
    """Such a line is code among code, and a heading elsewhere."""
    return bool(_COMMENT.match(line))
