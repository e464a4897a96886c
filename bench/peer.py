"""Fits a study with peer.stan."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from moderated import moderated
from process import measure
from studies import Study


def build(folder: Path) -> Path | None:
    """Compiles the Stan program with its fastest options, if $CMDSTAN says where CmdStan is."""
    if "CMDSTAN" not in os.environ:
        return None
    source, program = Path(__file__).with_name("peer.stan"), folder / "peer"
    shutil.copy2(source, folder)
    options = ["STANCFLAGS=--O1", "STAN_NO_RANGE_CHECKS=true", "STAN_CPP_OPTIMS=true"]
    subprocess.run(["make", "-s", "-C", os.environ["CMDSTAN"], program, *options], check=True, capture_output=True)
    return program


def contrasts(size: int) -> np.ndarray:
    """Orthonormal columns that sum to zero."""
    return np.linalg.qr(np.ones((size, 1)), mode="complete")[0][:, 1:]


class Peer:
    """A study pooled into cells for Stan."""

    def __init__(self, study: Study) -> None:
        shape, covariates = study.shape, study.covariates
        keys = list(covariates)
        cell = covariates.groupby(keys).ngroup().to_numpy() if keys else np.zeros(shape.mixtures, int)
        pooled, first = pd.DataFrame(study.mixtures).groupby(cell), covariates.groupby(cell).first()
        # What each reported group adds to the design row of the typical mixture.
        design, self.rows = [np.zeros((len(pooled), 0))], []
        if shape.seasons:
            coding = np.pad(contrasts(shape.seasons), [(0, 0), (0, int(shape.length))])
            design.append(coding[pd.factorize(first["Season"])[0], : shape.seasons - 1])
            self.rows.extend(coding)
        if shape.length:
            length = covariates["Length"]
            design.append(((first[["Length"]] - length.mean()) / length.std()).to_numpy())
            for at in (length.min(), length.median(), length.max()):
                self.rows.append(np.append(np.zeros(max(shape.seasons - 1, 0)), (at - length.mean()) / length.std()))
        self.factor_of = np.repeat(np.arange(len(shape.groups)), list(shape.groups.values())).astype(int)
        starts = np.cumsum([1, *shape.groups.values()])
        self.basis = contrasts(shape.sources).T
        error = moderated(study, cell, effects=np.hstack(design).shape[1] + len(self.factor_of))
        within = study.mixtures - pooled.transform("mean").to_numpy()
        self.data = {
            "sources": shape.sources,
            "tracers": shape.tracers,
            "cells": len(pooled),
            "count": pooled.size().to_numpy(),
            "cell_mean": pooled.mean().to_numpy(),
            "cell_squares": pd.DataFrame(within**2).groupby(cell).sum().to_numpy(),
            "cell_factor": pd.DataFrame(error.factors).groupby(cell).first().to_numpy(),
            "scatter": (within / error.factors).T @ (within / error.factors),
            "prior_weight": error.weight,
            "prior_centre": error.centre,
            "basis": self.basis,
            "columns": np.hstack(design).shape[1],
            "design": np.hstack(design),
            "factors": len(shape.groups),
            "levels": len(self.factor_of),
            "level_of": [pd.factorize(first[g])[0] + start for g, start in zip(shape.groups, starts, strict=False)],
            "factor_of": self.factor_of + 1,
            "source_mean": study.source_mean,
            "source_sd": study.source_sd,
            "samples": shape.samples,
            "discrimination_sd": [shape.discrimination_sd] * shape.tracers,
            "residual_sd": [shape.residual_sd] * shape.tracers,
        }

    def run(self, program: Path, folder: Path, seed: int) -> tuple[float, pd.DataFrame]:
        """The CPU seconds of four chains with their warm-up, and a summary of each share, the typical diet's first."""
        data, output = folder / "stan.json", folder / "stan.csv"
        data.write_text(json.dumps(self.data, default=lambda array: array.tolist()))
        chains, cpu = [], 0.0
        for chain in range(4):
            arguments = f"sample init=0.5 random seed={4 * seed + chain} output refresh=0".split()
            run = measure(program, *arguments, f"file={output}", "data", f"file={data}")
            if run.status:
                raise RuntimeError(f"Stan failed: {run.output}")
            cpu += run.cpu
            chains.append(pd.read_csv(output, comment="#"))
        shares = np.concatenate(self.shares(chains), axis=-1)
        axes = {"chain_axis": 0, "draw_axis": 1}
        summary = {"ess_bulk": array_stats.ess(shares, **axes), "mcse_mean": array_stats.mcse(shares, **axes)}
        return cpu, pd.DataFrame({"mean": shares.mean(axis=(0, 1))} | summary)

    def shares(self, chains: list[pd.DataFrame]) -> list[np.ndarray]:
        """The draws of each group that isomix reports, as chain by draw by source."""

        def draws(name: str) -> np.ndarray:
            return np.stack([chain.filter(regex=rf"^{name}\.").to_numpy() for chain in chains])

        def effects(name: str) -> np.ndarray:
            # Stan writes a matrix column after column.
            flat = draws(name)
            shape = (*flat.shape[:2], len(self.basis), flat.shape[2] // len(self.basis))
            return flat.reshape(shape).swapaxes(2, 3) @ self.basis

        typical, fixed = draws("typical"), effects("fixed")
        levels = effects("standard_effect") * draws("tau")[..., self.factor_of, None]
        added = [np.zeros_like(typical), *(row @ fixed for row in self.rows), *np.moveaxis(levels, 2, 0)]
        amounts = [typical * np.exp(effect) for effect in added]
        return [amount / amount.sum(axis=-1, keepdims=True) for amount in amounts]
