"""A plugin that fails the run if it has left anything new in the checkout."""

import os
import tempfile
from pathlib import Path

import pytest

# The linters may run beside the tests.
UNWATCHED = {".git", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
BEFORE = pytest.StashKey[set]()


def paths_in(root):
    found = set()
    for folder, folders, files in os.walk(root):
        folders[:] = set(folders) - UNWATCHED
        found |= {Path(folder, name).relative_to(root) for name in (*folders, *files)}
    return found


def pytest_configure(config):
    if hasattr(config, "workerinput"):  # A worker inherits all this.
        return
    config.stash[BEFORE] = paths_in(config.rootpath)
    if hasattr(config, "cache"):
        caches = config.cache.mkdir("libraries")
    else:
        config.add_cleanup((temporary := tempfile.TemporaryDirectory()).cleanup)
        caches = Path(temporary.name)
    os.environ.setdefault("NUMBA_CACHE_DIR", str(caches / "numba"))
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(caches / "hypothesis"))


def pytest_sessionfinish(session):
    config = session.config
    if BEFORE in config.stash and (new := paths_in(config.rootpath) - config.stash[BEFORE]):
        names = ", ".join(sorted(str(path) for path in new if path.parent not in new))
        config.get_terminal_writer().line(
            f"\nThe run left these in the checkout: {names}", red=True
        )
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
