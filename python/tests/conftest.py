import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import isomix


@pytest.fixture(scope="session")
def tutorial_file():
    return Path(__file__).parents[2] / "examples" / "tutorial" / "analysis.toml"


@pytest.fixture(scope="session")
def tutorial(tutorial_file):
    return isomix.fit(tutorial_file)


@pytest.fixture(scope="session")
def fox_folder(tmp_path_factory):
    return isomix.example(tmp_path_factory.mktemp("foxes")).parent


@pytest.fixture(scope="session")
def fox_files(fox_folder):
    return {name: fox_folder / f"{name}.csv" for name in ["mixtures", "sources", "discrimination"]}


@pytest.fixture
def fox_frames(fox_files):
    return {name: pd.read_csv(path) for name, path in fox_files.items()}


@pytest.fixture(scope="session")
def foxes(fox_files):
    return isomix.fit(**fox_files, formula="~ Season + Mass + (1 | Den)")


@pytest.fixture(scope="session")
def command():
    """Runs the command that ISOMIX names, or else the package's own, and returns what it prints."""
    program = [os.environ["ISOMIX"]] if os.environ.get("ISOMIX") else [sys.executable, "-m", "isomix"]

    def run(*arguments):
        return subprocess.run([*program, *map(str, arguments)], check=True, stdout=subprocess.PIPE).stdout

    return run
