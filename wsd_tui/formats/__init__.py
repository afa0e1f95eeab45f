"""File formats: recognising and reading what people have, and writing what they need."""

from wsd_tui.formats import rows
from wsd_tui.formats.reading import Reading
from wsd_tui.formats.recognise import files_in, read, read_answers, read_senses
from wsd_tui.formats.wire import from_dict, to_wire
from wsd_tui.formats.writing import WRITERS, write, write_table

__all__ = [
    "WRITERS",
    "Reading",
    "files_in",
    "from_dict",
    "read",
    "read_answers",
    "read_senses",
    "rows",
    "to_wire",
    "write",
    "write_table",
]
