"""Counts that grow batch by batch, before the scale need be known."""

from __future__ import annotations

import json
from collections import Counter
from itertools import repeat
from typing import Any

import numpy as np

from .columns import is_tensor, read_column
from .placement import as_scale, check_batch, declared_scale, rounded, without_ignored
from .scale import Scale, as_label, plain_value
from .tally import Tally, tally_items

# A regressor's outputs cannot be merged until the scale is known; this bounds their memory.
MAX_PENDING_OUTPUTS = 100_000
_SMALL_BATCH = 512
_PLAIN_TYPES = frozenset({int, float, str, bool})


class Accumulator:
    """How often each (gold, predicted, topic) was seen. A refused batch changes nothing."""

    def __init__(self, labels: Any = None, ignore_index: Any = None, round: bool = False) -> None:
        self.scale = as_scale(labels)
        self._ignore_index, self._round = ignore_index, round
        self._weights: Counter[tuple[Any, ...]] = Counter()
        # Values that passed the checks: a small batch that holds no others needs none.
        self._gold_seen: set[Any] = set()
        self._predicted_seen: set[Any] = set()
        self._whole = True
        self._by_topic: bool | None = None
        self._order: Scale | None = None
        self.items = 0

    def add(self, gold: Any, predicted: Any, topics: Any = None, weights: Any = None) -> None:
        plain = topics is None and weights is None and self._by_topic is False
        if not (plain and self._add_familiar(gold, predicted)):
            self._add_checked(tally_items(gold, predicted, topics, weights))

    def _add_familiar(self, gold: Any, predicted: Any) -> bool:
        gold, predicted = _short_list(gold), _short_list(predicted)
        if gold is None or predicted is None or len(gold) != len(predicted):
            return False
        if not (self._gold_seen.issuperset(gold) and self._predicted_seen.issuperset(predicted)):
            return False
        self._weights.update(zip(gold, predicted, repeat(None)))
        self.items += len(gold)
        return True

    def _add_checked(self, tally: Tally) -> None:
        assert tally.items is not None
        size = len(tally.items["gold"].codes)
        tally = without_ignored(tally, self._ignore_index)
        if not len(tally.weights):
            return
        order = None if self.scale else declared_scale(tally, None)
        self._check_like_earlier(tally.topics is not None, order)
        check_batch(tally, self.scale, self._round)
        if self._round and self.scale:
            tally = rounded(tally, self.scale)
        gold, predicted, topics = (
            np.array([*map(convert, column.values[used])], dtype=object)[rows].tolist()
            if column
            else [None] * len(tally.weights)
            for column, convert in zip(tally[:3], (as_label, as_label, plain_value), strict=True)
            for used, rows in [np.unique(column.codes if column else 0, return_inverse=True)]
        )
        if len(self._predicted_seen) + len({*predicted} - self._predicted_seen) > (
            MAX_PENDING_OUTPUTS
        ):
            raise ValueError(
                f"The predictions take over {MAX_PENDING_OUTPUTS:,} different values. For a "
                "regressor's output, give labels=[...] and round=True when you load the metric."
            )
        for *key, weight in zip(gold, predicted, topics, tally.weights.tolist(), strict=True):
            self._weights[tuple(key)] += weight
        self._gold_seen.update(gold)
        self._predicted_seen.update(predicted)
        self._whole &= tally.whole
        self._by_topic, self._order = tally.topics is not None, self._order or order
        self.items += size

    def _check_like_earlier(self, by_topic: bool | None, order: Scale | None) -> None:
        if None not in (self._by_topic, by_topic) and self._by_topic != by_topic:
            raise ValueError("Some batches have topics and some do not. Give them to all or none.")
        if order and self._order and order != self._order:
            raise ValueError(
                f"This batch is ordered {order}, but an earlier one {self._order}. "
                "Give labels=[...] when you load the metric."
            )

    def tally(self) -> Tally:
        gold, predicted, topics = (
            read_column([key[side] for key in self._weights], "batches") for side in range(3)
        )
        return Tally(
            gold._replace(order=list(self._order) if self._order else None),
            predicted,
            topics if self._by_topic else None,
            np.array(list(self._weights.values())),
            self._whole,
        )

    def dumps(self) -> str:
        """The counts as text, for another process to `absorb`."""
        order = self._order and self._order.labels
        return json.dumps([[*self._weights.items()], self._whole, self._by_topic, order])

    def absorb(self, text: str) -> None:
        rows, whole, by_topic, labels = json.loads(text)
        order = as_scale(labels)
        self._check_like_earlier(by_topic, order)
        self._weights.update({tuple(key): weight for key, weight in rows})
        self._whole &= whole
        self._order = self._order or order
        self._by_topic = self._by_topic if by_topic is None else by_topic


def _short_list(batch: Any) -> list[Any] | None:
    """A small batch as plain Python values; None for anything that needs a closer look."""
    if type(batch) is list:
        plain = len(batch) <= _SMALL_BATCH and _PLAIN_TYPES.issuperset(map(type, batch))
        return batch if plain else None
    numbers = (type(batch) is np.ndarray and batch.dtype.kind in "iufbU") or is_tensor(batch)
    return batch.tolist() if numbers and batch.ndim == 1 and len(batch) <= _SMALL_BATCH else None
