"""A figure that shows itself in a notebook and can be saved."""

from __future__ import annotations

import pathlib
from typing import Any

from . import _core
from ._answer import Answer
from ._arguments import Arguments
from ._context import Context, to_notes, warn
from ._paths import write
from ._settings import Path

_SCREEN_DPI = 96
_MM_AN_INCH = 25.4


class Figure:
    """A figure. A notebook shows it, and `save` writes it for a paper."""

    def __init__(self, core: _core.Figure, context: Context) -> None:
        self._core = core
        self._context = context

    @property
    def title(self) -> str:
        """A few words that name it."""
        return self._core.title()

    @property
    def caption(self) -> str:
        """How to read it."""
        return self._core.caption()

    def tables(self) -> Answer:
        """Its marks, panels and colours as frames, for drawing it your own way."""
        return self._context.answer(self._core.tables())

    def to_bytes(
        self,
        format: str = "svg",
        *,
        width: float | None = None,
        height: float | None = None,
        dpi: float | None = None,
        font_size: float | None = None,
    ) -> bytes:
        """The figure as an `svg`, `pdf` or `png` file.

        `width` and `height` are in millimetres, and by default suit the figure. `dpi` is for PNG, and `font_size`
        is in points.
        """
        return self._render(format, [width, height, dpi, font_size])[0]

    def save(
        self,
        path: Path,
        *,
        width: float | None = None,
        height: float | None = None,
        dpi: float | None = None,
        font_size: float | None = None,
    ) -> None:
        """Write the figure in the format that `path` ends with. `to_bytes` explains the sizes."""
        format = pathlib.Path(path).suffix.removeprefix(".")
        write(path, self.to_bytes(format, width=width, height=height, dpi=dpi, font_size=font_size))

    def _render(self, format: str, size: list[float | None]) -> tuple[bytes, float]:
        image, width, notes = self._core.render(self._context, format, size)
        warn(to_notes(notes))
        return image, width

    def __repr__(self) -> str:
        return f"<isomix.Figure: {_core.printable(self.title)}>"

    def _repr_svg_(self) -> str:
        return self.to_bytes("svg").decode()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image, width = self._render("png", [None, None, 2 * _SCREEN_DPI, None])
        return image, {"width": round(width / _MM_AN_INCH * _SCREEN_DPI)}


def draw(context: Context, name: str, topic: _core.Topic, options: dict[str, Any]) -> Figure:
    """The figure called `name`."""
    return Figure(_core.figure(context, name, topic, Arguments(options)), context)
