"""A linear model on the tf-idf weights of word and character n-grams."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer

from .linear_head import fit_and_answer
from .settings import Settings
from .splits import Answers, Splits


def answer(splits: Splits, settings: Settings) -> Answers:
    options = {"max_features": 20_000, "sublinear_tf": True, "dtype": np.float32}
    features = make_pipeline(
        make_union(
            # The default pattern would drop "I", "5" and "!".
            TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", **options),
            TfidfVectorizer(ngram_range=(2, 5), analyzer="char_wb", **options),
        ),
        Normalizer(),
    )
    train = features.fit_transform(splits.train.inputs)
    validation = features.transform(splits.validation.inputs)
    test = features.transform(splits.test.inputs)
    return fit_and_answer(train, validation, test, splits, settings)
