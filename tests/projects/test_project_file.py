import shlex
import sys
from importlib.util import find_spec

import pytest
from weasel.util import load_project_config

from projects.steps import run_script
from tests.support import ROOT

PROJECT = load_project_config(ROOT, overrides={"vars.data_folder": "my data"})
SCRIPTS = {command["name"]: command["script"] for command in PROJECT["commands"]}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_step_splits_on_windows_as_it_does_elsewhere(name):
    for script in SCRIPTS[name]:
        assert shlex.split(script, posix=False) == shlex.split(script)


def test_a_folder_with_a_space_reaches_its_script(monkeypatch):
    def main(output: str, data_folder: str = "", ptb: str = ""):
        sys.exit(f"{output}|{data_folder}")

    monkeypatch.setattr(sys, "argv", shlex.split(SCRIPTS["data"][0])[2:])
    with pytest.raises(SystemExit, match=r"^assets\|my data$"):
        run_script(main)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_step_runs_a_module_that_exists(name):
    for program, option, module, *_ in map(shlex.split, SCRIPTS[name]):
        assert (program, option) == ("python", "-m") and find_spec(module)


@pytest.mark.parametrize("name", PROJECT["workflows"])
def test_a_workflow_gets_all_its_data_before_it_computes(name):
    gets_data = [".get_" in SCRIPTS[step][0] for step in PROJECT["workflows"][name]]
    assert gets_data == sorted(gets_data, reverse=True)
