"""PDFs that hold text. Their pages are turned into plain lines, which are then read as a text file's are."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from wsd_tui.domain import Passage
from wsd_tui.formats.documents import wrapping
from wsd_tui.formats.documents.paragraphs import as_code, is_closed, passages
from wsd_tui.formats.documents.pdf_lines import PrintedLine, pages
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import Unreadable

_MARGIN = 0.13  # of a page's height, at its head and its foot
_LETTERS_ON_A_PAGE = 20  # a scan may have a stamp or a page number as text


def read(infile: InputFile) -> Iterator[Passage]:
    printed = list(pages(infile))
    scanned = sum(sum(len(line.text) for line in page) < _LETTERS_ON_A_PAGE for page in printed)
    if not any(word.text.isalpha() for page in printed for line in page for word in line.words):
        raise Unreadable(f"{infile.name}: the PDF has no text, only pictures, as a scan has; run OCR on it first")
    infile.recognise("PDF")
    if 4 * scanned > len(printed) > 1:
        infile.reading.left_out.append(f"{infile.name}: {scanned:,} pages without text; if they are scans, run OCR")
    measures = _Measures([line for page in printed for line in page])
    bodies = _without_furniture(printed, measures)
    infile.reading.passed["running heads and page numbers"] += sum(map(len, printed)) - sum(map(len, bodies))
    # Footnotes come last, so that they do not cut a sentence that runs over to the next page.
    parts = [_parted_from_notes(body, measures) for body in bodies]
    ordered = [line for text, _ in parts for line in text] + [line for _, notes in parts for line in notes]
    return passages(wrapping.paragraphs(_plain_lines(ordered, measures), infile.reading), infile, "page ")


def _commonest(values: Iterable[float], default: float) -> float:
    counts = Counter(round(value, 1) for value in values)
    return max(counts, key=counts.__getitem__, default=default)


class _Measures:
    """How the body text is set."""

    def __init__(self, lines: list[PrintedLine]) -> None:
        words = [word for line in lines for word in line.words]
        self.typescript = sum(word.monospaced for word in words) > 0.9 * len(words)  # so the font tells no code
        self.size = _commonest((word.size for word in words if self.typescript or not word.monospaced), 10) or 10
        # From one line of a sentence to the next, as a multiple of the size.
        steps = [(a.y - b.y) / a.size for a, b in pairwise(lines) if a.page == b.page and a.size and _runs_on(a, b)]
        self.leading = _commonest((step for step in steps if 0.8 < step < 3), 1.25)

    def apart(self, upper: PrintedLine, lower: PrintedLine) -> bool:
        """A raised or larger character pushes lines apart too, so inside a sentence it takes a wider gap."""
        inside = _runs_on(upper, lower) and lower.words[0].text.isalpha() and not lower.words[0].monospaced
        return upper.y - lower.y > (1.45 if inside else 1.22) * self.leading * max(upper.size, lower.size)


def _runs_on(line: PrintedLine, following: PrintedLine) -> bool:
    return len(line.words) > 4 and not is_closed(line.words[-1].text) and not following.words[0].text[0].isupper()


def _without_furniture(printed: list[list[PrintedLine]], measures: _Measures) -> list[list[PrintedLine]]:
    """A running head or foot stands apart in the margin, and is repeated on other pages or is no sentence."""

    def likeness(line: PrintedLine) -> str:
        return re.sub(r"\d+|\s", "", line.text)

    edges = [[*_edge(page, measures, head=True), *_edge(page, measures, head=False)] for page in printed]
    seen = Counter(likeness(line) for edge in edges for line in edge)
    full = _commonest((len(line.text) // 10 * 10 for page in printed for line in page if len(line.text) > 30), 60)

    def is_furniture(line: PrintedLine) -> bool:
        if seen[likeness(line)] > 1:
            return True
        return not is_closed(line.text) and len(line.text) < 0.8 * full and line.size < 1.15 * measures.size

    furniture = [{id(line) for line in edge if is_furniture(line)} for edge in edges]
    return [[line for line in page if id(line) not in gone] for page, gone in zip(printed, furniture, strict=True)]


def _edge(page: list[PrintedLine], measures: _Measures, head: bool) -> list[PrintedLine]:
    """The few lines at the head or the foot of a page that a gap parts from the rest."""
    inwards = sorted(page, key=lambda line: line.y, reverse=head)
    found: list[PrintedLine] = []
    for count, (line, inner) in enumerate(pairwise([*inwards, None][:5]), 1):
        assert line is not None
        is_number = line.text.strip("-–— ").isdigit()  # LaTeX sets it well above the foot
        if (line.height - line.y if head else line.y) > _MARGIN * line.height and not (is_number and count == 1):
            break
        if inner is None or is_number or (measures.apart(line, inner) if head else measures.apart(inner, line)):
            found = inwards[:count]
            if not is_number:
                break
    return found


def _parted_from_notes(page: list[PrintedLine], measures: _Measures) -> tuple[list[PrintedLine], list[PrintedLine]]:
    end = len(page)
    while end and page[end - 1].size < 0.93 * measures.size and not page[end - 1].words[0].monospaced:
        end -= 1
    return page[:end], page[end:]


def _plain_lines(lines: list[PrintedLine], measures: _Measures) -> Iterator[tuple[int, str]]:
    """The lines as a text file would have them: indented within their column, with a blank line at each gap."""
    previous = None
    for column in _columns(lines):
        left = min(line.words[0].left for line in column)
        for line in column:
            # No gap shows at the top of a column, where only a change of type tells that something new begins.
            parted = _is_code(line, measures) if line is column[0] else previous and measures.apart(previous, line)
            if previous and (parted or _differ(previous, line, measures)):
                yield line.page, ""
            previous = line
            indent = round((line.words[0].left - left) / (measures.size / 2))
            yield line.page, " " * min(indent, 40) + _written(line, measures)


def _columns(lines: list[PrintedLine]) -> Iterator[list[PrintedLine]]:
    """Runs of lines that go down one page."""
    column: list[PrintedLine] = []
    for line in lines:
        if column and (line.page != column[-1].page or line.y > column[-1].y + 3 * line.size):
            yield column
            column = []
        column.append(line)
    if column:
        yield column


def _is_code(line: PrintedLine, measures: _Measures) -> bool:
    return not measures.typescript and all(word.monospaced for word in line.words)


def _differ(first: PrintedLine, second: PrintedLine, measures: _Measures) -> bool:
    """Code is often set smaller than the sentence that it stands in."""
    sized_apart = abs(first.size - second.size) > 0.1 * first.size
    return sized_apart and not (_is_code(first, measures) or _is_code(second, measures))


def _written(line: PrintedLine, measures: _Measures) -> str:
    """The line with its code marked, and with wide gaps where it has the cells of a table."""
    text = ""
    for previous, word in pairwise([line.words[0], *line.words]):
        text += "   " if word.left - previous.right > 3 * line.size else " "
        text += as_code(word.text) if word.monospaced and not measures.typescript else word.text
    return text.strip()
