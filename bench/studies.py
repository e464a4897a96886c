"""Simulated studies of the shapes that users fit."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Shape:
    """What kind of study to simulate."""

    sources: int
    tracers: int
    mixtures: int
    samples: int = 0  # of each source; 0 for known sources
    raw: bool = False
    discrimination_sd: float = 0.0
    residual_sd: float = 0.0
    seasons: int = 0  # the levels of a fixed factor
    length: bool = False  # whether there is a continuous covariate
    groups: dict[str, int] = field(default_factory=dict)  # the levels of each grouping factor
    separately: bool = False  # whether each mixture gets its own fit

    @property
    def is_cut(self) -> bool:
        """Whether the default model draws the sources from their own samples alone."""
        return self.samples > 0

    @property
    def formula(self) -> str:
        terms = ["Season"] * (self.seasons > 0) + ["Length"] * self.length + [f"(1 | {g})" for g in self.groups]
        return "~ " + (" + ".join(terms) or "1")


# Small enough to run beside Stan.
SMALL = {
    "three sources": Shape(3, 2, 30, residual_sd=0.5),
    "four sources": Shape(4, 2, 20, residual_sd=0.5),
    "four, 200 mixtures": Shape(4, 2, 200, residual_sd=0.5),
    "known, estimated error": Shape(4, 2, 40, discrimination_sd=0.3),
    "known, seasons": Shape(3, 2, 120, seasons=4),
    "known, sites": Shape(3, 3, 80, groups={"Site": 10}),
    "summarised sources": Shape(5, 2, 12, samples=10, discrimination_sd=0.3),
    "seasons": Shape(5, 2, 200, samples=15, discrimination_sd=0.3, seasons=4),
    "length": Shape(3, 2, 150, samples=25, discrimination_sd=0.1, length=True),
    "sites": Shape(3, 6, 40, samples=30, groups={"Site": 8}),
    "seasons and sites": Shape(4, 3, 120, samples=20, seasons=2, groups={"Site": 10}),
}

LARGE: dict[str, Callable[[float], Shape]] = {
    "animals": lambda x: Shape(5, 2, int(800 * x), samples=25, seasons=3, groups={"Year": 20, "ID": int(415 * x)}),
    "survey": lambda x: Shape(4, 3, int(5000 * x), samples=40, length=True, groups={"Site": 30}),
    "sediment": lambda x: Shape(5, 12, int(60 * x), samples=20, raw=True, groups={"Reach": max(2, int(6 * x))}),
    "separate fits": lambda x: Shape(4, 2, int(500 * x), samples=15, separately=True),
    "one diet": lambda x: Shape(4, 2, int(1_000_000 * x), samples=15),
}


@dataclass
class Study:
    """A simulated study. Arrays of the sources are source by tracer."""

    shape: Shape
    covariates: pd.DataFrame
    mixtures: np.ndarray
    samples: np.ndarray
    source_mean: np.ndarray
    source_sd: np.ndarray

    def write(self, folder: Path) -> Path:
        """Writes the study as a user would have it, and returns its analysis file."""
        shape, tracers = self.shape, [f"t{j + 1}x" for j in range(self.shape.tracers)]
        names = [f"S{k}" for k in range(shape.sources)]
        folder.mkdir(parents=True, exist_ok=True)

        def save(name: str, first: pd.DataFrame, blocks: dict[str, np.ndarray]) -> str:
            columns = {prefix + t: block[:, j] for prefix, block in blocks.items() for j, t in enumerate(tracers)}
            first.assign(**columns).to_csv(folder / f"{name}.csv", index=False, float_format="%.6g")
            return f'{name} = "{name}.csv"'

        lines = [save("mixtures", self.covariates, {"": self.mixtures}), f'formula = "{shape.formula}"']
        if shape.raw:
            rows = {"": self.samples.reshape(-1, shape.tracers)}
            lines.append(save("sources", pd.DataFrame({"Source": names * shape.samples}), rows))
            lines.append(f"tracers = {tracers}")
        else:
            first = pd.DataFrame({"Source": names} | ({"n": [shape.samples] * shape.sources} if shape.samples else {}))
            lines.append(save("sources", first, {"Mean": self.source_mean, "SD": self.source_sd}))
        if shape.discrimination_sd:
            zeros = np.zeros_like(self.source_mean)
            blocks = {"Mean": zeros, "SD": zeros + shape.discrimination_sd}
            lines.append(save("discrimination", pd.DataFrame({"Source": names}), blocks))
        if shape.residual_sd:
            lines.append("residual_sd = { " + ", ".join(f"{t} = {shape.residual_sd}" for t in tracers) + " }")
        if shape.separately:
            lines.append('by = "Sample"')
        (folder / "analysis.toml").write_text("\n".join(lines) + "\n")
        return folder / "analysis.toml"


def simulate(shape: Shape, seed: int) -> Study:
    """Draws the sources, the effects and then the mixtures from the default model."""
    rng = np.random.default_rng(seed)
    rows, size = shape.mixtures, (shape.sources, shape.tracers)
    mean, sd = rng.normal(0, 5, size), rng.uniform(0.7, 1.5, size)
    logs = np.log(rng.dirichlet([3] * shape.sources, rows if shape.separately else 1)) + np.zeros((rows, 1))
    covariates = pd.DataFrame(index=range(rows))
    for column, levels in ({"Season": shape.seasons} | shape.groups).items():
        if levels:
            codes = np.concatenate([np.arange(levels), rng.integers(levels, size=rows - levels)])
            covariates[column] = [f"{column[0]}{code}" for code in codes]
            logs += rng.normal(0, 0.4, (levels, shape.sources))[codes]
    if shape.length:
        covariates["Length"] = rng.uniform(20, 90, rows)
        logs += np.outer((covariates["Length"] - 55) / 20, rng.normal(0, 0.4, shape.sources))
    if shape.separately:
        covariates["Sample"] = [f"w{row}" for row in range(rows)]
    shares = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)
    mixtures = rng.normal(shares @ mean, np.sqrt(shares**2 @ sd**2 + shape.residual_sd**2))
    samples = rng.normal(mean, sd, (shape.samples, *size))
    if shape.samples:
        mean, sd = samples.mean(axis=0), samples.std(axis=0, ddof=1)
    return Study(shape, covariates, mixtures, samples, mean, sd)
