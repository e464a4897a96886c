"""pandas and polars frames as the library's columns.

Neither is imported until it is needed, so that the `isomix` command starts quickly.
"""

from __future__ import annotations

import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import polars as pl
    from numpy.typing import NDArray

    Column: TypeAlias = NDArray[np.float64] | tuple[list[Any], NDArray[np.int32], bool]

Frame: TypeAlias = Any
"""A pandas or polars `DataFrame`. Which it is depends on the tables that were given."""

FrameKind: TypeAlias = Literal["pandas", "polars"]

# A float keeps every digit of a whole number up to this. Longer ones, such as those of tags, go as text.
_EXACT = 2**53

_MILLISECONDS_A_DAY = 86_400_000

# The rows that show whether the values of a column repeat.
_GLANCE = 1000


def kind_of(value: object) -> FrameKind | None:
    """The library whose frame `value` is, if it is one."""
    if (pandas := sys.modules.get("pandas")) and isinstance(value, pandas.DataFrame):
        return "pandas"
    if (polars := sys.modules.get("polars")) and isinstance(value, polars.DataFrame | polars.LazyFrame):
        return "polars"
    return None


def to_columns(frame: Frame) -> list[tuple[str, Column]]:
    """A frame's columns, as numbers or as codes into their text."""
    if kind_of(frame) == "polars":
        frame = frame.collect() if hasattr(frame, "collect") else frame
        return [(series.name, _polars_column(series)) for series in frame.get_columns()]
    return [(_pandas_header(name), _pandas_column(cells)) for name, cells in [*_pandas_index(frame), *frame.items()]]


def _pandas_header(name: Hashable) -> str:
    """Headers on several levels, as `groupby().agg()` makes them, are joined: `d13C mean`, `d13C n`."""
    if not isinstance(name, tuple):
        return str(name)
    return " ".join("n" if part in ("count", "size") else str(part) for part in name).strip()


def _pandas_index(frame: pd.DataFrame) -> list[tuple[Hashable, pd.Series[Any] | pd.Index[Any]]]:
    """The levels of the index that say something: those with a name of their own, and text without one."""
    levels = (frame.index.get_level_values(level) for level in range(frame.index.nlevels))
    return [
        ("" if level.name is None else level.name, level)
        for level in levels
        if (level.dtype.kind in "OU" if level.name is None else level.name not in frame.columns)
    ]


def _pandas_column(cells: pd.Series[Any] | pd.Index[Any]) -> Column:
    import numpy as np
    import pandas as pd

    if isinstance(cells.array, pd.Categorical):
        return list(cells.array.categories), cells.array.codes.astype(np.int32), True
    if cells.dtype.kind == "m":
        return np.asarray(pd.Series(cells.array).astype("timedelta64[ns]") / pd.Timedelta(days=1), np.float64)
    if cells.dtype.kind == "M":
        # As text, a column of dates has no time of day unless one of them does.
        codes, moments = cells.factorize()
        return pd.Index(moments).astype(str).tolist(), codes.astype(np.int32), False
    if cells.dtype.kind in "fiu":
        numbers = (
            cells.to_numpy(np.float64)
            if isinstance(cells.dtype, np.dtype)
            else cells.to_numpy(np.float64, na_value=np.nan)
        )
        if cells.dtype.kind == "f" or not _too_long(numbers):
            return np.require(numbers, requirements="A")
    # Text that is held as Python objects is read twice as fast without its wrapper.
    is_objects = isinstance(cells.dtype, pd.StringDtype) and cells.dtype.storage == "python"
    if not _repeats(cells.array[:_GLANCE].tolist()):
        return _uncoded(np.asarray(cells).tolist() if is_objects else cells.tolist(), np.asarray(cells.isna()))
    try:
        codes, levels = pd.factorize(np.asarray(cells)) if is_objects else cells.factorize()
    except (TypeError, NotImplementedError):  # Cells such as lists cannot be hashed.
        return _uncoded(cells.tolist(), np.asarray(cells.isna()))
    return levels.tolist(), codes.astype(np.int32), False


def _polars_column(cells: pl.Series) -> Column:
    import numpy as np
    import polars as pl

    if cells.dtype == pl.Duration:
        cells = cells.dt.total_milliseconds() / _MILLISECONDS_A_DAY
    if cells.dtype.is_numeric():
        numbers = cells.cast(pl.Float64).to_numpy()
        if not cells.dtype.is_integer() or not _too_long(numbers):
            return numbers
    is_factor = isinstance(cells.dtype, pl.Enum)
    if not is_factor:
        has_text = not cells.dtype.is_nested() and cells.dtype not in (pl.Object, pl.Binary)
        cells = cells.cast(pl.String) if has_text else cells
        if not has_text or not _repeats(cells.head(_GLANCE).to_list()):
            return _uncoded(cells.to_list(), cells.is_null().to_numpy())
        cells = cells.cast(pl.Enum(cells.unique().drop_nulls()))
    assert isinstance(cells.dtype, pl.Enum)
    codes = cells.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    return cells.dtype.categories.to_list(), np.asarray(codes, np.int32), is_factor


def _repeats(first: list[object]) -> bool:
    """Whether a column that begins so is worth coding. One with a name for each row is not."""
    return 2 * len(set(map(str, first))) <= len(first)


def _uncoded(cells: list[object], missing: NDArray[np.bool_]) -> Column:
    import numpy as np

    return cells, np.where(missing, np.int32(-1), np.arange(len(cells), dtype=np.int32)), False


def _too_long(numbers: NDArray[np.float64]) -> bool:
    import numpy as np

    return bool(np.fmax.reduce(numbers, initial=0) >= _EXACT or np.fmin.reduce(numbers, initial=0) <= -_EXACT)
