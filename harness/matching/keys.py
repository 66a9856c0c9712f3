"""Rows stored with the key that they are matched by."""

from __future__ import annotations

from functools import cached_property

from ..readers import Rows
from ..readers.workspace import reading


class Keyed:
    """`by_name` and `by_line` are SQL for (key, place, topic, label), without the blank rows.

    `place` is the row's index in its source. The key of an item without an id is null.
    """

    def __init__(self, rows: Rows, roles: tuple[str, ...], label: str, topics: bool) -> None:
        self.rows = rows
        # A 128-bit digest, because ids as text would not fit in memory, and DuckDB's own hash gives
        # one value to about a seventh of a million zero-padded ids.
        key = f"md5_number(concat({', chr(9), '.join(roles)}))" if roles else "0::UHUGEINT"
        if "id" in roles:
            key = f"CASE WHEN id <> '' THEN {key} END"
        self._topic = "topic" if topics else "''"
        with reading(rows.name):
            self._tables = [
                rows.workspace.store(
                    f"SELECT {key} AS key, CASE WHEN NOT blank THEN {label} END AS label"
                    f"{', topic' if topics else ''} FROM ({rows.query})"
                )
            ]
        self.by_name = (
            f"(SELECT key, rowid AS place, {self._topic} AS topic, label FROM {self._tables[0]} "
            "WHERE label IS NOT NULL)"
        )

    @cached_property
    def by_line(self) -> str:
        """Keyed by position; `name` is the other key."""
        self._tables.append(self.rows.workspace.store(f"FROM {self.by_name}"))
        return f"(SELECT rowid AS key, key AS name, place, topic, label FROM {self._tables[-1]})"

    @property
    def length(self) -> int:
        """The number of rows, blank ones too."""
        return int(self.rows.workspace.one(f"SELECT count(*) FROM {self._tables[0]}")[0])

    def gaps(self) -> list[int]:
        """The positions of the items that follow a blank row, other than the first."""
        steps = f"SELECT key, place - lag(place) OVER (ORDER BY key) AS step FROM {self.by_line}"
        found = self.rows.workspace.all(f"SELECT key FROM ({steps}) WHERE step > 1 ORDER BY key")
        return [position for (position,) in found]

    def drop(self) -> None:
        for table in self._tables:
            self.rows.workspace.drop(table)
