"""Exceptions and warnings."""

from collections.abc import Iterable
from typing import NamedTuple


class Problem(NamedTuple):
    """One thing wrong with the input: where it is, what was found there, and what to do about it."""

    place: str
    found: str
    remedy: str


class IsomixError(Exception):
    """A failure of isomix, such as a fit that could not be saved."""


class InputError(IsomixError, ValueError):
    """Bad tables, settings or options. `problems` has every one that was found."""

    def __init__(self, message: str, problems: Iterable[tuple[str, str, str]] = ()) -> None:
        super().__init__(message)
        self.problems = [Problem(*problem) for problem in problems]


class IsomixWarning(UserWarning):
    """A reason to doubt a result. `code` is its stable name, such as `outside_polygon`."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class ConvergenceWarning(IsomixWarning):
    """The sampler did not converge, or some of its trajectories diverged."""
