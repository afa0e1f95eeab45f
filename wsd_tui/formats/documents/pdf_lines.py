"""The lines of a PDF's pages, with where they stand and how large they are set."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any, NamedTuple

from wsd_tui.formats.documents.paragraphs import MONOSPACED
from wsd_tui.formats.input_file import InputFile
from wsd_tui.formats.reading import MAX_PAGES, Unreadable

_BREAK = "\x02\ufffe"  # what PDFium writes for a hyphen at the end of a line
_WORD = re.compile(rf"[^\s\0{_BREAK}]+[{_BREAK}]?")
_NOTE_MARK = re.compile(r"(?<!\d)\d{1,3}$")  # if they are set smaller: a footnote's mark in the text,
_OWN_MARK = re.compile(r"\d{1,3}(?=[^\W\d])")  # and before the footnote
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_FIXED_PITCH = 1  # among a font's flags


class Word(NamedTuple):
    text: str
    left: float
    right: float
    y: float  # of the baseline, from the foot of the page
    size: float
    monospaced: bool


class PrintedLine(NamedTuple):
    page: int
    words: list[Word]
    y: float
    size: float
    height: float  # of the page

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


def pages(infile: InputFile) -> Iterator[list[PrintedLine]]:
    """Each page's lines, in the order in which the file draws them."""
    import pypdfium2 as pdfium

    try:
        with closing(pdfium.PdfDocument(infile.data())) as document:
            if len(document) > MAX_PAGES:
                raise Unreadable(f"{infile.name}: has over {MAX_PAGES:,} pages, the limit for a PDF; split it")
            for number, page in enumerate(document, 1):
                with closing(page), closing(page.get_textpage()) as text:
                    yield _lines(list(_Characters(text.raw).words()), number, page.get_height())
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable(f"{infile.name}: the PDF is locked with a password; save a copy without one") from None
        raise Unreadable(f"{infile.name}: the PDF is damaged or cut short; copy or make it again") from None


def _lines(words: list[Word], page: int, height: float) -> list[PrintedLine]:
    rows: list[list[Word]] = []
    for word in words:
        first = rows[-1][0] if rows else None
        if first is None or abs(word.y - first.y) > 0.7 * max(word.size, first.size):
            rows.append([word])
        else:
            rows[-1].append(word)
    lines = []
    for row in rows:
        by_size = sorted([word for word in row if not word.monospaced] or row, key=lambda word: word.size)
        usual = by_size[len(by_size) // 2]
        marks = [word for word in row if word.text.isdigit() and word.size < 0.9 * usual.size and word.y > usual.y]
        lines.append(PrintedLine(page, [word for word in row if word not in marks], usual.y, usual.size, height))
    return lines


class _Characters:
    """A page's text. pypdfium2 has no helpers for fonts and baselines, so this calls PDFium's own functions."""

    def __init__(self, handle: Any) -> None:
        from pypdfium2 import raw

        self._raw, self._handle = raw, handle
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(raw.FPDFText_CountChars(handle)))
        self._text = "".join(chr(code) if code < 0x110000 else "\0" for code in codes)

    def words(self) -> Iterator[Word]:
        for start, end in self._spans():
            mark = _OWN_MARK.match(self._text, start, end)
            if mark and self._setting(start)[0] < 0.85 * self._setting(mark.end())[0]:
                start = mark.end()
            letter = next((index for index in range(start, end) if self._text[index].isalnum()), start)
            size, y, upright = self._setting(letter)
            mark = _NOTE_MARK.search(self._text[start:end])
            if mark and mark.start() and self._setting(end - 1)[0] < 0.85 * size:
                end = start + mark.start()
            if upright:
                text = _spelt(self._text[start:end])
                yield Word(text, self._box(start).left, self._box(end - 1).right, y, size, self._is_monospaced(letter))

    def _spans(self) -> Iterator[tuple[int, int]]:
        """Some files widen a gap where others have a space."""
        for match in _WORD.finditer(self._text):
            start, end = match.span()
            for index, (box, following) in enumerate(pairwise(map(self._box, range(start, end))), start + 1):
                if following.left - box.right > 0.15 * (box.top - box.bottom):
                    yield start, index
                    start = index
            yield start, end

    def _setting(self, index: int) -> tuple[float, float, bool]:
        """A character's size and baseline, and whether it stands upright, as a watermark does not."""
        matrix, x, y = self._raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        self._raw.FPDFText_GetMatrix(self._handle, index, matrix)
        self._raw.FPDFText_GetCharOrigin(self._handle, index, x, y)
        size = self._raw.FPDFText_GetFontSize(self._handle, index) * math.hypot(matrix.c, matrix.d)
        return size, y.value, abs(matrix.b) <= 0.2 * abs(matrix.a)

    def _box(self, index: int) -> Any:
        box = self._raw.FS_RECTF()
        self._raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        return box

    def _is_monospaced(self, index: int) -> bool:
        name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
        self._raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), flags)
        return bool(flags.value & _FIXED_PITCH or MONOSPACED.search(name.value.decode("latin-1")))


def _spelt(word: str) -> str:
    word = re.sub(f"[{_BREAK}]", "-", word).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)
