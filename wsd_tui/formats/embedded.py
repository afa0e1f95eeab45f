"""An item's fields as JSON inside a corpus format, which alone could not give the same item back."""

from collections.abc import Sequence
from typing import Any

from wsd_tui.domain import Passage, Prediction, Record
from wsd_tui.formats import jsonl, keys, wire
from wsd_tui.formats.input_file import InputFile


def encode(record: Record, prediction: Prediction | None, answers: Sequence[str]) -> str:
    """The fields, less the label if the format's own answers spell it, so that those can be edited."""
    fields = wire.to_wire(record, prediction)
    spelt = keys.label(answers)
    if (spelt.get("senses", ()), spelt.get("outcome")) == (record.senses, record.outcome):
        fields.pop("sense", None)
        fields.pop("outcome", None)
    return jsonl.one_line(fields).replace("<", "\\u003c").replace(">", "\\u003e")


def decode(text: str, answers: Sequence[str], infile: InputFile, line: int) -> list[Record | Passage]:
    entries = []
    fields: Any
    for fields in jsonl.decoded(text, infile.name, line):
        if isinstance(fields, dict) and not fields.keys() & {"sense", "outcome"}:
            spelt = keys.label(answers)
            fields |= {"sense": list(spelt.get("senses", ())), "outcome": spelt.get("outcome")}
        entries += wire.from_object(fields, f"{infile.name}:{line}", infile.reading)
    return entries
