"""A fit in ArviZ's groups."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import chains, variables

_INSTALL = "Install it with: pip install arviz"

try:
    import xarray as xr
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"This needs xarray, which comes with ArviZ. {_INSTALL}") from error

_DRAWS = ("chain", "draw")


def arviz_converter() -> Callable[[xr.DataTree], Any]:
    """What makes a tree into the type that the installed ArviZ takes."""
    try:
        import arviz
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"This needs ArviZ. {_INSTALL}") from error
    # `from_dict` changed its meaning in ArviZ 1, which takes a tree as it is.
    return arviz.from_datatree if arviz.__version__.startswith("0.") else lambda tree: tree


def datatree(
    fit: _core.Fit,
    posterior: tuple[list[_core.Scalar], list[tuple[str, _core.Array]]],
    log_likelihood: NDArray[np.float64] | None,
    replicates: NDArray[np.float64] | None,
) -> xr.DataTree:
    """The groups of a fit. A mixture is labelled by its row in the user's table."""
    scalars, statistics = posterior
    rows, values = map(np.asarray, fit.mixtures())
    labels = {"mixture": rows, "tracer": fit.tracers()}
    groups = {
        "posterior": _posterior(scalars),
        "sample_stats": xr.Dataset({name: (_DRAWS, chains(draws)) for name, draws in statistics}),
        "observed_data": xr.Dataset({"mixtures": (tuple(labels), values.reshape(len(rows), -1))}, labels),
    }
    if log_likelihood is not None:
        groups["log_likelihood"] = xr.Dataset({"mixtures": ((*_DRAWS, "mixture"), log_likelihood)}, {"mixture": rows})
    if replicates is not None:
        groups["posterior_predictive"] = xr.Dataset({"mixtures": ((*_DRAWS, *labels), replicates)}, labels)
    for group in groups.values():
        group.coords.update({name: np.arange(group.sizes[name]) for name in _DRAWS if name in group.sizes})
        group.attrs.update(inference_library="isomix", inference_library_version=_core.VERSION)
    return xr.DataTree.from_dict(groups)


def _posterior(scalars: list[_core.Scalar]) -> xr.Dataset:
    """Variables share a dimension only when they share its labels, so that none is padded to another's."""
    coordinates: dict[str, list[str]] = {}
    arrays = {}
    for name, (labels, values) in variables(scalars).items():
        dimensions = list(_DRAWS)
        for dimension, its_labels in labels.items():
            if dimension == "term" or coordinates.get(dimension, its_labels) != its_labels:
                dimension = f"{name}_{dimension}"
            coordinates[dimension] = its_labels
            dimensions.append(dimension)
        arrays[name] = (dimensions, values)
    return xr.Dataset(arrays, coordinates)
