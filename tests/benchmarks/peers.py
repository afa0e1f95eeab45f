"""The alternatives that wsd-tui is measured against: BERT-base under transformers, small-text, scikit-activeml."""

import warnings
from functools import cache

import numpy as np

from wsd_tui.domain import digest
from wsd_tui.features.rows import NO_ROWS, Rows
from wsd_tui.learning.strategies import choose
from wsd_tui.resources import installation

BERT = "google-bert/bert-base-uncased"
warnings.filterwarnings("ignore")


@cache
def bert():
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.AutoTokenizer.from_pretrained(BERT), transformers.AutoModel.from_pretrained(BERT).eval()


def forward(texts):
    """Each text's place, word-piece offsets and last layer: fp32, in batches of 32 sorted by length."""
    import torch

    tokenizer, model = bert()
    order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
    for start in range(0, len(order), 32):
        places = order[start : start + 32]
        batch = tokenizer(
            [texts[p] for p in places], padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt"
        )
        offsets = batch.pop("offset_mapping").numpy()
        with torch.inference_mode():
            yield from zip(places, offsets, model(**batch).last_hidden_state.numpy(), strict=True)


def target_vectors(items):
    vectors = np.zeros((len(items), 768), np.float32)
    for place, offsets, states in forward([item.text for item in items]):
        inside = np.any([(offsets[:, 0] < end) & (offsets[:, 1] > start) for start, end in items[place].spans], axis=0)
        vectors[place] = states[inside].mean(axis=0) if inside.any() else states[0]
    return vectors


def cached_vectors(items):
    path = installation.cache_folder() / "benchmarks" / f"bert-{digest(*(item.key for item in items))}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, target_vectors(items))
    return np.load(path)


class Ours:
    """wsd-tui's learner and strategy on vectors alone, driven as the others are."""

    def __init__(self, vectors, learner, classes):
        self.pool, self.learner, self.classes = Rows.of(vectors, [[]] * len(vectors)), learner, classes
        self.rows, self.labels, self.open = NO_ROWS, [], np.ones(len(vectors), bool)
        self.rng = np.random.default_rng(0)

    def ask(self):
        return choose("default", self.model, self.pool, np.flatnonzero(self.open), 1, self.rng)[0]

    def tell(self, places, classes):
        self.open[places] = False
        self.rows = Rows.stack([self.rows, self.pool[places]])
        self.labels += [self.classes[each] for each in classes]
        self.model = self.learner.fit(self.rows, self.labels)


class ActiveMl:
    """scikit-activeml with logistic regression. `ask` gives the next row, and `tell` takes its class."""

    STRATEGIES = ("margin", "core set", "badge", "typiclust")

    def __init__(self, vectors, classes, strategy, seed):
        from skactiveml import pool
        from skactiveml.classifier import SklearnClassifier
        from sklearn.linear_model import LogisticRegression

        self.x, self.y = vectors, np.full(len(vectors), np.nan)
        self.model = SklearnClassifier(LogisticRegression(max_iter=200), classes=range(classes), random_state=seed)
        self.uses_model = strategy in ("margin", "badge")
        make = {"core set": pool.CoreSet, "badge": pool.Badge, "typiclust": pool.TypiClust}.get(strategy)
        self.strategy = (
            make(random_state=seed) if make else pool.UncertaintySampling("margin_sampling", random_state=seed)
        )
        self.model.fit(self.x, self.y)

    def ask(self):
        model = {"clf": self.model, "fit_clf": False} if self.uses_model else {}
        return int(self.strategy.query(self.x, self.y, **model)[0])

    def tell(self, places, classes):
        self.y[places] = classes
        self.model.fit(self.x, self.y)

    def predict(self, vectors):
        return self.model.predict(vectors)


class SmallText:
    """small-text's breaking ties with logistic regression. It asks at random until it has seen two classes."""

    STRATEGIES = ("breaking ties",)

    def __init__(self, vectors, classes, strategy, seed):
        import small_text
        from sklearn.linear_model import LogisticRegression

        self._dataset = lambda x, y: small_text.SklearnDataset(x, y, target_labels=np.arange(classes))
        self.x, self.y = vectors, np.full(len(vectors), -1)
        self.pool, self.strategy = self._dataset(vectors, self.y.copy()), small_text.BreakingTies()
        self._new = lambda: small_text.SklearnClassifier(LogisticRegression(max_iter=200), classes)
        self.model, self.rng = None, np.random.default_rng(seed)

    def ask(self):
        known, unknown = np.flatnonzero(self.y >= 0), np.flatnonzero(self.y < 0)
        if self.model is None:
            return int(self.rng.choice(unknown))
        return int(self.strategy.query(self.model, self.pool, unknown, known, self.y[known], n=1)[0])

    def tell(self, places, classes):
        self.y[places] = classes
        known = np.flatnonzero(self.y >= 0)
        if len(set(self.y[known])) > 1:
            self.model = self._new()
            self.model.model.fit(self.x[known], self.y[known])

    def predict(self, vectors):
        return np.full(len(vectors), self.y.max()) if self.model is None else self.model.model.predict(vectors)
