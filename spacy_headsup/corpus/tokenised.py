"""Text that comes with its tokens, a sentence a line."""

import re
from collections.abc import Iterable, Iterator

from ..trees import Sentence
from ..trees.brackets import unescape_tokens
from .records import MAX_RECORD_CHARS, TOO_LONG, Item, Record, Reject

# White space parts tokens, but a no-break space inside one is a part of it.
_TOKEN = re.compile(r"\S+(?:[\xa0\u2007\u202f]+\S+)*")


def read_tokens(file: str, lines: Iterable[str]) -> Iterator[Item]:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_RECORD_CHARS:
            yield Reject(file, number, TOO_LONG)
        elif tokens := _TOKEN.findall(line):
            tokens = tokens if len(tokens) > 1 else line.split()  # All its spaces are no-break.
            yield Record.of_sentence(file, number, Sentence.from_tokens(unescape_tokens(tokens)))
