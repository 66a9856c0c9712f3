"""The rows of one file or one Hub split, before their labels are checked."""

from __future__ import annotations

from typing import NamedTuple

import pyarrow as pa


class Part(NamedTuple):
    source: str
    # `line`, `label`, and whichever of `id`, `topic` and `text` there are, the last four as text.
    rows: pa.Table
    # What `line` counts.
    unit: str = "line"

    def place(self, row: int) -> str:
        return f"{self.source}, {self.unit} {self.rows['line'][row].as_py():,}"


def with_column(table: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    others = [column for column in table.column_names if column != name]
    return table.select(others).append_column(name, values)
