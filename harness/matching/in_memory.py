"""Frames and arrays as Arrow tables, so that they are matched exactly as files are."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cem_ord.columns import read_column
from cem_ord.scale import plain_value

from ..errors import InputError
from .sources import Source


def as_table(source: Source, topics: Any = None) -> tuple[Any, dict[str, list[Any]]]:
    """The table, and the categories of each of its columns that is ordered."""
    import narwhals as nw
    import pyarrow as pa

    data = source.data
    if hasattr(data, "with_format") and hasattr(data, "column_names"):  # a datasets.Dataset
        data = data.with_format("arrow")[:]
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, nw.DataFrame):
        native = frame.to_native()
        if any(getattr(getattr(native, "index", None), "names", ())):  # pandas, indexed by id
            native = native.reset_index()
        names = frame.columns if native is frame.to_native() else native.columns
        data = {name: native[name] for name in names}
    elif not isinstance(data, Mapping):
        data = {"label": data}
    columns, orders = {}, {}
    for name, values in ({**data} if topics is None else {**data, "topic": topics}).items():
        try:
            column = read_column(values, "labels" if name == "label" else f"values of {name!r}")
        except ValueError as error:
            if name in ("label", "topic"):
                raise InputError(f"{source.title}: {error}") from None
            # Lists, such as tokens or logits, hinder nobody unless they are to be scored.
            column = read_column(["(a list)"] * len(values), str(name))
        texts = ["" if value is None else str(value) for value in map(plain_value, column.values)]
        columns[str(name)] = pa.array(texts, pa.string()).take(
            column.codes.astype(int) - column.offset
        )
        if column.order:
            orders[str(name)] = column.order
    if len({len(column) for column in columns.values()}) != 1:
        sizes = ", ".join(f"{name} {len(column):,}" for name, column in columns.items())
        raise InputError(f"{source.title} needs columns of one length, but has: {sizes or 'none'}.")
    return pa.table(columns), orders
