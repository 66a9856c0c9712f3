"""Metrics that ask how far off the answer is. An unanswered item is the worst error possible."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .counts import Counts, dot, mean_of_defined, ratio, total

if TYPE_CHECKING:
    from .counts import Floats


def _error_by_class(counts: Counts, power: int) -> Floats:
    errors = counts.distances**power
    worst: Floats = errors[:, list(counts.ends)].max(axis=-1)
    return dot(counts.cells, errors) + counts.unanswered * worst


def mean_error(power: int, counts: Counts) -> Floats:
    """Mean of |s - g| ** power over the items."""
    return ratio(total(_error_by_class(counts, power)), counts.items)


def macro_error(power: int, counts: Counts) -> Floats:
    """Mean of |s - g| ** power within each of the gold's classes, then over those classes."""
    return mean_of_defined(ratio(_error_by_class(counts, power), counts.gold))
