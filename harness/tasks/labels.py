"""From the labels in a task's data to positions on its scale."""

from __future__ import annotations

import warnings
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cem_ord.scale import MAX_CLASSES, PADDING, Label, as_label, numeric_scale

from ..errors import InputError, counted, quoted
from .model import Task
from .part import Part, with_column

_LEFT_OUT, _UNUSABLE = -1, -2


def implied_labels(parts: Iterable[Part], source: str) -> list[Label]:
    """The scale of data that declares none: the numbers that occur, in their own order."""
    places: dict[Label, tuple[Part, str]] = {}
    for part in parts:
        for value in _distinct(part).to_pylist():
            if (label := as_label(value)) is not None:
                places.setdefault(label, (part, value))
    labels = [label for label in places if not isinstance(label, str) and label != PADDING]
    if others := [label for label in places if label not in labels]:
        part, value = places[others[0]]
        row = pc.index(part.rows["label"], value).as_py()
        found = f"{part.place(row)}: the label {quoted(value)}"
        if len(others) < len(labels):
            raise InputError(
                f"{found} does not belong with the others, such as {labels[0]} and {labels[1]}. "
                "Correct it, list it under leave_out in a task file, or give it a place with "
                "--labels."
            )
        listed = ", ".join(map(quoted, list(places)[:12])) + (", ..." if len(places) > 12 else ".")
        raise InputError(
            f"{found} does not say where its class stands. List the classes, lowest first, with "
            f"--labels, or name another column with --label-column. The labels are: {listed}"
        )
    if len(labels) < 2:
        raise InputError(f"{source} holds fewer than two classes. Check --label-column.")
    try:
        scale = numeric_scale(labels)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error
    if not np.allclose(steps := np.diff(scale.values), steps[0]):
        warnings.warn(
            f"{source}: the labels that occur make the uneven scale {scale}. If that is not the "
            "scale, state it with --labels.",
            stacklevel=2,
        )
    return list(scale)


def to_positions(part: Part, task: Task) -> pa.Table:
    """The part's rows with positions for labels, less the items that the task leaves out."""
    values = _distinct(part)
    codes = np.array([_code(task, value) for value in values.to_pylist()], dtype=np.int64)
    positions = codes[pc.index_in(part.rows["label"], values).to_numpy()]
    if (unusable := np.flatnonzero(positions == _UNUSABLE)).size:
        value = part.rows["label"][unusable[0]].as_py()
        problem = f"{quoted(value)} is not on the scale {task.scale}" if value else "no label"
        others = f" ({len(unusable):,} items have no usable label)" if len(unusable) > 1 else ""
        raise InputError(
            f"{part.place(unusable[0])}: {problem}{others}. Correct the data or the scale, or list "
            f"{'the value' if value else repr('')} under leave_out in a task file."
        )
    if (left_out := positions == _LEFT_OUT).any():
        names = " or ".join(map(quoted, values.filter(codes == _LEFT_OUT).to_pylist()))
        warnings.warn(
            f"{part.source}: left out {counted(int(left_out.sum()), 'item')} labelled {names}, "
            f"which is not on the scale {task.scale}.",
            stacklevel=2,
        )
    return with_column(part.rows, "label", pa.array(positions)).filter(~left_out)


def _code(task: Task, value: str) -> int:
    position = task.position(value)
    if position is not None:
        return position
    return _LEFT_OUT if task.leaves_out(value) else _UNUSABLE


def _distinct(part: Part) -> pa.Array:
    values = pc.unique(part.rows["label"])
    if len(values) > MAX_CLASSES + 1:
        raise InputError(
            f"{part.source} has {len(values):,} different labels, such as "
            f"{quoted(values[0].as_py())}, and a scale has at most {MAX_CLASSES:,} classes. Name "
            "the column of labels with --label-column, or with columns in a task file."
        )
    return values
