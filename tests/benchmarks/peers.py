"""The alternatives that wsd-tui is measured against: BERT-base and XLM-R, small-text, scikit-activeml."""

import warnings
from functools import cache

import numpy as np

from wsd_tui.domain import digest
from wsd_tui.features.rows import NO_ROWS, Rows
from wsd_tui.learning.strategies import choose
from wsd_tui.resources import installation

BERT, XLM_R = "google-bert/bert-base-uncased", "FacebookAI/xlm-roberta-base"
warnings.filterwarnings("ignore")


@cache
def pretrained(name):
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers.AutoTokenizer.from_pretrained(name), transformers.AutoModel.from_pretrained(name).eval()


def in_torch(batch):
    import torch

    with torch.inference_mode():
        return pretrained(BERT)[1](**batch).last_hidden_state.numpy()


@cache
def _int8_session():
    """BERT-base as ONNX Runtime's own guide has it: exported, its layers fused, and quantised dynamically."""
    import onnxruntime
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    tokenizer, model = pretrained(BERT)
    exported, fused, small = (installation.cache_folder() / "benchmarks" / f"bert-{n}.onnx" for n in (32, "fused", 8))
    if not small.exists():
        small.parent.mkdir(parents=True, exist_ok=True)
        sample = tokenizer(["A bank.", "The bank is shut."], padding=True, return_tensors="pt")
        names, axes = ["input_ids", "attention_mask"], {0: "batch", 1: "length"}

        class LastLayer(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.model = model

            def forward(self, ids, mask):
                bias = (1.0 - mask[:, None, None, :].float()) * -1e4
                return self.model.encoder(self.model.embeddings(ids), bias).last_hidden_state

        options = {"input_names": names, "output_names": ["states"], "dynamo": False}
        inputs = tuple(sample[name] for name in names)
        torch.onnx.export(LastLayer().eval(), inputs, exported, dynamic_axes=dict.fromkeys(names, axes), **options)
        optimize_model(str(exported), "bert", 12, 768).save_model_to_file(str(fused))
        quantize_dynamic(fused, small, extra_options={"DefaultTensorType": 1})
        exported.unlink(), fused.unlink()
    return onnxruntime.InferenceSession(small)


def in_int8(batch):
    return _int8_session().run(None, {name: batch[name].numpy() for name in ("input_ids", "attention_mask")})[0]


def forward(texts, run=in_torch, name=BERT):
    """Each text's place, word-piece offsets and states, in batches of 32 sorted by their number of pieces."""
    tokenizer = pretrained(name)[0]
    order = np.argsort([len(ids) for ids in tokenizer(texts)["input_ids"]]).tolist()
    for start in range(0, len(order), 32):
        places = order[start : start + 32]
        batch = tokenizer(
            [texts[p] for p in places], padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt"
        )
        yield from zip(places, batch.pop("offset_mapping").numpy(), run(batch), strict=True)


def target_vectors(items, run=in_torch, name=BERT):
    vectors = np.zeros((len(items), 768), np.float32)
    for place, offsets, states in forward([item.text for item in items], run, name):
        inside = np.any([(offsets[:, 0] < end) & (offsets[:, 1] > start) for start, end in items[place].spans], axis=0)
        vectors[place] = states[inside].mean(axis=0) if inside.any() else states[0]
    return vectors


def cached_vectors(items, name=BERT):
    """For accuracy, not for time: the mean of the last four layers, as is usual for senses."""

    def run(batch):
        import torch

        with torch.inference_mode():
            states = pretrained(name)[1](**batch, output_hidden_states=True).hidden_states
            return torch.stack(states[-4:]).mean(dim=0).numpy()

    path = installation.cache_folder() / "benchmarks" / f"peer-{digest(name, *(item.key for item in items))}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, target_vectors(items, run, name))
    return np.load(path)


class Ours:
    """wsd-tui's learner and strategy on vectors alone, driven as the others are."""

    def __init__(self, rows, learner, classes):
        self.pool, self.learner, self.classes = Rows.of(rows.dense, [[]] * len(rows), rows.cues), learner, classes
        self.rows, self.labels, self.open = NO_ROWS, [], np.ones(len(rows), bool)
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

        self.x, self.y, self.weights = vectors, np.full(len(vectors), np.nan), np.ones(len(vectors))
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

    def tell(self, places, classes, weight=1.0):
        self.y[places], self.weights[places] = classes, weight
        self.model.fit(self.x, self.y, sample_weight=self.weights)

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
