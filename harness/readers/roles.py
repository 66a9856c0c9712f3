"""Decide which column holds what: from a stated layout, a header, or the number of columns."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass, field, replace
from typing import Literal

from cem_ord.scale import as_label

from ..errors import InputError, counted, quoted
from .layout import HEADER_ROWS, Head, Layout, filled_width, usual_width

# The gold, its items without labels, a run with a stated layout, or one that may share the gold's.
Purpose = Literal["gold", "ids", "run", "run like the gold"]

_GOLD_NAMES = ("gold", "goldlabel", "reference", "ytrue", "truelabel")
_KNOWN_NAMES = {
    "topic": ("topic", "topicid", "entityid", "query", "queryid", "qid"),
    "id": ("id", "tweetid", "itemid", "docid"),
    "label": (
        "label",
        "labels",
        "polarity",
        "rating",
        "sentiment",
        "stars",
        "relevance",
        *_GOLD_NAMES,
    ),
    "prediction": ("prediction", "predictions", "predicted", "predictedlabel", "pred", "ypred"),
    "text": ("text", "sentence", "reviewtext"),
}
_ROLE_OF = {name: role for role, names in _KNOWN_NAMES.items() for name in names}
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
    unknown: list[str] = field(default_factory=list)
    guessed: bool = False
    # Cells past the last column belong to its text.
    open_ended: bool = False


def _key(name: str) -> str:
    return re.sub(r"[\s_#.:-]", "", name).casefold() or name


def find_roles(head: Head, layout: Layout, name: str, purpose: Purpose) -> Roles:
    option = "--run-columns" if purpose.startswith("run") else "--columns"
    stated = list(layout.columns or ())
    wanted = [(role, header) for role, _, header in (c.partition("=") for c in stated) if header]
    line, names = (0, head.names) if head.names else _find_header(head, wanted, layout)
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
    if purpose == "run like the gold":
        wanted = [pair for pair in wanted if _key(pair[1]) in map(_key, names or ())]
        fits = _fitting(layout, width) and {"label", "prediction"} & {*stated}
        if not fits or (_names_an_answer(names) and not _same_answer_column(stated, names)):
            stated = []
    if stated and not layout.by_name and (clash := _contradiction(stated, names)):
        if layout.for_this_file:
            raise InputError(
                f"{option} gives column {clash} of {name} another role than its header does. Leave "
                f"the option out, or pick columns by header, as in {option} label=NAME."
            )
        stated = []
    if stated and not layout.by_name:
        roles = _by_position(layout, body, width, names, name, option)
    elif names and (wanted or len(names) > 1 or _key(names[0]) in _ROLE_OF):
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
    if line and "label" in roles.columns:
        _refuse_items_above(head, line, roles.columns["label"], layout, name)
    roles.header = line
    return roles


def _names_an_answer(names: list[str] | None) -> bool:
    return any(_ROLE_OF.get(_key(name)) in ("label", "prediction") for name in names or ())


def _same_answer_column(stated: list[str], names: list[str] | None) -> bool:
    """Whether a header without ids agrees with the gold's stated columns, which then name them."""
    known = [_ROLE_OF.get(_key(name), "-").replace("prediction", "label") for name in names or ()]
    agree = all(role in (own, "-") for own, role in zip(stated, known, strict=False))
    return (
        "id" not in known
        and len(known) == len(stated)
        and agree
        and not {*map(_key, names or ())} & {*_GOLD_NAMES}
    )


def _contradiction(stated: list[str], names: list[str] | None) -> int | None:
    """The number of a column whose header names a role that is stated for another column."""
    for number, (role, header) in enumerate(zip(stated, names or (), strict=False), 1):
        known = _ROLE_OF.get(_key(header))
        if (
            known in stated
            and role not in (known, "-")
            and {known, role} != {"label", "prediction"}
        ):
            return number
    return None


def _find_header(
    head: Head, wanted: list[tuple[str, str]], layout: Layout
) -> tuple[int, list[str] | None]:
    given = {_key(header) for _, header in wanted}
    width = usual_width(cells for _, cells in head.rows)
    best: tuple[int, int, list[str] | None] = (0, 0, None)
    for line, cells in head.rows[:HEADER_ROWS] if layout.columns != ("text",) else ():
        keys = [_key(cell) for cell in cells if cell]
        known = sum(key in _ROLE_OF or key in given for key in keys)
        # A row with a number or a label in it is an item, even if its topic is called "rating".
        item = any(
            _key(cell) not in given
            and (isinstance(as_label(cell), int | float) or layout.knows(cell))
            for cell in cells
        )
        named = (
            _names_an_answer(cells) or known > 1 or known == len(keys) or {*keys} & {"id", *given}
        )
        title = len(keys) == 1 and filled_width(cells) == 1 < width
        if named and not title and known > best[0] and (not item or known > 1):
            best = (known, line, cells)
    return best[1:]


def _refuse_items_above(head: Head, header: int, label: int, layout: Layout, name: str) -> None:
    for line, cells in head.rows:
        cell = cells[label] if line < header and label < len(cells) else ""
        if layout.knows(cell) or isinstance(as_label(cell), int | float):
            raise InputError(
                f"{name}, line {line}, has the label {quoted(cell)} above the header on line "
                f"{header}. Move the header to the top, or remove the line if it is no item."
            )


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
    keys = [_key(header) for header in names]
    columns = ["-"] * filled_width(names)
    for role, header in wanted:
        found = [i for i, key in enumerate(keys) if key == _key(header)]
        found = [i for i in found if names[i] == header] or found
        if len(found) != 1:
            raise InputError(
                f"{name} has {'several columns' if found else 'no column'} {quoted(header)}. Its "
                f"header is: {', '.join(map(quoted, names[:30]))}. Correct {option}."
            )
        columns[found[0]] = role
    for role in _KNOWN_NAMES:
        found = [
            index
            for index, key in enumerate(keys)
            if _ROLE_OF.get(key) == role
            and columns[index] == "-"
            and (purpose == "gold" or key not in _GOLD_NAMES)
        ]
        if role in columns or not found:
            continue
        if role == "label" and len(found) > 1 and purpose.startswith("run") and _predicts(keys):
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
        if keys[other] and keys[other] not in _ROLE_OF:
            columns[other] = "label"
    roles = _positions(tuple(columns), names)
    roles.unknown = [header for header, role in zip(names, columns, strict=False) if role == "-"]
    return roles


def _predicts(keys: list[str]) -> bool:
    return any(_ROLE_OF.get(key) == "prediction" for key in keys)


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
