"""Frames and arrays as Arrow tables, so that they are matched exactly as files are."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cem_ord.columns import read_column, warn_if_misaligned
from cem_ord.scale import plain_value

from ..errors import InputError
from ..readers.headers import role_of
from ..readers.typed import InMemory
from .sources import Source


def as_table(
    source: Source, topics: Any = None, *, needs_ids: bool = True
) -> tuple[InMemory, dict[str, list[Any]]]:
    """The table, and the categories of each of its columns that is ordered."""
    import pyarrow as pa

    given = _columns_of(source.data, needs_ids)
    if topics is not None:
        warn_if_misaligned(source.data, topics, "topics")
        given["topic"] = topics
    columns, orders, numeric, class_names = {}, {}, set(), {}
    for name, values in given.items():
        try:
            column = read_column(values, "labels" if name == "label" else f"values of {name!r}")
        except (TypeError, ValueError) as error:
            if name in ("label", "topic") or not hasattr(values, "__len__"):
                raise InputError(f"{source.title}: {error}") from None
            # Lists, such as tokens or logits, hinder nobody unless they are to be scored.
            column = read_column(["(a list)"] * len(values), name)
        plain = [plain_value(value) for value in column.values]
        texts = pa.array(["" if value is None else str(value) for value in plain], pa.string())
        columns[name] = texts.take(column.codes.astype(int) - column.offset)
        if not any(isinstance(value, str) for value in plain):
            numeric.add(name)
        if column.names:
            class_names[name] = column.names
        if column.order:
            orders[name] = column.order
    if len({len(column) for column in columns.values()}) != 1:
        sizes = ", ".join(f"{name} {len(column):,}" for name, column in columns.items())
        raise InputError(f"{source.title} needs columns of one length, but has: {sizes or 'none'}.")
    return InMemory(pa.table(columns), numeric, class_names), orders


def _columns_of(data: Any, needs_ids: bool) -> dict[str, Any]:
    import narwhals as nw

    if hasattr(data, "features") and hasattr(data, "column_names"):  # a datasets.Dataset
        if getattr(data, "format", {}).get("type") in ("arrow", "pandas", "polars"):
            data = data.with_format(None)  # these lose a ClassLabel's names
        return {name: data[name] for name in data.column_names}
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, nw.DataFrame):
        native = frame.to_native()
        data = _named_levels(native) | {name: native[name] for name in frame.columns}
    elif not isinstance(data, Mapping):
        levels = _named_levels(data)
        has_ids = any(role_of(str(name)) == "id" for name in levels)
        data = (levels if has_ids and needs_ids else {}) | {"label": data}
    return {str(name): values for name, values in data.items()}


def _named_levels(data: Any) -> dict[Any, Any]:
    """Of a pandas index, which may hold the ids."""
    index: Any = getattr(data, "index", None)
    return {name: index.get_level_values(name) for name in getattr(index, "names", ()) if name}
