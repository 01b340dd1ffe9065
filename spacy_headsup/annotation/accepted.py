"""The treebank of accepted trees, which its owner may edit at any time, and its journal."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..errors import ConfigError, HeadsupError, InputError, OutputError
from ..io.formats import Format
from ..io.locks import claimed
from ..io.reading import NOTES, read_lines
from ..io.writing import check_writable, is_stream, replacing, writing_to
from ..trees import Sentence, Tree, read_brackets, to_brackets
from ..trees.brackets import escape

# A sentence's tokens, as a treebank writes them.
Key = tuple[str, ...]

JOURNAL = Format("headsup-journal")


def key_of(sentence: Sentence) -> Key:
    return tuple(map(escape, sentence.tokens))


def _as_written(text: str) -> Tree:
    [(_, tree)] = read_brackets([text], "This tree")
    return tree


@dataclass
class Journal:
    """All that was done, a line at a time. It is only added to, so it outlives any edit."""

    path: Path
    # Each sentence's last accepted tree, and all of its corrections, in the order of acceptance.
    trees: dict[Key, Tree] = field(default_factory=dict)
    corrections: dict[Key, int] = field(default_factory=dict)
    # The sentence that was skipped last comes last.
    skipped: dict[Key, None] = field(default_factory=dict)
    # How many trees had been accepted at each lesson.
    lessons: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            try:
                event = json.loads(line)
            except ValueError:  # A kill or a full disk cut it short, and so it was never confirmed.
                continue
            with JOURNAL.expecting_fields(self.path):
                self._note(JOURNAL.checked(self.path, event))

    def add(self, **event: Any) -> None:
        with writing_to(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(b"\n" + json.dumps(JOURNAL.record(event), ensure_ascii=False).encode())
                file.flush()
                os.fsync(file.fileno())
        self._note(event)

    def _note(self, event: dict[str, Any]) -> None:
        if "skipped" in event:
            self.skipped.pop(key := tuple(event["skipped"]), None)
            self.skipped[key] = None
        elif "learnt" in event:
            self.lessons.append(len(self.corrections))
        else:
            tree = _as_written(event["accepted"])
            self.trees[tree.tokens] = tree
            self.corrections[tree.tokens] = int(event["corrections"])
            self.skipped.pop(tree.tokens, None)


class AcceptedTrees:
    """A line is added to the file, or one tree's lines are replaced. All others stay."""

    def __init__(self, path: Path, journal: Journal) -> None:
        self.path, self.journal = path, journal
        self._content: bytes | None = None
        self._lines: list[str] = []
        self._trees: list[tuple[int, Tree]] = []
        self._ends_with_ours = False
        if not (self.read() or journal.trees) and any(own.strip() for own in self._lines):
            raise OutputError(f"{path} is there already, and is no treebank. Choose another name.")

    @classmethod
    @contextmanager
    def opened(cls, path: Path) -> Iterator["AcceptedTrees"]:
        if is_stream(path) or path.is_dir():
            raise ConfigError(f"{path} is not a file. Name one, such as trees.mrg.")
        check_writable(path)
        folder = path.resolve().parent / NOTES / f"{path.resolve().name}.annotation"
        with ExitStack() as stack:
            try:
                stack.enter_context(claimed(folder))
            except ConfigError as error:
                advice = "Use that run's page, or stop it, or choose another file."
                raise ConfigError(f"Another run is annotating {path}. {advice}") from error
            yield cls(path, Journal(folder / "journal.jsonl"))

    def _bytes(self) -> bytes:
        with suppress(FileNotFoundError):
            return self.path.read_bytes()
        return b""

    def read(self) -> dict[Key, Tree]:
        """Return the trees that the file has now, as they are written."""
        if (content := self._bytes()) != self._content:
            lines = list(read_lines(self.path)) if content else []
            self._trees = list(read_brackets(lines, self.path))
            self._content, self._lines, self._ends_with_ours = content, lines, False
        return {tree.tokens: tree for _, tree in self._trees if tree.tokens}

    def put(self, tree: Tree, corrections: int) -> None:
        """Once this has returned, the tree is on the disk twice."""
        text = to_brackets(tree)
        if to_brackets(written := _as_written(text)) != text:
            raise HeadsupError("This tree would not read back as it is. Check its labels and tags.")
        self.journal.add(accepted=text, corrections=corrections)
        is_new = written.tokens not in self.read()
        lines, trees = self._with_added(text) if is_new else self._with_replaced(text)

        def rename(new: Path, target: Path) -> None:
            if self._bytes() != self._content:
                raise OutputError(f"{self.path} changed just now. Accept the tree again.")
            content = new.read_bytes()
            new.replace(target)
            self._content, self._lines, self._trees = content, lines, trees
            self._ends_with_ours = is_new

        with replacing(self.path, rename) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())

    def _with_added(self, text: str) -> tuple[list[str], list[tuple[int, Tree]]]:
        lines = [*self._lines, text]
        trees = [*self._trees, (len(lines), _as_written(text))]
        if not self._ends_with_ours and list(read_brackets(lines, self.path)) != trees:
            raise InputError(self.path, "it ends inside a comment. Close that, and accept again.")
        return lines, trees

    def _with_replaced(self, text: str) -> tuple[list[str], list[tuple[int, Tree]]]:
        tree, wanted = _as_written(text), [own for _, own in self._trees]
        index = max(at for at, own in enumerate(wanted) if own.tokens == tree.tokens)
        first, wanted[index] = self._trees[index][0], tree
        depths = accumulate(own.count("(") - own.count(")") for own in self._lines[first - 1 :])
        last = next((at for at, depth in enumerate(depths, first) if depth <= 0), first)
        lines = [*self._lines[: first - 1], text, *self._lines[last:]]
        with suppress(InputError):
            trees = list(read_brackets(lines))
            if [own for _, own in trees] == wanted:
                return lines, trees
        raise InputError(self.path, "give this tree lines of its own, and accept it again.", first)
