"""A head that tells word classes from the multilingual encoder's vectors, trained on English alone."""

import lessons
import numpy as np
from sklearn.linear_model import LogisticRegression

from wsd_tui.domain import quiet
from wsd_tui.features.encoder import cache
from wsd_tui.features.encoder.weights import MULTILINGUAL
from wsd_tui.resources import installation

EVERY = 8  # of SemCor's sentences, one in so many is read


def head():
    encoder = cache.load(MULTILINGUAL._replace(training=""), installation.cache_folder(), True, quiet)
    uses = [use for sentence in lessons.semcor()[::EVERY] for use in lessons.items(sentence)]
    uses = [(item, token) for item, token in uses if token.kind and " " not in token.form]
    vectors = np.concatenate(
        [encoder.parts([item for item, _ in uses[start : start + 5000]])[:, 0] for start in range(0, len(uses), 5000)]
    )
    fitted = LogisticRegression(max_iter=300).fit(vectors, [lessons.CLASSES.index(token.kind) for _, token in uses])
    return {"classes": fitted.coef_.astype(np.float16), "classes.bias": fitted.intercept_.astype(np.float16)}
