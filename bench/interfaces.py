"""Times the same work through the command, Python, R and the browser's WebAssembly, on a small and a large study."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
from tables import print_table

TASKS = ["fit", "fit --out", "check", "summary", "resolve", "effects", "diagnose"]
KEYS = ["study", "task"]


def every_interface(isomix: Path, root: Path) -> None:
    """Prints CPU milliseconds with a column for each interface. One that cannot be run is named, and left out."""

    def run(interface: str, *command: str | Path) -> str | None:
        try:
            return subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE, text=True).stdout
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"{interface} was not timed: {error}", file=sys.stderr)
            return None

    folder = root / "target" / "bench" / "overhead"
    # The first of these writes the studies, and times the command.
    python = os.environ.get("ISOMIX_PYTHON", "python3")
    if run("Python, and so every interface,", python, "python/bench/overhead.py", isomix, "--tasks", *TASKS) is None:
        return
    table = pd.read_csv(folder / "command.csv")
    if run("R", "Rscript", "r/tools/overhead.R", *TASKS) is not None:
        table = table.merge(pd.read_csv(folder / "r.csv"), on=KEYS)
    generated = os.environ.get("ISOMIX_WASM", root / "web" / "generated")
    studies = [folder / study for study in table["study"].unique()]
    if times := run("The browser", "node", "bench/browser.ts", generated, *studies):
        table = table.merge(pd.read_csv(io.StringIO(times)), on=KEYS)
    table["task"] = "`" + table["task"] + "`"
    print_table(table.rename(columns={name: name.title() for name in [*KEYS, "command"]}).set_index(["Study", "Task"]))
