"""The labels that the model doubts most when each is left out of its training."""

from collections.abc import Iterator, Sequence

from wsd_tui.domain import Word
from wsd_tui.engine.eligibility import may_ask
from wsd_tui.engine.engine import Engine
from wsd_tui.engine.question import Question


def doubted(engine: Engine, words: Sequence[Word], annotator: str) -> Iterator[Question]:
    """A person's own labels that they have not checked yet, the most doubtful first."""
    doubts = []
    for word in words:
        ledger = engine.store.ledger(word)
        mine = {key for key in ledger.labels if may_ask(engine.store, word, key, "check", annotator)}
        if not mine:
            continue
        engine.pause()
        trainer = engine.trainer(word)
        model = trainer.model()
        for example, row in zip(trainer.training()[0], model.left_out().tolist(), strict=True):
            if example.key in mine:
                left_out = dict(zip(model.classes, row, strict=True))
                given = sum(left_out.get(each, 0.0) for each in ledger.answers(example.key)[annotator])
                doubts.append((given, word, example.key, left_out))
    for _, word, key, left_out in sorted(doubts, key=lambda doubt: doubt[:3]):
        yield Question(engine.store.items(word).get([key])[0], "check", left_out)
