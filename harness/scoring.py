"""The one call behind `cem-ord score`, the demo and notebooks."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable
from os import PathLike
from typing import Any, Literal

from cem_ord.counts import check_tie_weight
from cem_ord.metric_table import DEFAULT_METRICS, metric_names

from .errors import InputError
from .leaderboard import build_report, pairs_to_test
from .matching import Rules, build_panel
from .matching.rules import Columns, listed
from .report import Report, Settings
from .statistics.significance import permutations_for

MAX_RESAMPLES = 1_000_000


def score(
    gold: Any,
    runs: Any = None,
    *,
    labels: Iterable[Any] | None = None,
    topics: Any = None,
    task: str | PathLike[str] | None = None,
    columns: Columns = None,
    run_columns: Columns = None,
    encoding: str = "utf-8",
    metrics: str | Iterable[str] | None = None,
    average: Literal["topics", "pooled"] | None = None,
    missing: Literal["error", "zero"] = "error",
    round: bool = False,
    tie_weight: float = 0.5,
    resamples: int = 2000,
    seed: int = 0,
    against: str | None = None,
    test_metric: str | None = None,
) -> Report:
    """Compare runs with a gold. The options are those of `cem-ord score`.

    Args:
        gold: A file, a data frame, or an array of labels.
        runs: A file or folder, a list of them, or a dict from names to files, frames or arrays.
            None scores the prediction columns of the gold's own table.
        topics: The topic of each item, for a gold that is an array or a frame.

    >>> report = score([1, 1, 1, 2, 3, 3], {"mine": [1, 2, 1, 2, 1, 3]}, resamples=0)
    >>> f"{report.systems[0].scores['cem_ord']:.4f}"
    '0.7701'
    """
    found = None
    if task is not None:
        from .tasks import find_task

        found = find_task(str(task))
        average = average or found.average
        if metrics is None and found.official_metric:
            metrics = [*DEFAULT_METRICS, found.official_metric]
    check_options(average, missing, resamples, seed, against)
    try:
        names = metric_names(listed(metrics))
        lead = metric_names([test_metric or ("cem_ord" if "cem_ord" in names else names[0])])
        check_tie_weight(tie_weight)
    except ValueError as error:
        raise InputError(str(error)) from None
    if len(lead) > 1:
        raise InputError("--test-metric takes one metric.")
    rules = Rules.stated(
        labels=labels,
        task=found,
        columns=columns,
        run_columns=run_columns,
        encoding=encoding,
        allow_missing=missing == "zero",
        round=round,
        pooled=average == "pooled",
    )
    panel = build_panel(gold, runs, rules, topics=topics, with_items=resamples > 0)
    if average == "topics" and panel.topics is None:
        raise InputError(
            "The gold has no topics to average over. Name its topic column with --columns, or "
            "pass --average pooled."
        )
    comparisons = len(pairs_to_test(panel.names, against)) if resamples else 0
    settings = Settings(
        metrics=names if lead[0] in names else [*names, lead[0]],
        average=average or ("topics" if panel.topics else "pooled"),
        missing=missing,
        round=round,
        tie_weight=tie_weight,
        resamples=resamples,
        unit=None if not resamples else "topics" if panel.topics else "items",
        seed=seed,
        test_metric=lead[0],
        against=against,
        permutations=permutations_for(comparisons) if comparisons else 0,
    )
    report = build_report(panel, settings, found.note if found else None)
    for caveat in report.caveats:
        warnings.warn(caveat, stacklevel=2)
    return report


def check_options(
    average: str | None, missing: str, resamples: int, seed: int, against: str | None
) -> None:
    if average not in (None, "topics", "pooled"):
        raise InputError(f"--average is topics or pooled, not {average!r}.")
    if missing not in ("error", "zero"):
        raise InputError(f"--missing is error or zero, not {missing!r}.")
    if operator.index(resamples) and not 100 <= resamples <= MAX_RESAMPLES:
        raise InputError(
            f"--resamples is from 100 to {MAX_RESAMPLES:,}, or 0 for none, not {resamples}."
        )
    if operator.index(seed) < 0:
        raise InputError(f"--seed is at least 0, not {seed}.")
    if against is not None and not resamples:
        raise InputError("--against asks for tests, which --resamples 0 turns off. Drop one.")
