"""A source's rows by role, as SQL, with the means to point at one of them in a message."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError, quoted
from .layout import Layout
from .roles import Purpose, Roles, find_roles
from .sheets import Sheet, open_sheet
from .workspace import Workspace, reading

# Joins a label to cells that should not follow it. No label holds one, so such a row is unusable.
OVERFLOW = "\t"
# "1,250" may have a thousands separator, so it is left as it is, and refused.
_DECIMAL_COMMA = r"^([+-]?0),(\d+)$|^([+-]?\d*),(\d{1,2}|\d{4,})$"


@dataclass(frozen=True)
class Rows:
    workspace: Workspace
    name: str
    sheet: Sheet
    roles: Roles

    def has(self, role: str) -> bool:
        return role in self.roles.columns

    @property
    def class_names(self) -> list[str]:
        """Those that the labels are ids of, if any."""
        return self.sheet.class_names.get(self.roles.columns.get("label", -1), [])

    def with_column(self, role: str, index: int, name: str | None = None) -> Rows:
        roles = replace(self.roles, columns=self.roles.columns | {role: index})
        return replace(self, name=name or self.name, roles=roles)

    @property
    def query(self) -> str:
        """Every row in order, blank ones too: `blank`, and a column for each role."""
        columns, sheet = self.roles.columns, self.sheet
        cells = {role: sheet.cell(index) for role, index in columns.items()}
        if self.roles.open_ended:
            cells["text"] = sheet.rest(columns["text"])
        rest = "''" if self.roles.open_ended else sheet.rest(self.roles.width)
        named = ", ".join(f"{cell} AS {role}" for role, cell in cells.items())
        query = f"SELECT {sheet.blank()} AS blank, {named}, {rest} AS rest FROM {sheet.relation}"
        if "label" not in columns:
            return f"SELECT * EXCLUDE rest FROM ({query})"
        label = (
            f"CASE WHEN rest <> '' THEN label || '{OVERFLOW}' || rest WHEN contains(label, ',') "
            rf"THEN regexp_replace(label, '{_DECIMAL_COMMA}', '\1\3.\2\4') ELSE label END"
        )
        return f"SELECT * EXCLUDE rest REPLACE ({label} AS label) FROM ({query})"

    def row(self, index: int) -> dict[str, str]:
        """The cells of one row, counted from 0."""
        _, *cells = self.workspace.one(f"{self.query} LIMIT 1 OFFSET {index}")
        return dict(zip(self.roles.columns, cells, strict=True))

    def line(self, index: int) -> str:
        return f"{self.sheet.unit} {index + 1:,}"

    def item(self, index: int) -> str:
        """A row's id and topic, in words."""
        cells = self.row(index)
        named = [f"{role} {quoted(cells[role])}" for role in ("id", "topic") if role in cells]
        return " in ".join(named) or self.line(index)

    @property
    def reading(self) -> str:
        """How the columns were understood, as the option that would say the same."""
        roles = {index: role for role, index in self.roles.columns.items()}
        return ",".join(roles.get(index, "-") for index in range(self.roles.width))

    def require(self, role: str, option: str) -> None:
        if not self.has(role):
            others = ", ".join(map(quoted, [*self.roles.unknown][:30]))
            raise InputError(
                f"{self.name} has no {role} column{f' among {others}' if others else ''}. "
                f"Name it, as in {option} {role}=NAME."
            )


def open_rows(
    workspace: Workspace, source: Any, layout: Layout, name: str, purpose: Purpose = "gold"
) -> Rows:
    """`source` is a path or a table in memory, and `name` is what messages call it."""
    with reading(name):
        sheet = open_sheet(workspace, source, layout)
        roles = find_roles(sheet.head, layout, name, purpose)
        sheet.skip_through(roles.header)
    if not roles.columns:
        raise InputError(f"No column of {name} is known. Name them, as in --columns label=NAME.")
    rows = Rows(workspace, name, sheet, roles)
    _refuse_rounded_ids(rows)
    return rows


def _refuse_rounded_ids(rows: Rows) -> None:
    """Spreadsheets and floats keep 15 digits, which makes different long ids equal."""
    column = rows.roles.columns.get("id")
    for line, cells in rows.sheet.head.rows if column is not None else ():
        cell = "".join(cells[column:][:1])
        if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d\d", cell):
            raise InputError(
                f"{rows.name}, {rows.line(line - 1)}, has the id {cell}: a number rounded to "
                "15 digits or fewer. Export the file again with the ids as text."
            )


def read_rows(path: Path | str, layout: Layout) -> Any:
    """A whole file as an Arrow table: `line`, and a column of text for each role that it has."""
    with Workspace.open() as workspace, reading(path):
        rows = open_rows(workspace, Path(path), layout, str(path))
        table = workspace.store(rows.query)
        if rows.has("label"):
            found = f"contains(label, '{OVERFLOW}')"
            if (
                first := workspace.one(f"SELECT min(rowid) FROM {table} WHERE {found}")[0]
            ) is not None:
                raise too_many_cells(rows, first)
        query = f"SELECT rowid + 1 AS line, * EXCLUDE blank FROM {table} WHERE NOT blank"
        return workspace.connection.sql(query).to_arrow_table()


def too_many_cells(rows: Rows, index: int) -> InputError:
    rest = rows.row(index)["label"].partition(OVERFLOW)[2]
    return InputError(
        f"{rows.name}, {rows.line(index)}, has more cells than the file's columns "
        f"({rows.reading}): {quoted(rest)}. Look for a stray separator, or pass --columns."
    )
