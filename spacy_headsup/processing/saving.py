"""Saving a pipeline into a folder that a user names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import OutputError
from ..io.access import Access
from ..io.locks import claimed
from ..io.outputs import check_all_replaceable, is_forced, updating_folder
from ..io.reading import list_files
from ..io.writing import check_apart
from ..models.folder import MANIFEST, parser_files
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


def save_pipeline(pipeline: Pipeline, output: Path, like: Access | None = None) -> None:
    """`like` is the access of the file whose words it has learnt."""
    stale = (Path(pipeline.parser.name, file) for file in parser_files())
    with updating_folder(output, stale, like=like) as new:
        pipeline.nlp.to_disk(new)
