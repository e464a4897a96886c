"""The constants of the moderated error, as docs/model.md defines them. Stan is given them as data."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from studies import Study

# A group's variance is shrunk towards the pooled one as if by this many more mixtures.
PRIOR_DF = 4


@dataclass
class Moderated:
    """The prior InverseWishart(J - 1 + weight, weight * diag(centre)), and the factor on each row's SDs."""

    weight: float
    centre: np.ndarray
    factors: np.ndarray


def moderated(study: Study, cell: np.ndarray, effects: int) -> Moderated:
    """For a study whose rows lie in these cells, and whose formula has so many effects."""
    rows, tracers = study.mixtures.shape
    diets = min(rows, 1 + effects)
    factors, pooled = replicates(study)
    means = pd.DataFrame(study.mixtures).groupby(cell).mean().to_numpy()
    predicted = np.array([nearest_diet(study, mean) ** 2 @ study.source_sd**2 for mean in means])[cell].mean(axis=0)
    return Moderated(max(2, tracers, round(diets / 3 - (rows - diets))), np.maximum(predicted, pooled), factors)


def replicates(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Each row's SDs over the pooled ones, and the pooled variances, of mixtures that share every factor."""
    factors = [column for column in study.covariates if column != "Length"]
    group = study.covariates.groupby(factors).ngroup().to_numpy() if factors else np.zeros(len(study.mixtures), int)
    line = study.covariates.filter(["Length"]).assign(intercept=1.0).to_numpy()
    df, squares = np.zeros((group.max() + 1, 1)), np.zeros((group.max() + 1, study.shape.tracers))
    for level in range(len(df)):
        x, y = line[group == level], study.mixtures[group == level]
        slopes, _, rank, _ = np.linalg.lstsq(x, y)
        df[level], squares[level] = len(y) - rank, ((y - x @ slopes) ** 2).sum(axis=0)
    pooled = squares.sum(axis=0) / df.sum()
    return np.where(df >= PRIOR_DF, np.sqrt((PRIOR_DF + squares / pooled) / (PRIOR_DF + df)), 1)[group], pooled


def nearest_diet(study: Study, mixture: np.ndarray) -> np.ndarray:
    """The diet with the least sum of squared shares and residuals, those in the SDs of an even diet."""
    sources = study.shape.sources
    sd = np.sqrt((study.source_sd**2).sum(axis=0)) / sources
    points = np.hstack([(study.source_mean - mixture) / sd, np.eye(sources)])
    # The point of a convex hull that is nearest the origin is a non-negative least-squares solution, rescaled.
    weights = nnls(np.vstack([points.T, np.ones(sources)]), np.append(np.zeros(points.shape[1]), 1))[0]
    return weights / weights.sum()
