"""Saving a pipeline into a folder that a user names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language

from ..errors import OutputError
from ..io.locks import claimed
from ..io.outputs import check_replaceable, is_forced, updating_folder
from ..io.reading import list_files
from ..io.writing import check_apart
from ..models.folder import own_files

if TYPE_CHECKING:
    from ..pipeline.parser.component import HeadsupParser


@contextmanager
def pipeline_folder(output: Path, source: str | None) -> Iterator[None]:
    """Claim a new or empty folder, or one with a pipeline that may be replaced."""
    check_apart(output, source)
    with claimed(output):
        for file in (output / "config.cfg", output / "meta.json", output / "tokenizer"):
            for own in list_files(file):
                check_replaceable(own)
        if not (is_forced() or (output / "config.cfg").exists()) and list_files(output):
            raise OutputError(
                f"{output} holds something other than a pipeline. Choose another folder, or save "
                "beside those files with --force."
            )
        yield


def save_pipeline(nlp: Language, parser: "HeadsupParser", output: Path) -> None:
    with updating_folder(output, (Path(parser.name, f) for f in own_files())) as new:
        nlp.to_disk(new)
