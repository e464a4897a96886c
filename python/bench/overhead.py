"""The CPU time of every function of the package beside the command's, on one thread.

    python python/bench/overhead.py target/release/isomix

The library works on threads of its own, so the CPU time of Python's thread is all that the package adds. The studies
and the command's times stay in target/bench/overhead, where r/tools/overhead.R finds them.
"""

import argparse
import pickle
import shutil
import statistics
import sys
import time
import tomllib
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl
import xarray  # noqa: F401  Loaded here, so that `to_datatree` is not charged for it.

import isomix

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "bench"))

from commands import ENOUGH, MOST_RUNS, STUDIES, commands, cpu_seconds
from studies import LARGE, simulate

FOLDER = ROOT / "target" / "bench" / "overhead"
SCRATCH = FOLDER / "scratch"
TABLES = ["mixtures", "sources", "discrimination"]
SEED = 11

Call = Callable[[], object]
# A study, a task, the package's call, and the command's arguments if it can do the same.
Task = tuple[str, str, Call, list[str | Path] | None]


def arguments(analysis: Path, read: Callable[[Path], object] = pd.read_csv) -> dict[str, Any]:
    """A study as keywords, with frames for its tables."""
    settings = tomllib.loads(analysis.read_text())
    frames = {key: read(analysis.with_name(name)) for key, name in settings.items() if key in TABLES}
    return settings | frames | {"threads": 1, "verbose": False}


def calls(study: dict[str, Any], saved: Path) -> dict[str, Call]:
    """Every function, under the name of the command that does the same if there is one."""
    fit = isomix.fit(**study)
    at = {"Site": "all"} if "Site" in study["mixtures"] else None
    return {
        "fit": lambda: isomix.fit(**study),
        "fit --out": lambda: isomix.fit(**study).save(saved),
        "check": lambda: isomix.check(**study),
        "summary": lambda: isomix.load(saved, threads=1, verbose=False).summary(),
        "summary --combine": lambda: fit.summary(combine="S0+S1"),
        "resolve": fit.resolve,
        "contrast": fit.contrast,
        "effects": fit.effects,
        "variation": fit.variation,
        "contributions": fit.contributions,
        "tabulate": fit.tabulate,
        "predict": lambda: fit.predict(at=at),
        "diagnose": fit.diagnose,
        "compare": lambda: isomix.compare(fit),
        "sensitivity": fit.sensitivity,
        "simulate": lambda: isomix.ask("simulate", **study, diet={"S0": 0.5, "S1": 0.3, "S2": 0.2}),
        "plan --studies 10": lambda: isomix.plan(**study, studies=10),
        "plot": lambda: [figure.to_bytes() for figure in fit.figures().values()],
        "example": lambda: isomix.example(SCRATCH),
        "print": lambda: repr(fit),
        "parameters": fit.parameters,
        "draws": fit.draws,
        "log_likelihood": fit.log_likelihood,
        "posterior_predictive": fit.posterior_predictive,
        "to_datatree": fit.to_datatree,
        "methods": fit.methods,
        "report": lambda: fit.report(saved.with_name("report.html")),
        "pickle": lambda: pickle.loads(pickle.dumps(fit)),
    }


def every_function(name: str) -> Iterator[Task]:
    """The tasks of one of the command's own benchmark studies."""
    shape, saved = STUDIES[name](1), FOLDER / name / "fit"
    analysis = simulate(shape, SEED).write(FOLDER / name)
    same = commands(shape, analysis, saved, SCRATCH)
    return ((name, task, call, same.get(task)) for task, call in calls(arguments(analysis), saved).items())


def a_million_rows() -> Iterator[Task]:
    """One diet from tracers alone, and with a text column that the fit does not use."""
    study = simulate(LARGE["one diet"](1), SEED)
    rows = study.covariates.index
    for name, text in {
        "million": {},
        "million-sites": {"Site": [f"site {row % 50}" for row in rows]},
        "million-names": {"ID": [f"m{row}" for row in rows]},
    }.items():
        study.covariates = pd.DataFrame(text, index=rows)
        analysis = study.write(FOLDER / name)
        yield name, "fit", partial(isomix.fit, **arguments(analysis)), ["fit", analysis]
        yield name, "fit, polars", partial(isomix.fit, **arguments(analysis, pl.read_csv)), None


def milliseconds(call: Call) -> tuple[float, float]:
    """The median CPU time of a call, and the part of it that is the package's own."""
    whole: list[float] = []
    own: list[float] = []
    while sum(whole) < ENOUGH and len(whole) < MOST_RUNS:
        shutil.rmtree(SCRATCH, ignore_errors=True)
        start, own_start = time.process_time(), time.thread_time()
        call()
        own.append(time.thread_time() - own_start)
        whole.append(time.process_time() - start)
    return 1000 * statistics.median(whole), 1000 * statistics.median(own)


def main() -> None:
    """Print a row for each task, and keep the times."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", type=Path, help="a release build of the isomix command")
    parser.add_argument("--tasks", nargs="+", help="time only these, and no study of a million rows")
    args = parser.parse_args()
    command = args.command.resolve()
    warnings.simplefilter("ignore", isomix.IsomixWarning)
    rows = []
    print(f"{'CPU ms':36}{'command':>10}{'Python':>10}{'its own':>10}")
    for tasks in [every_function("small"), every_function("levels"), () if args.tasks else a_million_rows()]:
        for study, task, call, same in tasks:
            if args.tasks and task not in args.tasks:
                continue
            theirs = 1000 * cpu_seconds(command, same, SCRATCH) if same else float("nan")
            whole, own = milliseconds(call)
            print(f"{study:14}{task:22}{theirs:10.1f}{whole:10.1f}{own:10.1f}", flush=True)
            rows.append({"study": study, "task": task, "command": theirs, "Python": whole})
    pd.DataFrame(rows).to_csv(FOLDER / "command.csv", index=False)


if __name__ == "__main__":
    main()
