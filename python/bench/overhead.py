"""What a fit costs through the package, beside the command on the same files.

Usage: python python/bench/overhead.py target/release/isomix
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import isomix
from isomix import _core
from isomix._arguments import Analysis
from isomix._context import Context

SOURCES = Path(__file__).parents[2] / "examples" / "tutorial" / "sources.csv"


def best_times(calls: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each call's least milliseconds. They take turns, so that a busy machine slows them alike."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            best[name] = min(best[name], 1000 * (time.perf_counter() - start))
    return best


def measure(command: str, path: Path, rounds: int) -> None:
    """Print the time of each way to fit the mixtures in `path`."""
    flags = ["fit", "--mixtures", str(path), "--sources", str(SOURCES), "--format", "csv"]
    frames = {"pandas": pd.read_csv(path), "polars": pl.read_csv(path)}
    converted = Analysis({"mixtures": frames["pandas"], "sources": SOURCES})
    calls: dict[str, Callable[[], object]] = {
        "command": partial(subprocess.run, [command, *flags], check=True, capture_output=True),
        "paths": partial(isomix.fit, path, SOURCES),
        "converted columns": partial(_core.Fit.sample, Context(), converted),
        **{name: partial(isomix.fit, frame, SOURCES) for name, frame in frames.items()},
    }
    print(path.stem, *(f"{name} {time:.1f} ms" for name, time in best_times(calls, rounds).items()), sep="; ")


def main(command: str) -> None:
    """Measure 20 and a million mixtures: tracers alone, with a column of sites, and with a name for each row."""
    diet = {"C3": 0.4, "C4": 0.1, "Algae": 0.2, "SPOM": 0.3}
    few = isomix.simulate(SOURCES, diet=diet, n=1000).round(4)
    many = few.sample(1_000_000, replace=True, random_state=1, ignore_index=True)
    sites = many.assign(Site=np.resize([f"site {site}" for site in range(50)], len(many)))
    named = many.assign(ID=[f"m{row}" for row in many.index])
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in {"20": sites[:20], "million": many, "million-sites": sites, "million-named": named}.items():
            frame.to_csv(path := Path(folder, f"{name}.csv"), index=False)
            measure(command, path, 50 if len(frame) < 1000 else 7)


if __name__ == "__main__":
    main(sys.argv[1])
