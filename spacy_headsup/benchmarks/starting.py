"""What a new process takes to give its first tree: seconds, and the peak of its memory."""

import json
import re
import subprocess
import sys
import time
from dataclasses import asdict

from ..runs import ParserOptions

SHORT_SENTENCE = "The old ferry left the harbour just before dawn today."

# Only Linux tells a process its own peak: getrusage would count the parent's too.
_SCRIPT = """
import json, os, pathlib, sys
from spacy_headsup.runs import ParserOptions

nlp, _ = ParserOptions(**json.loads(sys.argv[1])).load()
nlp(sys.argv[2])
status = pathlib.Path("/proc/self/status")
print(status.read_text() if status.exists() else "", flush=True)
os._exit(0)
"""


def first_tree(options: ParserOptions) -> dict[str, float]:
    """Return nothing if the parser has no shipped parts to start with."""
    command = [sys.executable, "-c", _SCRIPT, json.dumps(asdict(options)), SHORT_SENTENCE]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    figures = {"first_tree_seconds": round(time.perf_counter() - started, 1)}
    if peak := re.search(r"VmHWM:\s*(\d+) kB", done.stdout):
        figures["peak_mb"] = round(int(peak[1]) / 1024)
    return {} if done.returncode else figures
