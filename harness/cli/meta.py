"""cem-ord meta"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options
from .output import emit

if TYPE_CHECKING:
    from ..meta.results import Result

Studied = Annotated[str | None, Option(metavar="A,B", help="The metrics to study.  [default: all]")]


def meta(
    gold: Annotated[
        Path | None, Argument(metavar="GOLD", help="The gold file. None, for synthetic runs.")
    ] = None,
    runs: Annotated[
        list[Path] | None,
        Argument(metavar="RUN...", help="At least three run files, or folders of them."),
    ] = None,
    labels: options.Labels = None,
    task: options.Task = None,
    columns: options.Columns = None,
    run_columns: options.RunColumns = None,
    encoding: options.Encoding = "utf-8",
    missing: options.Missing = "error",
    round: options.Round = False,
    metrics: Studied = None,
    parts: Annotated[
        int | None,
        Option(metavar="N", help="Random parts for a gold without topics.  [default: 20]"),
    ] = None,
    resamples: Annotated[
        int | None,
        Option(metavar="N", help="Resamples of a gold's topics; 0 for none.  [default: 2000]"),
    ] = None,
    seeds: Annotated[
        int | None,
        Option(metavar="N", help="Repeats of the synthetic experiment.  [default: 8]"),
    ] = None,
    seed: options.Seed = 0,
    format: options.Format = "table",
    output: Annotated[
        Path | None, Option(metavar="DIR", help="Also write coverage.json and coverage.html here.")
    ] = None,
) -> None:
    """Give each metric's Coverage, on synthetic or given runs.

    Coverage says how well one metric follows accuracy, Kendall's tau-a and mutual information
    where all three agree.
    """
    from ..meta.coverage import coverage

    result = coverage(
        gold,
        runs or None,
        labels=labels,
        task=task,
        columns=columns,
        run_columns=run_columns,
        encoding=encoding,
        missing=missing,
        round=round,
        metrics=metrics,
        parts=parts,
        resamples=resamples,
        seeds=seeds,
        seed=seed,
    )
    publish_result(result, "coverage", format, output)


def publish_result(result: "Result", name: str, format: str, output_dir: Path | None) -> None:
    from ..meta.results import render_result

    emit(render_result(result, format))
    if output_dir:
        result.save(output_dir / f"{name}.html")
        result.save(output_dir / f"{name}.json")
