"""A progress bar for long work, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Step = TypeVar("Step")


def track(steps: Iterable[Step], description: str, total: int | None = None) -> Iterator[Step]:
    """The steps, with a bar that shows only in a terminal and leaves no trace."""
    if not sys.stderr.isatty():
        yield from steps
        return
    from rich import markup, progress
    from rich.console import Console

    yield from progress.track(
        steps, markup.escape(description), total, console=Console(stderr=True), transient=True
    )
