import ast
import graphlib
import importlib
import re
from pathlib import Path

import pytest
from typer.main import get_command

from spacy_headsup.cli.main import app
from spacy_headsup.parsing.methods import METHODS
from tests.support import ROOT

PACKAGE = ROOT / "spacy_headsup"
# A module may import only from its own layer and those before it.
LAYERS = [
    *("errors", "progress", "languages", "io", "trees", "queries", "charts", "evaluation"),
    *("corpus", "cues", "models", "sentences", "encoders", "parsing", "training", "grammars"),
    *("language_models", "render", "server", "annotation", "pipeline", "formats", "processing"),
    *("app", "runs", "benchmarks", "cli"),
]
WITHOUT_TORCH = {"io", "trees", "queries", "evaluation", "corpus", "cues", "models", "render"}
WITHOUT_TORCH |= {"errors", "progress", "languages", "sentences", "server", "annotation", "cli"}
MODULES = [
    path.relative_to(PACKAGE)
    for path in sorted(PACKAGE.rglob("*.py"))
    if path not in (PACKAGE / "__init__.py", PACKAGE / "__main__.py")
]
SCRIPTS = sorted(ROOT.glob("projects/**/[!_]*.py"))
SOURCES = [*PACKAGE.rglob("*.py"), *ROOT.glob("projects/**/*.py")]


def imported(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = ["spacy_headsup", *module.parts][: -node.level] if node.level else []
            parts = [*base, *(node.module.split(".") if node.module else [])]
            yield from ([*parts, alias.name] for alias in node.names)


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_imports_follow_the_layers(module):
    layer = module.parts[0].removesuffix(".py")
    for package, *rest in imported(module):
        if package == "spacy_headsup":
            assert LAYERS.index(rest[0]) <= LAYERS.index(layer)
        elif package in ("spacy", "spacy_transformers"):
            assert layer in LAYERS[LAYERS.index("pipeline") :] and layer != "cli"
        elif package in ("torch", "transformers"):
            assert layer not in WITHOUT_TORCH


def imported_modules(module):
    """Return the modules of ours that it imports, at any time."""
    paths = (
        Path(*parts[1:end]).with_suffix(".py")
        for parts in imported(module)
        for end in range(2, len(parts) + 1)
        if parts[0] == "spacy_headsup"
    )
    return set(paths) & set(MODULES)


def test_no_modules_import_each_other():
    graphlib.TopologicalSorter({path: imported_modules(path) for path in MODULES}).prepare()


def test_the_components_know_no_class_of_method():
    methods = {path for path in MODULES if path.parts[0] == "parsing" and len(path.parts) > 2}
    assert Path("parsing", "small", "method.py") in methods
    for module in (path for path in MODULES if path.parts[0] == "pipeline"):
        assert not imported_modules(module) & methods, module


def test_runs_has_only_the_commands_files():
    commands = set(get_command(app).commands)
    files = {path.with_suffix("").as_posix() for path in MODULES if path.parts[0] == "runs"}
    # The benchmarks have a folder to themselves.
    assert files == {f"runs/{name}" for name in {*commands, "__init__"} - {"benchmark"}}


def test_the_readers_of_documents_write_no_output():
    writers = {Path("io", f"{name}.py") for name in ("outputs", "tables", "writing")}
    assert writers <= set(MODULES)
    for module in (path for path in MODULES if path.parts[0] == "corpus"):
        assert not imported_modules(module) & writers, module


def variables(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Name(id=name) | ast.arg(arg=name) | ast.Attribute(attr=name):
                yield name


def test_no_variable_is_named_own():
    assert set(variables("lambda a: [b.c for b in d]")) == set("abcd")
    named = {file for file in SOURCES if {"own", "_own"} & set(variables(file.read_text("utf-8")))}
    assert not named


def test_nothing_edits_the_path_or_reads_the_stack():
    for file in SOURCES:
        assert not re.search(r"sys\.path|_getframe|currentframe", file.read_text("utf-8")), file


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: str(path.relative_to(ROOT)))
def test_a_workflows_script_loads_and_leaves_the_commands_alone(script):
    importlib.import_module(".".join(script.relative_to(ROOT).with_suffix("").parts))
    assert "spacy_headsup.cli" not in script.read_text("utf-8")


def compared_names(source):
    """Return the methods' names that are compared, whether spelt out or as `Small.name`."""
    classes = {kind.__name__: kind.name for row in METHODS.values() for kind in row}
    found = set()
    for node in ast.walk(ast.parse(source)):
        for part in ast.walk(node) if isinstance(node, ast.Compare | ast.MatchValue) else ():
            if isinstance(part, ast.Constant):
                found.add(part.value)
            elif isinstance(part, ast.Attribute) and part.attr == "name":
                found.add(classes.get(ast.unparse(part.value)))
    return found & set(classes.values())


def test_nothing_compares_a_methods_name():
    assert compared_names("a == 'cued' or a in (Small.name, 'b')") == {"cued", "small"}
    for module in MODULES:
        assert not compared_names((PACKAGE / module).read_text("utf-8")), module
