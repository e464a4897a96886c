"""Frames as people have them give the same fit as the files."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow
import pytest
from pandas.testing import assert_frame_equal

import isomix


@pytest.fixture(scope="module")
def expected(fox_files):
    return isomix.fit(**fox_files, formula="~ Season").summary()


def summarise(tables, **changes):
    return isomix.fit(**{**tables, "formula": "~ Season", **changes}).summary()


def test_paths_and_pandas_give_pandas(fox_frames, expected):
    assert type(expected) is pd.DataFrame
    assert_frame_equal(summarise(fox_frames), expected, check_exact=True)


@pytest.mark.parametrize("read", [pl.read_csv, pl.scan_csv])
def test_polars_gives_polars(fox_files, expected, read):
    summary = summarise({name: read(path) for name, path in fox_files.items()})
    assert type(summary) is pl.DataFrame
    assert summary.columns == list(expected.columns)
    assert summary["mean"].to_list() == expected["mean"].tolist()
    assert summary.filter(pl.col("Season").is_null())["group"].to_list() == [""] * 3 + ["average"] * 3


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype(str),
        lambda frame: frame.set_index(frame.columns[0]),
        lambda frame: frame.set_index(frame.columns[0], drop=False),
        lambda frame: frame.set_axis(frame.index[::-1] + 7),
        lambda frame: pd.concat([frame, frame]).sort_index(kind="stable").iloc[::2],
        lambda frame: frame.astype({name: ">f8" for name in frame.select_dtypes(float)}),
    ],
    ids=["nullable", "objects", "text", "index", "kept index", "other index", "strided", "big-endian"],
)
def test_storage_makes_no_difference(fox_frames, expected, change):
    assert_frame_equal(
        summarise({name: change(frame) for name, frame in fox_frames.items()}), expected, check_exact=True
    )


def test_sources_can_be_named_by_an_unnamed_index(fox_frames, expected):
    sources = fox_frames["sources"].set_index("Source").rename_axis(None)
    assert_frame_equal(summarise(fox_frames, sources=sources), expected, check_exact=True)


def test_sources_summarised_by_groupby(fox_frames):
    random = np.random.default_rng(1)
    samples = pd.DataFrame({"Source": np.repeat(["a", "b", "c"], 8)})
    samples["d13C"] = random.normal(np.repeat([-27, -24, -18], 8), 0.7)
    samples["d15N"] = random.normal(np.repeat([4, 12, 16], 8), 0.7)
    grouped = samples.groupby("Source").agg(["mean", "std", "count"])
    plain = pd.DataFrame(
        grouped.to_numpy()[:, [0, 1, 3, 4, 5]], columns=["Meand13C", "SDd13C", "Meand15N", "SDd15N", "n"]
    )
    mixtures = fox_frames["mixtures"]
    expected = isomix.fit(mixtures, plain.assign(Source=["a", "b", "c"])).summary()
    assert_frame_equal(isomix.fit(mixtures, grouped).summary(), expected, check_exact=True)


def test_columns_that_are_not_used_can_hold_anything(fox_frames, fox_files, expected):
    extra = {"tags": [[1, 2]] * 36, "when": [datetime.date(2020, 1, 2)] * 36, "ok": [True] * 36, "none": [None] * 36}
    extra["wait"] = [datetime.timedelta(days=1)] * 36
    assert_frame_equal(summarise(fox_frames, mixtures=fox_frames["mixtures"].assign(**extra)), expected)
    mixtures = pl.read_csv(fox_files["mixtures"]).hstack(pl.DataFrame(extra))
    assert summarise(fox_files, mixtures=mixtures)["mean"].to_list() == expected["mean"].tolist()


def test_categories_keep_their_order_and_make_numbers_a_factor(fox_frames, fox_files):
    mixtures, order = fox_frames["mixtures"], ["winter", "never", "summer"]
    as_pandas = mixtures.assign(Season=pd.Categorical(mixtures["Season"], order))
    as_polars = pl.read_csv(fox_files["mixtures"], schema_overrides={"Season": pl.Enum(order)})
    for frame in [as_pandas, as_polars]:
        assert list(summarise(fox_files, mixtures=frame)["group"])[3:-3:3] == ["Season=winter", "Season=summer"]
    coded = mixtures.assign(Season=pd.Categorical(np.where(mixtures["Season"] == "winter", 1, 2)))
    assert list(summarise(fox_files, mixtures=coded)["group"])[3:-3:3] == ["Season=1", "Season=2"]


def test_long_tag_numbers_stay_distinct(fox_frames, fox_files):
    columns = fox_frames["mixtures"].to_dict("list") | {"Tag": [2**60, 2**60 + 1] * 18}
    for frame in [pd.DataFrame(columns), pl.DataFrame(columns)]:
        groups = summarise(fox_files, mixtures=frame, formula=None, by="Tag")["group"]
        assert set(groups) == {f"Tag={2**60}", f"Tag={2**60 + 1}"}


def test_missing_values_are_those_of_a_blank_cell(fox_frames, tmp_path):
    mixtures = fox_frames["mixtures"].convert_dtypes()
    mixtures.loc[2, "d13C"] = pd.NA
    mixtures.to_csv(tmp_path / "blank.csv", index=False)
    expected = summarise(fox_frames, mixtures=tmp_path / "blank.csv")["mean"].tolist()
    for frame in [mixtures, mixtures.astype(object), pl.read_csv(tmp_path / "blank.csv")]:
        assert list(summarise(fox_frames, mixtures=frame)["mean"]) == expected


def test_settings_can_be_series_arrays_and_tuples(fox_frames):
    prior = {"Seal": 1, "Lemming": 3, "Goose": 2}
    expected = summarise(fox_frames, prior=prior, seed=5, tracers=["d13C", "d15N"])
    summary = summarise(fox_frames, prior=pd.Series(prior), seed=np.int64(5), tracers=np.array(["d13C", "d15N"]))
    assert_frame_equal(summary, expected, check_exact=True)
    assert_frame_equal(summarise(fox_frames, prior=prior, seed=5, tracers=("d13C", "d15N")), expected, check_exact=True)


def test_an_array_is_refused_as_a_table(fox_frames):
    with pytest.raises(isomix.InputError, match="`mixtures`: this is a `ndarray`, not a table"):
        summarise(fox_frames, mixtures=fox_frames["mixtures"][["d13C", "d15N"]].to_numpy())


def test_results_are_the_callers_to_keep_and_change(fox_frames):
    fit = isomix.fit(**fox_frames)
    draws, expected = fit.draws(), fit.draws()["Seal"].tolist()
    draws.loc[:, "Goose"] = 2.0
    assert fit.draws()["Goose"].max() < 1
    del fit
    assert draws["Seal"].tolist() == expected


def test_a_code_for_missing_is_found_in_float32(fox_frames):
    coded = fox_frames["mixtures"].astype({"d13C": "float32"})
    blank = coded.copy()
    coded.loc[3, "d13C"], blank.loc[3, "d13C"] = np.float32(-999.9), np.nan
    assert_frame_equal(summarise(fox_frames, mixtures=coded, missing=[-999.9]), summarise(fox_frames, mixtures=blank))


def test_an_arrow_index_names_the_sources(fox_frames, expected):
    sources = fox_frames["sources"].astype({"Source": pd.ArrowDtype(pyarrow.string())}).set_index("Source")
    assert_frame_equal(summarise(fox_frames, sources=sources.rename_axis(None)), expected)


def test_a_series_is_a_list_unless_it_has_labels(fox_frames):
    names = fox_frames["sources"]["Source"][1:]
    prior = pd.Series({"Goose": 2, "Seal": 1})
    assert_frame_equal(
        summarise(fox_frames, keep_sources=names, prior=prior),
        summarise(fox_frames, keep_sources=list(names), prior=dict(prior)),
    )


@pytest.mark.parametrize("convert", [lambda frame: frame, lambda frame: pl.DataFrame(frame.to_dict("list"))])
def test_dates_come_back_as_dates(fox_frames, convert):
    mixtures = fox_frames["mixtures"].assign(Date=pd.date_range("2020-06-01", periods=36, freq="7D"))
    fit = isomix.fit(**{**fox_frames, "mixtures": convert(mixtures)}, formula="~ Date")
    assert list(fit.summary()["Date"])[3] == datetime.datetime(2020, 6, 1)
    assert set(fit.predict(at={"Date": datetime.date(2020, 7, 4)})["Date"]) == {datetime.datetime(2020, 7, 4)}
