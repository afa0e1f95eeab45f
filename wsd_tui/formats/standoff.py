"""What other annotation tools write: doccano's and Prodigy's labelled spans, and Prodigy's verdict on a row."""

from typing import Any, NamedTuple

_SPAN_FIELDS = ("spans", "label", "labels", "entities")
_DECLINED = ("reject", "ignore")


class LabelledSpan(NamedTuple):
    start: Any
    end: Any
    label: Any  # None where the row's own label holds


def without_spans(row: dict[str, Any]) -> tuple[dict[str, Any], list[LabelledSpan]]:
    """A JSON row without its list of labelled spans, and those spans."""
    for name in _SPAN_FIELDS:
        listed = row.get(name)
        spans = [span for each in listed if (span := _span(each))] if isinstance(listed, list) else []
        if spans and len(spans) == len(listed or ()):
            # Prodigy's tokens are no analysis, and would be stored with each span.
            return {field: value for field, value in row.items() if field not in (name, "tokens")}, spans
    return row, []


def _span(value: Any) -> LabelledSpan | None:
    if isinstance(value, list) and len(value) == 3 and isinstance(value[2], str):
        return LabelledSpan(*value)
    if isinstance(value, dict):
        start, end = (value.get(name, value.get(f"{name}_offset")) for name in ("start", "end"))
        return None if start is None or end is None else LabelledSpan(start, end, value.get("label"))
    return None


def apply_verdict(ours: dict[str, Any], extra: dict[str, Any]) -> bool:
    """Take Prodigy's `answer` and `accept` out of a row's other fields. Returns whether a label was declined."""
    answer = str(extra.get("answer")).strip().lower()
    # A row that names its annotator is an export of ours, and its label was given here.
    if answer not in ("accept", *_DECLINED) or ours.get("annotator"):
        return False
    del extra["answer"]
    if isinstance(extra.get("accept"), list):  # the options that were chosen
        extra.pop("options", None)
        ours["sense"] = extra.pop("accept") or ours.get("sense")
    return answer in _DECLINED and bool(ours.pop("sense", None))
