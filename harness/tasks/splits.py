"""Seeded, stratified splits and samples. Items keep their order."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .model import SPLITS

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SHARES = {"test": 0.2, "validation": 0.1}


def complete_splits(published: dict[str, pa.Table], name: str, seed: int) -> dict[str, pa.Table]:
    """All three splits. Those that are lacking are drawn from the others, but never from test."""
    lacking = [split for split in SPLITS if split not in published]
    if not lacking:
        return published
    donor = next((split for split in ("train", "validation") if split in published), None)
    if donor is None:
        raise InputError(
            f"{name} has no training data, and none is ever taken from a test split. Add the "
            "training files (`cem-ord tasks TASK` names them), or list the data as train to have "
            "it split. `cem-ord score` needs no training data."
        )
    splits = dict(published)
    rest = splits.pop(donor)
    total = len(rest)
    drawn = [split for split in _SHARES if split not in splits]
    if total <= len(drawn):
        raise InputError(f"{name} has too few items ({total}) to make a {lacking[-1]} split.")
    for split in drawn:
        chosen = _choose(rest, max(1, round(total * _SHARES[split])), seed, f"draw {split}")
        splits[split], rest = rest.filter(chosen), rest.filter(~chosen)
    splits["train"] = rest
    sizes = ", ".join(
        f"{len(splits[split]):,} {split}" for split in SPLITS if split in ("train", *drawn)
    )
    origin = "" if len(published) == 1 and donor == "train" else f"{donor} "
    warnings.warn(
        f"{name} has no {' or '.join(lacking)} split, so its {total:,} {origin}items are divided "
        f"into {sizes} (stratified, seed {seed}).",
        stacklevel=3,
    )
    return splits


def sample_splits(
    splits: dict[str, pa.Table], name: str, limit: int, seed: int
) -> dict[str, pa.Table]:
    large = [split for split in SPLITS if len(splits[split]) > limit]
    if large:
        sizes = ", ".join(f"{limit:,} of {len(splits[split]):,} {split}" for split in large)
        warnings.warn(
            f"{name}: using a sample of {sizes} items (stratified, seed {seed}).", stacklevel=3
        )
    return splits | {
        split: splits[split].filter(_choose(splits[split], limit, seed, f"sample {split}"))
        for split in large
    }


def _choose(items: pa.Table, size: int, seed: int, purpose: str) -> NDArray[np.bool_]:
    """A mask of `size` items, in which each class has its share to within one item."""
    labels = items["label"].to_numpy()
    counts = np.bincount(labels)
    quotas, remainders = np.divmod(counts * size, len(labels))
    quotas[np.argsort(-remainders, kind="stable")[: size - quotas.sum()]] += 1
    # NumPy keeps a bit generator's raw stream the same in every version, unlike its shuffles.
    keys = np.random.PCG64([seed, *purpose.encode()]).random_raw(len(labels))
    order = np.lexsort((keys, labels))
    rank_in_class = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    chosen = np.zeros(len(labels), dtype=bool)
    chosen[order] = rank_in_class < np.repeat(quotas, counts)
    return chosen
