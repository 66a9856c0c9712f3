"""Columns of a `datasets.ClassLabel`, whose ids are often in alphabetical order, not ordinal."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from .columns import Column, object_array
from .notices import warn
from .scale import Scale, as_label
from .tally import Tally


def with_class_names(tally: Tally, scale: Scale | None) -> Tally:
    """The tally with ids replaced by their names, where the scale is written in those names."""
    names = tally.gold.names or tally.predicted.names
    if not names:
        return tally
    if scale is None:
        raise ValueError(
            f"These are the ids of a ClassLabel ({_listed(names)}), whose order need not be the "
            "ordinal one. Pass labels=[...] with its names, or its ids, from lowest to highest."
        )
    if _is_in_names(scale, names):
        return tally._replace(
            gold=_named(tally.gold, names), predicted=_named(tally.predicted, names)
        )
    if (tally.predicted.names or names) != names:
        raise ValueError(
            f"The gold's ClassLabel ({_listed(names)}) and that of the predictions differ, so "
            "their ids cannot be compared. Pass the names in labels."
        )
    return tally


def _is_in_names(scale: Scale, names: list[str]) -> bool:
    return all(name in scale for name in names) or set(scale) <= set(map(as_label, names))


def warn_if_ids_could_be_names(tally: Tally, scale: Scale | None) -> None:
    """For all the items at once: a single batch would often be in doubt by chance."""
    names, answers = tally.gold.names, tally.predicted
    if names and not answers.names and scale and _is_in_names(scale, names):
        given = answers.values[np.unique(answers.codes)]
        if not any(isinstance(value, str) for value in given) and could_be_names(given, names):
            warn(f"The predictions {read_as_ids(names)}")


def could_be_names(ids: Iterable[Any], names: list[str]) -> bool:
    """Whether every id is also a name, as 1 to 4 are beside the names 1 to 5."""
    name_of: dict[Any, Any] = dict(enumerate(map(as_label, names)))
    numbers = [*map(as_label, ids)]
    fit_both = {*numbers} <= {*name_of} & {*name_of.values()}
    return fit_both and any(name_of[number] != number for number in numbers)


def read_as_ids(names: list[str]) -> str:
    return (
        f"are read as ids of the gold's ClassLabel ({_listed(names)}), but could be its names. "
        "To leave no doubt, pass the names as text."
    )


def _listed(names: list[str]) -> str:
    return ", ".join(f"{code}: {name}" for code, name in enumerate(names[:12]))


def _named(column: Column, names: list[str]) -> Column:
    name_of: dict[object, str] = dict(enumerate(column.names or names))

    def name(value: object) -> object:
        if isinstance(value, str) or as_label(value) is None:
            return value
        # In words, or the number could pass for a name such as "5".
        return name_of.get(as_label(value), f"id {value}")

    return column._replace(values=object_array(map(name, column.values)), names=None)
