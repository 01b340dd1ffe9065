"""Saving a pipeline into a folder that a user names."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from spacy.strings import StringStore

from ..errors import OutputError
from ..io.access import Access
from ..io.locks import claimed
from ..io.outputs import check_all_replaceable, is_forced, updating_folder
from ..io.reading import list_files
from ..io.writing import check_apart, real_path
from ..models.folder import MANIFEST, check_parser_folder, parser_files
from ..models.learned import Learned
from .loading import Pipeline

_SPACYS_FILES = (
    *("config.cfg", "meta.json", "tokenizer", "vocab/strings.json", "vocab/lookups.bin"),
    *("vocab/vectors", "vocab/vectors.cfg", "vocab/key2row"),
)


@contextmanager
def pipeline_folder(output: Path, source: str | None) -> Iterator[None]:
    """Claim a new or empty folder, or one with a pipeline that may be replaced."""
    check_apart(output, source)
    with claimed(output):
        parts = (f"headsup_parser/{name}" for name in (MANIFEST.name, *parser_files()))
        names = *_SPACYS_FILES, *parts
        check_all_replaceable(file for name in names for file in list_files(output / name))
        if not (is_forced() or (output / "config.cfg").exists()) and list_files(output):
            raise OutputError(
                f"{output} holds something other than a pipeline. Choose another folder, or save "
                "beside those files with --force."
            )
        yield


def save_pipeline(
    pipeline: Pipeline, output: Path, strings: Iterable[str], like: Access | None
) -> None:
    """`like` is the access of the file that it has learnt from.

    Its vocabulary has kept every token that it has read, so only the earlier `strings` are saved.
    """
    stale = (Path(pipeline.parser.name, file) for file in parser_files())
    with updating_folder(output, stale, like=like) as new:
        pipeline.nlp.to_disk(new, exclude=["strings"])
        StringStore(strings).to_disk(new / "vocab" / "strings.json")


@contextmanager
def training_into(
    output: Path, pipeline: Pipeline, source: str | None, *, is_taught: bool
) -> Iterator[Path]:
    """Yield a folder for checkpoints, which stays until the pipeline has been saved."""
    parser, strings = pipeline.parser, list(pipeline.nlp.vocab.strings)
    check_parser_folder(old_parser := output / parser.name, {})
    keeps_lessons = is_taught or is_forced() or parser.learned.from_users_trees
    if not keeps_lessons and Learned.load(old_parser).from_users_trees:
        raise OutputError(
            f"The parser in {output} has learnt from trees, and this one has not. Go on from it "
            f"with --pipeline {output}, choose another folder, or replace it with --force."
        )
    checkpoints = real_path(output).with_name(f".{real_path(output).name}.checkpoints")
    with suppress(OSError):  # A method that needs them will report it.
        checkpoints.mkdir(0o700, exist_ok=True)  # They hold the user's words.
    try:
        yield checkpoints
    finally:
        with suppress(OSError):  # It goes if nothing was kept in it.
            checkpoints.rmdir()
    save_pipeline(pipeline, output, strings, Access.if_private(source) if source else None)
    shutil.rmtree(checkpoints, ignore_errors=True)
