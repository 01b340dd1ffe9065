from contextlib import contextmanager

import pytest

from spacy_headsup.runs import ParserOptions, Reading
from spacy_headsup.runs.annotate import annotating

LINES = [
    "The old ferry left the harbour before dawn .",
    "She saw the man with the telescope .",
    "Dogs bark ( <b>loudly</b> ) .",
]


@pytest.fixture
def output(tmp_path):
    return tmp_path / "trees.mrg"


@pytest.fixture
def start(tmp_path, output):
    """Return a function that starts a session, as the command does."""

    @contextmanager
    def start(lines=LINES, order="text", **options):
        (text := tmp_path / "text.txt").write_text("\n".join(lines), "utf-8")
        parser = ParserOptions(**options or {"method": "small", "lang": "en"})
        with annotating(str(text), output, None, Reading("tokens"), parser, order) as (session, _):
            yield session

    return start
