"""Decide which column holds what: from a stated layout, a header, or the number of columns."""

from __future__ import annotations

import shlex
from dataclasses import dataclass, field, replace
from typing import Literal

from ..errors import InputError, counted, quoted
from .headers import (
    GOLD_NAMES,
    KNOWN_NAMES,
    find_header,
    name_key,
    names_an_answer,
    refuse_items_above,
    role_of,
)
from .layout import HEADER_ROWS, Head, Layout, filled_width, usual_width

# The gold, its items without labels, a run with a stated layout, or one that may share the gold's.
Purpose = Literal["gold", "ids", "run", "run like the gold"]

_OWN_HEADER = {"topic", "id", "label"}
_BY_WIDTH = {1: ("label",), 2: ("id", "label"), 3: ("topic", "id", "label")}
_QRELS = ("topic", "-", "id", "label")


@dataclass
class Roles:
    """The index of each role's column."""

    columns: dict[str, int]
    width: int
    # The runs that stand beside the gold in one table, by name.
    predictions: dict[str, int] = field(default_factory=dict)
    # The line of the header, or 0.
    header: int = 0
    # Columns with a header that was neither known nor named.
    unknown: dict[str, int] = field(default_factory=dict)
    guessed: bool = False
    # Cells past the last column belong to its text.
    open_ended: bool = False


def find_roles(head: Head, layout: Layout, name: str, purpose: Purpose) -> Roles:
    option = "--run-columns" if purpose.startswith("run") else "--columns"
    stated = list(layout.columns or ())
    wanted = [(role, header) for role, _, header in (c.partition("=") for c in stated) if header]
    line, names = find_header(head, wanted, layout, name, purpose.startswith("run"))
    body = [cells for number, cells in head.rows if number > line]
    if not body:
        raise InputError(f"{name} has no items. Check that it is the right file, and whole.")
    width = filled_width(names) if names else usual_width(body)
    if layout.by_name and not layout.for_this_file and names and set(names) <= _OWN_HEADER:
        wanted = []  # a file that `run` wrote for this task
    if purpose == "ids" and not _fitting(layout, width):
        # The test items of a task are its gold without the labels.
        unlabelled = tuple(column for column in stated if column != "label")
        layout = replace(layout, columns=unlabelled or None)
    if purpose == "ids":
        wanted = [pair for pair in wanted if pair[0] not in ("label", "prediction")]
    if purpose == "run like the gold" or (purpose == "ids" and not layout.for_this_file):
        wanted = [pair for pair in wanted if name_key(pair[1]) in map(name_key, names or ())]
    if purpose == "run like the gold":
        fits = _fitting(layout, width) and {"label", "prediction"} & {*stated}
        if not fits or (names_an_answer(names) and not _same_answer_column(stated, names)):
            stated = []
    if purpose == "gold" and not layout.for_this_file and _predicts(names):
        stated = []  # a task's positions do not foresee answers beside the gold
    if stated and not layout.by_name and (clash := _contradiction(stated, names)):
        if layout.for_this_file:
            raise InputError(
                f"{option} gives column {clash} of {name} another role than its header does. Leave "
                f"the option out, or pick columns by header, as in {option} label=NAME."
            )
        stated = []
    if stated and not layout.by_name:
        roles = _by_position(layout, body, width, names, name, option)
    elif names and (wanted or len(names) > 1 or role_of(names[0])):
        roles = _by_header(names, wanted, name, option, purpose)
    elif wanted:
        raise InputError(
            f"{name} has no header with {quoted(wanted[0][1])} in its first {HEADER_ROWS} rows. "
            f"Correct the name, or list the columns by position, as in {option} id,label."
        )
    else:
        roles = _by_width(body, width, name, option, purpose)
    if purpose.startswith("run") and roles.predictions:
        named_label = purpose == "run" and any(role == "label" for role, _ in wanted)
        if len(roles.predictions) > 1 and not named_label:
            raise InputError(
                f"{name} has several columns of predictions. Pick one with {option}, or score it "
                "alone if it holds the gold too."
            )
        if not named_label:
            roles.columns["label"] = next(iter(roles.predictions.values()))
    elif purpose == "run like the gold" and "label" in dict(wanted):
        _refuse_a_rival_label(roles, dict(wanted)["label"], name)
    if line and "label" in roles.columns:
        refuse_items_above(head, line, roles.columns["label"], layout, name)
    roles.header = line
    return roles


def _refuse_a_rival_label(roles: Roles, golds: str, name: str) -> None:
    """A run may hold a copy of the gold's column, and its answers under a usual name."""
    for rival in roles.unknown:
        if role_of(rival) == "label" and name_key(rival) not in GOLD_NAMES:
            raise InputError(
                f"In {name}, both {quoted(golds)} and {quoted(rival)} could hold the answers. Pick "
                f"one, as in --run-columns {shlex.quote(f'label={rival}')}."
            )


def _same_answer_column(stated: list[str], names: list[str] | None) -> bool:
    """Whether a header without ids agrees with the gold's stated columns, which then name them."""
    known = [(role_of(name) or "-").replace("prediction", "label") for name in names or ()]
    agree = all(role in (own, "-") for own, role in zip(stated, known, strict=False))
    return (
        "id" not in known
        and len(known) == len(stated)
        and agree
        and not {*map(name_key, names or ())} & {*GOLD_NAMES}
    )


def _contradiction(stated: list[str], names: list[str] | None) -> int | None:
    """The number of a column whose header names a role that is stated for another column."""
    for number, (role, header) in enumerate(zip(stated, names or (), strict=False), 1):
        known = role_of(header)
        if (
            known in stated
            and role not in (known, "-")
            and {known, role} != {"label", "prediction"}
        ):
            return number
    return None


def _fitting(layout: Layout, width: int) -> list[tuple[str, ...]]:
    """The stated layouts that a file of this width can have; a last text is optional."""
    return [
        columns
        for columns in (layout.columns or (), *layout.alternatives)
        if width == len(columns) or (columns[-1:] == ("text",) and width >= len(columns) - 1)
    ]


def _by_position(
    layout: Layout,
    body: list[list[str]],
    width: int,
    names: list[str] | None,
    name: str,
    option: str,
) -> Roles:
    def known_labels(columns: tuple[str, ...]) -> int:
        pairs = (pair for cells in body for pair in zip(columns, cells, strict=False))
        return sum(role == "label" and layout.knows(cell) for role, cell in pairs)

    stated = layout.columns or ()
    # A column that is mostly empty still counts, if it was stated.
    fitting = _fitting(layout, width) or _fitting(layout, max(map(len, body)))
    if not fitting:
        raise InputError(
            f"{name} has {counted(width, 'column')}, but {len(stated)} are stated "
            f"({','.join(stated)}). Give {option} one entry for each, with - for those to skip."
        )
    columns = max(fitting, key=known_labels)
    open_ended = columns[-1] == "text"
    if open_ended and width < len(columns):
        columns, open_ended = columns[:-1], False
    roles = _positions(columns, names)
    roles.open_ended = open_ended
    return roles


def _positions(columns: tuple[str, ...], names: list[str] | None = None) -> Roles:
    roles = Roles({}, len(columns))
    for index, role in enumerate(columns):
        if role == "prediction":
            title = names[index] if names and index < len(names) else ""
            taken = not title or title in roles.predictions
            roles.predictions[f"column {index + 1}" if taken else title] = index
        elif role != "-":
            roles.columns[role] = index
    return roles


def _by_header(
    names: list[str], wanted: list[tuple[str, str]], name: str, option: str, purpose: Purpose
) -> Roles:
    keys = [name_key(header) for header in names]
    columns = ["-"] * filled_width(names)
    for role, header in wanted:
        found = [i for i, key in enumerate(keys) if key == name_key(header)]
        found = [i for i in found if names[i] == header] or found
        if len(found) != 1:
            raise InputError(
                f"{name} has {'several columns' if found else 'no column'} {quoted(header)}. Its "
                f"header is: {', '.join(map(quoted, names[:30]))}. Correct {option}."
            )
        columns[found[0]] = role
    for role in KNOWN_NAMES:
        found = [
            index
            for index, key in enumerate(keys)
            if role_of(names[index]) == role
            and columns[index] == "-"
            and (purpose == "gold" or key not in GOLD_NAMES)
        ]
        if role in columns or not found:
            continue
        if role == "label" and len(found) > 1 and purpose.startswith("run") and _predicts(names):
            continue
        if role in ("topic", "id", "text"):
            found = [index for index in found if keys[index] == role] or found
        if len(found) > 1 and role != "prediction":
            first, second = (names[index] for index in found[:2])
            raise InputError(
                f"In {name}, both {quoted(first)} and {quoted(second)} could hold the {role}. "
                f"Pick one, as in {option} {shlex.quote(f'{role}={first}')}."
            )
        for index in found:
            columns[index] = role
    # Beside ids, a lone other column can only be the labels.
    lone = "id" in columns and columns.count("-") == 1 and purpose != "ids"
    if lone and not {"label", "prediction"} & {*columns}:
        other = columns.index("-")
        if keys[other] and not role_of(names[other]):
            columns[other] = "label"
    roles = _positions(tuple(columns), names)
    roles.unknown = {names[index]: index for index, role in enumerate(columns) if role == "-"}
    return roles


def _predicts(names: list[str] | None) -> bool:
    return "prediction" in map(role_of, names or ())


def _by_width(body: list[list[str]], width: int, name: str, option: str, purpose: Purpose) -> Roles:
    columns = _BY_WIDTH.get(width)
    constant = len({cells[1] for cells in body if len(cells) > 2}) == 1
    if width == 4 and constant:
        columns = _QRELS
    elif purpose == "ids" and (width < 3 or (width == 3 and constant and len(body) > 1)):
        columns = (_QRELS if width == 3 else _BY_WIDTH[width + 1])[:-1]
    if columns is None:
        raise InputError(
            f"{name} has {width} columns and no header that is known. Say what each holds, as in "
            f"{option} id,topic,label,text (- skips a column), or {option} id=NAME,label=NAME."
        )
    roles = _positions(columns)
    roles.guessed = True
    return roles
