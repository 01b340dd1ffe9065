"""Every request in this folder goes to a server that the tests have started."""

import pytest

from spacy_headsup.benchmarks.app import running_app

ESSAYS = {
    "anna.txt": "My Town\n\nI live in a town that has two bridges. It is quiet.\n",
    "ben.md": "# Rain\n\nIt rained all day, and we stayed at home because we were cold.\n",
    "zoë.html": "<p>The dog of my neighbour barks. The dog sleeps on the roof.</p>",
}


@pytest.fixture(scope="module")
def _running():
    with running_app() as client:
        yield client


@pytest.fixture
def app(_running):
    """The app, with no file and no text."""
    _running.call("DELETE", "files")
    _running.ask(input={})
    return _running


@pytest.fixture
def essays(tmp_path, monkeypatch):
    """They lie where the commands that the page shows will look for them."""
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "my_files").mkdir()
    for name, text in ESSAYS.items():
        (folder / name).write_text(text, "utf-8")
    return folder
