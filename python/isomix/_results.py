"""The library's tables as pandas and polars frames, and as text."""

from __future__ import annotations

from . import _core
from ._frames import Frame, FrameKind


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


def to_text(cells: _core.Cells) -> str:
    """The library's cells for a reader, in columns."""
    widths = [max(map(len, column)) for column in cells]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in zip(*cells, strict=True))
