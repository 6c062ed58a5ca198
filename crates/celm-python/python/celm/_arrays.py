"""From arrays and DataFrames to the bytes that the extension takes, and back."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _native
from ._results import CelmError, warn

Array: TypeAlias = NDArray[np.float64]
#: An array, a list of rows, or a DataFrame or Series of pandas or Polars.
Data: TypeAlias = Any

# Longer serial numbers could round to the same float.
_LONGEST_NUMBER = 1e15


def listed(texts: str | Sequence[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def headers_of(data: Data) -> list[str] | None:
    """The names of a DataFrame's columns, unless it has only numbers for them."""
    headers = list(getattr(data, "columns", ()))
    if not any(isinstance(header, str) for header in headers):
        return None
    for header in headers:
        if not isinstance(header, str):
            raise CelmError(f"the column {header!r} needs a text for its name")
        if headers.count(header) > 1:
            raise CelmError(f"two columns are named `{header}`")
    return headers


def require_column(data: Data, header: str) -> str:
    headers = headers_of(data)
    if headers is None:
        raise CelmError(
            f"there is no column `{header}`, as the data is no DataFrame\n"
            "help: for arrays, give `fit` its `sample_weight`, `groups` or `runs`"
        )
    if header not in headers:
        known = "`, `".join(headers)
        raise CelmError(f"there is no column `{header}`; the columns are `{known}`")
    return header


def numbers(data: Data, name: str, **checks: object) -> Array:
    """The data as a matrix of floats, after scikit-learn's checks."""
    for header in headers_of(data) or ():
        if _as_numbers(np.asarray(data[header])) is None:
            raise CelmError(
                f"the column `{header}` of {name} does not hold numbers\n"
                "help: leave it out, or choose the columns with `inputs` and `outputs`"
            )
    array: Array = check_array(data, dtype=np.float64, input_name=name, **checks)
    return array.reshape(len(array), -1)


def picked(data: Data, columns: Sequence[tuple[str, str]]) -> Data:
    """A DataFrame's columns for these names and headers. Other data goes by position."""
    headers = headers_of(data)
    if headers is None:
        return data
    found = [
        name if name in headers and header not in headers else header
        for name, header in columns
    ]
    is_unnamed = all(
        name in ("y", f"x{place}", f"y{place}")
        for place, (name, _) in enumerate(columns)
    )
    if is_unnamed and not set(found) & set(headers):
        return data
    return data[[require_column(data, header) for header in found]]


def matrix(data: Data, columns: Sequence[tuple[str, str]], name: str = "X") -> Array:
    """The numbers in these columns of a model. Only `y` may have one dimension."""
    array = numbers(picked(data, columns), name, ensure_2d=name == "X")
    if array.shape[1] != len(columns):
        raise CelmError(
            f"{name} has {array.shape[1]} features, but Regressor is expecting "
            f"{len(columns)} features as input"
        )
    return array


def one_for_each_row(values: Data, rows: int, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.shape != (rows,):
        raise CelmError(
            f"`{name}` has the shape {array.shape}, but needs one value for each of {rows} rows"
        )
    return array


def _as_numbers(values: NDArray[Any]) -> Array | None:
    if values.dtype.kind not in "biufO":
        return None
    try:
        return values.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        return None


def _as_labels(values: NDArray[Any]) -> tuple[list[str], Array]:
    """The distinct texts, and the place of each value among them."""

    def text(value: object) -> str:
        is_missing = str(value) in ("None", "nan", "<NA>", "NaT")
        return "" if is_missing and not isinstance(value, str) else str(value)

    places: dict[str, int] = {}
    codes = [places.setdefault(text(value), len(places)) for value in values]
    return list(places), np.array(codes, dtype=np.float64)


class Table:
    """Gathers the columns of a fit or a trim."""

    def __init__(self, headers: Sequence[str], *parts: Array) -> None:
        if len({len(part) for part in parts}) > 1:
            lengths = " and ".join(str(len(part)) for part in parts)
            raise CelmError(f"X and y have different numbers of rows: {lengths}")
        self.headers = list(headers)
        self._parts = list(parts)
        self._labels: dict[int, list[str]] = {}

    def add(self, header: str, values: Data, *, is_label: bool = False) -> None:
        """Adds numbers or texts. A label is only ever compared with others."""
        array = one_for_each_row(values, len(self._parts[0]), header)
        column = _as_numbers(array)
        if column is None or (is_label and not np.all(abs(column) < _LONGEST_NUMBER)):
            self._labels[len(self.headers)], column = _as_labels(array)
        self.headers.append(header)
        self._parts.append(column.reshape(-1, 1))

    def rows(self) -> _native.Rows:
        values = np.hstack(self._parts).tobytes()
        return _native.Rows(self.headers, values, self._labels)


def run_starts(runs: Data, rows: int) -> list[int]:
    """The rows at which the label changes. As in a file, an empty one changes nothing."""
    if runs is None:
        return []
    texts, codes = _as_labels(one_for_each_row(runs, rows, "runs"))
    labels = np.array([text.strip().lower() for text in texts])[codes.astype(int)]
    filled = np.flatnonzero(labels != "")
    starts = filled[1:][labels[filled[1:]] != labels[filled[:-1]]]
    return [int(start) for start in starts]


def unpacked(
    results: tuple[bytes, list[int]],
    shape: tuple[int, ...],
    trouble: str = "lay outside the model's domain and were clamped to it",
) -> Array:
    """The device's f32 results, widened. Warns of the rows that were clamped."""
    values, clamped = results
    if clamped:
        message = f"{len(clamped)} of {shape[0]} rows {trouble}"
        warn(f"{message}, the first at position {clamped[0]}", "clamped", clamped)
    return np.frombuffer(values, np.float32).astype(np.float64).reshape(shape)


def shape_of_y(rows: int, outputs: int) -> tuple[int, ...]:
    return (rows,) if outputs == 1 else (rows, outputs)
