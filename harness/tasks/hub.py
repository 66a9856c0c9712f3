"""Reads a data set from the Hugging Face Hub."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .model import ROLES, Hub
from .part import Part

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict

_SPLIT_NAMES = {
    "train": ("train",),
    "validation": ("validation", "valid", "val", "dev"),
    "test": ("test",),
}


def read_hub(hub: Hub) -> dict[str, Part]:
    """Each split that has labels."""
    published = _download(hub)
    names = _split_names(hub, published)
    parts = {split: _read_split(hub, name, published[name]) for split, name in names.items()}
    values = {
        split: set(pc.unique(part.rows["label"]).to_pylist()) for split, part in parts.items()
    }
    # Benchmarks publish a test split whose labels they withhold with -1 or nothing in their place.
    withheld = {"", "-1"} - (values.get("train", set()) & {"-1"})
    for split in [split for split in parts if split != "train" and values[split] <= withheld]:
        warnings.warn(f"{parts.pop(split).source} has no labels, so it is not used.", stacklevel=2)
    return parts


def _download(hub: Hub) -> DatasetDict:
    from datasets import load_dataset

    try:
        return load_dataset(hub.id, hub.config)
    # The client's errors share no base class: they come from HTTP, Arrow, YAML and the disk.
    except Exception as error:
        reason = str(error).strip() or type(error).__name__
        if reason.startswith("Config name is missing"):
            reason = f"{reason.splitlines()[1]}. Name one as {hub.id}:CONFIG"
        reason = reason.splitlines()[0].rstrip(".")
        if isinstance(error, ConnectionError):
            reason += ". Without a connection, name a data file, or give a task its --data-dir"
        raise InputError(f"Cannot load {hub} from the Hugging Face Hub: {reason}.") from error


def _split_names(hub: Hub, published: DatasetDict) -> dict[str, str]:
    """Our name and the Hub's for each split in use."""
    listed = ", ".join(map(str, published))
    if hub.splits:
        for name in hub.splits.values():
            if name not in published:
                raise InputError(f"{hub} has no split {name!r}. Its splits are: {listed}.")
        if len(set(hub.splits.values())) < len(hub.splits):
            raise InputError(
                f"hub.splits lists a split of {hub} twice. To have it split, list it as train."
            )
        return {str(split): name for split, name in hub.splits.items()}
    names = {
        split: name
        for split, usual in _SPLIT_NAMES.items()
        for name in reversed(usual)
        if name in published
    }
    if unused := [str(name) for name in published if name not in names.values()]:
        warnings.warn(
            f"These splits of {hub} are not used: {', '.join(unused)}. A task file can choose them "
            "with hub.splits.",
            stacklevel=2,
        )
    if not names:
        raise InputError(f"{hub} has no split called train, validation or test, only: {listed}.")
    return names


def _read_split(hub: Hub, name: str, split: Dataset) -> Part:
    source = f"The {name} split of {hub}"
    folded = {column.casefold(): column for column in split.column_names}
    wanted = {role: role for role in ROLES if role in folded or role == "label"}
    wanted.update(hub.columns.items())
    rows = {"line": pa.array(np.arange(1, len(split) + 1))}
    for role, given in wanted.items():
        column = given if given in split.column_names else folded.get(given.casefold())
        if column is None:
            raise InputError(
                f"{source} has no column {given!r}. Name the {role} with --{role}-column, or with "
                f"hub.columns in a task file. Its columns are: {', '.join(split.column_names)}."
            )
        rows[role] = _as_text(split, column, source)
    return Part(source, pa.table(rows), "row")


def _as_text(split: Dataset, column: str, source: str) -> pa.ChunkedArray:
    from datasets import ClassLabel

    values, feature = split.data.column(column), split.features[column]
    if isinstance(feature, ClassLabel):
        # Its numbers are arbitrary, often alphabetical: only the names say what a class is.
        values = pa.array(feature.names).take(pc.if_else(pc.less(values, 0), None, values))
    try:
        return pc.utf8_trim_whitespace(values.cast(pa.string())).fill_null("")
    except pa.ArrowException:
        raise InputError(
            f"{source} holds {values.type} in the column {column!r}, not one word or number a row."
        ) from None
