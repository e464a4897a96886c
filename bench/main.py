"""Measures isomix on simulated studies: beside Stan, at large sizes, and command by command."""

import argparse
import io
import os
import statistics
from pathlib import Path

import numpy as np
import ordinary
import pandas as pd
import peer
from commands import every_command
from interfaces import every_interface
from process import Measured, measure
from studies import LARGE, SMALL, Shape, simulate
from tables import print_table

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "target" / "bench"
ISOMIX = Path(os.environ.get("ISOMIX", ROOT / "target" / "release" / "isomix")).resolve()

# The Monte Carlo errors by which the two programs' means of a typical share may differ.
AGREEMENT = 4


def fit(analysis: Path, *options: str) -> tuple[Measured, pd.DataFrame]:
    """One whole `isomix fit`."""
    run = measure(ISOMIX, "fit", analysis, "--format", "csv", *options)
    if run.status not in (0, 3):
        raise RuntimeError(f"isomix failed on {analysis}")
    return run, pd.read_csv(io.StringIO(run.output))


def fit_rate(analysis: Path, *options: str) -> tuple[float, pd.DataFrame]:
    """The effective draws per CPU second of one fit, and its summary."""
    run, table = fit(analysis, *options)
    return table["ess_bulk"].min() / run.cpu, table.assign(cpu=run.cpu)


def compare(shape: Shape, folder: Path, seed: int, program: Path | None) -> dict[str, float]:
    """The rates of isomix's default, and of isomix and Stan on a model that both can fit."""
    study = simulate(shape, seed)
    options = [study.write(folder), "--seed", str(seed), "--threads", "1"]
    default = fit_rate(*options)
    rate, ours = fit_rate(*options, "--source-means", "free") if shape.is_cut else default
    found = {"default": default[0], "isomix": rate, "ms": 1000 * ours["cpu"][0]}
    if not program:
        return found
    cpu, theirs = peer.Peer(study).run(program, folder, seed)
    typical = slice(shape.sources)
    gaps = (ours["mean"][typical] - theirs["mean"][typical]).abs()
    errors = np.hypot(ours["mcse_mean"][typical], theirs["mcse_mean"][typical])
    return found | {"Stan": theirs["ess_bulk"].min() / cpu, "gap": gaps.max(), "errors": (gaps / errors).max()}


def beside_stan(seeds: range) -> None:
    """Prints each program's effective draws per CPU second, pooled over the seeds, and fails if their means differ."""
    program, rows = peer.build(FOLDER), {}
    for name, shape in SMALL.items():
        runs = pd.DataFrame(compare(shape, FOLDER / "stan", seed, program) for seed in seeds)
        pooled = runs.apply(statistics.geometric_mean)
        rows[name] = {"Both fit": "joint" if shape.is_cut else "default", "isomix, ms": pooled["ms"]}
        rows[name]["isomix, ESS/s"] = pooled["isomix"]
        if program:
            rows[name] |= {"Stan, ESS/s": pooled["Stan"], "Ratio": pooled["isomix"] / pooled["Stan"]}
            rows[name] |= {"Means differ": f"{runs['gap'].max():.3f}", "In MCSEs": runs["errors"].max()}
        rows[name]["isomix's default, ESS/s"] = pooled["default"]
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Study")
    print_table(table)
    if not program:
        print("Set $CMDSTAN to run Stan too.")
        return
    print(f"The geometric mean of the ratios is {statistics.geometric_mean(table['Ratio']):.0f}.")
    if apart := list(table.index[table["In MCSEs"] > AGREEMENT]):
        raise SystemExit(f"The two programs' means differ by more than {AGREEMENT} Monte Carlo errors in {apart}.")


def large(seed: int, scales: list[float], threads: list[int]) -> None:
    """Prints the time and memory of each large study."""
    print(f"{'study':16}{'size':>6}{'threads':>8}{'wall s':>9}{'CPU s':>9}{'MB':>7}  converged")
    for name, shape in LARGE.items():
        for scale in scales:
            analysis = simulate(shape(scale), seed).write(FOLDER / name)
            for count in threads:
                # A child of this process would count this one's memory as its own, so GNU time starts it.
                memory = FOLDER / "kilobytes"
                run = measure("time", "-qf%M", "-o", memory, ISOMIX, "fit", analysis, "--threads", str(count))
                figures = f"{run.wall:9.2f}{run.cpu:9.2f}{int(memory.read_text()) / 1024:7.0f}"
                print(f"{name:16}{scale:6g}{count:8}{figures}  {'no' if run.status else 'yes'}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["stan", "large", "commands", "interfaces", "ordinary"]
    parser.add_argument("part", nargs="?", choices=parts, help="by default, the first two")
    parser.add_argument("--seeds", type=int, default=3, help="how many studies of each small shape")
    parser.add_argument("--studies", type=int, default=200, help="how many ordinary studies")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--sizes", type=float, nargs="+", default=[1], help="multiples of the large studies' size")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    args = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if args.part in (None, "stan"):
        beside_stan(range(args.first_seed, args.first_seed + args.seeds))
    if args.part in (None, "large"):
        large(args.first_seed, args.sizes, args.threads)
    if args.part == "ordinary":
        seeds = range(args.first_seed, args.first_seed + args.studies)
        ordinary.time_all(ISOMIX, FOLDER / "ordinary", seeds, jobs=max(args.threads))
    if args.part == "commands":
        for size in args.sizes:
            every_command(ISOMIX, FOLDER / "commands", args.first_seed, size)
    if args.part in ("commands", "interfaces"):
        every_interface(ISOMIX, ROOT)


if __name__ == "__main__":
    main()
