"""Getting a model from Hugging Face's hub: at a fixed revision, and only once."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import huggingface_hub.constants

T = TypeVar("T")

# The shipped parts were trained on these. A hub's `main` may move.
REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "google-bert/bert-base-cased": "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
    "google-bert/bert-base-multilingual-cased": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    "microsoft/resnet-50": "34c2154c194f829b11125337b98c8f5f9965ff19",
}

# For a program that imported the hub's client before us.
if os.environ.get("HF_HUB_DISABLE_TELEMETRY") == "1":
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True


def from_cache_or_hub(source: str | Path, load: Callable[[dict[str, Any]], T]) -> T:
    """Call `load` with the options for `from_pretrained`. What is cached makes no request."""
    if Path(source).is_dir():
        return load({"local_files_only": True})
    pins = (
        commit for name, commit in REVISIONS.items() if str(source) in (name, name.split("/")[1])
    )
    revision = next(pins, "main")
    with suppress(Exception):  # A missing file shows as one of many kinds of error.
        return load({"revision": revision, "local_files_only": True})
    return load({"revision": revision})
