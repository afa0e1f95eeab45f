"""Paragraphs from lines that have no markup, as in a text file or on a PDF's page.

Blank lines divide blocks. Bullets, rules and indentation divide a block into runs. Each run is code, or prose whose
lines were wrapped at a margin, or lines that each stand alone.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from msgspec import Struct
from msgspec.structs import replace

from wsd_tui.formats.documents.code import is_code, is_comment
from wsd_tui.formats.documents.paragraphs import CODE, Paragraph, is_closed
from wsd_tui.formats.reading import Reading
from wsd_tui.text.content import function_words
from wsd_tui.text.sentences import ORDINAL_LANGUAGES

_WIDEST_MARGIN = 200
_USUAL_MARGIN = 55  # from here up, a full line is more likely wrapped than not
_LONGEST_BLOCK = 200  # lines; a longer one is handed on in parts, so memory stays flat
_BULLET = re.compile(r"(?:[-*+•◦▪‣·●○■–\uf0a7\uf0b7]|(\d{1,2})\.|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)|#\.) +(?=\S)")
_RULE = re.compile(r"([-=~^*_#+─━═])(?: ?\1){2,}")
_FENCE = re.compile(r"(```+|~~~+) ?[\w+-]*")
_QUOTED = re.compile(r"(?:> ?){1,2}(?!>)")
_INNER_STOP = re.compile(r"[.!?。！？](?:(?<=[^\W\d_]{3}.)[\"”)]? +[^\Wa-z]|(?<![.!?]).)")


class TextLine(Struct, frozen=True, gc=False):
    place: int
    indent: int
    text: str
    code: bool

    @property
    def width(self) -> int:
        return self.indent + len(self.text)


class _Run(Struct):
    lines: list[TextLine] = []
    bullet: bool = False
    heading: bool = False


def paragraphs(lines: Iterable[tuple[int, str]], reading: Reading) -> Iterator[Paragraph]:
    """The prose among numbered lines."""
    if reading.lines == "separate":
        yield from (Paragraph([(place, text)]) for place, raw in lines if (text := raw.strip()))
        return
    joiner = _Joiner(reading)
    indent = None  # that of the last prose
    for block in _blocks(lines, reading):
        after_code = False
        for run in _runs(block, reading.language):
            first = run.lines[0]
            set_off = after_code or (indent is not None and run.lines[-1].indent >= indent + 2)
            if _is_code(run, set_off):
                reading.passed[CODE] += not after_code
                after_code = True
                continue
            after_code = False
            if not run.bullet and (indent is None or not set_off or len(run.lines) > 1):
                indent = min(first.indent, run.lines[-1].indent)
            yield from joiner.paragraphs(run)


def _blocks(lines: Iterable[tuple[int, str]], reading: Reading) -> Iterator[list[TextLine]]:
    block: list[TextLine] = []
    fenced: list[TextLine] | None = None
    for place, raw in chain(lines, [(0, "")]):
        text = raw.strip()
        if text[:1] == ">" and (quoted := _QUOTED.match(text)):  # as in an e-mail
            raw = text[quoted.end() :]
            text = raw.strip()
        if (
            text[:1] in ("`", "~")
            and (fence := _FENCE.fullmatch(text))
            and (fenced is not None or text[0] == "`" or not block)
        ):
            if fenced is None and (len(fence[1]) < 6 or text[0] == "`"):
                fenced = []
            elif fenced is not None:
                reading.passed[CODE] += 1
                fenced = None
            text = ""
        if text:
            indent = 0 if raw[0] == text[0] else len(raw[: raw.index(text[0])].expandtabs())
            (block if fenced is None else fenced).append(TextLine(place, indent, text, is_code(text)))
        if fenced and (not place or len(fenced) > 5 * _LONGEST_BLOCK):  # it is never closed, so it was no fence
            block, fenced = block + fenced, None
        too_long = len(block) > _LONGEST_BLOCK and (is_closed(text) or len(block) > 2 * _LONGEST_BLOCK)
        if block and (too_long or not text):
            yield block
            block = []


def _is_cut_short(line: TextLine) -> bool:
    """Whether a line of prose seems to have met the margin in the middle of a sentence."""
    return len(line.text) > 40 and not line.code and not is_closed(line.text) and line.text[-1] not in ":;"


def _runs(block: list[TextLine], language: str) -> list[_Run]:
    runs = [_Run()]
    for line in block:
        run, text = runs[-1], line.text
        last = run.lines[-1] if run.lines else None
        if last and line.indent == last.indent and text[0].isalpha() and text[1:2] != ")":  # nearly always
            run.lines.append(replace(line, code=False) if line.code and _is_cut_short(last) else line)
            continue
        goes_on = last is not None and _is_cut_short(last) and line.indent <= last.indent + 12
        bullet = _BULLET.match(text)
        if bullet and bullet[1] and language in ORDINAL_LANGUAGES:  # "3. Mai", unless there is a list
            bullet = bullet if sum(bool(_BULLET.match(each.text)) for each in block[:20]) > 1 else None
        if _RULE.fullmatch(text):
            run.heading = len(run.lines) == 1
            runs.append(_Run())
        elif bullet and (run.bullet or not goes_on or text[0] not in "-–0123456789("):
            rest = text[bullet.end() :]
            runs.append(_Run([TextLine(line.place, line.indent + bullet.end(), rest, is_code(rest))], bullet=True))
        elif last and goes_on and (line.indent <= last.indent or not (line.code or text[0].isupper())):
            run.lines.append(replace(line, code=False))
        elif last and (line.indent > last.indent + 1 or (line.indent < last.indent - 1 and _ends_by_dedent(run))):
            runs.append(_Run([line]))
        else:
            run.lines.append(line)
    return [run for run in runs if run.lines]


def _ends_by_dedent(run: _Run) -> bool:
    """A single indented line may be the first of a paragraph."""
    return len(run.lines) > 1 or run.bullet or run.lines[0].code or len(run.lines[0].text) <= 40


def _is_code(run: _Run, set_off: bool) -> bool:
    """Where a run is indented or follows code, it has to show that it is prose."""
    code = sum(line.code for line in run.lines)
    if not code and not set_off:
        return False
    others = [line.text for line in run.lines if not (line.code or is_comment(line.text))]
    if any(is_closed(text) or _INNER_STOP.search(text) for text in others) and 2 * code < len(run.lines) + 2:
        return False
    if not others or 2 * code >= len(run.lines):
        return True
    return set_off and not run.bullet and (code > 0 or others[0][0].islower() or not others[0][0].isalnum())


class _Joiner:
    """Decides where a line break is only a wrap. It remembers the margin, which a short paragraph does not show."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._links = function_words(reading.language)
        self._margin = 0

    def paragraphs(self, run: _Run) -> Iterator[Paragraph]:
        lines = run.lines
        prose = [line for line in lines if not line.code]
        margin = self._wrapped_at(prose, run.bullet) if len(prose) > 1 else 0
        self._margin = margin if len(prose) > 2 and margin else self._margin
        held: list[TextLine] = []
        for line, following in pairwise([*lines, None]):
            assert line is not None
            if line.code:
                self._reading.passed[CODE] += following is None or not following.code
                continue
            held.append(line)
            if following is None or following.code or not self._goes_on(held[0], line, following, margin, prose[-1]):
                if is_comment(held[0].text):
                    yield Paragraph([(each.place, each.text.lstrip("# ")) for each in held], heading=True)
                else:
                    yield Paragraph([(each.place, each.text) for each in held], run.heading)
                held = []

    def _goes_on(self, first: TextLine, line: TextLine, following: TextLine, margin: int, last: TextLine) -> bool:
        if self._reading.lines == "wrapped" or (margin and _is_full(line, following, margin)):
            return True
        # Some authors break their lines between clauses, at no margin.
        begun = following.text[0].islower() or (line.text[-1] == "," and not following.text[0].isupper())
        return begun and not first.text[0].islower() and not is_closed(line.text) and _ends_prose(last)

    def _wrapped_at(self, lines: list[TextLine], bullet: bool) -> int:
        """The margin, or 0 if each line stands alone."""
        widths = sorted(line.width for line in lines)
        margin = widths[len(widths) * 9 // 10 - (len(widths) > 3)]  # an address may stick out
        if margin > _WIDEST_MARGIN:
            return 0
        breaks = list(pairwise(lines))
        full = [(line, following) for line, following in breaks if _is_full(line, following, margin)]
        cuts = [(line.text, following.text) for line, following in full if not is_closed(line.text)]
        usual = margin >= _USUAL_MARGIN or 0.85 * self._margin <= margin <= self._margin
        if 2 * len(full) < len(breaks):
            return 0
        if 3 * len(cuts) < len(breaks):  # a sentence a line, or a short paragraph that breaks after "para."
            abbreviated = any(not following.text[0].isupper() for _, following in full)
            return (
                margin if usual and len(breaks) <= 4 and (cuts or abbreviated) and not lines[0].text[0].islower() else 0
            )
        evidence = sum(self._shows_wrap(*cut) for cut in cuts) / len(cuts)
        if 6 * sum(bool(_INNER_STOP.search(line.text)) for line in lines) >= len(lines) and evidence >= 0.2:
            return margin
        if _ends_prose(lines[-1]):
            headline = lines[-1].text[-1] in "?!" and lines[-1].width > 0.6 * margin
            return margin if evidence >= 0.2 or (usual and len(cuts) <= 3 and not headline) else 0
        # A paragraph without a stop shows by its shape: full lines, and a shorter one at the end.
        shaped = len(full) == len(breaks) <= 6 and lines[-1].width < 0.8 * margin
        begun = evidence >= 0.5 and (shaped or lines[0].text[0].isupper())
        return margin if bullet or (usual and (begun or (shaped and lines[-1].width < 0.4 * margin))) else 0

    def _shows_wrap(self, line: str, following: str) -> bool:
        """A headline starts with a capital, and does not end in a comma, a hyphen or "the"."""
        return (
            not following[0].isupper()
            or following.isupper()
            or line[-1] in ",-"
            or line.rpartition(" ")[2] in self._links
        )


def _ends_prose(line: TextLine) -> bool:
    return is_closed(line.text) or line.text.endswith(":")


def _is_full(line: TextLine, following: TextLine, margin: int) -> bool:
    """Whether the next word would hardly have fitted on the line."""
    return line.width + 1 + len(following.text.partition(" ")[0]) > 0.8 * margin
