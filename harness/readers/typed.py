"""Sheets whose columns have names and types: Parquet, and tables in memory."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from .layout import SAMPLED_ROWS, Head
from .workspace import Workspace, file_literal, literal


class InMemory(NamedTuple):
    """An Arrow table of text, and what its columns were before."""

    table: Any
    numeric: set[str]
    class_names: dict[str, list[str]]


class TypedSheet:
    unit = "row"

    def __init__(
        self,
        workspace: Workspace,
        relation: str,
        class_names: dict[str, list[str]],
        numeric: Collection[str] = (),
    ) -> None:
        columns = [row[:2] for row in workspace.all(f"DESCRIBE FROM {relation}")]
        self.relation = f"{relation} AS sheet({', '.join(f'c{n}' for n in range(len(columns)))})"
        self.class_names: dict[int, list[str]] = {}
        self._cells: list[str] = []
        self._numeric: set[int] = set()
        for index, (name, kind) in enumerate(columns):
            self._cells.append(_as_text(f"c{index}", kind))
            if name in numeric or kind.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")):
                self._numeric.add(index)
            if class_names.get(name):
                self.read_as_ids(index, class_names[name])
        cells = ", ".join(self._cells)
        first = workspace.all(f"SELECT {cells} FROM {self.relation} LIMIT {SAMPLED_ROWS}")
        rows = [(number, list(row)) for number, row in enumerate(first, 1)]
        self.head = Head(rows, [name for name, _ in columns])

    def read_as_ids(self, index: int, names: list[str]) -> None:
        if index in self._numeric and index not in self.class_names:
            self.class_names[index] = names
            self._cells[index] = _as_name(self._cells[index], names)

    def cell(self, index: int) -> str:
        return self._cells[index] if index < len(self._cells) else "''"

    def rest(self, index: int) -> str:
        cells = self._cells[index:]
        return f"concat_ws(' ', {', '.join(cells)})" if cells else "''"

    def blank(self) -> str:
        # A row of nulls is an item without a label: skipping it would shift the others.
        return "false"

    def skip_through(self, line: int) -> None:
        pass

    def discard(self) -> None:
        pass


def memory_sheet(workspace: Workspace, source: InMemory) -> TypedSheet:
    name = workspace.new_name()
    workspace.connection.register(name, source.table)
    return TypedSheet(workspace, name, source.class_names, source.numeric)


def parquet_parts(folder: Path) -> list[Path]:
    """The Parquet files below a folder, with part 2 before part 10."""
    parts = [
        part
        for part in folder.rglob("*.parquet")
        if part.is_file() and not any(p[0] in "._" for p in part.relative_to(folder).parts)
    ]
    return sorted(parts, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), str(p)))


def parquet_sheet(workspace: Workspace, path: Path) -> TypedSheet:
    path.stat()
    parts = parquet_parts(path) if path.is_dir() else [path]
    if not parts:
        raise InputError(f"{path} is a folder with no Parquet parts. Name the file itself.")
    partitioned = any(part.parent != path for part in parts) and path.is_dir()
    hive = "true, hive_types_autocast = false" if partitioned else "false"
    files = ", ".join(map(file_literal, parts))
    relation = f"read_parquet([{files}], union_by_name = true, hive_partitioning = {hive})"
    return TypedSheet(workspace, relation, _class_names(workspace, parts[0]))


def _class_names(workspace: Workspace, part: Path) -> dict[str, list[str]]:
    """The names behind each ClassLabel that `datasets` saved: its ids are often alphabetical."""
    found = workspace.one(
        f"SELECT value FROM parquet_kv_metadata({file_literal(part)}) WHERE key = 'huggingface'"
    )
    try:
        features = json.loads(found[0])["info"]["features"].items() if found else ()
        return {name: [*map(str, kind["names"])] for name, kind in features if "names" in kind}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{part} has damaged `datasets` metadata. Save it again.") from None


def _as_name(cell: str, names: list[str]) -> str:
    code = f"TRY_CAST({cell} AS UINTEGER)"
    named = f"[{', '.join(map(literal, names))}][{code}::BIGINT + 1]"
    # -1 is `datasets`' own mark for no label. Any other number could pass for a name such as "5".
    other = f"CASE WHEN {cell} IN ('', '-1') THEN '' ELSE 'id ' || {cell} END"
    return f"coalesce(CASE WHEN {code} = TRY_CAST({cell} AS DOUBLE) THEN {named} END, {other})"


def _as_text(column: str, kind: str) -> str:
    text = f"{column}::VARCHAR"
    if kind == "BOOLEAN":
        text = f"{column}::TINYINT::VARCHAR"
    elif kind in ("DOUBLE", "FLOAT"):
        # pandas makes floats of whole numbers beside a null; 7.0 is still the id 7.
        whole = f"{column} = trunc({column}) AND abs({column}) < 1e15"
        text = f"CASE WHEN {whole} THEN {column}::BIGINT::VARCHAR ELSE {text} END"
    elif kind == "VARCHAR":
        text = f"nfc_normalize(trim({column}))"
    return f"coalesce({text}, '')"
