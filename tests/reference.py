"""CEM item by item, straight from its definition. It shares no code with the package.

Labels are anything that can be ordered, and a prediction of None is an unanswered item.
"""

from functools import cache
from math import fsum, log2, nan


def ordinal_mass(gold, s, g, tie_weight=0.5):
    """The share of gold items between the system's class s and the gold class g."""
    on_the_way = sum(s < x <= g or g <= x < s for x in gold)
    return (tie_weight * sum(x == s for x in gold) + on_the_way) / len(gold)


def _normalised(prox, gold, predicted):
    prox = cache(prox)
    earned = fsum(prox(s, g) for g, s in zip(gold, predicted, strict=True) if s is not None)
    best = fsum(prox(g, g) for g in gold)
    return earned / best if best else nan


def cem(gold, predicted, tie_weight=0.5):
    return _normalised(lambda s, g: -log2(ordinal_mass(gold, s, g, tie_weight)), gold, predicted)


def cem_flat(gold, predicted, tie_weight=0.5):
    return _normalised(lambda s, g: 1 - ordinal_mass(gold, s, g, tie_weight), gold, predicted)


def cem_nom(gold, predicted):
    def prox(s, g):
        return -log2(sum(x == g for x in gold) / len(gold)) if s == g else 0

    return _normalised(prox, gold, predicted)


def cem_int(gold, predicted):
    def prox(s, g):
        return -log2(sum(abs(g - x) <= abs(g - s) for x in gold) / len(gold))

    return _normalised(prox, gold, predicted)
