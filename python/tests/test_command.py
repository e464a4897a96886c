"""The package and the command give identical numbers, and open each other's fits."""

import json
import shutil
import subprocess
import sysconfig

import pytest

import isomix


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def assert_same(answer, printed):
    tables = json.loads(printed)
    for name, frame in answer.items():
        assert records(frame) == tables[name], name


@pytest.mark.parametrize("settings", [{}, {"formula": "~ Mass + (1 | Den)", "seed": 7}, {"by": "Den", "seed": 8}])
def test_identical_numbers(command, fox_files, fox_frames, settings):
    flags = [part for key, value in (fox_files | settings).items() for part in (f"--{key}", value)]
    printed = command("fit", *flags, "--format", "json")
    for threads in [1, 3]:
        assert_same(isomix.fit(**fox_frames, **settings, threads=threads).ask("summary"), printed)


def test_the_command_opens_a_fit_saved_here(command, foxes, tmp_path):
    foxes.save(tmp_path)
    assert (tmp_path / "report.html").exists()
    for question in ["summary", "resolve", "contrast", "diagnose"]:
        assert_same(foxes.ask(question), command(question, tmp_path, "--format", "json"))


def test_a_fit_saved_by_the_command_opens_here(command, tutorial, tutorial_file, tmp_path):
    printed = command("fit", tutorial_file, "--out", tmp_path, "--format", "json")
    assert_same(isomix.load(tmp_path).ask("summary"), printed)
    assert isomix.load(tmp_path, frames="polars").draws()["C3"].to_list() == tutorial.draws()["C3"].tolist()


def test_the_wheel_installs_the_command(tutorial_file):
    program = shutil.which("isomix", path=sysconfig.get_path("scripts"))
    done = subprocess.run(
        [program, "fit", tutorial_file, "--format", "csv"], capture_output=True, text=True, check=True
    )
    assert done.stdout.startswith("group,source,mean,")
    refused = subprocess.run([program, "fit", "absent.toml"], capture_output=True, text=True, check=False)
    assert (refused.returncode, "no such file" in refused.stderr) == (2, True)
