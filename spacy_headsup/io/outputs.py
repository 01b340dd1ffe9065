"""The one rule for a file that a user names: replace it only if we wrote it and it is unchanged."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import ConfigError, OutputError
from .access import Access, make_folder
from .checksums import checksum
from .locks import claimed, claimed_file, is_claimed_here
from .reading import PathLike, list_files, suffix_of
from .receipts import drop_receipt, has_receipt, is_as_written, keep_receipt
from .signals import uninterrupted
from .temporary import remove_leftovers, temporary_beside
from .writing import check_apart, check_writable, is_stream, real_path, replacing, writing_to

FORCE_ADVICE = "Choose another name, or replace it with --force (in Python, delete it first)."

# A reader would expect a certain format behind each of these.
_TELLING_SUFFIXES = (
    ".csv .tsv .json .jsonl .ndjson .spacy .mrg .psd .ptb .conllu .conll .html .htm .svg .tex "
    ".xml .png .jpg .pdf .doc .docx .xls .xlsx .ods .parquet .zip .tar .bz2 .xz .zst .safetensors"
)
_MOST_NAMED = 20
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


def listed(files: Sequence[Path]) -> str:
    if len(files) > _MOST_NAMED:
        return f"{len(files):,} files, from {files[0].name} to {files[-1].name}"
    return ", ".join(file.name for file in files)


def objection_to(path: PathLike, read_as: str | None = None) -> str:
    """Say why the rule forbids replacing this file, if it does."""
    if is_stream(path):
        return ""
    if (file := Path(path)).is_dir():
        raise OutputError(f"{path} is a folder. Choose another name.")
    check_writable(path)
    if is_forced() or not (file.exists() and file.stat().st_size):
        return ""
    with writing_to(path):
        if is_as_written(file) or (read_as and checksum(file) == read_as):
            return ""
    if has_receipt(file):
        return f"{path} has changed since spacy-headsup wrote it."
    return f"{path} is there already, and spacy-headsup has no record of writing it."


def check_replaceable(path: PathLike, read_as: str | None = None) -> None:
    """Apply the rule. A file that was read with this checksum may be saved back too."""
    check_all_replaceable([path], {real_path(path): read_as} if read_as else {})


def check_all_replaceable(
    paths: Iterable[PathLike], read: Mapping[Path, str] | None = None
) -> None:
    """Apply it to all the files of a run, so that one refusal names all that --force would cost."""
    objections = {path: objection_to(path, (read or {}).get(real_path(path))) for path in paths}
    if refused := [path for path, objection in objections.items() if objection]:
        others = ", ".join(map(str, refused[1:]))
        also = f" With --force, these may be replaced too: {others}." if others else ""
        raise OutputError(f"{objections[refused[0]]} {FORCE_ADVICE}{also}")


@contextmanager
def replacing_output(path: PathLike, like: Access | None = None) -> Iterator[IO[bytes]]:
    """`like` is the access of a file that this one goes with, and must not give away."""

    def take_its_place(new: Path, target: Path) -> None:
        digest = checksum(new)
        check_replaceable(path)  # It may have been edited while we worked.
        with uninterrupted():
            new.replace(target)
            keep_receipt(target, digest)

    with claimed_file(path):
        check_replaceable(path)
        with replacing(path, take_its_place, like) as file:
            yield file


def write_output(path: PathLike, content: str | bytes, like: Access | None = None) -> None:
    with replacing_output(path, like) as file:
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
        drop_receipt(path)
        Path(path).unlink()


@contextmanager
def updating_folder(
    path: PathLike,
    stale: Iterable[PathLike] = (),
    read: Mapping[Path, str] | None = None,
    like: Access | None = None,
) -> Iterator[Path]:
    """Yield an empty folder, and move its files into `path` once all are whole and may go there.

    Whatever else is there stays, but for the `stale` names that were not written again.
    `read` has the checksums of the files that were loaded, and are now being saved back.
    """
    # The editor claims its folder in one thread, and may save it in another.
    claim = nullcontext() if is_claimed_here(path) else claimed(path)
    with claim, writing_to(path), temporary_beside(Path(path, "new")) as private:
        private.mkdir(0o700)
        (staging := private / "new").mkdir()
        yield staging
        _move_in(staging, Path(path), set(map(Path, stale)), read or {}, like)


def _move_in(
    staging: Path, target: Path, stale: set[Path], read: Mapping[Path, str], like: Access | None
) -> None:
    written = {file.relative_to(staging): checksum(file) for file in list_files(staging)}
    check_all_replaceable((target / name for name in sorted({*written, *stale})), read)
    usual = staging.stat().st_mode & 0o666  # safetensors would give 0600.
    with uninterrupted(), forcing():
        if like and not list_files(target):
            like.give(target)
        for folder in sorted({target / parent for name in written for parent in name.parents}):
            make_folder(folder, like)
            remove_leftovers(folder)
        for name, digest in written.items():
            new, old = staging / name, target / name
            new.chmod(usual)
            if access := Access.for_new(old, like):
                access.give(new)
            new.replace(old)
            keep_receipt(old, digest)
        for name in stale - set(written):
            remove_output(target / name)


@dataclass(frozen=True)
class FileKind:
    """A kind of output, and the suffixes that suit it."""

    name: str
    suffixes: str

    @property
    def suffix(self) -> str:
        return self.suffixes.split()[0]

    def check_suffix(self, path: PathLike) -> None:
        suffix = suffix_of(path)
        if suffix in _TELLING_SUFFIXES.split() and suffix not in self.suffixes.split():
            advice = f"End the name in {self.suffix}."
            raise ConfigError(f"{path} would hold {self.name}, which is not {suffix}. {advice}")

    def check_output(self, path: PathLike | None, *others: PathLike | None) -> None:
        """Make every check of a command's output. `others` are its inputs and other outputs."""
        if path is not None:
            check_apart(path, *others)
            self.check_suffix(path)
            check_replaceable(path)
