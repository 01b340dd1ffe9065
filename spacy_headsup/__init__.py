"""Constituency trees for any spaCy pipeline, without a treebank.

docs/reference.md names what is public. Importing this registers the components and extensions.
"""

import os
from importlib import import_module

import wrapt

from .errors import (
    HeadsupError,
    HeadsupWarning,
    NonConstituentError,
    NotInstalledError,
    NotParsedError,
    PatternError,
)

__all__ = [
    "HeadsupError",
    "HeadsupWarning",
    "NonConstituentError",
    "NotInstalledError",
    "NotParsedError",
    "PatternError",
]

# These libraries report on their users unless they find this when they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


# spaCy takes seconds to import, and `headsup --help` should not wait for it.
@wrapt.when_imported("spacy")
def _register(_: object) -> None:
    for component in ("parser", "grammar", "lm"):
        import_module(f".pipeline.{component}.factory", __name__)
