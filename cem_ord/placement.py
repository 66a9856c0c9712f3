"""Place tallied values on a scale. Every check on what a label may be is made here."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .class_ids import warn_if_ids_could_be_names, with_class_names
from .counts import check_table_size
from .notices import warn
from .scale import (
    MAX_CLASSES,
    PADDING,
    Label,
    Scale,
    as_label,
    check_class_count,
    find,
    nearest,
    numeric_scale,
    plain_value,
)
from .tally import Tally

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .counts import Integers

_NOUNS = {"gold": "gold label", "predicted": "prediction", "topics": "topic"}


class Placed(NamedTuple):
    counts: NDArray[Any]
    scale: Scale
    topics: list[Label] | None
    # The scale is merely the values that occurred, so more items may extend it.
    open_ended: bool


class _Side:
    """The values that one column of a tally really uses."""

    def __init__(self, tally: Tally, side: str) -> None:
        self.tally, self.side = tally, side
        self.column = getattr(tally, side)
        self.used = np.flatnonzero(np.bincount(self.column.codes))
        self.values = self.column.values[self.used]

    def labels(self, convert: Callable[[Any], Label | None] = as_label) -> list[Any]:
        values = self.values.tolist() if self.values.dtype.itemsize == 8 else self.values
        labels = [convert(value) for value in values]
        self.refuse(
            [label is None for label in labels],
            "is missing or not finite. Give every item a value, or leave the item out.",
        )
        return labels

    def refuse(self, bad: Any, problem: str) -> None:
        """Raise for the first item whose value is marked in `bad`."""
        if not np.any(bad):
            return
        codes, where = self.used[np.asarray(bad)], ""
        code = codes[0]
        if self.tally.items:
            own, gold = self.tally.items[self.side], self.tally.items["gold"]
            kept = np.unique(self.tally.gold.codes) + gold.offset
            marked = np.isin(own.codes, codes + own.offset) & np.isin(gold.codes, kept)
            if self.tally.item_weights is not None:
                marked &= self.tally.item_weights > 0
            position = np.argmax(marked)
            code, where = int(own.codes[position]) - own.offset, f" at position {position}"
        value = self.column.values[code]
        shown = repr(str(value)) if isinstance(value, str) else value
        raise ValueError(f"The {_NOUNS[self.side]} {shown!s}{where} {problem}")

    def on(self, scale: Scale, advice: str) -> list[Any]:
        codes = [find(scale, label) for label in self.labels()]
        self.refuse([code is None for code in codes], f"is not on the scale {scale}. {advice}")
        return codes

    def by_row(self, codes: Any) -> Integers:
        """Spread a code for each used value over the tally's rows."""
        lookup = np.zeros(len(self.column.values), np.intp)
        lookup[self.used] = codes
        return np.asarray(lookup[self.column.codes])


def as_scale(labels: Iterable[Any] | None) -> Scale | None:
    return labels if labels is None or isinstance(labels, Scale) else Scale(labels)


def without_ignored(tally: Tally, ignore_index: Any) -> Tally:
    if ignore_index is None:
        return tally
    if isinstance(ignore_index, list | tuple | set) or np.ndim(ignore_index):
        raise TypeError(f"ignore_index must be one gold value, not {ignore_index!r}.")
    gold, ignored = _Side(tally, "gold"), as_label(ignore_index)
    _check_distinct(gold)
    return tally.only(gold.by_row([as_label(value) != ignored for value in gold.values]) > 0)


def declared_scale(tally: Tally, labels: Iterable[Any] | None) -> Scale | None:
    """The scale that `labels` states, or else the order of an ordered categorical."""
    if labels is not None:
        return as_scale(labels)
    gold, predicted = as_scale(tally.gold.order), as_scale(tally.predicted.order)
    if gold and predicted:
        shared = [label for label in predicted if label in gold]
        if shared != sorted(shared, key=gold.index):
            raise ValueError(
                f"The gold is ordered {gold}, but the predictions {predicted}. "
                "Pass labels=[...] to say which order is meant."
            )
    if predicted and not gold:
        words = any(isinstance(as_label(value), str) for value in _Side(tally, "gold").values)
        if words:
            return predicted
        numbers = [label for label in predicted if not isinstance(label, str)]
        if numbers != sorted(numbers):
            raise ValueError(
                f"The predictions are ordered {predicted}, but the gold is plain numbers. "
                "Pass labels=[...] to say which order is meant."
            )
    return gold


def check_batch(tally: Tally, scale: Scale | None, round: bool) -> None:
    """Refuse at once what no later item or option could put right."""
    gold, predicted = _Side(tally, "gold"), _Side(tally, "predicted")
    _check_distinct(gold)
    if scale:
        _place_gold(gold, scale)
        _place_predictions(predicted, scale, round)
    else:
        gold.labels()
        predicted.labels()
    if tally.topics:
        _Side(tally, "topics").labels(plain_value)


def rounded(tally: Tally, scale: Scale) -> Tally:
    """The tally with each prediction replaced by its nearest class."""
    predicted = _Side(tally, "predicted")
    codes = predicted.by_row(_place_predictions(predicted, scale, round=True))
    column = tally.predicted._replace(values=np.array(scale.labels, dtype=object), codes=codes)
    return tally._replace(predicted=column, items=None)


def place(tally: Tally, labels: Iterable[Any] | None, ignore_index: Any, round: bool) -> Placed:
    labels = as_scale(labels)
    tally = without_ignored(tally, ignore_index)
    warn_if_ids_could_be_names(tally, labels)
    tally = with_class_names(tally, labels)
    if not len(tally.weights):
        raise ValueError(
            "There are no items to score: the input is empty, or every item is ignored or weighs 0."
        )
    gold, predicted = _Side(tally, "gold"), _Side(tally, "predicted")
    _check_distinct(gold)
    declared = declared_scale(tally, labels)
    scale = declared or _implied_scale(gold, predicted, round)
    size = len(scale)
    cells = gold.by_row(_place_gold(gold, scale)) * size
    cells += predicted.by_row(_place_predictions(predicted, scale, round))
    topics, shape = None, [size, size]
    if tally.topics:
        side = _Side(tally, "topics")
        topics, codes = _sorted_topics(side)
        check_table_size(len(topics), size)
        cells += side.by_row(codes) * (size * size)
        shape.insert(0, len(topics))
    counts = np.bincount(cells, tally.weights, int(np.prod(shape))).reshape(shape)
    if topics and len(topics) >= 10 and len(topics) == _item_count(tally):
        warn("Every topic has one item, so the mean over topics is accuracy. Are these ids?")
    return Placed(counts.astype(tally.weights.dtype), scale, topics, not (declared or round))


def _item_count(tally: Tally) -> float:
    return len(tally.items["gold"].codes) if tally.items else tally.weights.sum()


def _check_distinct(gold: _Side) -> None:
    # Several spellings may name one class, so only a hopeless number is refused this early.
    if len(gold.values) > 10 * MAX_CLASSES:
        check_class_count(len(gold.values), "The gold holds")


def _sorted_topics(side: _Side) -> tuple[list[Label], Any]:
    """Sorted, so that a mean over topics does not depend on the order of the items."""
    if side.values.dtype.kind in "iu":
        return side.values.tolist(), np.arange(len(side.values))
    names = side.labels(plain_value)
    topics = sort_topics(names)
    position = {topic: code for code, topic in enumerate(topics)}
    return topics, [position[name] for name in names]


def sort_topics(topics: Iterable[Label]) -> list[Label]:
    return sorted(set(topics), key=lambda topic: (isinstance(topic, str), topic))


def _place_gold(gold: _Side, scale: Scale) -> list[int]:
    if PADDING not in scale:
        _refuse_padding(gold, gold.labels())
    return gold.on(scale, "Correct it, or add its class to labels.")


def _refuse_padding(gold: _Side, labels: list[Label]) -> None:
    gold.refuse(
        [label == PADDING for label in labels],
        f"is the usual padding id. Pass ignore_index={PADDING} to leave such items out, or list "
        f"{PADDING} in labels if it is a class.",
    )


def _place_predictions(predicted: _Side, scale: Scale, round: bool) -> Any:
    if not round:
        return predicted.on(
            scale,
            "Check that the predictions use the gold's labels, or pass round=True for a "
            "regressor's output.",
        )
    nearest(scale, np.empty(0))  # a scale of words is the fault to name first
    outputs = _outputs(predicted)
    precise = outputs.astype(float)
    if outputs.dtype in (np.float16, np.float32):
        # 0.15 in single precision is still a tie between 0.1 and 0.2.
        step = np.abs(np.spacing(outputs))
        close = nearest(scale, precise - step) != nearest(scale, precise + step)
        precise[close] = [plain_value(output) for output in outputs[close]]
    return nearest(scale, precise)


def _outputs(predicted: _Side) -> NDArray[Any]:
    """A regressor's distinct outputs, checked without a loop where they are many."""
    outputs: NDArray[Any] = predicted.values
    if outputs.dtype.kind == "O":
        labels = predicted.labels()
        predicted.refuse([isinstance(label, str) for label in labels], "is no number to round.")
        return np.array(labels, dtype=float)
    predicted.refuse(~np.isfinite(outputs), "is missing or not finite, so it cannot be rounded.")
    return outputs


def _implied_scale(gold: _Side, predicted: _Side, round: bool) -> Scale:
    classes = gold.labels()
    gold.refuse(
        [isinstance(label, str) for label in classes],
        "is a word, and words have no order of their own. Pass labels=[...] with the classes "
        "from lowest to highest.",
    )
    _refuse_padding(gold, classes)
    known = set(classes)
    check_class_count(len(known), "The gold holds")
    if len(known) >= 20 and len(known) > _item_count(gold.tally) / 2:
        warn(
            f"The gold holds {len(known):,} different values, with hardly an item in each. Check "
            "that it is the first argument, and that it holds classes, not ids or continuous "
            "scores; if so, pass labels=[...] to declare the scale."
        )
    low, high = min(known), max(known)
    if round:
        scale, outputs = numeric_scale(known), _outputs(predicted)
        # A regressor may overshoot. Class ids do not, and nor do all of its outputs at once.
        if not (outputs % 1).any() or outputs.max() < low or outputs.min() > high:
            _warn_if_outside(map(plain_value, outputs), low, high)
        return scale
    answers = predicted.labels()
    predicted.refuse(
        [isinstance(answer, str) for answer in answers],
        "is a word, but the gold is numbers. Give both in the same labels.",
    )
    predicted.refuse(
        [isinstance(answer, float) and answer not in known for answer in answers],
        "is fractional and no gold value. Pass round=True to take a regressor's output to the "
        "nearest class, or list it in labels if it is a class.",
    )
    scale = numeric_scale([*known, *answers])
    _warn_if_outside(answers, low, high)
    return scale


def _warn_if_outside(answers: Iterable[Any], low: float, high: float) -> None:
    outside = sorted({answer for answer in answers if not low <= answer <= high})
    if outside:
        warn(
            f"Some predictions ({', '.join(map(str, outside[:5]))}) fall outside the gold's "
            f"range, {low} to {high}. Check that both count from the same number; if they do, "
            "pass labels=[...] to declare the scale."
        )
