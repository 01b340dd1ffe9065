"""What a new process takes to give its first match: seconds, and the peak of its memory."""

import re
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from ..runs import ParserOptions
from .timing import SHORT_SENTENCE

BLANK = "import spacy\nspacy.blank('en')\n"
_MATCHING = """
from spacy_headsup.runs import ParserOptions
from spacy_headsup.processing.loading import load_pipeline

nlp, _ = load_pipeline(ParserOptions(**{options!r}))
for doc in nlp.pipe({texts!r}):
    next(doc._.search("__ < __"))
"""
# Only Linux tells a process its own peak: getrusage would count the parent's too.
_ENDING = """
import os, pathlib
status = pathlib.Path("/proc/self/status")
print(status.read_text() if status.exists() else "", flush=True)
os._exit(0)
"""


class Process(NamedTuple):
    seconds: float
    peak_mb: int | None


def matching(options: ParserOptions, texts: Sequence[str] = (SHORT_SENTENCE,)) -> str:
    return _MATCHING.format(options=asdict(options), texts=list(texts))


def new_process(program: str) -> Process | None:
    """Return None if it fails, as a parser with no shipped parts does."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-"], input=(program + _ENDING).encode(), capture_output=True
    )
    seconds, peak = time.perf_counter() - started, re.search(rb"VmHWM:\s*(\d+) kB", done.stdout)
    return None if done.returncode else Process(seconds, int(peak[1]) // 1024 if peak else None)
