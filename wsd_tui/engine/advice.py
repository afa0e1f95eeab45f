"""Whether to stop, and what is left to do."""

from collections.abc import Mapping
from functools import partial

from wsd_tui.domain import Word, counted
from wsd_tui.engine.queue import Queue
from wsd_tui.engine.status import Advice, Estimate, WordFacts
from wsd_tui.engine.stopping import FAST, FEWEST_LABELS, UNKNOWN, Unrest, overall


def rounded(labels: int | None) -> int | None:
    """A rough figure should look rough."""
    step = 1 if (labels or 0) < 10 else 5 if (labels or 0) < 50 else 10
    return labels and step * round(labels / step)


def advice(queue: Queue, words: Mapping[Word, WordFacts], unrest: Mapping[Word, Unrest], accuracy: Estimate) -> Advice:
    store, settings = queue.store, queue.engine.settings
    target, budget, labels = settings.target_accuracy, settings.label_budget, sum(w.labels for w in words.values())
    if not words:
        return Advice(False, "there are no items yet; add text with `wsd-tui add`")
    say = partial(Advice, labels_left=rounded(queue.schedule.labels_left()), precision=settings.precision)
    errors = f"about {counted(sum(each.expected_errors or 0 for each in words.values()), 'error')} left"
    if any(each.state == "waiting" for each in words.values()):
        errors += " in the lemmas scored so far"
    if budget and labels >= budget:
        return say(True, f"the budget of {budget:,} labels is spent; {errors}")
    if target and (accuracy.low or 0) >= target:
        return say(True, f"the whole interval is above your target of {target:.0%}; {errors}")
    unfinished = {
        word: unrest[word] if facts.state in ("new", "learning", "stable") else UNKNOWN
        for word, facts in words.items()
        if facts.state != "done" and (facts.state != "one sense" or store.inventory(word.lemma).improvised)
    }
    if not unfinished:
        return say(True, "there is nothing left to label")
    allowance = f"; {budget - labels:,} labels of the budget remain" if budget else ""
    to_measure = f"{say().left} points; " if say().left else ""
    if labels < 2 * FEWEST_LABELS:
        return say(False, f"{to_measure}too few labels to tell whether the model has settled{allowance}")
    change = overall(store, unfinished)
    auto = settings.audit_share == "auto"  # then a gain that the interval could not show is not waited for
    if not (change.settled(labels / len(words)) or (auto and change.change <= min(FAST, settings.precision))):
        return say(False, f"{to_measure}{change.why_unsettled()}; {errors}{allowance}")
    if to_measure and auto:
        return say(False, f"{to_measure}predictions have settled{allowance}")
    if target and (accuracy.high is None or accuracy.high >= target):
        return say(False, f"predictions have settled, but only more audit items can confirm {target:.0%}")
    shortfall = f", short of your target of {target:.0%}" if target else ""
    return say(True, f"{change}{shortfall}; {errors}{allowance}")
