"""The library's tables as pandas and polars frames, and those as text."""

from __future__ import annotations

from . import _core
from ._frames import Frame, FrameKind, kind_of


def to_frame(columns: _core.Columns, kind: FrameKind) -> Frame:
    """One of the library's tables as a frame. What is missing is NaN in pandas and null in polars."""
    import numpy as np

    data = {name: cells if isinstance(cells, list) else np.asarray(cells) for name, cells in columns}
    if kind == "polars":
        import polars as pl

        text = {name: pl.String for name, cells in columns if isinstance(cells, list)}
        return pl.DataFrame(data, schema_overrides=text, nan_to_null=True)
    import pandas as pd

    return pd.DataFrame(data, copy=False)


def to_text(frame: Frame) -> str:
    """A frame for reading: every column, three decimals, and the ends of a long one."""
    if kind_of(frame) == "pandas":
        return str(frame.to_string(index=False, max_rows=60, float_format="{:.3f}".format, na_rep=""))
    import polars as pl

    with pl.Config(tbl_cols=-1, tbl_rows=60, tbl_width_chars=-1, float_precision=3):
        return str(frame)
