"""The one pass over the items: how often each (topic, gold, predicted) triple of values occurs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .columns import CHUNK, Column, read_column, to_array, warn_if_misaligned

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .counts import Floats, Integers


class Tally(NamedTuple):
    """One row for each triple that occurs. Nothing is known of the scale yet."""

    gold: Column
    predicted: Column
    topics: Column | None
    weights: NDArray[Any]
    # False if any single item had a fractional weight, even where such weights sum to a whole.
    whole: bool = True
    # The items' own columns, while they are at hand, so that an error can name a position.
    items: dict[str, Column] | None = None


def tally_items(gold: Any, predicted: Any, topics: Any = None, sample_weight: Any = None) -> Tally:
    columns = {
        "gold": read_column(gold, "gold labels"),
        "predicted": read_column(predicted, "predictions"),
    }
    if topics is not None:
        columns["topics"] = read_column(topics, "topics")
    weights = None if sample_weight is None else _read_weights(sample_weight)
    size = len(columns["gold"].codes)
    others = {
        "predictions": columns["predicted"].codes,
        "topics": columns["topics"].codes if topics is not None else None,
        "sample weights": weights,
    }
    for name, other in others.items():
        if other is not None and len(other) != size:
            raise ValueError(
                f"There are {size:,} gold labels and {len(other):,} {name}. "
                "Each item needs one of each."
            )
    warn_if_misaligned(gold, predicted)
    codes, sums = _count(list(columns.values()), weights)
    rows = {
        name: Column(column.values, found, 0, column.order)
        for (name, column), found in zip(columns.items(), codes, strict=True)
    }
    whole = weights is None or bool((weights == np.floor(weights)).all())
    return Tally(rows["gold"], rows["predicted"], rows.get("topics"), sums, whole, columns)


def _read_weights(sample_weight: Any) -> Floats:
    try:
        weights = to_array(sample_weight).astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight must hold a number for each item: {error}.") from None
    if weights.ndim != 1:
        raise ValueError(f"sample_weight must hold one number for each item, not {weights.shape}.")
    bad = np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))
    if len(bad):
        raise ValueError(
            f"sample_weight is {weights[bad[0]]} at position {bad[0]}. A weight is a repeat "
            "count: finite, and at least 0."
        )
    return weights


def _count(
    columns: list[Column], weights: Floats | None
) -> tuple[tuple[Integers, ...], NDArray[Any]]:
    """The codes of each combination that occurs, and its summed weight."""
    shape = [max(1, len(column.values)) for column in columns]
    cells = int(np.prod(shape, dtype=object))
    size = len(columns[0].codes)
    if cells >= 1 << 62:
        raise ValueError("Nearly every item has labels and a topic of its own. Check the columns.")
    if cells > max(CHUNK, 2 * size):
        keys = _cell_numbers(columns, slice(None), np.empty(size, np.intp))
        found, inverse = np.unique(keys, return_inverse=True)
        sums = np.bincount(inverse, weights)
        return np.unravel_index(found[sums > 0], shape), sums[sums > 0]
    step = max(CHUNK, 4 * cells)
    buffer = np.empty(min(step, size), np.intp)
    sums = np.zeros(cells, np.intp if weights is None else float)
    for start in range(0, size, step):
        part = slice(start, start + step)
        keys = _cell_numbers(columns, part, buffer[: min(step, size - start)])
        sums += np.bincount(keys, None if weights is None else weights[part], cells)
    found = np.flatnonzero(sums)
    return np.unravel_index(found, shape), sums[found]


def _cell_numbers(columns: list[Column], part: slice, out: Integers) -> Integers:
    source, offset = columns[0].codes[part], columns[0].offset
    for column in columns[1:]:
        np.multiply(source, len(column.values), out=out, dtype=np.intp, casting="unsafe")
        np.add(out, column.codes[part], out=out, dtype=np.intp, casting="unsafe")
        source, offset = out, offset * len(column.values) + column.offset
    if offset:
        out -= offset
    return out
