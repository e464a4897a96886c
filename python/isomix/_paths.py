"""Paths as people type them."""

import os
import pathlib

from ._settings import Path


def expanded(path: Path) -> str:
    """The path with the home folder for `~`, as pandas and R read it."""
    return os.path.expanduser(path)


def write(path: Path, contents: bytes) -> None:
    """Write a file, and first its folder if there is none."""
    file = pathlib.Path(expanded(path))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(contents)
