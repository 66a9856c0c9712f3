"""Choose a scikit-learn model's setting by CEM."""

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, train_test_split

import cem_ord

LABELS = ["slow", "moderate", "fast", "very fast"]

features, progression = load_diabetes(return_X_y=True)
gold = np.array(LABELS)[np.digitize(progression, [100, 180, 260])]
train, test, train_gold, test_gold = train_test_split(features, gold, random_state=0)

search = GridSearchCV(
    LogisticRegression(max_iter=1000),
    {"C": [0.1, 1, 10, 100]},
    scoring=make_scorer(cem_ord.cem_ord_score, labels=LABELS),
    # Otherwise scikit-learn turns a refused input into a score of NaN.
    error_score="raise",
).fit(train, train_gold)

confusion = cem_ord.Confusion.from_labels(test_gold, search.predict(test), labels=LABELS)
print(f"{search.best_params_}: CEM {confusion.score():.3f}, chance {confusion.chance():.3f}")
