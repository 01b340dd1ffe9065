"""What the page asks, what it is answered, and the command that gives the same."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import pydantic

from ..corpus.plain import Lines
from ..formats.kinds import Unit
from ..formats.matches import Searched
from ..processing.options import ParserOptions
from ..processing.reading import Reading

MAX_PASTED_CHARS = 1_000_000
# What a command calls the folder of several files.
FOLDER = "my_files"


class Input(pydantic.BaseModel, frozen=True):
    """All that decides the trees, besides the files themselves."""

    source: Literal["text", "files"] = "text"
    text: str = pydantic.Field(default="", max_length=MAX_PASTED_CHARS)
    lang: str = ""
    method: Literal["small", "refined"] = "small"
    lines: Lines = Lines.auto
    column: str = ""
    encoding: str = ""

    @property
    def parser(self) -> ParserOptions:
        return ParserOptions(lang=self.lang or None, method=self.method, labels=True)

    @property
    def reading(self) -> Reading:
        column = self.column or Reading.field
        return Reading(lines=self.lines, field=column, encoding=self.encoding or None)

    def arguments(self, names: Sequence[str]) -> list[str]:
        """Return the command's INPUT and options."""
        source = names[0] if len(names) == 1 and "/" not in names[0] else FOLDER
        options = {
            "--method": self.method,
            "--lang": self.lang,
            "--lines": "" if self.lines is Lines.auto else self.lines,
            "--field": self.column,
            "--encoding": self.encoding,
        }
        given = (word for pair in options.items() if pair[1] for word in pair)
        return ["./" * source.startswith("-") + source, *given]


class Question(pydantic.BaseModel, frozen=True, extra="forbid"):
    input: Input
    view: Literal["trees", "search", "measures", "clauses"] = "trees"
    pattern: str = ""
    show: Literal["concordance", "trees", "counts"] = "concordance"
    count_by: Literal["text", "head", "label", "file"] = "text"
    by: Unit = Unit.file


@dataclass(frozen=True)
class Answer:
    # The command's name and arguments, without its output.
    command: Sequence[str] = ()
    # The sentences to draw, or those with matches, by their numbers in the input.
    sentences: dict[int, Searched] = field(default_factory=dict)
    # Whether a treebank's sentences have their traces, as they do for a pattern that names one.
    is_uncleaned: bool = False
    # The command's CSV file, and a name for it.
    table: bytes = b""
    table_name: str = ""


def command_line(arguments: Sequence[str]) -> str:
    words = ["headsup", *arguments]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
