"""Turn a column of labels, as any library holds it, into distinct values and integer codes."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from itertools import count
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .notices import warn

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Items handled at a time, so that every temporary array stays in the processor's cache.
CHUNK = 1 << 15
# Whole numbers within this span serve as their own codes.
_DENSE_SPAN = 1 << 16


class Column(NamedTuple):
    """Item `i` is `values[codes[i] - offset]`. Values may repeat, and some may go unused."""

    values: NDArray[Any]
    codes: NDArray[Any]
    offset: int = 0
    # The categories of an ordered categorical.
    order: list[Any] | None = None


def _library(data: Any) -> str:
    return type(data).__module__.partition(".")[0]


def is_tensor(data: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(data, torch.Tensor)


def to_array(data: Any) -> NDArray[Any]:
    """A NumPy array, also for a tensor with gradients, in bfloat16 or on a GPU."""
    if is_tensor(data):
        data = data.detach().cpu()
        if data.is_floating_point() and data.dtype != sys.modules["torch"].float16:
            data = data if data.element_size() >= 4 else data.float()
    return np.asarray(data)


def object_array(values: Iterable[Any]) -> NDArray[Any]:
    return np.fromiter(values, dtype=object)


def read_column(data: Any, name: str) -> Column:
    """Factorise `data`; `name` is what an error calls it."""
    if isinstance(data, Column):
        return data
    if isinstance(data, list | tuple):
        return _from_objects(data, name)
    if isinstance(data, str | bytes | Set | Mapping) or not isinstance(data, Iterable):
        raise TypeError(
            f"The {name} must be a list, array, series or tensor with one value for each item, "
            f"not {type(data).__name__}."
        )
    library = _library(data)
    if len(getattr(data, "shape", ())) <= 1:
        if library == "pandas":
            return _from_pandas(data, name)
        if library == "polars":
            return _from_polars(data, name)
        if library == "pyarrow":
            return _from_arrow(data, name)
    if library == "datasets" and hasattr(data, "column_name"):
        return read_column(data[:], name)  # type: ignore[index]
    if isinstance(data, np.ma.MaskedArray):
        return _from_array(np.where(np.ma.getmaskarray(data), None, data.data), name)  # type: ignore[call-overload]
    if hasattr(data, "__array__"):
        return _from_array(to_array(data), name)
    return _from_objects(list(data), name)


def _shape_error(name: str, shape: tuple[int, ...]) -> ValueError:
    return ValueError(
        f"The {name} have the shape {shape}, but there must be one value for each item. For "
        "logits, probabilities or one-hot rows take argmax(-1), and flatten token labels; in "
        "Trainer, cem_ord.compute_metrics() does both."
    )


def _from_array(array: NDArray[Any], name: str) -> Column:
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise _shape_error(name, array.shape)
    if array.dtype.kind == "b":
        return Column(np.arange(2), array.astype(np.uint8))
    if array.dtype.kind in "US" and len(array) > CHUNK:
        return _from_fixed_width(array)
    if array.dtype.kind not in "iuf" or not len(array):
        return _from_objects(array.tolist(), name)
    return _from_whole_numbers(array) or _from_sortable(array)


def _from_whole_numbers(array: NDArray[Any]) -> Column | None:
    codes = np.empty(len(array), np.int16) if array.dtype.kind == "f" else array
    low, high = sys.maxsize, -sys.maxsize
    for start in range(0, len(array), CHUNK):
        part = codes[start : start + CHUNK]
        if codes is not array:
            with np.errstate(invalid="ignore"):
                part[:] = array[start : start + CHUNK]
            if (part != array[start : start + CHUNK]).any():
                return None
        low, high = min(low, int(part.min())), max(high, int(part.max()))
    if high - low > min(_DENSE_SPAN, 4 * len(array)) or max(-low, high) > 1 << 31:
        return None
    return Column(np.arange(low, high + 1), codes, low)


def _from_sortable(array: NDArray[Any]) -> Column:
    values = np.sort(np.unique(array))
    if len(values) > 16 or values[-1] != values[-1]:
        return Column(*np.unique(array, return_inverse=True))
    # For a handful of values, such as half stars, comparing is faster than searching.
    codes = np.zeros(len(array), np.uint8)
    for value in values[1:]:
        codes += array >= value
    return Column(values, codes)


def _from_fixed_width(array: NDArray[Any]) -> Column:
    """NumPy strings, told apart by the few character positions in which they differ."""
    return _from_objects(array.tolist(), "")


def _from_objects(items: list[Any] | tuple[Any, ...], name: str) -> Column:
    codes_of: defaultdict[Any, int] = defaultdict(count().__next__)
    codes = np.empty(len(items), np.int32)
    try:
        for start in range(0, len(items), CHUNK):
            part = items[start : start + CHUNK]
            found = itemgetter(*part)(codes_of)
            if len(codes_of) <= 256 and len(part) > 1:
                found = np.frombuffer(bytes(found), np.uint8)
            codes[start : start + CHUNK] = found
    except TypeError:  # something unhashable
        return _from_rows(items, name)
    if any(issubclass(kind, tuple) or hasattr(kind, "detach") for kind in {*map(type, codes_of)}):
        return _from_rows(items, name)
    return Column(object_array(codes_of), codes)


def _from_rows(items: Iterable[Any], name: str) -> Column:
    """Items that are themselves lists, arrays or tensors: only one value each will do."""
    rows = [to_array(item) for item in items]
    for row in rows:
        if row.size != 1:
            raise _shape_error(name, (len(rows), *row.shape))
        if isinstance(row.flat[0], Mapping | Set):
            raise TypeError(f"The {name} must be labels, but one is {row.flat[0]!r}.")
    return _from_objects([row.flat[0] for row in rows], name)


def _with_nulls(values: Iterable[Any], codes: NDArray[Any], ordered: bool = False) -> Column:
    """For codes in which -1 stands for a missing value."""
    values = list(values)
    return Column(object_array([None, *values]), codes, -1, values if ordered else None)


def _from_pandas(data: Any, name: str) -> Column:
    if data.dtype == "category":
        categorical = getattr(data, "array", data)
        categories = categorical.categories.to_numpy()
        return _with_nulls(categories, categorical.codes, categorical.ordered)
    if isinstance(data.dtype, np.dtype):
        return _from_array(data.to_numpy(), name)
    codes, values = data.factorize()
    return _with_nulls(values, codes)


def _from_polars(data: Any, name: str) -> Column:
    if isinstance(data.dtype, sys.modules["polars"].Enum):
        codes = data.to_physical().cast(int).fill_null(-1).to_numpy()
        return _with_nulls(data.dtype.categories, codes, ordered=True)
    return _from_arrow(data.to_arrow(), name)


def _from_arrow(data: Any, name: str) -> Column:
    import pyarrow as pa

    if pa.types.is_nested(data.type):
        return _from_objects(data.to_pylist(), name)
    if pa.types.is_primitive(data.type) and not data.null_count:
        return _from_array(data.to_numpy(zero_copy_only=False), name)
    encoded = data.dictionary_encode()
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.unify_dictionaries().combine_chunks()
    codes = encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
    return _with_nulls(encoded.dictionary.to_pylist(), codes, encoded.type.ordered)


def warn_if_misaligned(gold: Any, predicted: Any) -> None:
    """pandas users expect alignment by index, but items are paired by position."""
    if _library(gold) == _library(predicted) == "pandas":
        left, right = getattr(gold, "index", None), getattr(predicted, "index", None)
        if left is None or right is None or left.equals(right):
            return
        if left.is_unique and right.is_unique and left.isin(right).all():
            warn(
                "The gold and the predictions have the same index in different orders, but items "
                "are paired by position. Use predictions.reindex(gold.index) to pair them by "
                "index, or .to_numpy() if the positions are right."
            )
