"""Who may read and write a file, and giving the same to another."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from .reading import PathLike, list_files

_ACL = "system.posix_acl_access"


@dataclass(frozen=True)
class Access:
    owner: int
    group: int
    mode: int
    acl: bytes | None

    @classmethod
    def of(cls, path: PathLike) -> "Access | None":
        if not os.path.exists(path):
            return None
        status, acl = os.stat(path), None
        if sys.platform == "linux":
            with suppress(OSError):
                acl = os.getxattr(path, _ACL)
        return cls(owner=status.st_uid, group=status.st_gid, mode=status.st_mode & 0o3777, acl=acl)

    @classmethod
    def if_private(cls, source: PathLike) -> "Access | None":
        """Return that of an input's least readable part, unless anyone may read all of it."""
        parts = filter(None, map(cls.of, [source, *list_files(source)]))
        private = (part for part in parts if not part.mode & 0o004)
        return min(private, key=lambda part: part.mode & 0o040, default=None)

    @classmethod
    def for_new(cls, path: PathLike, like: "Access | None") -> "Access | None":
        """Return what a file written to `path` gets: what it has now, but no more than `like`."""
        present = cls.of(path)
        if like is None:
            return present
        if present is None:
            return replace(like, mode=like.mode & 0o666 | 0o600)
        is_alike = (present.group, present.acl) == (like.group, like.acl)
        limit = like.mode if is_alike else like._mode_for_another_group()
        return replace(present, mode=present.mode & (limit | 0o700))

    def _mode_for_another_group(self) -> int:
        """Anyone may move between the group and the others, so each keeps only what both had."""
        common = 0 if self.acl else self.mode >> 3 & self.mode & 0o7
        return self.mode & 0o1700 | common << 3 | common

    def give(self, path: Path) -> None:
        """Pass it on as far as we may, and so that nobody gains by what we may not."""
        if sys.platform != "win32":
            for owner, group in ((-1, self.group), (self.owner, -1)):
                with suppress(OSError):
                    os.chown(path, owner, group)
        has_group = path.stat().st_gid == self.group
        if sys.platform == "linux":
            with suppress(OSError):
                os.removexattr(path, _ACL)  # The folder may have handed one down.
            if self.acl and has_group:
                with suppress(PermissionError):
                    os.setxattr(path, _ACL, self.acl)
        mode = self.mode if has_group else self._mode_for_another_group()
        if path.is_dir():
            mode |= 0o700 | (mode & 0o044) >> 2
        with suppress(OSError):  # Some disks keep no modes.
            path.chmod(mode)


@contextmanager
def created(path: Path, access: Access | None) -> Iterator[IO[bytes]]:
    """Open a new file, which at no moment is more readable than `access` allows."""
    mode = 0o666 if access is None else 0o600
    with open(path, "xb", opener=partial(os.open, mode=mode)) as file:
        if access is not None:
            access.give(path)
        yield file


def make_folder(path: Path, access: Access | None) -> None:
    """Make a folder, and leave one that is there as it is."""
    with suppress(FileExistsError):
        path.mkdir(0o777 if access is None else 0o700)
        if access is not None:
            access.give(path)
