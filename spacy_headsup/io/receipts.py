"""Receipts, by which we know a file as ours. Each holds a checksum, in a hidden folder."""

import json
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path

from ..errors import HeadsupWarning
from .access import Access, created, make_folder
from .checksums import checksum
from .reading import NOTES, PathLike
from .temporary import remove_leftovers, temporary_beside
from .writing import real_path

# Users may delete NOTES, so a folder of shards keeps all that its run needs here.
JOB_NOTES = f"{NOTES}-job"

_SUFFIX = ".receipt"


def _folders_in(folder: Path, *users: int) -> list[Path]:
    """Return the places for receipts, best first. A user's own serves where NOTES is closed."""
    me = 0 if sys.platform == "win32" else os.geteuid()
    job = [JOB_NOTES] if os.path.isdir(folder / JOB_NOTES) else []
    names = dict.fromkeys([*job, NOTES, *(f"{NOTES}-{user}" for user in (me, *users))])
    return [folder / name for name in names if not os.path.islink(folder / name)]


def _places_of(path: PathLike) -> list[Path]:
    file = real_path(path)
    owners = [file.stat().st_uid] if file.exists() else []
    return [folder / f"{file.name}{_SUFFIX}" for folder in _folders_in(file.parent, *owners)]


def _receipt(digest: str) -> bytes:
    return json.dumps({"format": "headsup-receipt", "version": 1, "sha256": digest}).encode()


def _receipts_of(path: PathLike) -> list[bytes]:
    receipts = []
    for place in _places_of(path):
        with suppress(OSError):
            receipts.append(place.read_bytes())
    return receipts


def has_receipt(path: PathLike) -> bool:
    return bool(_receipts_of(path))


def is_as_written(path: PathLike) -> bool:
    """Tell whether we wrote this file, and it has not changed since."""
    receipts = _receipts_of(path) if os.path.isfile(path) else []
    return bool(receipts) and _receipt(checksum(path)) in receipts


def drop_receipt(path: PathLike) -> None:
    for place in _places_of(path):
        with suppress(OSError):
            place.unlink()


def keep_receipt(file: Path, digest: str) -> None:
    drop_receipt(file)
    access = Access.of(file)
    for folder in _folders_in(file.parent):
        with suppress(OSError):
            make_folder(folder, Access.of(file.parent))  # So that colleagues can use it too.
            with temporary_beside(file) as new:
                with created(new, access) as receipt:
                    receipt.write(_receipt(digest))
                new.replace(folder / f"{file.name}{_SUFFIX}")
            return
    message = f"No receipt can be kept for {file}, so only --force will replace it."
    warnings.warn(message, HeadsupWarning, stacklevel=2)


def drop_orphaned_receipts(folder: Path) -> None:
    """Remove the receipts of files that have gone."""
    for notes in filter(os.path.isdir, _folders_in(folder)):
        remove_leftovers(notes)
        with suppress(OSError):
            described = {
                name.removesuffix(_SUFFIX) for name in os.listdir(notes) if name.endswith(_SUFFIX)
            }
            # A disk may list a name in another case, so each is looked up too.
            for name in described - set(os.listdir(folder)):
                if not (folder / name).exists():
                    drop_receipt(folder / name)
