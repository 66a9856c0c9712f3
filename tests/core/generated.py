"""Seeded inputs that several test files share."""

import numpy as np

GOLD, PREDICTED, WORKED_CEM = [1, 1, 1, 2, 3, 3], [1, 2, 1, 2, 1, 3], 0.7700885606697202
WORDS = ["low", "medium", "high"]


def in_words(labels):
    return [WORDS[label - 1] for label in labels]


def random_task(seed):
    """Gold, answers and their scale: with gaps, often unused classes, sometimes one answer."""
    random = np.random.default_rng(seed)
    scale = np.sort(random.choice(np.arange(-4, 9), random.integers(3, 8), replace=False))
    size = random.integers(5, 80)
    used = random.choice(scale, random.integers(2, len(scale) + 1), replace=False)
    gold = np.concatenate([used, random.choice(used, size, p=random.dirichlet(np.ones(len(used))))])
    predicted = np.where(random.random(len(gold)) < 0.4, gold, random.choice(scale, len(gold)))
    if seed % 5 == 4:
        predicted[:] = random.choice(scale)
    return gold.tolist(), predicted.tolist(), scale.tolist()
