"""From a gold and its runs to a Panel."""

from __future__ import annotations

import shlex
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from cem_ord import Scale
from cem_ord.columns import warn_if_misaligned
from cem_ord.counts import check_table_size
from cem_ord.scale import numeric_scale

from ..errors import InputError, counted
from ..panel import Audit, Panel
from ..progress import track
from ..readers import Layout, Rows, Workspace, open_rows
from ..readers.roles import Purpose
from ..readers.workspace import reading
from .gold import LEFT_OUT, Gold
from .in_memory import as_table
from .match import Match
from .rules import Rules
from .sources import Source, as_source, is_path, name_runs

if TYPE_CHECKING:
    from cem_ord.counts import Integers

# Not all, since the gold may have been corrected after the run took its copy.
_COPIED_SHARE = 0.9


def build_panel(
    gold: Any, runs: Any, rules: Rules, *, topics: Any = None, with_items: bool = False
) -> Panel:
    """`runs=None` takes the predictions in the gold's own table.

    `with_items` keeps what a test over items needs, where there are no topics.
    """
    source = as_source(gold, "The gold")
    if topics is not None and is_path(gold):
        raise InputError("topics goes with arrays and frames. For a file, name its topic column.")
    with Workspace.open() as workspace:
        rows, order = _open(workspace, source, rules.gold_layout, "gold", topics=topics)
        if order and not rules.scale:
            rules = replace(rules, scale=Scale(order))
        openers = _run_openers(workspace, rows, source, runs, rules)
        with reading(source.title):
            items = Gold(rows, rules)
            _check_size(items, len(items.scale), len(openers))
            keep = with_items and items.topics is None and len(openers) > 1
            matches, stored = _match_all(items, openers, rules, keep)
            scale = _whole_scale(items, matches, rules)
            patterns = _patterns(items, [*matches.values()], stored, scale) if keep else None
    tables = np.stack([_table(items, match, scale) for match in matches.values()])
    audits = tuple(match.audit for match in matches.values())
    declared = rules.scale is not None
    return Panel(
        scale,
        declared,
        items.topics,
        (*matches,),
        tables,
        audits,
        items.hash,
        items.left_out,
        patterns,
    )


def check_run(run: Any, ids: Any, rules: Rules) -> tuple[int, Audit]:
    """Match a run with a list of items, and return their number and what became of its lines."""
    with Workspace.open() as workspace, reading(run):
        rows, _ = _open(workspace, as_source(ids, "The ids"), rules.gold_layout, "ids")
        items = Gold(rows, replace(rules, pooled=True), labelled=False)
        own, _ = _open(workspace, as_source(run, "The run"), rules.run_layout, rules.run_purpose)
        return items.lines, Match(items, own, rules).audit


def _open(
    workspace: Workspace, source: Source, layout: Layout, purpose: Purpose, **options: Any
) -> tuple[Rows, list[Any] | None]:
    """The rows, and the order of their labels if these are an ordered categorical."""
    if is_path(source.data):
        return open_rows(workspace, source.data, layout, source.title, purpose), None
    table, orders = as_table(source, **options)
    names = table.table.column_names
    if set(names) <= {"label", "topic"} and not layout.for_this_file:
        layout = Layout()
    rows = open_rows(workspace, table, layout, source.title, purpose)
    index = rows.roles.columns.get("label")
    return rows, None if index is None else orders.get(names[index])


def _run_openers(
    workspace: Workspace, rows: Rows, gold: Source, runs: Any, rules: Rules
) -> dict[str, Callable[[], Rows]]:
    def open_run(source: Source) -> Rows:
        own, _ = _open(
            workspace, source, rules.run_layout, rules.run_purpose, needs_ids=rows.has("id")
        )
        if not own.has("id"):
            warn_if_misaligned(gold.data, source.data, "predictions")
        return own

    if runs is not None:
        return {name: partial(open_run, run) for name, run in name_runs(runs, gold).items()}
    if not rows.roles.predictions:
        raise InputError(
            f"{rows.name} has no column of predictions. Name a run after it, or say which columns "
            "to score, as in --columns label=NAME,prediction=NAME,prediction=NAME."
        )
    return {
        name: partial(rows.with_column, "label", index, f"{rows.name} ({name})")
        for name, index in rows.roles.predictions.items()
    }


def _match_all(
    gold: Gold, openers: dict[str, Callable[[], Rows]], rules: Rules, keep_items: bool
) -> tuple[dict[str, Match], list[str]]:
    matches, stored, problems = {}, [], []
    for name in track(sorted(openers), "Reading runs"):
        try:
            rows = openers[name]()
            with reading(rows.name):
                matches[name] = match = Match(gold, rows, rules)
        except InputError as error:
            problems.append(str(error))
            continue
        if keep_items:
            stored.append(match.store_items())
        match.release()
        if rows.sheet is not gold.rows.sheet:
            if not (rules.names_the_answers or rows.roles.predictions):
                _warn_if_a_copy(gold, match, rows)
            rows.sheet.discard()
    if len(problems) > 1:
        problems.insert(0, f"{len(problems)} of {counted(len(openers), 'run')} cannot be scored.")
    if problems:
        raise InputError("\n".join(problems))
    return matches, stored


def _warn_if_a_copy(gold: Gold, match: Match, rows: Rows) -> None:
    """A run often carries the gold beside its own answers, under a header that we do not know."""
    others = [name for name in rows.roles.unknown if name]
    if others and all(label in gold.scale for label in match.labels.values()):
        answers = _codes(match, gold.scale)[match.answers]
        equal = match.items[answers == gold.code_of[match.groups]].sum()
        answered = match.items[answers < len(gold.scale)].sum()
        if equal >= _COPIED_SHARE * answered:
            warnings.warn(
                f"{rows.name}, read as {rows.reading}, equals the gold in {equal:,} of "
                f"{answered:,} answers. If another column holds its answers, name it, as in "
                f"--run-columns {shlex.quote(f'label={others[-1]}')}.",
                stacklevel=1,
            )


def _check_size(gold: Gold, classes: int, runs: int) -> None:
    try:
        check_table_size(len(gold.topics or "1"), classes, runs)
    except ValueError as error:
        raise InputError(str(error)) from None


def _whole_scale(gold: Gold, matches: dict[str, Match], rules: Rules) -> Scale:
    """Unless it is declared, the scale also takes in the numbers that only runs use."""
    scale = gold.scale
    for name, match in matches.items() if not rules.scale else ():
        try:
            labels = [*scale, *match.labels.values()]
            scale = numeric_scale(label for label in labels if not isinstance(label, str))
        except ValueError as error:
            raise InputError(f"The run {name}: {error}") from None
    _check_size(gold, len(scale), len(matches))
    return scale


def _codes(match: Match, scale: Scale) -> Integers:
    """Each answer's column in a table of counts. The spare last entry serves absent answers."""
    labels = match.labels
    codes = np.full(max(labels) + 2, len(scale))
    codes[list(labels)] = [scale.index(label) for label in labels.values()]
    return codes


def _gold_codes(gold: Gold, groups: Integers, scale: Scale) -> Integers:
    return np.asarray(np.array([scale.index(label) for label in gold.scale])[gold.code_of[groups]])


def _table(gold: Gold, match: Match, scale: Scale) -> Integers:
    table = np.zeros((len(gold.topics or "1"), len(scale), len(scale) + 1), np.intp)
    rows, columns = _gold_codes(gold, match.groups, scale), _codes(match, scale)[match.answers]
    np.add.at(table, (gold.topic_of[match.groups], rows, columns), match.items)
    return table


def _patterns(
    gold: Gold, matches: list[Match], stored: list[str], scale: Scale
) -> tuple[Integers, Integers]:
    everything = " UNION ALL ".join(
        f"SELECT place, answer, {run} AS run FROM {table}" for run, table in enumerate(stored)
    )
    answers = ", ".join(f"max(answer) FILTER (run = {run}) AS a{run}" for run in range(len(stored)))
    groups, *given, items = gold.rows.workspace.arrays(
        "SELECT groups.rowid, side_by_side.* EXCLUDE place, count(*) "
        f"FROM (SELECT place, {answers} FROM ({everything}) GROUP BY place) AS side_by_side "
        f"JOIN {gold.keyed.by_name} USING (place) "
        f"JOIN {gold.groups} AS groups USING (topic, label) GROUP BY ALL"
    )
    kept = gold.code_of[groups] != LEFT_OUT
    columns = [_codes(match, scale)[a[kept]] for match, a in zip(matches, given, strict=True)]
    rows = np.stack([_gold_codes(gold, groups[kept], scale), *columns], axis=1).astype(np.int16)
    # Sorted and merged, so that neither the rows' order nor a label's spelling shows in a p-value.
    patterns, inverse = np.unique(rows, axis=0, return_inverse=True)
    return patterns.astype(np.intp), np.bincount(inverse.ravel(), items[kept]).astype(np.intp)
