import subprocess
import sys

HEAVY = {"numba", "nltk", "dask", "distributed", "matplotlib"}

SCRIPT = """
import contextlib, io, sys
import spacy

def report():
    print(*{name.partition(".")[0] for name in sys.modules})

report()
spacy.blank("en")
report()
from spacy_headsup.cli.main import main
sys.argv = ["headsup", "--help"]
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
    main()
report()
"""


def test_the_entry_points_and_the_help_load_nothing_heavy():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    imported, blank, helped = (set(line.split()) for line in run.stdout.splitlines())
    assert "spacy_headsup" in blank
    assert not (helped - imported) & HEAVY
    assert not (helped - blank) & {"torch", "transformers"}
