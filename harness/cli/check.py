"""cem-ord check"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError, counted
from . import options
from .output import emit


def check(
    run: Annotated[Path, Argument(metavar="RUN", help="The submission.")],
    ids: Annotated[
        Path, Option(metavar="FILE", help="The items to answer: one `id` or `topic id` a line.")
    ],
    labels: options.Labels = None,
    task: options.Task = None,
    columns: options.Columns = None,
    run_columns: options.RunColumns = None,
    encoding: options.Encoding = "utf-8",
    missing: options.Missing = "error",
    round: options.Round = False,
) -> None:
    """Validate a submission without the gold labels."""
    from ..matching import Rules, check_run
    from ..tasks import find_task

    if labels is None and task is None:
        raise InputError("Say which labels are allowed: --labels, lowest first, or --task NAME.")
    rules = Rules.stated(
        labels=labels,
        task=task and find_task(task),
        columns=columns,
        run_columns=run_columns,
        encoding=encoding,
        allow_missing=missing == "zero",
        round=round,
    )
    items, audit = check_run(run, ids, rules)
    answered = items - audit.absent - audit.unusable
    remarks = [
        f" {counted(number, noun)} {remark}."
        for number, noun, remark in (
            (audit.extra, "line", "for other items will be ignored"),
            (audit.repeated, "repeated line", "will count once"),
            (audit.rounded, "answer", "will be rounded"),
        )
        if number
    ]
    emit(
        f"The run is valid: it answers {answered:,} of {counted(items, 'item')} on the scale "
        f"{rules.scale}.{''.join(remarks)}\n"
    )
