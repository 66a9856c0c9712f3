"""Tally a data frame inside its own engine, so that only counts come back."""

from __future__ import annotations

from typing import Any

from .columns import read_column
from .tally import Tally


def tally_frame(frame: Any, gold: str, predicted: str, topic: str | None) -> Tally:
    import narwhals as nw

    lazy = nw.from_native(frame).lazy()
    schema = lazy.collect_schema()
    # Renamed, because engines trip over names such as "a.b", or one column used twice.
    names = {"gold": gold, "predicted": predicted} | ({} if topic is None else {"topic": topic})
    for name in names.values():
        if name not in schema:
            raise ValueError(
                f"The frame has no column {name!r}. It has: {', '.join(map(str, schema))}."
            )
        if schema[name].is_nested():
            raise ValueError(
                f"The column {name!r} holds {schema[name]}, but there must be one value for each "
                "item. For logits or probabilities take the argmax."
            )
    rows = (
        lazy.select(*(nw.col(name).alias(role) for role, name in names.items()))
        .group_by(*names, drop_null_keys=False)
        .agg(nw.len().alias("items"))
        .collect()
        .filter(nw.col("items") > 0)
    )
    columns = {}
    for role, name in names.items():
        dtype = schema[name]
        order = list(dtype.categories) if isinstance(dtype, nw.Enum) else None
        columns[role] = read_column(rows[role].to_native(), role)._replace(order=order)
        column = columns[role]
        columns[role] = column._replace(codes=column.codes.astype(int) - column.offset, offset=0)
    weights = rows["items"].to_numpy().astype(int)
    return Tally(columns["gold"], columns["predicted"], columns.get("topic"), weights)
