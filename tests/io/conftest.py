import os
import tempfile
from pathlib import Path

import pytest

from tests.io.support import TREE, WITH_A_REJECT


@pytest.fixture
def open_folder(monkeypatch):
    """Unlike `tmp_path`, it can be opened to other users."""
    usual = os.umask(0o022)
    with tempfile.TemporaryDirectory() as name, monkeypatch.context() as patch:
        patch.chdir(name)
        Path("a.txt").write_text("The old ferry left.")
        Path("a.jsonl").write_text(WITH_A_REJECT)
        Path("gold.mrg").write_text(TREE)
        yield
    os.umask(usual)
