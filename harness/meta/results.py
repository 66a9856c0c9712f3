"""The versioned results of `coverage` and `properties`. Undefined values are None."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, ConfigDict

from ..render import format_of, render, render_table
from ..storage import write_atomically

if TYPE_CHECKING:
    from ..render.table import Table
    from .view import View

Interval = tuple[float, float] | None


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Result(_Part):
    format_version: Literal[1] = 1
    signature: str
    higher_is_better: dict[str, bool]

    def save(self, path: str | PathLike[str]) -> None:
        """Write it in the format of the extension: .json, .html, .tex, .md or .csv."""
        write_atomically(Path(path), render_result(self, format_of(Path(path))))

    def _view(self) -> View:
        raise NotImplementedError

    def __str__(self) -> str:
        return render_result(self, "table")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return self._view().fragment()


def render_result(result: Result, format: str) -> str:
    if format == "json":
        return render(result, format)  # type: ignore[arg-type]
    view = result._view()
    if format == "html":
        return view.page()
    tables: list[Table] = [view.records] if format == "csv" else view.tables(format)
    return "\n".join(render_table(table, format) for table in tables)


class Figures(_Part):
    """Each is indexed by the setting ("all", or "without_" and a mistake), and then the metric."""

    coverage: dict[str, dict[str, float | None]]
    # For synthetic runs: the standard deviation over seeds, of which `coverage` is the mean.
    spread: dict[str, dict[str, float | None]] = {}
    # For given runs: the 95% intervals of Coverage, and of its difference from cem_ord's.
    intervals: dict[str, dict[str, Interval]] = {}
    difference_intervals: dict[str, dict[str, Interval]] = {}


class Data(_Part):
    # "parts" is for given runs without topics.
    kind: Literal["synthetic", "topics", "parts"]
    runs: list[str]
    items: int
    topics: int
    seeds: list[int]
    resamples: int = 0
    # Gold items that the task leaves out; the other three are summed over the runs.
    left_out: int = 0
    unanswered: int = 0
    extra: int = 0
    rounded: int = 0
    note: str | None = None


class Coverage(Figures, Result):
    """How well each metric follows accuracy, tau-a and mutual information where they agree."""

    data: Data
    # The same figures for cem_ord, with each tie weight in place of a metric's name.
    tie_weights: Figures
    # The runs for which a metric has no value in any topic; its Coverage leaves out their pairs.
    undefined_runs: dict[str, list[str]] = {}
    caveats: list[str] = []

    def _view(self) -> View:
        from .coverage_view import coverage_view

        return coverage_view(self)


class Example(_Part):
    gold: list[int]
    answers: list[int]
    score: float


class Finding(_Part):
    # "undefined" is for a metric that had no value in any case.
    verdict: Literal["proved", "none found", "no", "undefined"]
    # The distinct cases tried in which the metric had a value.
    cases: int
    # The property asks that the second scores the same (invariance), or better (the other two).
    counterexample: tuple[Example, Example] | None = None


class Properties(Result):
    """Which metric has which property, with a counterexample wherever one was found."""

    # By metric, and then "invariance", "monotonicity" or "imbalance".
    properties: dict[str, dict[str, Finding]]

    def _view(self) -> View:
        from .properties_view import properties_view

        return properties_view(self)
