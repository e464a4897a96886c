"""The whole reply to a question."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import NamedTuple

from . import _core
from ._frames import Frame
from ._results import to_text


class Note(NamedTuple):
    """A sentence or two for the reader.

    `kind` is `understood` (how the input was read), `finding` or `warning`, and `code` is a stable name for it.
    """

    kind: str
    code: str
    text: str

    def __str__(self) -> str:
        return ("Warning: " if self.kind == "warning" else "") + _core.printable(self.text)


class Answer(Mapping[str, Frame]):
    """Every table of an answer by name, the main one first, with its `notes`."""

    def __init__(self, tables: dict[str, Frame], notes: list[Note], cells: "dict[str, _core.Cells]") -> None:
        self._tables = tables
        self._cells = cells
        self.notes = notes

    def __getitem__(self, name: str) -> Frame:
        if name not in self._tables:
            raise KeyError(f"{name}; the tables are {', '.join(self._tables)}")
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __repr__(self) -> str:
        before, after = self._notes_around()
        tables = [f"{name}:\n{to_text(self._cells[name])}" for name, table in self.items() if len(table)]
        lines = "\n\n".join(filter(None, ["\n".join(before), *tables, "\n".join(after)])).split("\n")
        return "\n".join(map(_core.printable, lines))

    def _repr_html_(self) -> str:
        before, after = ("".join(f"<p>{escape(text)}</p>" for text in texts) for texts in self._notes_around())
        tables = (f"<p><b>{name}</b></p>{table._repr_html_() or ''}" for name, table in self.items() if len(table))
        # The classes keep MathJax from reading a name such as $x$ as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{before}{"".join(tables)}{after}</div>'

    def _notes_around(self) -> tuple[list[str], list[str]]:
        before = [str(note) for note in self.notes if note.kind == "understood"]
        return before, [str(note) for note in self.notes if note.kind != "understood"]
