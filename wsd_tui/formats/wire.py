"""Items as plain fields, the form they take in JSON, in table rows and in the Python API."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from wsd_tui.domain import (
    OUTCOMES,
    Item,
    Passage,
    Prediction,
    Record,
    Span,
    Token,
    Word,
    WsdError,
    clean_lemma,
    part_of_speech,
)
from wsd_tui.formats import columns, stamps, standoff, targets
from wsd_tui.formats.documents.paragraphs import with_neighbours
from wsd_tui.formats.fields import DETAILS
from wsd_tui.formats.reading import MAX_DEPTH, MAX_TEXT, Reading, shown
from wsd_tui.text import sentences

TOO_DEEP = f"nested more than {MAX_DEPTH} deep; flatten it"
LONG_PASSAGE = 500  # characters; a longer text with no target is a document, not a sentence


def guess_fields(prediction: Prediction, *, every: bool = False) -> dict[str, Any]:
    """Unless `every` is wanted, as for a data frame, the details are there only where they have a value."""
    fields = msgspec.structs.asdict(prediction)
    alternatives = fields.pop("alternatives")
    fields = {name: value for name, value in fields.items() if every or value is not None or name not in DETAILS}
    return fields if alternatives is None else fields | {"alternatives": [*map(msgspec.structs.asdict, alternatives)]}


def to_wire(record: Record, prediction: Prediction | None = None) -> dict[str, Any]:
    """The fields of an item, with a person's label and the model's guess kept apart."""
    item = record.item
    optional = {
        "pos": item.pos,
        "sense": record.senses[0] if len(record.senses) == 1 else list(record.senses),
        "outcome": record.outcome,
        "annotator": record.annotator,
        "machine": record.machine,
        "flag": record.flag,
        "note": record.note,
        **dict.fromkeys(record.marks, True),
        stamps.FIELD: record.stamp,
        "before": item.before,
        "after": item.after,
        "origin": item.origin,
        "tokens": item.tokens and msgspec.json.decode(msgspec.json.encode(item.tokens)),
    }
    spans = [list(span) for span in item.spans]
    wire: dict[str, Any] = {"id": item.id or item.key, "text": item.text, "spans": spans, "lemma": item.lemma}
    wire |= {name: value for name, value in optional.items() if value}
    if prediction is not None:
        wire |= guess_fields(prediction)
    for name, value in (item.extra or {}).items():
        wire[f"input_{name}" if name in wire or (name == "machine" and record.stamp) else name] = value
    return wire


def from_dict(value: Mapping[str, Any], place: str, reading: Reading) -> list[Record | Passage]:
    """What a caller's dict stands for. It goes by way of JSON, so that only what can be stored gets in."""
    try:
        plain_value = msgspec.json.decode(msgspec.json.encode(dict(value), enc_hook=lambda numpy: numpy.tolist()))
    except TypeError, ValueError, AttributeError, RecursionError:
        raise WsdError(f"{place}: holds a value that JSON cannot; use text and numbers") from None
    return from_object(plain_value, place, reading)


def from_object(value: Any, place: str, reading: Reading) -> list[Record | Passage]:
    """What a decoded JSON value stands for."""
    if not isinstance(value, dict):
        reading.bad(f'{place}: {shown(value)} is not an item; write an object such as {{"text": "..."}}')
        return []
    rest, spans = standoff.without_spans(value)
    if not spans:
        return from_fields(columns.of_object(value, reading), place, reading)
    row = columns.of_object(rest, reading)
    if reading.keep_columns:  # they are someone's labels, and the text is searched as any other
        row.extra |= {name: other for name, other in value.items() if name not in rest}
        return from_fields(row, place, reading)
    return [entry for number, span in enumerate(spans, 1) for entry in _from_span(row, span, number, place, reading)]


def _from_span(
    row: columns.Fields, span: standoff.LabelledSpan, number: int, place: str, reading: Reading
) -> list[Record | Passage]:
    """One of a row's labelled spans, in its own sentence if the row is a whole document."""
    ours = row.ours | {"spans": [span.start, span.end], "sense": span.label or row.ours.get("sense")}
    if ours.get("id") not in (None, "") and number > 1:
        ours["id"] = f"{ours['id']}#{number}"
    try:
        text = text_of(ours.get("text"), "text")
        ((start, end),) = targets.at_offsets(ours["spans"], text)
    except WsdError as error:
        reading.bad(f"{place}: {error}")
        return []
    words = reading.words or reading.known(text[start:end])
    fits = ours.get("lemma") or targets.fitting(words, text, ((start, end),), reading.language)
    if not fits and targets.is_whole(text, start, end):  # offsets that cut a word are refused below
        reading.passed["labelled spans of other words than the project's or --lemma"] += 1
        return []
    if len(text) > LONG_PASSAGE:
        first, last, ours["before"], ours["after"] = sentences.around(text, [(start, end)], reading.language)
        ours |= {"text": text[first:last], "spans": [start - first, end - first]}
    return from_fields(columns.Fields(ours, dict(row.extra)), place, reading)


def from_fields(row: columns.Fields, place: str, reading: Reading) -> list[Record | Passage]:
    """What a row stands for."""
    if reading.labels and standoff.apply_verdict(row.ours, row.extra):
        reading.passed["labels in rows that are marked reject or ignore"] += 1
    if (
        reading.keep_columns
        and "text" in row.ours
        and not any(str(row.ours.get(name) or "").strip() for name in ("text", "lemma"))
    ):
        reading.passed["rows without text"] += 1
        return []
    try:
        entries = _convert(row.ours, row.extra, place, reading)
    except WsdError as error:
        if row.as_text is not None:
            return from_fields(row.as_text, place, reading)
        reading.bad(f"{place}: {error}")
        return []
    first = entries[0]
    if isinstance(first, Passage) and len(first.text) > LONG_PASSAGE and not first.tokens:
        parts = (replace(first, text=text) for text in sentences.split(first.text, reading.language))
        return list(with_neighbours(parts))
    return entries


def text_of(value: Any, field: str) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if type(value) is int:
        return str(value)
    # The number 1.1 may have been typed as 1.10, and a date as 1-2.
    raise WsdError(f"the {field} {shown(str(value))} is not text; put it in quotes, or format its column as text")


def name_of(value: Any) -> str:
    """A sense's name: text, never a number."""
    return unicodedata.normalize("NFC", text_of(value, "sense")).strip()


def is_true(value: Any) -> bool:
    return str(value or "").strip().lower() not in ("", "0", "false", "no", "n", "falsch", "nein")


def word_of(ours: Mapping[str, Any], text: str = "") -> Word:
    lemma = clean_lemma(text_of(ours.get("lemma"), "lemma"))
    tagged = re.fullmatch(r"(.+)_(nn|vb)", text_of(ours.get("lemma"), "lemma").strip())  # as DWUG writes them
    if tagged and tagged[0] not in text:
        return Word(clean_lemma(tagged[1]), tagged[2][0])
    if "pos" not in ours and re.search(r"\w\.[nvar]$", lemma) and lemma not in text:
        return Word.parse(lemma)
    return Word(lemma, part_of_speech(text_of(ours.get("pos"), "pos")) or "")


def _label(ours: Mapping[str, Any]) -> dict[str, Any]:
    sense = ours.get("sense")
    names = (name_of(name) for name in (sense if isinstance(sense, list) else [sense]))
    senses = tuple(dict.fromkeys(filter(None, names)))
    outcome = text_of(ours.get("outcome"), "outcome").strip().lower() or None
    if outcome and outcome not in OUTCOMES:
        raise WsdError(f"{shown(outcome)} is not an outcome; use {', '.join(OUTCOMES)}, or rename the field")
    if outcome and senses:
        raise WsdError("has both a sense and an outcome; keep one of them")
    return {
        "senses": senses,
        "outcome": outcome,
        "annotator": text_of(ours.get("annotator"), "annotator").strip(),
        "flag": is_true(ours.get("flag")),
        "note": text_of(ours.get("note"), "note"),
    }


def _exported(ours: Mapping[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """Take an export's stamp and marks out of a row's other fields."""
    stamp = extra.pop(stamps.FIELD, None)
    # Without a stamp, a column of that name is ours only if it says true or false.
    ours_too = stamp or str(extra.get("machine")).strip().lower() in ("true", "false", "")
    machine = {"machine": is_true(extra.pop("machine", None))} if ours_too else {}
    if not stamp:
        return machine
    marks = tuple(mark for mark in stamps.MARKS if is_true(extra.pop(mark, None)))
    emptied = {"flag": not is_true(ours.get("flag")), "note": not ours.get("note")}
    return machine | {
        "stamp": str(stamp),
        "marks": marks,
        "blank": tuple(name for name in emptied if name in ours and emptied[name]),
    }


def _tokens(value: Any, text: str) -> tuple[Token, ...]:
    try:
        tokens = msgspec.convert(value, tuple[Token, ...], strict=False)  # data frames write 4 as 4.0
    except msgspec.ValidationError as error:
        raise WsdError(f"tokens: {error}; correct them, or rename the field") from None
    done = 0
    for token in tokens:
        if not (done <= token.start < token.end <= len(text) and -1 <= token.head < len(tokens)):
            raise WsdError("tokens: one is out of order, outside the text or has no such head; correct it")
        done = token.start
    return tokens


def _check_depth(values: list[Any]) -> None:
    for _ in range(MAX_DEPTH):
        nested = [value for value in values if isinstance(value, dict | list)]
        if not nested:
            return
        values = [inner for value in nested for inner in (value.values() if isinstance(value, dict) else value)]
    raise WsdError(TOO_DEEP)


def _target(ours: Mapping[str, Any], words: list[Word], language: str) -> tuple[str, tuple[Span, ...]]:
    if "text" not in ours and "keyword" in ours:
        return targets.between(*(text_of(ours.get(name), name) for name in ("left", "keyword", "right")))
    text = text_of(ours.get("text"), "text")
    if not text.strip():
        raise WsdError("has no text; fill it in, or name its field with --columns text=NAME")
    offsets = ours.get("spans") or [ours[name] for name in ("start", "end") if ours.get(name) not in (None, "")]
    if offsets:
        return text, targets.at_offsets(offsets, text)
    return targets.marked(text.strip(), words, language) if words else (text.strip(), ())


def _convert(ours: dict[str, Any], extra: dict[str, Any], place: str, reading: Reading) -> list[Record | Passage]:
    _check_depth([*ours.values(), *extra.values()])
    given = word_of(ours, text_of(ours.get("text"), "text"))
    form = text_of(ours.get("keyword"), "keyword").strip()
    words = [given] if given.lemma else [Word(word.lemma, word.pos or given.pos) for word in reading.words]
    if not words and form and "text" in ours:
        words = [*reading.known(form)][:1] or [Word(clean_lemma(form), given.pos)]
    text, spans = _target(ours, words, reading.language)
    if spans and not words:
        words = [*reading.known(Item(text, spans, "").form)]
    exported = _exported(ours, extra)
    label = _label(ours) | exported if reading.labels else {}
    labelled = label.get("senses") or label.get("outcome")
    own_id = text_of(ours.get("id"), "id")
    around: dict[str, Any] = {name: text_of(ours.get(name), name) for name in ("before", "after", "origin")}
    analysis = ours.get("tokens")
    if analysis:
        if isinstance(analysis, list) and isinstance(analysis[0], dict):
            around["tokens"] = _tokens(analysis, text)
        else:  # a list of words is no analysis
            extra["tokens"] = analysis

    placed = any(ours.get(name) not in (None, "") for name in ("spans", "start", "keyword"))
    if spans and not (placed or given.lemma or labelled or targets.fitting(words, text, spans, reading.language)):
        text, spans = text_of(ours.get("text"), "text").strip(), ()  # its [[brackets]] are part of the text
    if not (spans or given.lemma or form or labelled):
        around["origin"] = around["origin"] or place
        return [Passage(text, **around, extra=(extra | {"sentence_id": own_id} if own_id else extra) or None)]
    if not words:
        raise WsdError("has a target or a sense but no lemma; add a lemma column, or give --lemma")
    if len(text) > MAX_TEXT:
        raise WsdError(f"the text has over {MAX_TEXT:,} characters; give the target's sentence alone")
    if not spans:
        uses = [(word, use) for word in words for use in targets.found(word, form, text, reading.language)]
    elif given.lemma and targets.vouched(Item(text, spans, given.lemma, id=own_id, extra=extra)):
        uses = [(given, spans)]
    elif word := targets.fitting(words, text, spans, reading.language):
        uses = [(word, spans)]
    elif given.lemma and "indexes_target_sentence" in extra and targets.is_whole(text, *spans[0]):
        uses, extra["written"] = [(given, spans)], Item(text, spans, "").form  # DWUG has old spellings
    else:
        wide = " (not UTF-16 units or bytes)" if not text[: spans[-1][1]].isascii() else ""
        raise WsdError(
            f"the target {shown(Item(text, spans, '').form)} is no form of {shown(words[0].lemma)}; "
            f"correct the lemma or the offsets, which count code points{wide} from 0, "
            "or confirm the target in a field called written"
        )
    if not uses:
        raise WsdError(f"{shown(words[0].lemma)} is not in the text; mark the target as [[word]]")
    if labelled and len(uses) > 1:
        raise WsdError(f"the lemma occurs {len(uses)} times; mark the one meant as [[word]], or give its offsets")
    records: list[Record | Passage] = []
    for number, (word, use) in enumerate(uses, 1):
        item_id = f"{own_id}#{number}" if own_id and number > 1 else own_id
        item = Item(text, use, *word, item_id, **around, extra=extra or None)
        if len(item_id) == 16 and item_id == item.key:  # the stand-in that `to_wire` gave it
            item = replace(item, id="")
        records.append(Record(item, **label, place=place))
    return records
