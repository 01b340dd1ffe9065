"""The one rule for a file that a user names: replace it only if we wrote it, and it is unchanged.

Each such file has a receipt, which holds its checksum, in a hidden folder beside it.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import ConfigError, OutputError
from .checksums import checksum
from .reading import NOTES, PathLike, list_files, suffix_of
from .signals import cleaning_up, uninterrupted
from .writing import check_apart, check_writable, is_stream, replacing, temporary_beside, writing_to

FORCE_ADVICE = "Choose another name, or replace it with --force (in Python, delete it first)."

# A reader would expect a certain format behind each of these.
_TELLING_SUFFIXES = (
    ".csv .tsv .json .jsonl .ndjson .spacy .mrg .psd .ptb .conllu .conll .html .htm .svg .tex "
    ".xml .png .jpg .pdf .doc .docx .xls .xlsx .ods .parquet .zip .tar .bz2 .xz .zst .safetensors"
)
_is_forced = ContextVar("is_forced", default=False)


@contextmanager
def forcing(force: bool = True) -> Iterator[None]:
    """Lift the rule for a while, as `--force` does. An input is still never replaced."""
    token = _is_forced.set(force or is_forced())
    try:
        yield
    finally:
        _is_forced.reset(token)


def is_forced() -> bool:
    return _is_forced.get()


def _receipt_of(path: PathLike) -> Path:
    file = Path(path).resolve()
    return file.parent / NOTES / f"{file.name}.receipt"


def _receipt(digest: str) -> bytes:
    return json.dumps({"format": "headsup-receipt", "version": 1, "sha256": digest}).encode()


def _keep_receipt(path: Path, digest: str) -> None:
    # Without a receipt the file is only safer, so a folder that takes none is no error.
    with suppress(OSError), temporary_beside(receipt := _receipt_of(path)) as new:
        new.write_bytes(_receipt(digest))
        new.replace(receipt)


def has_receipt(path: PathLike) -> bool:
    return _receipt_of(path).is_file()


def has_changed(path: PathLike) -> bool:
    """Tell whether we wrote a file of this name, and it now holds something else."""
    with suppress(OSError):
        return _receipt_of(path).read_bytes() != _receipt(checksum(path))
    return False


def check_replaceable(path: PathLike, read_as: str | None = None) -> None:
    """Apply the rule. A file that was read with this checksum may be saved back too."""
    if is_stream(path):
        return
    if (own := Path(path)).is_dir():
        raise OutputError(f"{path} is a folder. Choose another name.")
    check_writable(path)
    if is_forced() or not (own.exists() and own.stat().st_size):
        return
    with writing_to(path):
        digest, receipt = checksum(own), _receipt_of(own)
        kept = receipt.read_bytes() if receipt.is_file() else None
    if digest != read_as and kept != _receipt(digest):
        state = (
            "has changed since spacy-headsup wrote it"
            if kept
            else "is there already, and spacy-headsup has no record of writing it"
        )
        raise OutputError(f"{path} {state}. {FORCE_ADVICE}")


@contextmanager
def replacing_output(path: PathLike) -> Iterator[IO[bytes]]:
    def take_its_place(new: Path, target: Path) -> None:
        digest = checksum(new)
        check_replaceable(path)  # It may have been edited while we worked.
        with uninterrupted():
            new.replace(target)
            _keep_receipt(target, digest)

    check_replaceable(path)
    with replacing(path, take_its_place) as file:
        yield file


def write_output(path: PathLike, content: str | bytes) -> None:
    with replacing_output(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def write_or_print(path: PathLike | None, parts: Iterable[str]) -> None:
    """Write text as it comes. With no path, it goes to standard output."""
    if path is None:
        with writing_to("standard output"):
            sys.stdout.writelines(parts)
    else:
        with replacing_output(path) as file:
            file.writelines(part.encode() for part in parts)


def remove_output(path: PathLike) -> None:
    if Path(path).exists() and not is_stream(path):
        check_replaceable(path)
        _receipt_of(path).unlink(missing_ok=True)
        Path(path).unlink()


@contextmanager
def updating_folder(
    path: PathLike, stale: Iterable[PathLike] = (), read: Mapping[Path, str] | None = None
) -> Iterator[Path]:
    """Yield an empty folder, and move its files into `path` once all are whole and may go there.

    Whatever else is there stays, but for the `stale` names that were not written again.
    `read` has the checksums of the files that were loaded, and are now being saved back.
    """
    target, is_new = Path(path), not Path(path).exists()
    with writing_to(path), cleaning_up():
        try:
            with temporary_beside(target / "new") as staging:
                staging.mkdir()
                yield staging
                _move_in(staging, target, set(map(Path, stale)), read or {})
        finally:
            if is_new:
                with suppress(OSError):
                    target.rmdir()


def _move_in(staging: Path, target: Path, stale: set[Path], read: Mapping[Path, str]) -> None:
    written = {file.relative_to(staging): checksum(file) for file in list_files(staging)}
    for old in (target / name for name in sorted({*written, *stale})):
        check_replaceable(old, read.get(old.resolve()))
    usual = staging.stat().st_mode & 0o666  # safetensors would give 0600.
    with uninterrupted(), forcing():
        for name, digest in written.items():
            old = target / name
            old.parent.mkdir(parents=True, exist_ok=True)
            (staging / name).chmod(old.stat().st_mode if old.exists() else usual)
            (staging / name).replace(old)
            _keep_receipt(old, digest)
        for name in stale - set(written):
            remove_output(target / name)


@dataclass(frozen=True)
class FileKind:
    """A kind of output, and the suffixes that suit it."""

    name: str
    suffixes: str

    def check_suffix(self, path: PathLike) -> None:
        suffix = suffix_of(path)
        if suffix in _TELLING_SUFFIXES.split() and suffix not in self.suffixes.split():
            advice = f"End the name in {self.suffixes.split()[0]}."
            raise ConfigError(f"{path} would hold {self.name}, which is not {suffix}. {advice}")

    def check_output(self, path: PathLike | None, *others: PathLike | None) -> None:
        """Make every check of a command's output. `others` are its inputs and other outputs."""
        if path is not None:
            check_apart(path, *others)
            self.check_suffix(path)
            check_replaceable(path)
