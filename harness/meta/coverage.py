"""The one call behind `cem-ord meta`."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import Any, Literal

from ..errors import InputError
from ..matching import Rules, build_panel
from ..matching.rules import Columns
from ..scoring import check_options
from .candidates import Candidates, OwnMetrics
from .experiments import on_given_runs, on_synthetic_runs
from .results import Coverage

MAX_SEEDS = 1000


def coverage(
    gold: Any = None,
    runs: Any = None,
    *,
    labels: Iterable[Any] | None = None,
    topics: Any = None,
    task: str | PathLike[str] | None = None,
    columns: Columns = None,
    run_columns: Columns = None,
    encoding: str = "utf-8",
    missing: Literal["error", "zero"] = "error",
    round: bool = False,
    metrics: str | Iterable[str] | None = None,
    own_metrics: OwnMetrics | None = None,
    parts: int | None = None,
    resamples: int | None = None,
    seeds: int | None = None,
    seed: int = 0,
) -> Coverage:
    """How well each metric follows accuracy, tau-a and mutual information where they agree.

    The gold and the runs are read as by `score`. Without them, synthetic ones are generated.

    Args:
        metrics: The built-in metrics to study; all by default, and cem_ord in any case.
        own_metrics: `{"name": (function, "higher")}`, or "lower" where lower is better. The
            function gets each topic's answered items as `(y_true, y_pred)`: arrays of the labels
            if these are increasing numbers, and otherwise of positions on the scale.
        parts: Into how many random parts a gold without topics is split; 20 by default.
        resamples: Resamples of the topics, for given runs; 2,000 by default, and 0 for none.
        seeds: How often the synthetic experiment is repeated, from `seed` on; 8 by default.

    >>> f"{coverage(metrics='cem_ord', seeds=1).coverage['all']['cem_ord']:.2f}"
    '0.88'
    """
    candidates = Candidates.chosen(metrics, own_metrics)
    candidates = replace(candidates, built_in=[*dict.fromkeys(["cem_ord", *candidates.built_in])])
    check_options(None, missing, resamples or 0, seed, None)
    reading = {"labels": labels, "columns": columns, "run_columns": run_columns}
    if gold is None:
        others = {"runs": runs, "topics": topics, "task": task, "parts": parts}
        stated = [name for name, value in (reading | others).items() if value is not None]
        flags = {
            "resamples": resamples is not None,
            "encoding": encoding != "utf-8",
            "missing": missing != "error",
            "round": round,
        }
        for name in [*stated, *filter(flags.get, flags)]:
            option = name if name in ("runs", "topics") else f"--{name.replace('_', '-')}"
            raise InputError(f"{option} needs a gold. Name one, or drop it for synthetic runs.")
        seeds = 8 if seeds is None else operator.index(seeds)
        if not 1 <= seeds <= MAX_SEEDS:
            raise InputError(f"--seeds is from 1 to {MAX_SEEDS:,}, not {seeds}.")
        result = on_synthetic_runs(candidates, range(seed, seed + seeds))
    else:
        if seeds is not None:
            raise InputError("--seeds repeats the synthetic experiment. With a gold, use --seed.")
        found = None
        if task is not None:
            from ..tasks import find_task

            found = find_task(str(task))
        rules = Rules.stated(
            labels=labels,
            task=found,
            columns=columns,
            run_columns=run_columns,
            encoding=encoding,
            allow_missing=missing == "zero",
            round=round,
            # Topics of one item are refused later, with advice that fits this command.
            pooled=True,
        )
        result = on_given_runs(
            candidates,
            build_panel(gold, runs, rules, topics=topics, with_items=True),
            rules,
            parts=parts,
            resamples=2000 if resamples is None else resamples,
            seed=seed,
            note=found.note if found else None,
        )
    for caveat in result.caveats:
        warnings.warn(caveat, stacklevel=2)
    return result
