"""Decide what a run's lines are matched by: topic and id, id alone, or position."""

from __future__ import annotations

import shlex
import warnings

from ..errors import InputError, counted, quoted
from ..readers import Rows
from .gold import Gold
from .keys import Keyed


def key_roles(gold: Gold, rows: Rows) -> tuple[str, ...]:
    """What both files say about an item. Without "id", they are matched by position."""
    roles = tuple(role for role in gold.key_roles if rows.has(role))
    if rows.has("topic") and not gold.rows.has("topic"):
        warnings.warn(
            f"{rows.name} has topics, but {gold.rows.name} has no known topic column, so all items "
            "are scored as one. If it has one, name it, as in --columns topic=NAME.",
            stacklevel=1,
        )
    if "id" in roles:
        return roles
    if rows.has("id"):
        raise InputError(
            f"{rows.name} has ids, but {gold.rows.name} has none. Name the gold's ids with "
            f"--columns, or pass --run-columns={_skipping(rows, 'id')} to match by position."
        )
    if gold.rows.has("text") and rows.has("text"):
        return (*roles, "text")
    shared = [name for name in rows.roles.unknown if name in gold.rows.roles.unknown]
    if shared and not gold.rows.has("id"):
        column = shared[0]
        stated = f"id={column}" if column else gold.rows.reading.replace("-", "id", 1)
        raise InputError(
            f"{rows.name} and {gold.rows.name} have no known id column. If "
            f"{quoted(column) if column else 'the column without a name'} holds the ids, pass "
            f"--columns {shlex.quote(stated)}; to match them by position, pass "
            f"--run-columns={rows.reading}."
        )
    if gold.rows.has("id") or gold.rows.roles.unknown or rows.roles.unknown:
        warnings.warn(
            f"{rows.name} has no known id column, so its answers are taken in the gold's order.",
            stacklevel=1,
        )
    return roles


def _skipping(rows: Rows, role: str) -> str:
    return rows.reading.replace(role, "-")


def _first_difference(items: Keyed, run: Keyed) -> tuple[int | None, int | None] | None:
    """The places of the first two rows, line by line, that are not the same item."""
    found: tuple[int | None, int | None] | None = run.rows.workspace.one(
        f"SELECT gold.place, run.place FROM {items.by_line} AS gold "
        f"FULL JOIN {run.by_line} AS run USING (key) "
        "WHERE gold.name IS DISTINCT FROM run.name OR gold.place IS NULL ORDER BY key LIMIT 1"
    )
    return found


def in_same_order(items: Keyed, run: Keyed) -> bool:
    """Whether the run lists exactly the gold's items, in the gold's order."""
    return _first_difference(items, run) is None


def refuse_swapped_lines(gold: Rows, rows: Rows, roles: tuple[str, ...]) -> None:
    """Lines with the same id are matched in order, unless another column shows that to be wrong."""
    ours, theirs = (
        side.roles.unknown | ({"text": side.roles.columns["text"]} if side.has("text") else {})
        for side in (gold, rows)
    )
    for name in (name for name in ours if name and name in theirs):
        items, run = (
            Keyed(side.with_column("text", index), (*roles, "text"), "''", topics=False)
            for side, index in ((gold, ours[name]), (rows, theirs[name]))
        )
        lacking = (
            f"SELECT key FROM {items.by_name} EXCEPT ALL SELECT key FROM {run.by_name} LIMIT 1"
        )
        if not rows.workspace.one(lacking) and (places := _first_difference(items, run)):
            raise InputError(
                f"{rows.name}, {rows.line(places[1] or 0)}, has another {quoted(name)} than "
                f"{gold.name}, {gold.line(places[0] or 0)}: the lines of the "
                f"{rows.item(places[1] or 0)} are in another order. Give each item an id of its "
                "own, or sort the run as the gold is."
            )
        items.drop()
        run.drop()


def refuse_ids_of_several_topics(items: Keyed, rows: Rows) -> None:
    """A run without topics cannot say which topic's item it means."""
    (place,) = rows.workspace.one(
        f"SELECT min(first) FROM (SELECT min(place) AS first FROM {items.by_name} GROUP BY key "
        "HAVING min(topic) <> max(topic))"
    )
    if place is not None:
        raise InputError(
            f"{rows.name} has no known topic column, and in {items.rows.name} the "
            f"{items.rows.item(place)} occurs in another topic too. Give the run its topics, name "
            "them with --run-columns, or list exactly the gold's ids in the gold's order."
        )


def check_positions(gold: Gold, items: Keyed, run: Keyed) -> None:
    """Without ids, one lost line would shift every later answer."""
    rows = run.rows
    (lines,) = rows.workspace.one(f"SELECT count(*) FROM {run.by_name}")
    if lines != gold.lines:
        raise InputError(
            f"{gold.rows.name} has {counted(gold.lines, gold.rows.sheet.unit)} and {rows.name} has "
            f"{lines:,}, not counting blank ones. Without ids, each item needs one in each."
        )
    if places := _first_difference(items, run):
        ours, theirs = (place or 0 for place in places)
        same_text = gold.rows.row(ours).get("text") == rows.row(theirs).get("text")
        role = "topic" if same_text or not (rows.has("text") and gold.rows.has("text")) else "text"
        raise InputError(
            f"{rows.name}, {rows.line(theirs)}, has another {role} than {gold.rows.name}, "
            f"{gold.rows.line(ours)}. Without ids, both must list the items in the same order. If "
            f"they do, pass --run-columns={_skipping(rows, role)}."
        )
    gaps = items.gaps(), run.gaps()
    if gaps[0] != gaps[1] and (all(gaps) or items.length == run.length):
        raise InputError(
            f"{gold.rows.name} and {rows.name} have blank lines in different places. Without ids "
            "these could be items with no label: fill them in, or remove them."
        )
