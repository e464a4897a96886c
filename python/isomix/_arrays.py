"""The library's draws as arrays whose first axes are chain and draw."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core


class Variable(NamedTuple):
    """Draws by chain, draw and each of the dimensions in `labels`."""

    labels: dict[str, list[str]]
    values: NDArray[np.float64]


def by_chain(draws: int, values: _core.Array, tracers: int | None = None) -> NDArray[np.float64]:
    """Draws by chain, draw, mixture and, if there are `tracers`, tracer."""
    array = np.asarray(values).reshape(tracers or 1, -1, _core.CHAINS, draws // _core.CHAINS).transpose(2, 3, 1, 0)
    return array if tracers else array[..., 0]


def chains(values: _core.Array) -> NDArray[Any]:
    """One number's draws by chain and draw."""
    return np.asarray(values).reshape(_core.CHAINS, -1)


def variables(scalars: list[_core.Scalar]) -> dict[str, Variable]:
    """An array for each variable. A term that one level of `by` lacks is NaN there."""
    cells: dict[str, list[tuple[dict[str, str], NDArray[Any]]]] = {}
    for name, index, draws in scalars:
        cells.setdefault(name, []).append((dict(index), chains(draws)))
    return {name: _variable(its_cells) for name, its_cells in cells.items()}


def _variable(cells: list[tuple[dict[str, str], NDArray[Any]]]) -> Variable:
    positions: dict[str, dict[str, int]] = {dimension: {} for dimension in cells[0][0]}
    places = [
        tuple(seen.setdefault(index[dimension], len(seen)) for dimension, seen in positions.items())
        for index, _ in cells
    ]
    values = np.full((*map(len, positions.values()), *cells[0][1].shape), np.nan)
    for place, (_, draws) in zip(places, cells, strict=True):
        values[place] = draws
    return Variable({name: list(seen) for name, seen in positions.items()}, np.moveaxis(values, (-2, -1), (0, 1)))
