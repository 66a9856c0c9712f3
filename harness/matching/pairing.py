"""Decide what a run's lines are matched by: topic and id, id alone, or position."""

from __future__ import annotations

import warnings

from ..errors import InputError, counted, quoted
from ..readers import Rows
from .gold import Gold
from .keys import Keyed


def key_roles(gold: Gold, rows: Rows) -> tuple[str, ...]:
    """What both files say about an item. Without "id", they are matched by position."""
    roles = tuple(role for role in gold.key_roles if rows.has(role))
    if "id" in roles:
        return roles
    if rows.has("id"):
        by_position = ",".join("-" if role == "id" else role for role in rows.reading.split(","))
        raise InputError(
            f"{rows.name} has ids, but {gold.rows.name} has none. Name the gold's ids with "
            f"--columns, or pass --run-columns={by_position} to match the two by position."
        )
    shared = [name for name in rows.roles.unknown if name in gold.rows.roles.unknown]
    if shared and not gold.rows.has("id"):
        raise InputError(
            f"{rows.name} and {gold.rows.name} have no known id column. If {quoted(shared[0])} "
            f"holds the ids, pass --columns id={shared[0]}; to match them by position, pass "
            f"--run-columns={rows.reading}."
        )
    if gold.rows.has("id") or rows.roles.unknown:
        warnings.warn(
            f"{rows.name} has no known id column, so its answers are taken in the gold's order.",
            stacklevel=1,
        )
    return roles


def in_same_order(items: Keyed, run: Keyed) -> bool:
    """Whether the run lists exactly the gold's items, in the gold's order."""
    differing = run.rows.workspace.one(
        f"SELECT 1 FROM {items.by_line} AS gold FULL JOIN {run.by_line} AS run USING (key) "
        "WHERE gold.name IS DISTINCT FROM run.name OR gold.place IS NULL LIMIT 1"
    )
    return differing is None


def warn_if_ids_say_little(gold: Gold, run: Keyed) -> None:
    """Where most ids repeat, the same order of ids is no proof of the same order of items."""
    (ids,) = run.rows.workspace.one(f"SELECT count(DISTINCT key) FROM {run.by_name}")
    if 2 * ids <= gold.lines:
        warnings.warn(
            f"{run.rows.name} has only {counted(ids, 'different id')} for {gold.lines:,} items, so "
            "its answers are taken in the gold's order. Check the id column.",
            stacklevel=1,
        )


def check_positions(gold: Gold, items: Keyed, run: Keyed) -> None:
    """Without ids, one lost line would shift every later answer."""
    rows = run.rows
    (lines,) = rows.workspace.one(f"SELECT count(*) FROM {run.by_name}")
    unit = rows.sheet.unit
    if lines != gold.lines:
        raise InputError(
            f"{gold.rows.name} has {counted(gold.lines, unit)} and {rows.name} has {lines:,}, not "
            "counting blank ones. Without ids, each item needs one in each."
        )
    if not in_same_order(items, run):
        raise InputError(
            f"{rows.name} lists its topics in another order than {gold.rows.name}. Without ids, "
            "both must have the same order."
        )
    gaps = run.gaps()
    if gaps and items.gaps() not in ([], gaps):
        raise InputError(
            f"{gold.rows.name} and {rows.name} have blank lines in different places. Without ids "
            "these could be items with no label: fill them in, or remove them."
        )
