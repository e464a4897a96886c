import struct
from xml.etree import ElementTree

import polars as pl
import pytest

import isomix


def texts(figure):
    return "".join(ElementTree.fromstring(figure._repr_svg_()).itertext())


def test_the_figures_of_a_fit_display(foxes):
    figures = foxes.figures()
    assert {"isospace", "intervals", "densities", "covariate", "stacked", "variance", "traces"} <= figures.keys()
    for name, figure in figures.items():
        assert figure.title and figure.caption
        assert name in ("predictive", "variance") or any(source in texts(figure) for source in foxes.sources), name


def test_saving(tutorial, tmp_path):
    figure = tutorial.plot("tradeoff", sources=["C3", "SPOM"])
    figure.save(tmp_path / "a.pdf")
    figure.save(tmp_path / "a.png", width=101.6, dpi=100)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert struct.unpack(">I", (tmp_path / "a.png").read_bytes()[16:20]) == (400,)
    assert figure._repr_png_()[0].startswith(b"\x89PNG")
    with pytest.raises(isomix.InputError, match="jpg"):
        figure.save(tmp_path / "a.jpg")
    assert not (tmp_path / "a.jpg").exists()


def test_sums_are_given_as_for_a_summary(tutorial):
    for combine in ["depleted=C3+SPOM", {"depleted": ["C3", "SPOM"]}]:
        assert "depleted" in texts(tutorial.plot("sum", combine=combine))


def test_colours_labels_and_order(foxes):
    figure = foxes.plot("stacked", colours={"Seal": "teal"}, labels={"Seal": "Ringed seal"}, order=["Seal"])
    series = figure.tables()["series"]
    assert (next(iter(series["name"])), next(iter(series["colour"]))) == ("Ringed seal", "#008080")
    assert next(iter(figure.tables()["stack"]["source"])) == "Ringed seal"
    with pytest.raises(isomix.InputError, match="Did you mean `Seal`"):
        foxes.plot(colours={"Seel": "teal"})


def test_figures_before_a_fit(fox_files):
    figure = isomix.plot("isospace", **fox_files | {"mixtures": pl.read_csv(fox_files["mixtures"])})
    assert "Lemming" in figure.tables()["series"]["name"].to_list()
    diet = {"Lemming": 0.5, "Goose": 0.3, "Seal": 0.2}
    assert "Seal" in texts(isomix.plot("plan", sources=fox_files["sources"], diet=diet, n=[5, 50], studies=4))


def test_report_and_methods(tutorial, tmp_path):
    tutorial.report(tmp_path / "report.html")
    assert isomix.__version__ in tutorial.methods()
    assert "<svg" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("frame", [lambda frame: frame, lambda frame: pl.DataFrame(frame.to_dict("list"))])
def test_names_stay_text(fox_frames, frame):
    sources = fox_frames["sources"].assign(Source=["<script>a", "b\x1b[2J", "a&b"])
    fit = isomix.fit(frame(fox_frames["mixtures"]), frame(sources), {"d13C": 0.5, "d15N": 3})
    assert "<script>" not in fit._repr_html_()
    assert "&lt;script&gt;a" in fit._repr_html_()
    assert "\x1b" not in repr(fit)
    assert "<script>a" in texts(fit.plot())
