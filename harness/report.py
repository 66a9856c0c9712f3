"""The versioned result that every renderer reads."""

from __future__ import annotations

import json
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import InputError
from .storage import write_atomically

FORMAT_VERSION = 1


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class Settings(_Part):
    metrics: list[str]
    average: Literal["topics", "pooled"]
    missing: Literal["error", "zero"]
    round: bool
    tie_weight: float
    resamples: int
    # What is resampled and permuted; None when the statistics are off.
    unit: Literal["topics", "items"] | None
    seed: int
    # Orders the systems, and is the one that is tested.
    test_metric: str
    against: str | None
    permutations: int


class Gold(_Part):
    items: int
    topics: int | None
    counts: list[int]
    hash: str
    left_out: int


class System(_Part):
    name: str
    kind: Literal["run", "constant", "chance"]
    missing: int = 0
    absent: int = 0
    unusable: int = 0
    extra: int = 0
    repeated: int = 0
    rounded: int = 0
    scores: dict[str, float | None]
    intervals: dict[str, tuple[float, float] | None] = {}
    # Whether no test tells it from the best run; None where that pair was not tested.
    tied_with_best: bool | None = None
    topics: dict[str, dict[str, float | None]] = {}
    undefined_topics: dict[str, int] = {}
    # Both are [gold, predicted], with a last column for unanswered items; the chance row has none.
    confusion: list[list[int]] | None = None
    # What each cell takes from a perfect cem_ord of 1.
    cem_lost: list[list[float]] | None = None


class Test(_Part):
    a: str
    b: str
    metric: str
    # The score of a, the better one, minus that of b.
    difference: float | None
    p: float | None
    p_holm: float | None


class Report(_Part):
    """Scores, intervals and tests for several runs against one gold. Undefined values are None."""

    format_version: Literal[1] = 1
    signature: str
    # Says what the data is, where a task has something to say.
    note: str | None = None
    labels: list[int | float | str]
    settings: Settings
    gold: Gold
    # The runs from best to worst, then the best constant answer and the chance level.
    systems: list[System]
    tests: list[Test] = []
    # Kendall's tau-b between each metric's ranking of the runs and CEM's.
    agreement: dict[str, float | None] = {}
    # What a reader should know before trusting the statistics.
    caveats: list[str] = []

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report in the format of the extension: .json, .html, .tex, .md or .csv."""
        from .render import format_of, render

        write_atomically(Path(path), render(self, format_of(Path(path))))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Report:
        """Read a report that was saved as JSON."""
        try:
            content = json.loads(Path(path).read_text(encoding="utf-8-sig"))
            version = content.get("format_version") if isinstance(content, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {version}, and this cem-ord reads up to "
                    f"{FORMAT_VERSION}. Upgrade cem-ord."
                )
            return cls.model_validate(content)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "top level"
            raise InputError(f"{path} is no cem-ord report ({where}: {first['msg']}).") from None
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise InputError(f"{path} is not JSON ({error}). Load the report.json.") from None

    def to_dataframe(self) -> Any:
        """A pandas frame with a row for each system, and columns for the scores and intervals."""
        from .render.frame import render_frame

        return render_frame(self)

    def to_latex(self) -> str:
        """A booktabs table."""
        from .render import render

        return render(self, "latex")

    def __str__(self) -> str:
        from .render import render

        return render(self, "table")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from .render.notebook import render_notebook

        return render_notebook(self)
