"""Any source as a sheet: cells of text that SQL can reach, before their roles are known."""

from __future__ import annotations

import re
import unicodedata
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

from .delimited import delimited_lines
from .json_lines import json_lines
from .layout import SAMPLED_ROWS, Head, Layout
from .separators import find_separator
from .text import MAX_LINE, text_blocks
from .typed import InMemory, memory_sheet, parquet_sheet
from .workbooks import workbook_lines
from .workspace import Workspace, file_literal


class Sheet(Protocol):
    relation: str
    head: Head
    unit: str
    # By column, where it is a `datasets.ClassLabel`.
    class_names: dict[int, list[str]]

    def read_as_ids(self, index: int, names: list[str]) -> None:
        """Take a column for the ids of these names, if its type is a number."""

    def cell(self, index: int) -> str:
        """SQL for one cell of a row, as text that is never null."""

    def rest(self, index: int) -> str:
        """SQL for all that a row holds from this cell on."""

    def blank(self) -> str:
        """SQL that is true for a row with nothing in it."""

    def skip_through(self, line: int) -> None:
        """Make the header, and the title above it, blank rows."""

    def discard(self) -> None: ...


def open_sheet(workspace: Workspace, source: Path | InMemory, layout: Layout) -> Sheet:
    if isinstance(source, InMemory):
        return memory_sheet(workspace, source)
    suffix = Path(source.name.lower().removesuffix(".gz")).suffix
    if source.is_dir() or suffix in (".parquet", ".pq"):
        return parquet_sheet(workspace, source)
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


class _TextSheet:
    """Plain tab-separated lines. Read whole, blank ones too, so that row n is line n."""

    unit = "line"

    def __init__(self, path: Path, names: list[str] | None, spaced: bool) -> None:
        self._path = path
        self.class_names: dict[int, list[str]] = {}
        with path.open(encoding="utf-8", newline="\n") as file:
            rows = ((n, line[:-1].split("\t")) for n, line in enumerate(file, 1) if line.strip())
            self.head = Head(list(islice(rows, SAMPLED_ROWS)), names, spaced)
        # DuckDB clears a buffer of this size, which is most of the time that a small file takes.
        longest = min(path.stat().st_size + 100, 4 * MAX_LINE)
        self.relation = (
            "(SELECT whole, string_split(whole, '\t') AS cells FROM read_csv("
            f"{file_literal(path)}, columns = {{'whole': 'VARCHAR'}}, delim = '', quote = '', "
            "escape = '', header = false, auto_detect = false, new_line = '\\n', "
            f"hive_partitioning = false, max_line_size = {longest}, buffer_size = {longest + 100}))"
        )

    def read_as_ids(self, index: int, names: list[str]) -> None:
        pass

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
