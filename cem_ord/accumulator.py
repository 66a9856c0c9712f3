"""Counts that grow batch by batch, before the scale need be known."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import repeat
from typing import Any

import numpy as np

from .class_ids import with_class_names
from .columns import Column, is_tensor, object_array, read_column, to_array
from .placement import as_scale, check_batch, declared_scale, rounded, without_ignored
from .scale import Scale, as_label, check_class_count, plain_value
from .tally import Tally, tally_items

# A regressor's outputs cannot be merged until the scale is known; this bounds their memory.
MAX_PENDING_OUTPUTS = 100_000
_SMALL_BATCH = 512
_BUFFERED_ITEMS = 1 << 14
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
        # Items of such batches whose labels each fit a byte: counting many at once is quicker.
        self._gold_bytes, self._predicted_bytes = bytearray(), bytearray()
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
        try:
            gold_bytes, predicted_bytes = bytes(gold), bytes(predicted)
        except (TypeError, ValueError):
            self._weights.update(zip(gold, predicted, repeat(None)))
        else:
            self._gold_bytes += gold_bytes
            self._predicted_bytes += predicted_bytes
            if len(self._gold_bytes) >= _BUFFERED_ITEMS:
                self._count_bytes()
        self.items += len(gold)
        return True

    def _count_bytes(self) -> None:
        gold, predicted = np.array([self._gold_bytes, self._predicted_bytes], np.intp)
        sums = np.bincount(256 * gold + predicted)
        for cell in np.flatnonzero(sums).tolist():
            self._weights[*divmod(cell, 256), None] += int(sums[cell])
        self._gold_bytes, self._predicted_bytes = bytearray(), bytearray()

    def _add_checked(self, tally: Tally) -> None:
        assert tally.items is not None
        size = len(tally.items["gold"].codes)
        tally = with_class_names(without_ignored(tally, self._ignore_index), self.scale)
        if not len(tally.weights):
            return
        order = None if self.scale else declared_scale(tally, None)
        self._check_like_earlier(tally.topics is not None, order)
        check_batch(tally, self.scale or order or self._order, self._round)
        if self._round and self.scale:
            tally = rounded(tally, self.scale)
        gold, predicted = _by_row(tally.gold, as_label), _by_row(tally.predicted, as_label)
        topics = _by_row(tally.topics, plain_value) if tally.topics else [None] * len(gold)
        if not self.scale:
            self._check_bounded(gold, predicted)
        for *key, weight in zip(gold, predicted, topics, tally.weights.tolist(), strict=True):
            self._weights[tuple(key)] += weight
        self._gold_seen.update(gold)
        self._predicted_seen.update(predicted)
        self._whole &= tally.whole
        self._by_topic, self._order = tally.topics is not None, self._order or order
        self.items += size

    def _check_bounded(self, gold: list[Any], predicted: list[Any]) -> None:
        check_class_count(len(self._gold_seen.union(gold)), "The gold holds")
        outputs = len(self._predicted_seen) + len({*predicted} - self._predicted_seen)
        if outputs > MAX_PENDING_OUTPUTS:
            raise ValueError(
                f"The predictions take over {MAX_PENDING_OUTPUTS:,} different values. For a "
                "regressor's output, give labels=[...] and round=True before the first batch."
            )

    def _check_like_earlier(self, by_topic: bool | None, order: Scale | None) -> None:
        if None not in (self._by_topic, by_topic) and self._by_topic != by_topic:
            raise ValueError("Some batches have topics and some do not. Give them to all or none.")
        if order and self._order and order != self._order:
            raise ValueError(
                f"This batch is ordered {order}, but an earlier one {self._order}. "
                "Give labels=[...] when you load the metric."
            )

    def tally(self) -> Tally:
        self._count_bytes()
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

    def state(self) -> list[Any]:
        """The counts as plain data that JSON can carry, for another accumulator to `absorb`."""
        self._count_bytes()
        order = self._order.labels if self._order else None
        return [[*self._weights.items()], self._whole, self._by_topic, order]

    def absorb(self, state: list[Any]) -> None:
        rows, whole, by_topic, labels = state
        order = as_scale(labels)
        self._check_like_earlier(by_topic, order)
        self._weights.update({tuple(key): weight for key, weight in rows})
        self._whole &= whole
        self._order = self._order or order
        self._by_topic = self._by_topic if by_topic is None else by_topic


def _by_row(column: Column, convert: Callable[[Any], Any]) -> list[Any]:
    used, rows = np.unique(column.codes, return_inverse=True)
    return list(object_array(map(convert, column.values[used]))[rows])


def _short_list(batch: Any) -> list[Any] | None:
    """A small batch as plain Python values; None for anything that needs a closer look."""
    if type(batch) is list:
        plain = len(batch) <= _SMALL_BATCH and _PLAIN_TYPES.issuperset(map(type, batch))
        return batch if plain else None
    if type(batch) is not np.ndarray:
        return _short_list(to_array(batch)) if is_tensor(batch) else None
    if batch.ndim != 1 or len(batch) > _SMALL_BATCH or batch.dtype.kind not in "iufbU":
        return None
    values: list[Any] = batch.tolist()
    # Single precision widens 0.1 to another number, which only the checked path puts right.
    narrow = batch.dtype.kind == "f" and batch.itemsize < 8
    return None if narrow and not all((2 * value).is_integer() for value in values) else values
