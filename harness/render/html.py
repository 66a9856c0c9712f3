"""One self-contained page."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..report import Report


def render_report(report: Report) -> str:
    return f"<!doctype html><meta charset=utf-8><pre>{escape(str(report))}</pre>\n"
