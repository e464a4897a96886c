import pickle
import warnings

import pytest

import isomix


def test_every_problem_is_named(fox_frames):
    mixtures = fox_frames["mixtures"].astype(object)
    mixtures.loc[2, "d13C"] = "<0.01"
    mixtures.loc[4, "d15N"] = "lost"
    with pytest.raises(isomix.InputError, match="detection limit") as raised:
        isomix.fit(mixtures, fox_frames["sources"])
    places = ["<mixtures>, row 3, column `d13C`", "<mixtures>, row 5, column `d15N`"]
    assert [problem.place for problem in raised.value.problems] == places
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (str(copy), copy.problems) == (str(raised.value), raised.value.problems)
    assert isinstance(copy, ValueError)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"formual": "~ Season"}, "Did you mean `formula`"),
        ({"formula": "~ Seson"}, "Season"),
        ({"trophic_steps": float("nan")}, "trophic_steps"),
        ({"prior": object()}, "setting `prior`"),
        ({"mixtures": "absent.csv"}, "no such file"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_settings(fox_frames, settings, message):
    with pytest.raises(isomix.InputError, match=message):
        isomix.fit(**fox_frames | settings)


def test_an_empty_frame(fox_frames):
    with pytest.raises(isomix.InputError, match="<mixtures>"):
        isomix.fit(fox_frames["mixtures"].iloc[:0], fox_frames["sources"])


def test_bad_questions(tutorial, foxes, tmp_path):
    for message, call in {
        "Did you mean `shares`": lambda: tutorial.resolve(table="share"),
        "Did you mean `SPOM`": lambda: tutorial.summary(combine="a=C3+SPON"),
        "Did you mean `pairs`": lambda: tutorial.plot("pair"),
        "no such option": lambda: tutorial.ask("resolve", grups="a"),
        "mixtures": lambda: isomix.compare(tutorial, foxes),
        "no saved fit": lambda: isomix.load(tmp_path),
    }.items():
        with pytest.raises(isomix.InputError, match=message):
            call()


def test_a_fit_that_did_not_converge_warns_at_the_callers_line(tutorial_file, tmp_path):
    with pytest.warns(isomix.ConvergenceWarning) as caught:
        fit = isomix.fit(tutorial_file, discrimination=0, sampler="metropolis", iterations=200)
    assert (caught[0].filename, caught[0].message.code, fit.converged) == (__file__, "not_converged", False)
    fit.save(tmp_path)
    with pytest.warns(isomix.ConvergenceWarning):
        isomix.load(tmp_path)


def test_mixtures_outside_the_sources_are_refused_and_a_clean_study_is_not(fox_frames):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        isomix.fit(**fox_frames, formula="~ Season")
    fox_frames["mixtures"]["d13C"] += 15
    with pytest.raises(isomix.InputError, match="fit_outside=True"):
        isomix.fit(**fox_frames)
    with pytest.warns(isomix.IsomixWarning, match="outside"):
        isomix.fit(**fox_frames, fit_outside=True)


def test_a_remedy_can_be_pasted_and_a_warning_is_raised_once(fox_frames):
    fox_frames["sources"].loc[2, "Meand13C"] = 18.4
    with pytest.raises(isomix.InputError) as refusal:
        isomix.fit(**fox_frames)
    pasted = eval(f"dict({str(refusal.value).splitlines()[-1]})")
    with pytest.warns(isomix.IsomixWarning) as caught:
        isomix.fit(fox_frames["mixtures"], fox_frames["sources"], **pasted).summary()
    assert [warning.message.code for warning in caught].count("no_discrimination") == 1
