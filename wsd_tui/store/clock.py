"""The one order of all events: a hybrid logical clock (Kulkarni and others 2014).

An event's clock is the time of day in microseconds, or one more than the latest clock that its writer had seen, if
that is later. So what was seen comes first, and otherwise the earlier by time of day. Format 1 only counted events,
and its small numbers put them before all newer ones.
"""

import time
import uuid

_FIRST_HYBRID = 10**12


def now() -> int:
    return round(time.time() * 1e6)


def is_format_1(clock: int) -> bool:
    return clock < _FIRST_HYBRID


def next_clock(latest: int) -> int:
    return max(now(), latest + 1, _FIRST_HYBRID)


def new_id() -> str:
    """Ids break ties between clocks, so they begin with the time of day."""
    return f"{max(now(), 0):014x}{uuid.uuid4().hex[-18:]}"
