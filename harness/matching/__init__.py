"""Match runs with the gold, item by item, and count."""

from .assembly import build_panel, check_run
from .rules import Rules

__all__ = ["Rules", "build_panel", "check_run"]
