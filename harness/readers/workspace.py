"""A DuckDB connection with bounded memory, and a scratch folder for what does not fit."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import InputError

_MEMORY_LIMIT = "600MB"
# Each thread holds buffers of its own, and they must all fit under the limit.
_MAX_THREADS = 4


def literal(text: str) -> str:
    """Text as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    """The path in SQL, where it would otherwise be a pattern or an address."""
    return literal(re.sub(r"[*?\[]", r"[\g<0>]", str(path.absolute())))


class Workspace:
    def __init__(self, connection: Any, folder: Path) -> None:
        self.connection = connection
        self.folder = folder
        self._numbers = count()

    @classmethod
    @contextmanager
    def open(cls) -> Iterator[Workspace]:
        import duckdb

        with tempfile.TemporaryDirectory(prefix="cem-ord-") as folder:
            config: dict[str, Any] = {
                "memory_limit": _MEMORY_LIMIT,
                "threads": min(os.cpu_count() or 1, _MAX_THREADS),
                "temp_directory": str(Path(folder, "spill")),
                "autoinstall_known_extensions": False,
                # Files are read once, so a cache would only take the join's memory.
                "enable_external_file_cache": False,
            }
            with duckdb.connect(config=config) as connection:
                connection.execute("SET enable_progress_bar = false")
                yield cls(connection, Path(folder))

    def new_name(self) -> str:
        """A name for a table or a scratch file."""
        return f"t{next(self._numbers)}"

    def all(self, query: str) -> list[Any]:
        return list(self.connection.execute(query).fetchall())

    def one(self, query: str) -> Any:
        """The first row, or None."""
        rows = self.all(query)
        return rows[0] if rows else None

    def arrays(self, query: str) -> list[Any]:
        return list(self.connection.execute(query).fetchnumpy().values())

    def store(self, query: str) -> str:
        """Keep a query's rows, in their order, and return the table's name."""
        name = self.new_name()
        self.connection.execute(f"CREATE TABLE {name} AS {query}")
        return name

    def drop(self, table: str) -> None:
        self.connection.execute(f"DROP TABLE {table}")


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn a failure to read into one line that names the file."""
    import zlib

    import duckdb

    try:
        yield
    except (OSError, EOFError, zlib.error, duckdb.Error) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(
            f"Cannot read {name}: {reason.rstrip('.')}. Check the path, and that the file is whole."
        ) from None
