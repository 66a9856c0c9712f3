"""Signs that columns do not hold what they were taken to hold."""

from __future__ import annotations

import warnings
from collections.abc import Collection

from cem_ord.class_ids import could_be_names, read_as_ids
from cem_ord.scale import MAX_CLASSES, Label, as_label

from ..errors import InputError, counted
from ..readers import Rows

# Several spellings may name one class, so only a hopeless number is refused unseen.
MAX_SPELLINGS = 10 * MAX_CLASSES


def _misread(rows: Rows, sign: str, example: str) -> str:
    return (
        f"{rows.name} was read as {rows.reading}, and {sign}. "
        f"Say what its columns hold, as in --columns={example}."
    )


def check_first_row(rows: Rows) -> None:
    """pandas heads nameless columns with 0, 1, 2, which could also be an item."""
    first, *others = (cells for _, cells in rows.sheet.head.rows)
    if not rows.roles.guessed or not others or first != [*map(str, range(len(first)))]:
        return
    if len(first) == 1:
        fits_in = len(others) < 20 or first in others
    else:  # the next id, or the same topic
        fits_in = others[0][0] == ("1" if len(first) == 2 else "0")
    if not fits_in:
        warnings.warn(
            f"{rows.name} begins with {', '.join(first)}, which is scored as an item. If pandas "
            f"wrote it as a header, save with header=False; if not, pass --columns={rows.reading}.",
            stacklevel=1,
        )


def check_spellings(rows: Rows, spellings: int) -> None:
    if spellings > MAX_SPELLINGS:
        sign = f"has {spellings:,} different labels, where the limit is {MAX_CLASSES:,} classes"
        raise InputError(_misread(rows, sign, "id,label,text"))


def check_topic_sizes(rows: Rows, groups: str, items: int, pooled: bool) -> int:
    """Return the number of topics."""
    topics, singles = rows.workspace.one(
        "SELECT count(*), count(*) FILTER (size = 1) "
        f"FROM (SELECT sum(items) AS size FROM {groups} GROUP BY topic)"
    )
    guessed = rows.roles.guessed
    other_way = "id,topic,label" if rows.roles.width > 2 else "id,label"
    if topics > 1 and singles >= 0.8 * topics and (guessed or not pooled):
        share = "every topic has" if singles == topics else f"{singles:,} of {topics:,} topics have"
        without = rows.reading.replace("topic", "-") + " to skip them, or pass --average pooled"
        raise InputError(_misread(rows, f"{share} one item", other_way if guessed else without))
    if guessed and topics >= 10 and items < 5 * topics:
        sign = f"its {topics:,} topics have only {items / topics:.1f} items each"
        warnings.warn(_misread(rows, sign, other_way), stacklevel=1)
    return int(topics)


def check_ids(rows: Rows, keyed: str, items: int) -> None:
    """Ids that mostly repeat are something else, or the same items listed several times."""
    # The estimate spares an ordinary gold the exact count, which takes a tenth of all the time.
    for count, share in (("approx_count_distinct(key)", 0.75), ("count(DISTINCT key)", 0.5)):
        (ids,) = rows.workspace.one(f"SELECT {count} FROM {keyed}")
        if items < 4 or ids > share * items:
            return
    sign = f"its {items:,} items have only {counted(ids, 'different id')}"
    if rows.roles.guessed:
        raise InputError(
            _misread(rows, sign, "topic,label or --columns=label,id or --columns=label")
        )
    warnings.warn(
        f"{rows.name} was read as {rows.reading}, and {sign}. Every line counts as an item of its "
        "own, which makes intervals too narrow. Check the ids, and give each run its own file.",
        stacklevel=1,
    )


def check_class_ids(rows: Rows, answers: Collection[Label], names: list[str]) -> None:
    """Beside a ClassLabel whose names are numbers, an answer may be an id or a name."""
    labels, ids = [*map(as_label, names)], range(len(names))
    if rows.class_names:
        given = [labels.index(answer) for answer in answers if answer in labels]
        if could_be_names(given, names):
            warnings.warn(f"{rows.name} has numbers that {read_as_ids(names)}", stacklevel=1)
    elif rows.sheet.unit == "line" and {*answers} <= {*ids}:
        warnings.warn(
            f"The gold is a ClassLabel whose id 0 is named {names[0]!r}, and the numbers in "
            f"{rows.name} are read as its names. If they are its ids, write the names instead.",
            stacklevel=1,
        )
