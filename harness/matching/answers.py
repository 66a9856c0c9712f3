"""Turn the labels that a run spells into numbered answers, inside the database."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from cem_ord import Scale
from cem_ord.scale import MAX_CLASSES, Label, find, nearest

from ..errors import InputError
from ..readers import Rows
from ..readers.workspace import literal
from .gold import Gold
from .misreading import MAX_SPELLINGS
from .rules import Rules

UNUSABLE = 0


class Answers(NamedTuple):
    """`query` is SQL for (key, place, answer), and `labels[answer]` is None if it is unusable."""

    query: str
    labels: list[Label | None]
    # Answers from these numbers on were rounded to their label; and are more likely on another
    # scale than a regressor's output.
    first_rounded: int
    first_doubtful: int


def number_answers(rows: Rows, run: str, items: str, gold: Gold, rules: Rules) -> Answers:
    """`run` and `items` are SQL for the run's and the gold's keyed rows."""
    if rules.round:
        return _rounded(rows, run, gold.scale, rules)
    spellings = rows.workspace.all(f"SELECT DISTINCT label FROM {run} LIMIT {MAX_SPELLINGS + 1}")
    if len(spellings) > MAX_SPELLINGS:  # but lines for other items may hold anything
        spellings = rows.workspace.all(
            f"SELECT DISTINCT label FROM {run} SEMI JOIN {items} USING (key) "
            f"LIMIT {MAX_SPELLINGS + 1}"
        )
    if len(spellings) > MAX_SPELLINGS:
        raise InputError(
            f"{rows.name} has over {MAX_SPELLINGS:,} different labels, and a scale has at most "
            f"{MAX_CLASSES:,} classes. Pass --round for a regressor's output, or --run-columns if "
            f"it should not be read as {rows.reading}."
        )
    numbers: dict[Label | None, int] = {None: UNUSABLE}
    pairs = [("", UNUSABLE)]
    for (text,) in sorted(spellings):
        label = rules.label(text)
        code = find(gold.scale, label)
        if code is not None:
            label = gold.scale.labels[code]
        elif rules.scale or isinstance(label, str):
            continue
        if label is not None:
            pairs.append((text, numbers.setdefault(label, len(numbers))))
    values = ", ".join(f"({literal(text)}, {number})" for text, number in pairs)
    query = (
        f"(SELECT key, place, coalesce(answer, {UNUSABLE})::SMALLINT AS answer FROM {run} "
        f"LEFT JOIN (VALUES {values}) AS known(label, answer) USING (label))"
    )
    return Answers(query, list(numbers), len(numbers), len(numbers))


def _rounded(rows: Rows, run: str, scale: Scale, rules: Rules) -> Answers:
    spelt = "".join(
        f"WHEN {literal(str(spelling).lower())} THEN {literal(str(label))} "
        for spelling, label in rules.aliases.items()
    )
    label = f"CASE lower(label) {spelt}ELSE label END" if spelt else "label"
    numeric = f"(SELECT key, place, TRY_CAST({label} AS DOUBLE) AS output FROM {run})"
    (outputs,) = rows.workspace.arrays(
        f"SELECT DISTINCT output FROM {numeric} WHERE isfinite(output)"
    )
    try:
        codes = nearest(scale, outputs)
    except ValueError as error:
        raise InputError(f"{error} Leave out --round.") from None
    # The scale has done the rounding; the database only needs to know where each class stops.
    tops = np.full(len(scale), -np.inf)
    np.maximum.at(tops, codes, outputs)
    size, classes = len(scale), np.sort(np.array(scale.labels, dtype=float))
    step = np.diff(classes).max(initial=0) or 1
    doubtful = (
        f"output <= '{classes[0] - step}'::DOUBLE OR output >= '{classes[-1] + step}'::DOUBLE"
    )
    if not rules.scale:  # a whole number may be a class that this gold happens to lack
        doubtful += " OR output = trunc(output)"
    cases = [f"WHEN output = '{label}'::DOUBLE THEN {1 + code}" for code, label in enumerate(scale)]
    cases += [
        f"WHEN isfinite(output) AND output <= '{tops[code]}'::DOUBLE "
        f"THEN {1 + size + code} + {size} * ({doubtful})::INTEGER"
        for code in np.argsort(tops)
    ]
    answer = f"CASE {' '.join(cases)} ELSE {UNUSABLE} END"
    query = f"(SELECT key, place, {answer} AS answer FROM {numeric})"
    return Answers(query, [None, *scale, *scale, *scale], 1 + size, 1 + 2 * size)
