"""Reading the text that commands take."""

import warnings
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..files import STDIN, list_files, read_lines


def read_docs(nlp: Language, source: str, encoding: str | None = None) -> Iterator[Doc]:
    """Yield a tokenised Doc for each paragraph of a file, a folder or `-`."""
    for file in [source] if source == STDIN else list_files(source):
        for has_text, lines in groupby(read_lines(file, encoding), key=lambda l: bool(l.strip())):
            if has_text:
                yield nlp.make_doc("\n".join(lines))
