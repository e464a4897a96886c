"""Keyword arguments as the library takes them: JSON, and the frames that it names."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._errors import InputError
from ._frames import FrameKind, kind_of, to_columns
from ._paths import expanded

SETTINGS = dict(_core.settings())


class Arguments:
    """Settings or options. One that is `None` is left out."""

    def __init__(self, given: Mapping[str, object]) -> None:
        frames = {key: value for key, value in given.items() if kind_of(value)}
        # A frame given twice, as mixtures and as sources, is one table, as a file would be.
        names = {id(frame): f"<{key}>" for key, frame in reversed(frames.items())}
        values = {key: names.get(id(value)) or _plain(value) for key, value in given.items() if value is not None}
        self.values = json.dumps(values)
        self.frames = [
            (f"<{key}>", to_columns(frame)) for key, frame in frames.items() if names[id(frame)] == f"<{key}>"
        ]
        self.kind: FrameKind | None = next(map(kind_of, frames.values()), None)


class Analysis:
    """A study that has not been read: an analysis file, if there is one, and the settings that override it."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        paths = ["analysis", *_core.TABLE_KEYS]
        given = {key: located(key, value) if key in paths else value for key, value in settings.items()}
        self.file = given.pop("analysis", None)
        if self.file is None and _is_analysis(given.get("mixtures")):
            self.file = given.pop("mixtures")
        self.settings = Arguments(given)


def located(key: str, table: object) -> object:
    """A path in full, or a frame as it is. Only the discrimination and the concentration can be anything else."""
    if isinstance(table, str | os.PathLike):
        return expanded(table)
    if table is None or kind_of(table) or key in ("discrimination", "concentration"):
        return table
    place, found = f"`{key}`", f"this is a `{type(table).__name__}`, not a table"
    remedy = "Give a pandas or polars DataFrame with named columns, or a path."
    raise InputError(f"{place}: {found}\n  {remedy}", [(place, found, remedy)])


def _is_analysis(value: object) -> bool:
    return isinstance(value, str) and (value.lower().endswith(".toml") or os.path.isdir(value))


def _is_unlabelled(value: Any) -> bool:
    """Whether it is a pandas Series whose index only numbers its rows, so that it stands for a list."""
    index = getattr(value, "index", None)
    return getattr(getattr(index, "dtype", None), "kind", None) in ("i", "u") and getattr(index, "name", None) is None


def _plain(value: Any) -> object:
    """What JSON can hold. Anything else goes as its text, for the library to accept or refuse by name."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if getattr(getattr(value, "dtype", None), "kind", None) == "M" and not hasattr(value, "index"):
        value = value.astype(str)  # NumPy's `tolist` makes numbers of some dates.
    if hasattr(value, "items") and not _is_unlabelled(value):
        return {str(name): _plain(item) for name, item in value.items()}
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Iterable):
        return [_plain(item) for item in value]
    return str(value)
