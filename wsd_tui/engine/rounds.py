"""MaJo's loop (Rehbein, Ruppenhofer and Sunde): label all that is below a threshold, and only then retrain."""

import numpy as np

from wsd_tui.engine.trainer import Trainer
from wsd_tui.features.rows import Rows
from wsd_tui.learning.base import Model
from wsd_tui.store.events import Judge

SEEDS = 5


def current_round(trainer: Trainer, keys: list[str], rows: Rows) -> tuple[Model, list[int]]:
    """The model that the round began with, and the places of the items it asks about.

    Rounds are replayed from the order of the labels, so a restart or an undo finds the same one.
    """
    examples, _ = trainer.training()
    ledger = trainer.store.ledger(trainer.word)
    events = trainer.store.events(Judge, trainer.word)
    imported = {event.judgement.item for event in events if event.judgement.reason == "import"}
    varied = next((n for n, each in enumerate(examples, 1) if each.label != examples[0].label), None)
    if varied is None or len(examples) < SEEDS:
        return trainer.model(), list(range(len(keys)))
    start = max(SEEDS, varied, *(n for n, each in enumerate(examples, 1) if each.key in imported))
    number = {example.key: n for n, example in enumerate(examples, 1)}
    while True:
        model = trainer.model(start)
        unsure = np.flatnonzero(model.probabilities(rows).max(axis=1) < trainer.settings.threshold).tolist()
        waiting = [place for place in unsure if keys[place] not in ledger.judgements]
        if waiting or start == len(examples):
            return model, waiting
        end = max((number.get(keys[place], 0) for place in unsure), default=0)
        start = end if end > start else len(examples)
