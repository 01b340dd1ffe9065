import re
import subprocess
import sys

import pytest

from tests.support import headsup

HEAVY = {"numba", "nltk", "dask", "distributed", "matplotlib", "onnx", "onnxruntime"}


def imported_by(script):
    command = [sys.executable, "-c", f"import sys\n{script}\nprint(*sys.modules)"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return {name.partition(".")[0] for name in printed.splitlines()[-1].split()}


def test_the_entry_points_load_nothing_heavy():
    imported = imported_by("import spacy; spacy.blank('en')")
    assert "spacy_headsup" in imported and not imported & HEAVY


def test_the_help_loads_not_even_spacy():
    script = """
from spacy_headsup.cli.main import app
for command in ("", "parse", "distil", "grammar train", "lm evaluate"):
    app([*command.split(), "--help"], standalone_mode=False)
"""
    assert not imported_by(script) & {*HEAVY, "spacy", "thinc", "torch", "transformers"}


@pytest.mark.parametrize("imports", ["spacy_headsup, spacy", "spacy_headsup.pipeline.codec, spacy"])
def test_importing_the_package_before_spacy_registers_the_extensions(imports):
    assert "spacy" in imported_by(
        f"import {imports}\nassert spacy.tokens.Span.has_extension('tree')"
    )


def test_the_help_groups_the_commands():
    panels = re.sub(r"\x1b\[[\d;]*m", "", headsup("--help").out).split("╭─ ")[2:]
    assert {panel.split(" ─")[0]: re.findall(r"(?m)^│ (\w+)", panel) for panel in panels} == {
        "Using the parser": ["app", "parse", "search", "clauses", "measure", "view"],
        "Teaching it": ["annotate", "fit", "distil"],
        "Research": ["evaluate", "convert", "rank", "benchmark", "grammar", "lm"],
    }
