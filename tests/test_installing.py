"""The package as a user gets it: built, and installed outside the checkout."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import tomllib

import nltk
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT
from tests.test_layout import MODULES, imported


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.downloads
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_installed_command_prints_trees(tmp_path, route):
    source, target = tmp_path / "source", tmp_path / "site"
    junk = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "spacy_headsup", source / "spacy_headsup", ignore=junk)
    for name in ["pyproject.toml", "setup.py", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, source)
    shutil.copytree(ROOT / "LICENSES", source / "LICENSES")
    pip = sys.executable, "-m", "pip", "--quiet"
    if route == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        [package] = tmp_path.glob("*.whl")
    else:
        git = "git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com"
        run(*git, "init", "--quiet"), run(*git, "add", "."), run(*git, "commit", "-m", "Test")
        package = f"git+{source.as_uri()}"
    run(*pip, "install", "--no-deps", "--target", target, package)

    def files(folder):
        found = (file for file in (folder / "spacy_headsup").rglob("*") if file.is_file())
        return {file.relative_to(folder) for file in found if "__pycache__" not in file.parts}

    assert files(target) == files(ROOT)
    [installed] = importlib.metadata.distributions(path=[str(target)])
    assert installed.metadata["License-Expression"] == "MIT AND CC-BY-SA-4.0 AND LGPLLR"
    licences = {file.name for file in target.glob("*.dist-info/licenses/**/*")}
    assert licences >= {"LICENSE", "CC-BY-SA-4.0.txt", "LGPLLR.txt", "SOURCES.md"}
    environment = {**os.environ, "PYTHONPATH": str(target)}
    command = target / "bin" / "headsup", "parse", "-"
    offline = {**environment, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    small = *command, "--method", "small", "--labels"
    assert run(*small, input="Dogs bark.", cwd=tmp_path, env=offline).startswith("(S (NP")
    if route == "git":  # The files are the wheel's, so the slow parse is not needed twice.
        return
    printed = run(*command, input="Dogs bark. Cats purr.", cwd=tmp_path, env=environment)
    leaves = [nltk.Tree.fromstring(line).leaves() for line in printed.splitlines()]
    assert leaves == [["Dogs", "bark", "."], ["Cats", "purr", "."]]
    assert list(target.rglob("*.nbi")), "The installed copy ran, and cached its compiled charts."


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (own for name, own in project["optional-dependencies"].items() if name != "dev")
    lines = [*project["dependencies"], *(line for own in extras for line in own)]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    names = {parts[0] for module in MODULES for parts in imported(module)}
    providers = importlib.metadata.packages_distributions()
    for name in names - sys.stdlib_module_names - {"spacy_headsup"}:
        assert declared & set(map(canonicalize_name, providers.get(name, [name]))), name
