"""The user's files, in a private folder that lasts only as long as the program."""

import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PureWindowsPath

from ..errors import HeadsupError
from ..io.temporary import remove_leftovers, temporary_beside

MAX_FILE_BYTES, MAX_TOTAL_BYTES, MAX_FILES = 50_000_000, 200_000_000, 2000
PASTED = "pasted.txt"

_MAX_NAME_CHARS = 500
_SUFFIX = re.compile(r"(?i)(\.\w+(\.gz)?)?\Z")
# Its input ends when our process does, however that ends.
_SWEEPER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def private_folder() -> Iterator[Path]:
    """After a kill a second process removes it, and after a power cut the next run does."""
    remove_leftovers(temporary := Path(tempfile.gettempdir()))
    with temporary_beside(temporary / "headsup-app") as folder:
        folder.mkdir(mode=0o700)
        sweeper = [sys.executable, "-I", "-S", "-c", _SWEEPER, str(folder)]
        with subprocess.Popen(sweeper, stdin=subprocess.PIPE, start_new_session=True):
            yield folder


class Uploads:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / "files"
        self.folder.mkdir()
        self._sizes: dict[str, int] = {}
        # It goes up at each change, so that trees of the earlier files are not used.
        self.revision = 0
        self._lock = threading.Lock()

    def sizes(self) -> dict[str, int]:
        with self._lock:
            return dict(sorted(self._sizes.items()))

    def add(self, name: str, data: bytes) -> None:
        """The name may have folders. Another file of the same name gets a number."""
        parts = name.split("/")
        is_plain = all(part.strip(". ") and PureWindowsPath(part).name == part for part in parts)
        if not is_plain or "\0" in name or len(name) > _MAX_NAME_CHARS:
            raise HeadsupError("this name cannot be used. Rename the file.")
        with self._lock:
            if len(self._sizes) >= MAX_FILES:
                raise HeadsupError(f"the page takes at most {MAX_FILES:,} files.")
            if sum(self._sizes.values()) + len(data) > MAX_TOTAL_BYTES:
                raise HeadsupError(f"the files may have {MAX_TOTAL_BYTES // 10**6} MB in all.")
            try:
                self._store(name, data)
            except OSError as error:
                raise HeadsupError(f"it cannot be stored ({error.strerror}).") from error

    def _store(self, name: str, data: bytes) -> None:
        numbers, free = count(2), name
        while (path := self.folder / free).exists():
            if path.is_file() and path.read_bytes() == data:
                return
            free = _SUFFIX.sub(rf" ({next(numbers)})\g<0>", name, count=1)
        # It is written elsewhere first, so that work under way never reads half a file.
        (arriving := self.root / "arriving").write_bytes(data)
        path.parent.mkdir(parents=True, exist_ok=True)
        arriving.replace(path)
        self._sizes[free] = len(data)
        self.revision += 1

    def remove(self, name: str | None) -> None:
        """Remove one file, or else all."""
        with self._lock:
            for known in [known for known in self._sizes if name in (None, known)]:
                (self.folder / known).unlink()
                del self._sizes[known]
                self.revision += 1

    def with_pasted(self, text: str) -> Path:
        """Return a folder whose one file has this text."""
        (folder := self.root / "text").mkdir(exist_ok=True)
        (folder / PASTED).write_bytes(text.encode())
        return folder

    def without_paths(self, message: str) -> str:
        """A message names a file by its path, which the user has never seen."""
        for folder in (self.folder, self.root / "text"):
            message = message.replace(f"{folder}{os.sep}", "").replace(str(folder), "The input")
        return message
