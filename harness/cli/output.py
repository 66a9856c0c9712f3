"""Results go to standard output, and everything else to standard error."""

from __future__ import annotations

import re
import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..meta.results import Result
    from ..report import Report


def tell(kind: str, message: object) -> None:
    """A warning or an error: one line for each problem, wrapped only for a terminal."""
    # File names and labels must not be able to drive the terminal.
    text = re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda c: repr(c[0])[1:-1], f"{kind}: {message}")
    if sys.stderr.isatty():
        wrapper = textwrap.TextWrapper(
            shutil.get_terminal_size().columns,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        text = "\n".join(map(wrapper.fill, text.split("\n")))
    print(text, file=sys.stderr)


def emit(text: str) -> None:
    """Write a result as UTF-8, whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def publish(report: Report, format: str, output_dir: Path | None) -> None:
    from ..render import render
    from ..storage import write_atomically

    # Both are made before either is written, so that a failure leaves the old pair.
    files = {name: render(report, name) for name in ("html", "json") if output_dir}
    emit(files.get(format) or render(report, format))
    for name, content in files.items():
        write_atomically(Path(output_dir or "", f"report.{name}"), content)


def publish_result(result: Result, name: str, format: str, output_dir: Path | None) -> None:
    from ..meta.results import render_result

    emit(render_result(result, format))
    if output_dir:
        result.save(output_dir / f"{name}.html")
        result.save(output_dir / f"{name}.json")
