"""Files to tables: every format ends as rows of text, with their roles and line numbers."""

from .layout import Layout
from .rows import Rows, open_rows, read_rows
from .workspace import Workspace

__all__ = ["Layout", "Rows", "Workspace", "open_rows", "read_rows"]
