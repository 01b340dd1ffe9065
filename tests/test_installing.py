"""The package as a user gets it: built, and installed outside the checkout."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import tomllib

import nltk
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from spacy_headsup.errors import HEAVY_PACKAGES
from tests.support import QUICK_COMPILING, ROOT, SAMPLE_FILE, SAMPLE_TEXT, headsup
from tests.test_layout import MODULES, imported


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def uv(*arguments):
    run(sys.executable, "-m", "uv", "--quiet", *arguments)


def files(folder):
    found = (file for file in (folder / "spacy_headsup").rglob("*") if file.is_file())
    return {file.relative_to(folder) for file in found if "__pycache__" not in file.parts}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    source, junk = tmp_path_factory.mktemp("source"), shutil.ignore_patterns("__pycache__")
    for name in ["spacy_headsup", "LICENSES"]:
        shutil.copytree(ROOT / name, source / name, ignore=junk)
    for name in ["pyproject.toml", "setup.py", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, source)
    return source


@pytest.fixture(scope="module")
def light(source, tmp_path_factory):
    """Return a function that runs a program of the light install, offline."""
    folder = tmp_path_factory.mktemp("light")
    uv("build", "--wheel", "--out-dir", folder, source)
    uv("venv", "--python", sys.executable, folder / "venv")
    install = "pip", "install", "--python", folder / "venv"
    uv(*install, "-r", ROOT / "requirements-light.txt")
    uv(*install, "--no-deps", *folder.glob("*.whl"))
    assert files(*folder.glob("venv/lib/*/site-packages")) == files(ROOT)
    (folder / "story.txt").write_text(SAMPLE_TEXT, "utf-8")
    shutil.copytree(ROOT / "tests" / "releases" / "v2" / "small", folder / "distilled")
    options = {"cwd": folder, "env": {"HOME": str(folder), "HF_HUB_OFFLINE": "1"}}

    def light(program, *arguments):
        command = folder / "venv" / "bin" / program, *arguments
        return subprocess.run(command, capture_output=True, text=True, **options)

    return light


@pytest.mark.downloads
@pytest.mark.parametrize(
    "command",
    [
        "parse story.txt --method small --format jsonl",
        "search NP<PP story.txt --method small",
        "measure story.txt --method small",
        "parse story.txt --method small --lang xx --function-tags",
        "view story.txt --method small --labels --format html",
    ],
)
def test_the_light_install_gives_what_the_full_one_gives(light, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE_FILE, "story.txt")
    done = light("headsup", *command.split())
    assert (done.returncode, done.stdout) == (0, headsup(*command.split()).out) != (0, "")


@pytest.mark.downloads
def test_the_light_install_uses_small_unless_told_otherwise(light, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE_FILE, "story.txt")
    done = light("headsup", "parse", "story.txt")
    assert done.stdout == headsup("parse", "story.txt", "--method", "small").out != ""
    assert done.stderr.count("so the method small is used") == 1


LIGHT_PROGRAM = """
import importlib.util, spacy, spacy_headsup
assert not any(map(importlib.util.find_spec, ["torch", "transformers", "numba"]))
spacy.load("distilled").to_disk("again")
assert "Dogs" in spacy.load("again")("Dogs bark.")[:]._.tree.to_svg()
spacy.load("again")("Dogs bark.")[:]._.tree.save("dogs.png")

def parser(method):
    nlp = spacy.blank("en")
    return nlp.add_pipe("headsup_parser", config={"method": method}), nlp

for heavy in (
    lambda: parser("auto")[1]("Dogs bark."),
    lambda: parser("cued")[0].fit(["Dogs bark."]),
    lambda: parser("refined")[0].learn([]),
    lambda: parser("small")[0].distil([]),
    lambda: spacy.blank("en").add_pipe("headsup_grammar"),
    lambda: spacy.blank("en").add_pipe("headsup_lm"),
):
    try:
        heavy()
    except spacy_headsup.HeadsupError as error:
        print(error)
"""


@pytest.mark.downloads
def test_the_light_install_saves_and_draws_and_says_what_the_rest_needs(light):
    done = light("python", "-c", LIGHT_PROGRAM)
    assert (done.stdout.count("pip install ."), done.stderr) == (6, "")
    for command in (
        "parse story.txt --method refined",
        "parse story.txt --int8",
        "fit story.txt -o out",
        "grammar sample x",
        "benchmark",
    ):
        done = light("headsup", *command.replace("-o", "--output").split())
        assert done.returncode == 1 and re.fullmatch(r"Error: .*pip install \..*\n", done.stderr)


@pytest.mark.downloads
@pytest.mark.slow
def test_a_full_install_from_git_prints_trees(source, tmp_path):
    git = "git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com"
    git += "-c", "core.compression=0"
    run(*git, "init", "--quiet"), run(*git, "add", "."), run(*git, "commit", "-m", "Test")
    target, package = tmp_path / "site", f"git+{source.as_uri()}"
    uv("pip", "install", "--python", sys.executable, "--no-deps", "--target", target, package)
    assert files(target) == files(ROOT)
    [installed] = importlib.metadata.distributions(path=[str(target)])
    assert installed.metadata["License-Expression"] == "MIT AND CC-BY-SA-4.0 AND LGPLLR"
    licences = {file.name for file in target.glob("*.dist-info/licenses/**/*")}
    assert licences >= {"LICENSE", "CC-BY-SA-4.0.txt", "LGPLLR.txt", "SOURCES.md"}
    environment = {**os.environ, "PYTHONPATH": str(target), **QUICK_COMPILING}
    del environment["NUMBA_CACHE_DIR"]
    command = target / "bin" / "headsup", "parse", "-"
    printed = run(*command, input="Dogs bark. Cats purr.", cwd=tmp_path, env=environment)
    leaves = [nltk.Tree.fromstring(line).leaves() for line in printed.splitlines()]
    assert leaves == [["Dogs", "bark", "."], ["Cats", "purr", "."]]
    assert list(target.rglob("*.nbi")), "The installed copy ran, and cached its compiled charts."


def test_the_light_requirements_are_the_full_ones_without_the_heavy():
    every = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    light = [
        line for line in every if Requirement(line).name.replace("-", "_") not in HEAVY_PACKAGES
    ]
    lines = (ROOT / "requirements-light.txt").read_text("utf-8").splitlines()
    assert [line for line in lines if not line.startswith("#")] == light


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = (extra for name, extra in project["optional-dependencies"].items() if name != "dev")
    lines = [*project["dependencies"], *(line for extra in extras for line in extra)]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    names = {parts[0] for module in MODULES for parts in imported(module)}
    providers = importlib.metadata.packages_distributions()
    for name in names - sys.stdlib_module_names - {"spacy_headsup"}:
        assert declared & set(map(canonicalize_name, providers.get(name, [name]))), name
