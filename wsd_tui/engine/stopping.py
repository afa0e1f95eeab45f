"""Stopping advice from stabilising predictions (Bloodgood and Vijay-Shanker 2009)."""

from wsd_tui.domain import Word
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.predicting import best_classes
from wsd_tui.metrics.agreement import cohen_kappa

STABLE = 0.99
PAIRS = 3
FEWEST_LABELS = 6


def stability(engine: Engine, word: Word) -> float | None:
    """The mean kappa between the last few models' predictions on the pool; None before there are enough.

    The models are a tenth of the labels apart, since one label among hundreds changes little anyway.
    """
    trainer = engine.trainer(word)
    labels = len(trainer.training()[0])
    if labels < FEWEST_LABELS:
        return None
    _, rows = engine.window(word)
    step = max(1, labels // 10)
    predictions = []
    for count in range(labels - PAIRS * step, labels + 1, step):
        engine.pause()
        model = trainer.model(count)
        predictions.append(best_classes(model, model.probabilities(rows)))
    # Kappa is undefined where both models give one class throughout, which is full agreement.
    kappas = [cohen_kappa(predictions[n], predictions[n + 1]) for n in range(PAIRS)]
    return sum(1.0 if kappa is None else kappa for kappa in kappas) / PAIRS
