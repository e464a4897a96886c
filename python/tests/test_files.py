"""Paths as people type them, and what is written there."""

import pytest

import isomix


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ["HOME", "USERPROFILE"]:
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    isomix.example("~/study")
    fit = isomix.fit("~/study", "~/study/sources.csv")
    fit.save("~/results")
    fit.report("~/new/report.html")
    fit.plot().save("~/figures/shares.svg")
    isomix.simulate("~/study/sources.csv", diet={"Lemming": 0.5, "Goose": 0.3, "Seal": 0.2}, out="~/simulated")
    assert isomix.load("~/results").predict("~/study/mixtures.csv")["mean"].notna().all()
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert {path.name for path in (tmp_path / "home").iterdir()} == {"study", "results", "new", "figures", "simulated"}


def test_a_fit_is_not_saved_beside_a_report_of_another(foxes, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(isomix.InputError, match="will not be overwritten"):
        foxes.save(tmp_path)
    assert not (tmp_path / "fit.isomix").exists()
