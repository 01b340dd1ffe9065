"""Some files of a public repository, at a fixed commit.

`spacy project assets` can pin a repository only by branch, and exits 0 when a download fails.
"""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from spacy_headsup.errors import HeadsupError, InputError

GITHUB = "https://github.com"


@dataclass(frozen=True)
class Clone:
    folder: Path
    url: str
    commit: str

    def files(self, *patterns: str) -> list[Path]:
        """Return each pattern's files in turn. Each must have one."""
        found = {pattern: sorted(self.folder.glob(pattern), key=str) for pattern in patterns}
        for pattern, files in found.items():
            if not files:
                raise self.lacking(pattern)
        return [file for files in found.values() for file in files]

    def lacking(self, what: str) -> InputError:
        return InputError(self.url, f"it has no {what} at {self.commit}.")


@contextmanager
def checked_out(host: str, pin: dict, paths: Sequence[str]) -> Iterator[Clone]:
    """`pin` has the `repository` and the `commit`. `paths` are files, folders or patterns."""
    url, commit = f"{host}/{pin['repository']}", pin["commit"]
    steps = [
        ["init", "--quiet"],
        ["config", "core.autocrlf", "false"],
        ["remote", "add", "origin", url],
        ["sparse-checkout", "set", "--no-cone", *(f"/{path}" for path in paths)],
        ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", commit],
        ["checkout", "--quiet", "FETCH_HEAD"],
    ]
    with tempfile.TemporaryDirectory() as folder:
        for step in steps:
            done = subprocess.run(["git", *step], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise HeadsupError(
                    f"Cannot get {url} at {commit}: {done.stderr.strip()}\nIf you have this data, "
                    "give its folder: spacy project run all . --vars.data_folder=DIR"
                )
        yield Clone(Path(folder), url, commit)
