import ast

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "spacy_headsup"
# A module may import only from its own layer and those before it.
LAYERS = [
    *(
        "errors",
        "files",
        "weights",
        "progress",
        "trees",
        "corpus",
        "evaluation",
        "charts",
        "attention",
    ),
    *("training", "grammars", "language_models", "refine", "render", "pipeline", "cli"),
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
        elif package in ("spacy", "spacy_transformers", "thinc"):
            assert layer in ("pipeline", "cli")
