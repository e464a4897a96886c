"""Times every command, on a small study and on studies that are large in different ways."""

import re
import shutil
import statistics
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd
from process import measure
from studies import Shape, simulate
from tables import print_table

STUDIES: dict[str, Callable[[float], Shape]] = {
    "small": lambda _: Shape(4, 2, 30, samples=12, discrimination_sd=0.3),
    "mixtures": lambda x: Shape(4, 2, int(100_000 * x), samples=15, discrimination_sd=0.3),
    "levels": lambda x: Shape(3, 3, int(2000 * x), samples=30, groups={"Site": int(200 * x)}),
    "slope": lambda x: Shape(3, 2, int(1000 * x), samples=25, seasons=3, length=True),
    "by": lambda x: Shape(4, 2, int(300 * x), samples=15, separately=True),
    "tracers": lambda x: Shape(8, 12, int(500 * x), samples=20),
}

# `validate` needs the sources' samples, so each study has a copy with those in this folder.
RAW = "raw"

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
        "effects": ["effects", saved],
        "variation": ["variation", saved],
        "contributions": ["contributions", saved],
        "tabulate": ["tabulate", saved],
        "predict": ["predict", saved, *where],
        "diagnose": ["diagnose", saved],
        "diagnose --format json": ["diagnose", saved, "--format", "json"],
        "compare": ["compare", saved],
        "sensitivity": ["sensitivity", saved],
        "simulate": ["simulate", analysis, "--diet", "S0=0.5,S1=0.3,S2=0.2", "--out", scratch],
        "plan --studies 10": ["plan", analysis, "--studies", "10"],
        "validate --n 20": ["validate", analysis.parent / RAW / analysis.name, "--n", "20"],
        "plot": ["plot", saved, "--out", scratch],
        "methods": ["methods", saved],
        "citation": ["citation"],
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


def untimed(isomix: Path, timed: dict[str, list[str | Path]]) -> set[str]:
    """The commands in the help of isomix that the benchmark lacks."""
    listing = measure(isomix, "--help").output.split("Commands:")[1].split("Options:")[0]
    return set(re.findall(r"^  (\w+)", listing, re.MULTILINE)) - {str(line[0]) for line in timed.values()} - {"help"}


def every_command(isomix: Path, folder: Path, seed: int, scale: float) -> None:
    """Prints a row of CPU milliseconds for each command, with a column for each study."""
    scratch, columns = folder / "scratch", {}
    for name, sized in STUDIES.items():
        shape = sized(scale)
        simulate(replace(shape, raw=True), seed).write(folder / name / RAW)
        timed = commands(shape, simulate(shape, seed).write(folder / name), folder / name / "fit", scratch)
        if missing := untimed(isomix, timed):
            raise RuntimeError(f"bench/commands.py lacks the commands {sorted(missing)}")
        columns[name] = {f"`{task}`": 1000 * cpu_seconds(isomix, line, scratch) for task, line in timed.items()}
    print_table(pd.DataFrame(columns).rename_axis("Command"))
