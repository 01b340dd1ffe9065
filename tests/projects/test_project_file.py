import shlex
import shutil
import sys
from importlib.util import find_spec

import pytest
from weasel.util import load_project_config

from projects.steps import run_script
from tests.support import ROOT


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Loading a project makes its folders, so a copy is loaded."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(ROOT / "project.yml", folder)
    return load_project_config(folder, overrides={"vars.data_folder": "my data"})


@pytest.fixture(scope="module")
def steps(project):
    return {command["name"]: command["script"] for command in project["commands"]}


@pytest.fixture(scope="module")
def scripts(steps):
    return [script for step in steps.values() for script in step]


def test_each_step_splits_on_windows_as_it_does_elsewhere(scripts):
    for script in scripts:
        assert shlex.split(script, posix=False) == shlex.split(script)


def test_a_folder_with_a_space_reaches_its_script(steps, monkeypatch):
    def main(output: str, data_folder: str = "", ptb: str = ""):
        sys.exit(f"{output}|{data_folder}")

    monkeypatch.setattr(sys, "argv", shlex.split(steps["data"][0])[2:])
    with pytest.raises(SystemExit, match=r"^assets\|my data$"):
        run_script(main)


def test_each_step_runs_a_module_that_exists(scripts):
    for program, option, module, *_ in map(shlex.split, scripts):
        assert (program, option) == ("python", "-m") and find_spec(module), module


def test_each_workflow_gets_all_its_data_before_it_computes(project, steps):
    for name, workflow in project["workflows"].items():
        gets_data = [".get_" in steps[step][0] for step in workflow]
        assert gets_data == sorted(gets_data, reverse=True), name
