"""The answer that maximises expected CEM."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .closeness import proximity
from .columns import to_array

if TYPE_CHECKING:
    from .counts import Floats, Integers

# Wide enough for probabilities in bfloat16 or rounded to two decimals, and too narrow for logits.
_SUM_TOLERANCE = 0.03


def decide(probabilities: Any, gold_counts: Any, *, tie_weight: float = 0.5) -> Integers:
    """The position on the scale that earns the most CEM on average, for each item.

    answer = argmax over s of the sum over g of p(g) prox(s, g), ties to the lower class

    The sum leaves out classes with no gold items, though such a class can be the answer. An item
    with all its probability on them gets its most probable class.

    Args:
        probabilities: Class probabilities `(..., K)`, lowest class first; not logits.
        gold_counts: The items in each class of the training or validation gold, never the test's.
        tie_weight: As in `cem_ord_score`.

    >>> decide([[0.3, 0.5, 0.2], [0.1, 0.8, 0.1]], gold_counts=[10, 60, 30]).tolist()
    [0, 1]
    """
    prox = proximity(gold_counts, tie_weight=tie_weight)
    chances = _checked(probabilities, len(prox))
    expected = chances @ np.nan_to_num(prox)
    best = expected.max(axis=-1, keepdims=True)
    # Rounding in the product must not be what breaks a tie.
    answers = (expected >= best * (1 - 1e-12)).argmax(axis=-1)
    return np.asarray(np.where(best[..., 0] > 0, answers, chances.argmax(axis=-1)))


def _checked(probabilities: Any, classes: int) -> Floats:
    chances = to_array(probabilities).astype(float, copy=False)
    if chances.shape[-1:] != (classes,):
        raise ValueError(
            f"The probabilities have the shape {chances.shape}, and gold_counts has {classes} "
            "classes. Each item needs one probability for each class, lowest first."
        )
    rows = chances.reshape(-1, classes)
    good = (rows >= 0).all(axis=-1) & (np.abs(rows.sum(axis=-1) - 1) <= _SUM_TOLERANCE)
    if not good.all():
        row = int(good.argmin())
        raise ValueError(
            f"Row {row} of the probabilities is {np.array2string(rows[row], precision=3)}, but "
            "probabilities are at least 0 and sum to 1. If these are logits, apply softmax first."
        )
    return chances
