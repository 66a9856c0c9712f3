"""A Report in each output format."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..report import Report


def format_of(path: Path) -> str:
    return path.suffix[1:]


def render(report: Report, format: str) -> str:
    if format == "json":
        return report.model_dump_json(indent=1) + "\n"
    return "".join(f"{system.name}\t{system.scores}\n" for system in report.systems)
