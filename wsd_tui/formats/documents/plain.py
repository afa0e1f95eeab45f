"""Text files, whether they have a sentence a line, a paragraph a line, or lines wrapped at a margin."""

import re
from collections.abc import Iterator

from wsd_tui.domain import Passage
from wsd_tui.formats.documents import wrapping
from wsd_tui.formats.documents.paragraphs import passages
from wsd_tui.formats.input_file import InputFile

_LAYOUT = re.compile(
    r"[.:]\r?\n[ \t]*\r?\n|\n\r?\n[ \t]*[-*=\t ] |\n[-=]{4}|\n[-*] .*\n[-*] "
)  # a paragraph's end, a list, a rule


def read(infile: InputFile) -> Iterator[Passage]:
    infile.recognise("text")
    # Files that were joined have byte-order marks inside.
    lines = enumerate((line.lstrip("\ufeff") for line in infile.lines()), 1)
    document = len(_LAYOUT.findall(infile.head, 0, 50_000)) > 1 and infile.reading.lines != "separate"
    return passages(wrapping.paragraphs(lines, infile.reading), infile, document=document)
