"""Docstrings that take each argument's help from the library, so that it is written once."""

import inspect
import textwrap
from collections.abc import Callable, Iterable
from typing import TypeVar

from . import _core

Function = TypeVar("Function", bound=Callable[..., object])


def _extend(function: Function, heading: str, entries: Iterable[tuple[str, str]]) -> Function:
    indent = " " * 4
    lines = [
        f"{name}\n{textwrap.fill(text.strip(), 100, initial_indent=indent, subsequent_indent=indent)}"
        for name, text in entries
    ]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", heading, "-" * len(heading), *lines])
    return function


def with_settings(function: Function) -> Function:
    """List every setting."""
    return _extend(function, "Other Parameters", _core.settings())


def with_options(function: Function) -> Function:
    """List the options and the tables of the question that `function` is named after."""
    _, options, tables = next(question for question in _core.questions() if question[0] == function.__name__)
    table = f"The table to return: {', '.join(tables)}. The default is the first."
    return _extend(function, "Parameters", [*options, ("table", table)])


def with_figures(function: Function) -> Function:
    """List every figure with its options."""
    figures = ((name, f"{about} Options: {', '.join(options)}.") for name, about, options in _core.figures())
    return _extend(function, "Figures", figures)
