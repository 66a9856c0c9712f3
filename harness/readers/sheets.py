"""Any source as a sheet: cells of text that SQL can reach, before their roles are known."""

from __future__ import annotations

import json
import re
import unicodedata
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol

from ..errors import InputError
from .delimited import delimited_lines
from .json_lines import json_lines
from .layout import Head, Layout
from .separators import find_separator
from .text import MAX_LINE, text_blocks
from .workbooks import workbook_lines
from .workspace import Workspace, literal

_HEAD_ROWS = 200


class Sheet(Protocol):
    relation: str
    head: Head
    unit: str

    def cell(self, index: int) -> str:
        """SQL for one cell of a row, as text that is never null."""

    def rest(self, index: int) -> str:
        """SQL for all that a row holds from this cell on."""

    def blank(self) -> str:
        """SQL that is true for a row with nothing in it."""

    def skip_through(self, line: int) -> None:
        """Make the header, and the title above it, blank rows."""

    def discard(self) -> None: ...


def open_sheet(workspace: Workspace, source: Any, layout: Layout) -> Sheet:
    """`source` is a path, or an Arrow table."""
    if not isinstance(source, Path):
        name = workspace.new_name()
        workspace.connection.register(name, source)
        return _typed_sheet(workspace, name, {})
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    if source.is_dir() or suffix in (".parquet", ".pq"):
        return _typed_sheet(workspace, *_parquet_relation(workspace, source))
    keys: dict[str, None] = {}
    separator = None
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        lines = workbook_lines(source)
    else:
        blocks = text_blocks(source, layout.encoding)
        start = next(blocks, "\n")
        blocks = chain([start], blocks)
        looks_like_json = re.match(r'\s*\{\s*"', start) and layout.columns != ("text",)
        if suffix in (".jsonl", ".ndjson", ".json") or looks_like_json:
            lines = json_lines(blocks, source, keys)
        else:
            separator = find_separator(start, suffix, layout)
            lines = delimited_lines(blocks, source, separator, layout)
    copy = workspace.folder / workspace.new_name()
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
        # An accent may be typed as one character or as two; an id is the same either way.
        file.writelines(unicodedata.normalize("NFC", part) for part in lines)
    return _TextSheet(copy, list(keys) or None, spaced=separator == " ")


def parquet_parts(folder: Path) -> list[Path]:
    """The Parquet files below a folder, with part 2 before part 10."""
    parts = [
        part
        for part in folder.rglob("*.parquet")
        if part.is_file() and not any(p[0] in "._" for p in part.relative_to(folder).parts)
    ]
    return sorted(parts, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(20), str(p)))


def _any_file(path: Path) -> str:
    """The path in SQL, where it would otherwise be a pattern or an address."""
    return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute())))


def _parquet_relation(workspace: Workspace, path: Path) -> tuple[str, dict[str, list[str]]]:
    path.stat()
    parts = parquet_parts(path) if path.is_dir() else [path]
    if not parts:
        raise InputError(f"{path} is a folder with no Parquet parts. Name the file itself.")
    partitioned = any(part.parent != path for part in parts) and path.is_dir()
    hive = "true, hive_types_autocast = false" if partitioned else "false"
    files = ", ".join(map(_any_file, parts))
    relation = f"read_parquet([{files}], union_by_name = true, hive_partitioning = {hive})"
    return relation, _class_names(workspace, parts[0])


def _class_names(workspace: Workspace, part: Path) -> dict[str, list[str]]:
    """The names behind each ClassLabel that `datasets` saved: its ids are often alphabetical."""
    found = workspace.one(
        f"SELECT value FROM parquet_kv_metadata({_any_file(part)}) WHERE key = 'huggingface'"
    )
    try:
        features = json.loads(found[0])["info"]["features"].items() if found else ()
        return {name: [*map(str, kind["names"])] for name, kind in features if "names" in kind}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(f"{part} has damaged `datasets` metadata. Save it again.") from None


class _TextSheet:
    """Plain tab-separated lines. Read whole, blank ones too, so that row n is line n."""

    unit = "line"

    def __init__(self, path: Path, names: list[str] | None, spaced: bool) -> None:
        self._path = path
        with path.open(encoding="utf-8", newline="\n") as file:
            rows = ((n, line[:-1].split("\t")) for n, line in enumerate(file, 1) if line.strip())
            self.head = Head(list(islice(rows, _HEAD_ROWS)), names, spaced)
        # DuckDB clears a buffer of this size, which is most of the time that a small file takes.
        longest = min(path.stat().st_size + 100, 4 * MAX_LINE)
        self.relation = (
            "(SELECT whole, string_split(whole, '\t') AS cells FROM read_csv("
            f"{_any_file(path)}, columns = {{'whole': 'VARCHAR'}}, delim = '', quote = '', "
            "escape = '', header = false, auto_detect = false, new_line = '\\n', "
            f"hive_partitioning = false, max_line_size = {longest}, buffer_size = {longest + 100}))"
        )

    def cell(self, index: int) -> str:
        return f"coalesce(cells[{index + 1}], '')"

    def rest(self, index: int) -> str:
        tail = f"trim(array_to_string(cells[{index + 1}:], ' '))"
        return f"CASE WHEN len(cells) > {index} THEN {tail} ELSE '' END"

    def blank(self) -> str:
        return "(whole IS NULL OR len(cells) > strlen(whole))"

    def skip_through(self, line: int) -> None:
        with self._path.open("r+b") as file:
            top = b"".join(islice(file, line))
            file.seek(0)
            file.write(re.sub(b"[^\n]", b"\t", top))

    def discard(self) -> None:
        self._path.unlink()


@dataclass
class _TypedSheet:
    """Named columns with types: Parquet, or a table in memory."""

    relation: str
    head: Head
    cells: list[str]
    unit: str = "row"

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else "''"

    def rest(self, index: int) -> str:
        return f"concat_ws(' ', {', '.join(self.cells[index:])})" if self.cells[index:] else "''"

    def blank(self) -> str:
        # A row of nulls is an item without a label: skipping it would shift the others.
        return "false"

    def skip_through(self, line: int) -> None:
        pass

    def discard(self) -> None:
        pass


def _typed_sheet(workspace: Workspace, relation: str, class_names: dict[str, list[str]]) -> Sheet:
    columns = [row[:2] for row in workspace.all(f"DESCRIBE FROM {relation}")]
    cells = [
        _as_name(f"c{index}", class_names[name])
        if class_names.get(name) and kind.endswith("INT")
        else _as_text(f"c{index}", kind)
        for index, (name, kind) in enumerate(columns)
    ]
    relation += f" AS sheet({', '.join(f'c{index}' for index in range(len(columns)))})"
    first = workspace.all(f"SELECT {', '.join(cells)} FROM {relation} LIMIT {_HEAD_ROWS}")
    head = Head([(n, list(row)) for n, row in enumerate(first, 1)], [name for name, _ in columns])
    return _TypedSheet(relation, head, cells)


def _as_name(column: str, names: list[str]) -> str:
    named = f"[{', '.join(map(literal, names))}][{column} + 1]"
    return f"coalesce(CASE WHEN {column} >= 0 THEN {named} END, '')"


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
