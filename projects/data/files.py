"""Finding a set's files in the folder of data."""

from collections.abc import Iterator
from pathlib import Path

from spacy_headsup.errors import InputError
from spacy_headsup.io.reading import read_lines


def files_in(data: Path, pattern: str) -> list[Path]:
    if not (files := sorted(data.glob(pattern))):
        raise InputError(data, f"it has no {pattern}. docs/reproducing.md says how to get it.")
    return files


def lines_in(data: Path, *patterns: str) -> Iterator[str]:
    files = [file for pattern in patterns for file in files_in(data, pattern)]
    return (line for file in files for line in read_lines(file))
