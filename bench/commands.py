"""Times every command, on a small study and on studies that are large in different ways."""

import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

from process import measure
from studies import Shape, simulate

STUDIES: dict[str, Callable[[float], Shape]] = {
    "small": lambda _: Shape(4, 2, 30, samples=12, discrimination_sd=0.3),
    "mixtures": lambda x: Shape(4, 2, int(100_000 * x), samples=15, discrimination_sd=0.3),
    "levels": lambda x: Shape(3, 3, int(2000 * x), samples=30, groups={"Site": int(200 * x)}),
    "slope": lambda x: Shape(3, 2, int(1000 * x), samples=25, seasons=3, length=True),
    "by": lambda x: Shape(4, 2, int(300 * x), samples=15, separately=True),
    "tracers": lambda x: Shape(8, 12, int(500 * x), samples=20),
}

# A quick command is repeated until it has used this many CPU seconds, and its median counts.
ENOUGH = 0.3
MOST_RUNS = 21


def commands(shape: Shape, analysis: Path, saved: Path, scratch: Path) -> dict[str, list[str | Path]]:
    """The arguments of each command, with its defaults wherever it has them."""
    where = ["--along", "Length"] if shape.length else [f"--at={column}=all" for column in shape.groups]
    return {
        "fit": ["fit", analysis],
        "fit --out": ["fit", analysis, "--out", saved],
        "check": ["check", analysis],
        "summary": ["summary", saved],
        "summary --combine": ["summary", saved, "--combine", "S0+S1"],
        "resolve": ["resolve", saved],
        "contrast": ["contrast", saved],
        "predict": ["predict", saved, *where],
        "diagnose": ["diagnose", saved],
        "diagnose --format json": ["diagnose", saved, "--format", "json"],
        "compare": ["compare", saved],
        "sensitivity": ["sensitivity", saved],
        "simulate": ["simulate", analysis, "--diet", "S0=0.5,S1=0.3,S2=0.2", "--out", scratch],
        "plan": ["plan", analysis, "--studies", "10"],
        "plot": ["plot", saved, "--out", scratch],
        "example": ["example", scratch],
        "completions": ["completions", "bash"],
    }


def cpu_seconds(isomix: Path, arguments: list[str | Path], scratch: Path) -> float:
    """The CPU time of the whole command, on one thread."""
    times: list[float] = []
    while sum(times) < ENOUGH and len(times) < MOST_RUNS:
        shutil.rmtree(scratch, ignore_errors=True)
        run = measure(isomix, "--threads", "1", *arguments)
        if run.status not in (0, 3):
            raise RuntimeError(f"isomix {' '.join(map(str, arguments))} ended with status {run.status}")
        times.append(run.cpu)
    return statistics.median(times)


def every_command(isomix: Path, folder: Path, seed: int, scale: float) -> None:
    """Prints a row of CPU milliseconds for each command, with a column for each study."""
    scratch, columns = folder / "scratch", []
    for name, sized in STUDIES.items():
        shape = sized(scale)
        analysis = simulate(shape, seed).write(folder / name)
        columns.append(commands(shape, analysis, folder / name / "fit", scratch))
    print(f"{'CPU ms':24}" + "".join(f"{name:>10}" for name in STUDIES))
    for command in columns[0]:
        times = (1000 * cpu_seconds(isomix, column[command], scratch) for column in columns)
        print(f"{command:24}" + "".join(f"{time:10.0f}" for time in times), flush=True)
