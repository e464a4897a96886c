"""ArviZ's own summary, LOO and plots, in whichever version this Python installs."""

import arviz as az
import matplotlib
import numpy as np
import pytest

import isomix

matplotlib.use("agg")


@pytest.fixture(scope="module")
def data(foxes):
    return foxes.to_arviz()


def test_groups_and_dimensions(foxes, data, fox_frames):
    assert data["posterior"]["share"].dims == ("chain", "draw", "group", "source")
    assert data["posterior"]["effect"].dims == ("chain", "draw", "effect_term", "source")
    assert data["sample_stats"]["diverging"].dtype == bool
    assert data["log_likelihood"]["mixtures"].dims == ("chain", "draw", "mixture")
    observed = data["observed_data"]["mixtures"]
    assert (observed.values == fox_frames["mixtures"][["d13C", "d15N"]].to_numpy()).all()
    replicates = data["posterior_predictive"]["mixtures"]
    assert (abs(replicates.mean(("chain", "draw")) - observed) < 4 * replicates.std(("chain", "draw"))).all()
    draws = foxes.draws().query("group == 'Season=winter' and chain == 2")["Seal"]
    assert (data["posterior"]["share"].sel(chain=1, group="Season=winter", source="Seal") == draws.to_numpy()).all()


def test_its_summary_is_ours(tutorial):
    theirs, ours = az.summary(tutorial.to_arviz(), var_names="share", round_to="none"), tutorial.summary()
    assert list(theirs.index) == [f"share[{source}]" for source in tutorial.sources]
    np.testing.assert_allclose(theirs["mean"], ours["mean"], rtol=1e-10)
    np.testing.assert_allclose(theirs["r_hat"], ours["rhat"], rtol=1e-4)
    np.testing.assert_allclose(theirs["ess_bulk"], ours["ess_bulk"], rtol=0.01)


def test_its_loo_is_ours(tutorial):
    theirs = az.loo(tutorial.to_arviz())
    elpd = theirs.elpd_loo if az.__version__.startswith("0.") else theirs.elpd
    assert elpd == pytest.approx(isomix.compare(tutorial)["elpd"].item(), abs=0.01)


def test_its_plots_draw(foxes):
    data = foxes.to_arviz(draws=200)
    check = az.plot_ppc if az.__version__.startswith("0.") else az.plot_ppc_dist
    for plot in [az.plot_trace(data, var_names=["tau"]), az.plot_forest(data), az.plot_energy(data), check(data)]:
        assert plot is not None


def test_levels_of_by_share_one_length(fox_files):
    fit = isomix.fit(**fox_files, by="Den")
    tree = fit.to_datatree(posterior_predictive=False)
    assert "posterior_predictive" not in tree
    assert tree["posterior"].sizes["draw"] == tree["log_likelihood"].sizes["draw"] == tree["sample_stats"].sizes["draw"]
    assert tree["posterior"]["residual_sd"].dims == ("chain", "draw", "group", "tracer")
    np.testing.assert_allclose(tree["posterior"]["share"].sum("source"), 1)
