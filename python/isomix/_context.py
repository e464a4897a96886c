"""How calls are run, and what they say."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from types import FrameType
from typing import TYPE_CHECKING

from . import _core
from ._answer import Answer, Note
from ._arguments import Arguments
from ._errors import ConvergenceWarning, IsomixWarning
from ._frames import Frame, FrameKind
from ._results import to_frame

if TYPE_CHECKING:
    from ._settings import Path

_CONVERGENCE = ("not_converged", "divergences")


@dataclass(frozen=True)
class Context:
    """The kind of frame that calls return, their threads, whether they print, and the warnings of their fit."""

    kind: FrameKind = "pandas"
    threads: int | None = None
    verbose: bool | None = None
    warned: tuple[Note, ...] = ()

    def ask(
        self, name: str, topic: _core.Topic, options: Arguments, only: str | None = None, out: Path | None = None
    ) -> Answer:
        """Ask a question, and raise its new warnings. That of a fit which did not converge undermines every answer."""
        return self._told(_core.ask(self, name, topic, options, only, out))

    def table(
        self, name: str, topic: _core.Topic, options: Arguments, table: str | None, out: Path | None = None
    ) -> Frame:
        """One table of an answer, by default its first. Its findings are printed, since a frame cannot hold them."""
        tables, notes = _core.ask(self, name, topic, options, None if out else table, out)
        answer = self._told((tables if table else tables[:1], notes))
        self._print("".join(f"{note}\n" for note in answer.notes if note.kind == "finding"))
        return answer[table or next(iter(answer))]

    def answer(self, reply: _core.Reply) -> Answer:
        """The library's reply, with frames for tables."""
        tables, notes = reply
        frames = {name: to_frame(columns, self.kind) for name, columns, _ in tables}
        return Answer(frames, to_notes(notes), {name: cells for name, _, cells in tables})

    def progress(self, line: str | None) -> None:
        """Show a line of progress over the last, or clear it."""
        self._print(f"\r{line}" if line else f"\r{'':79}\r")

    def _told(self, reply: _core.Reply) -> Answer:
        answer = self.answer(reply)
        warn(note for note in answer.notes if note not in self.warned or note.code == "not_converged")
        return answer

    def _print(self, text: str) -> None:
        if text and sys.stderr and (_is_interactive() if self.verbose is None else self.verbose):
            print(text, end="", file=sys.stderr, flush=True)


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or hasattr(sys, "ps1") or sys.stderr.isatty()


def to_notes(notes: _core.Notes) -> list[Note]:
    """The library's notes."""
    return [Note(*note) for note in notes]


def warn(notes: Iterable[Note]) -> None:
    """Raise each warning among `notes`, at the line that called this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for note in notes:
        if note.kind == "warning":
            category = ConvergenceWarning if note.code in _CONVERGENCE else IsomixWarning
            warnings.warn(category(_core.printable(note.text), note.code), stacklevel=level)
