"""A fit, and what can be asked of it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from . import _core
from ._answer import Answer, Note
from ._arguments import Arguments, located
from ._context import Context, to_notes, warn
from ._figure import Figure, draw
from ._frames import Frame, FrameKind
from ._help import with_figures, with_options, with_settings
from ._paths import expanded, write
from ._settings import Amounts, Levels, Names, Path, Settings, Sums, Table
from ._study import prepare

if TYPE_CHECKING:
    import numpy as np
    import xarray as xr
    from numpy.typing import NDArray


class Fit:
    """The posterior of a study, with its data and settings. `isomix.fit` makes one and `isomix.load` opens one.

    It never changes, so threads can share it, and it pickles.
    """

    def __init__(self, core: _core.Fit, context: Context) -> None:
        self._core = core
        self._context = context

    @property
    def converged(self) -> bool:
        """Whether the sampling met the stopping rule."""
        return self._core.converged(self._context)

    @property
    def sources(self) -> list[str]:
        """The names of the sources."""
        return self._core.sources()

    @property
    def tracers(self) -> list[str]:
        """The names of the tracers."""
        return self._core.tracers()

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that were given."""
        return dict(json.loads(self._core.settings()))

    @property
    def notes(self) -> list[Note]:
        """How the input was understood, how the sampling went, and what matters most about the result."""
        return self._overview().notes

    @with_options
    def summary(
        self,
        *,
        combine: Sums | None = None,
        interval: float | None = None,
        groups: Names | None = None,
        average: Names | None = None,
        weights: str | None = None,
        table: str | None = None,
    ) -> Frame:
        """Summarise the shares, or sums of them such as `combine={"depleted": ["C3", "SPOM"]}`.

        A group's row is its typical diet. The last rows, `average`, are the mean of the sampled mixtures' diets.
        """
        diets = {"groups": groups, "average": average, "weights": weights}
        return self._table("summary", table, **diets, combine=combine, interval=interval)

    def parameters(self) -> Frame:
        """Summarise the effects, the SDs of group effects and the error terms."""
        return self._table("summary", "parameters")

    def draws(self) -> Frame:
        """The draws of the shares: a row for each group and draw, and a column for each source."""
        return self._table("summary", "draws")

    @with_options
    def check(self, *, table: str | None = None) -> Frame:
        """Say what the tracers can resolve, and which mixtures the sources cannot make."""
        return self._table("check", table)

    @with_options
    def resolve(self, *, groups: Names | None = None, table: str | None = None) -> Frame:
        """Say which shares the data resolve, and find the sums that they do."""
        return self._table("resolve", table, groups=groups)

    @with_options
    def contrast(
        self,
        sources: Names | None = None,
        *,
        groups: Names | None = None,
        at: Levels | None = None,
        average: Names | None = None,
        weights: str | None = None,
        combine: Sums | None = None,
        interval: float | None = None,
        table: str | None = None,
    ) -> Frame:
        """Compare sources or groups with each other, and rank the sources."""
        diets = {"groups": groups, "at": at, "average": average, "weights": weights}
        return self._table("contrast", table, **diets, sources=sources, combine=combine, interval=interval)

    @with_options
    def effects(
        self,
        terms: Names | None = None,
        *,
        combine: Sums | None = None,
        interval: float | None = None,
        table: str | None = None,
    ) -> Frame:
        """Say by how many percentage points each term moves each share. `ask("effects")` also has it in words."""
        return self._table("effects", table, terms=terms, combine=combine, interval=interval)

    @with_options
    def variation(
        self,
        groups: Names | None = None,
        *,
        combine: Sums | None = None,
        interval: float | None = None,
        table: str | None = None,
    ) -> Frame:
        """Give each diet's specialisation and breadth, the diets' overlap, and the variance components."""
        return self._table("variation", table, groups=groups, combine=combine, interval=interval)

    @with_options
    def contributions(
        self,
        groups: Names | None = None,
        *,
        combine: Sums | None = None,
        interval: float | None = None,
        marine: Names | None = None,
        dated: str | None = None,
        table: str | None = None,
    ) -> Frame:
        """Give each source's share of each tracer and of each fraction, and the marine carbon for OxCal."""
        carbon = {"marine": marine, "dated": dated}
        return self._table("contributions", table, groups=groups, combine=combine, interval=interval, **carbon)

    @with_options
    def tabulate(
        self,
        groups: Names | None = None,
        *,
        average: Names | None = None,
        weights: str | None = None,
        combine: Sums | None = None,
        interval: float | None = None,
        percent: bool | None = None,
        digits: int | None = None,
        table: str | None = None,
    ) -> Frame:
        """Lay the shares out for a paper: a row for each group, and `mean (interval)` for each source."""
        diets = {"groups": groups, "average": average, "weights": weights}
        return self._table(
            "tabulate", table, **diets, combine=combine, interval=interval, percent=percent, digits=digits
        )

    @with_options
    def predict(
        self,
        newdata: Table | None = None,
        *,
        at: Levels | None = None,
        along: str | None = None,
        points: int | None = None,
        combine: Sums | None = None,
        interval: float | None = None,
        table: str | None = None,
    ) -> Frame:
        """Predict the shares at new values such as `at={"Length": [50, 100]}`, or along a covariate."""
        where = {"newdata": located("newdata", newdata), "at": at, "along": along, "points": points}
        return self._table("predict", table, **where, combine=combine, interval=interval)

    @with_options
    def diagnose(self, *, interval: float | None = None, table: str | None = None) -> Frame:
        """Check the fit against its mixtures: coverage, unexplained mixtures and variance explained."""
        return self._table("diagnose", table, interval=interval)

    @with_options
    def sensitivity(
        self,
        vary: Names | None = None,
        *,
        shift: Amounts | None = None,
        other_prior: Amounts | None = None,
        table: str | None = None,
    ) -> Frame:
        """Show how far the shares move when the discrimination, the prior, a tracer or a source changes."""
        return self._table("sensitivity", table, vary=vary, shift=shift, other_prior=other_prior)

    def plan(self, *, table: str | None = None, **options: Any) -> Frame:
        """Say whether more data would narrow the shares. The options are those of `isomix.plan`."""
        return self._table("plan", table, **options)

    def validate(self, *, table: str | None = None, **options: Any) -> Frame:
        """Say how well this study's sources recover known mixtures. The options are those of `isomix.validate`."""
        return self._table("validate", table, **options)

    def simulate(self, *, table: str | None = None, **options: Any) -> Frame:
        """Simulate mixtures from this study's sources. The options are `diet`, `n` and `xi` of `isomix.simulate`."""
        return self._table("simulate", table, **options)

    def ask(self, question: str, /, **options: Any) -> Answer:
        """Every table and note of the method called `question`, as in `fit.ask("resolve")`."""
        return self._context.ask(question, self._topic(), Arguments(options))

    @with_figures
    def plot(self, figure: str = "intervals", /, **options: Any) -> Figure:
        """Draw a figure by name, as in `fit.plot("tradeoff", sources=["C3", "SPOM"])`."""
        return draw(self._context, figure, self._topic(), options)

    def figures(self) -> dict[str, Figure]:
        """The figures that suit this fit, each under a name that is safe for a file."""
        gallery = self._core.gallery(self._context)
        return {stem: self.plot(name, **json.loads(options)) for stem, name, options in gallery}

    def methods(self) -> str:
        """A methods paragraph that is true to this fit, then its references."""
        return self._core.methods(self._context)

    def report(self, path: Path) -> None:
        """Write the report, one HTML file that opens offline."""
        html, notes = self._core.report(self._context)
        write(path, html.encode())
        warn(to_notes(notes))

    def save(self, folder: Path) -> None:
        """Save the fit with its tables, draws and report. `isomix.load`, R and the command all open the folder."""
        warn(to_notes(self._core.save(self._context, expanded(folder))))

    def log_likelihood(self, draws: int | None = None) -> NDArray[np.float64]:
        """The log-likelihood by chain, draw and mixture, at no more than `draws` evenly spaced draws."""
        from ._arrays import by_chain

        return by_chain(*self._core.log_likelihood(self._context, draws))

    def posterior_predictive(self, draws: int | None = None) -> NDArray[np.float64]:
        """A replicate of the mixtures by chain, draw, mixture and tracer, at the draws of `log_likelihood`."""
        from ._arrays import by_chain

        return by_chain(*self._core.posterior_predictive(self._context, draws), len(self.tracers))

    def to_datatree(
        self, *, draws: int | None = None, log_likelihood: bool = True, posterior_predictive: bool = True
    ) -> xr.DataTree:
        """The fit in ArviZ's groups, as an xarray `DataTree`. `to_arviz` explains the arguments."""
        from ._arviz import datatree

        return datatree(
            self._core,
            self._core.posterior(self._context, draws),
            self.log_likelihood(draws) if log_likelihood else None,
            self.posterior_predictive(draws) if posterior_predictive else None,
        )

    def to_arviz(
        self, *, draws: int | None = None, log_likelihood: bool = True, posterior_predictive: bool = True
    ) -> Any:
        """The fit for ArviZ: a `DataTree` for ArviZ 1, and an `InferenceData` before it.

        The shares are the variable `share`, and the other variables are those of `parameters()`. Levels of `by`
        are thinned to the length of the shortest. For a large study, keep at most `draws` draws in all chains
        together, or leave out the groups that have a value for each mixture and draw.
        """
        from ._arviz import arviz_converter

        convert = arviz_converter()
        return convert(
            self.to_datatree(draws=draws, log_likelihood=log_likelihood, posterior_predictive=posterior_predictive)
        )

    def _topic(self) -> _core.Topic:
        return [("fit", self._core)]

    def _table(self, question: str, table: str | None, /, **options: object) -> Frame:
        return self._context.table(question, self._topic(), Arguments(options), table)

    def _overview(self) -> Answer:
        return self._context.answer(_core.ask(self._context, "summary", self._topic(), Arguments({}), "summary", None))

    def __repr__(self) -> str:
        return repr(self._overview())

    def _repr_html_(self) -> str:
        return self._overview()._repr_html_()

    def __getstate__(self) -> dict[str, Any]:
        return {"fit": self._core.to_bytes(self._context), **vars(self._context)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._context = Context(state["kind"], state["threads"], state["verbose"])
        self._core = _core.Fit.from_bytes(self._context, state["fit"])


@with_settings
def fit(
    mixtures: Table | None = None,
    sources: Table | None = None,
    discrimination: Table | Amounts | None = None,
    *,
    threads: int | None = None,
    verbose: bool | None = None,
    **settings: Unpack[Settings],
) -> Fit:
    """Fit a study. It samples until the draws have converged, and warns if they do not.

    A table is a pandas or polars frame or a path. The other settings are those of an analysis file, with a dict
    for `{ a = 1 }`. The same study and `seed` give the same draws, whatever the threads; NumPy's seed plays no part.

    Parameters
    ----------
    analysis
        An analysis file, whose settings the others override. It can also stand first, in place of `mixtures`.
    threads
        The most threads to use, here and in the fit's methods. The default is one for each core.
    verbose
        Whether to print progress and findings. By default they are printed in a terminal or a notebook.

    Raises
    ------
    InputError
        With every problem in the tables and settings.
    """
    tables = {"mixtures": mixtures, "sources": sources, "discrimination": discrimination}
    context, analysis = prepare({**tables, **settings}, threads, verbose)
    return _adopt(*_core.Fit.sample(context, analysis), context)


def load(path: Path, *, frames: FrameKind = "pandas", threads: int | None = None, verbose: bool | None = None) -> Fit:
    """Open a fit that Python, R or the command saved. Its methods return `frames` of `pandas` or `polars`."""
    if frames not in ("pandas", "polars"):
        raise ValueError(f"frames must be 'pandas' or 'polars', not {frames!r}")
    context = Context(frames, threads, verbose)
    return _adopt(*_core.Fit.open(context, expanded(path)), context)


def _adopt(core: _core.Fit, notes: _core.Notes, context: Context) -> Fit:
    warned = tuple(to_notes(notes))
    warn(warned)
    return Fit(core, replace(context, warned=warned))


@with_options
def compare(
    *fits: Fit | Path | Sequence[Fit | Path] | Mapping[str, Fit | Path],
    refits: int | None = None,
    table: str | None = None,
) -> Frame:
    """Compare fits of the same mixtures by leave-one-out cross-validation.

    Give the fits or their saved folders, a list of them, or a dict that names them: `compare({"one diet": a, "by sex": b})`.
    """
    named: list[tuple[str, Fit]] = []
    for given in fits:
        if isinstance(given, Mapping):
            named += [(str(name), _opened(one)) for name, one in given.items()]
            continue
        for one in [given] if isinstance(given, Fit | str | os.PathLike) else given:
            named.append((f"fit {len(named) + 1}" if isinstance(one, Fit) else os.fspath(one), _opened(one)))
    if not named:
        raise TypeError("compare() needs at least one fit")
    topic = [(name, one._core) for name, one in named]
    return named[0][1]._context.table("compare", topic, Arguments({"refits": refits}), table)


def _opened(given: Fit | Path) -> Fit:
    return given if isinstance(given, Fit) else load(given)
