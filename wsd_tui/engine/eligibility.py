"""Whether an item may be asked. The queue, the audit and the annotator's session all decide it here."""

from wsd_tui.domain import Reason, Word
from wsd_tui.store.store import Store

REST = 50  # events before a skipped item is offered again


def may_ask(store: Store, word: Word, key: str, reason: Reason, annotator: str = "", *, rested: bool = True) -> bool:
    """Whether a person may be asked about an item for a reason. Unless `rested`, one they just skipped will do."""
    ledger = store.ledger(word)
    skips = ledger.skips.get(key, {})
    if reason == "audit":  # a bulk label does not count: nobody has read that sentence by itself
        return not (ledger.read(key) or ledger.tied(key) or skips)
    if reason == "check":
        hidden = key in store.overlap() and not ledger.seen_by(key, annotator)
        return not (hidden or annotator in skips or ledger.checked(key))
    if rested and skips.get(annotator, 0) > store.clock_before(REST):
        return False
    if reason == "overlap":
        return not ledger.seen_by(key, annotator)
    if reason == "model" and ledger.machine_answer(key) and key not in ledger.stale:  # it is checked instead
        return not store.inventory(word.lemma).usable(ledger.machine_label(key)) and not ledger.answered(key)
    return not ledger.answered(key) and (reason == "split" or key not in store.overlap())


def closed_keys(store: Store, word: Word, annotator: str) -> set[str]:
    """All the items that have been answered or skipped, and that the model may not choose for a person now."""
    ledger = store.ledger(word)
    others = {*ledger.judgements}.union(*ledger.machines.values()) - ledger.labels.keys()
    return {*ledger.labels, *(key for key in others if not may_ask(store, word, key, "model", annotator))}
