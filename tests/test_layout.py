import ast

import pytest

from tests.support import ROOT, workflow_script

PACKAGE = ROOT / "spacy_headsup"
# A module may import only from its own layer and those before it.
LAYERS = [
    *("errors", "progress", "io", "trees", "charts", "evaluation", "corpus", "encoders"),
    *("cues", "modelling", "grammars", "language_models", "parsing", "render"),
    *("pipeline", "runs", "benchmarks", "cli"),
]
MODULES = [
    path.relative_to(PACKAGE)
    for path in sorted(PACKAGE.rglob("*.py"))
    if path not in (PACKAGE / "__init__.py", PACKAGE / "__main__.py")
]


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
            assert layer in LAYERS[-4:]


@pytest.mark.parametrize("script", sorted(ROOT.glob("projects/*/*.py")), ids=lambda path: path.name)
def test_a_workflows_script_loads_and_leaves_the_commands_alone(script):
    assert workflow_script(f"{script.parent.name}/{script.stem}")
    assert "spacy_headsup.cli" not in script.read_text("utf-8")


def test_nothing_compares_a_methods_name():
    for module in MODULES:
        for node in ast.walk(ast.parse((PACKAGE / module).read_text("utf-8"))):
            if isinstance(node, ast.Compare | ast.MatchValue):
                values = {own.value for own in ast.walk(node) if isinstance(own, ast.Constant)}
                assert not values & {"heads", "cued", "refined", "small"}, (
                    f"{module}, line {node.lineno}"
                )
