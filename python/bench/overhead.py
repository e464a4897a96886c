"""The CPU time that the package adds to a fit. Run it with the package installed."""

import contextlib
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import polars as pl

import isomix

TUTORIAL = Path(__file__).parents[2] / "examples" / "tutorial"
SOURCES = TUTORIAL / "sources.csv"


def milliseconds(call: Callable[[], object]) -> float:
    """The least CPU time of three calls."""
    times = []
    for _ in range(3):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def hand_over(mixtures: object) -> None:
    """Everything before the library's work: it refuses zero threads only once it has been given the tables."""
    with contextlib.suppress(isomix.InputError):
        isomix.fit(mixtures, SOURCES, threads=0)


def main() -> None:
    """Measure 20 and a million mixtures: tracers alone, with a column of sites, and with a name for each row."""
    warnings.simplefilter("ignore", isomix.IsomixWarning)
    few = pd.read_csv(TUTORIAL / "mixtures.csv")
    many = few.sample(1_000_000, replace=True, random_state=1, ignore_index=True)
    fit = isomix.fit(few, SOURCES)
    print(f"starting and ending the threads: {milliseconds(lambda: fit.converged):.2f} ms")
    for frame in [few, many]:
        print(f"whole fit of {len(frame)} rows: {milliseconds(partial(isomix.fit, frame, SOURCES)):.1f} ms")
    for name, frame in {
        "20 rows": few,
        "a million rows": many,
        "with 50 sites": many.assign(Site=[f"site {row % 50}" for row in many.index]),
        "with a name for each": many.assign(ID=[f"m{row}" for row in many.index]),
    }.items():
        times = [milliseconds(partial(hand_over, table)) for table in [frame, pl.DataFrame(frame.to_dict("list"))]]
        print(f"{name}: pandas adds {times[0]:.1f} ms, polars {times[1]:.1f} ms")


if __name__ == "__main__":
    main()
