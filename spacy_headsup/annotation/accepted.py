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
from ..io.access import Access
from ..io.formats import Format
from ..io.locks import BusyError, claimed_file
from ..io.reading import NOTES, read_lines
from ..io.writing import is_stream, real_path, replacing, writing_to
from ..trees import Sentence, Tree, read_brackets, to_brackets
from ..trees.brackets import escape

# A sentence's tokens, as a treebank writes them.
Key = tuple[str, ...]

JOURNAL = Format("headsup-journal", version=2)


def key_of(sentence: Sentence) -> Key:
    return tuple(map(escape, sentence.tokens))


def _as_written(text: str) -> Tree:
    [(_, tree)] = read_brackets([text], "This tree")
    return tree


@dataclass
class Journal:
    """All that was done, a line at a time. It is only added to, so it outlives any edit."""

    path: Path
    # It holds the same sentences, so the journal is open to the same people.
    treebank: Path
    # Each sentence's last accepted tree, and all of its corrections, in the order of acceptance.
    trees: dict[Key, Tree] = field(default_factory=dict)
    corrections: dict[Key, int] = field(default_factory=dict)
    # The sentence that was skipped last comes last.
    skipped: dict[Key, None] = field(default_factory=dict)
    # How many trees had been accepted at each lesson.
    lessons: list[int] = field(default_factory=list)
    has_lesson_of_version_1: bool = False

    @classmethod
    def beside(cls, treebank: Path) -> "Journal":
        """Open the treebank's journal, and take in one of version 1, which lay in NOTES."""
        path = treebank.with_name(f".{treebank.name}{NOTES}-journal")
        old_path = treebank.parent / NOTES / f"{treebank.name}.annotation" / "journal.jsonl"
        old = old_path.read_bytes() if os.access(old_path, os.R_OK) else b""
        if path.exists() and not os.access(path, os.R_OK):
            raise InputError(path, f"ask its owner to let you read it, like {treebank.name}.")
        content = path.read_bytes() if path.exists() else b""
        if old or content:  # Written anew, it is ours to add to, whoever began it.
            like = Access.of(treebank) or Access.of(old_path)
            with replacing(path, like=like) as file:
                file.write(content if old in content else old + content)
        if old:
            with suppress(OSError):  # It may be a colleague's.
                old_path.unlink()
                old_path.parent.rmdir()
        return cls(path, treebank)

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
            access = Access.of(self.treebank)
            self.path.touch(0o666 if access is None else 0o600)
            if access is not None:
                access.give(self.path)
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
            self.has_lesson_of_version_1 |= event.get("version") == 1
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
        if not (self.read() or journal.trees) and any(line.strip() for line in self._lines):
            raise OutputError(f"{path} is there already, and is no treebank. Choose another name.")

    @classmethod
    @contextmanager
    def opened(cls, path: Path) -> Iterator["AcceptedTrees"]:
        if is_stream(path) or path.is_dir():
            raise ConfigError(f"{path} is not a file. Name one, such as trees.mrg.")
        with ExitStack() as stack:
            try:
                stack.enter_context(claimed_file(path))
            except BusyError as error:
                raise BusyError(f"{error} If it is the editor, use its page.") from error
            yield cls(path, Journal.beside(real_path(path)))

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

        like = None if self.path.exists() else Access.of(self.journal.path)
        with replacing(self.path, rename, like) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())

    def _with_added(self, text: str) -> tuple[list[str], list[tuple[int, Tree]]]:
        lines = [*self._lines, text]
        trees = [*self._trees, (len(lines), _as_written(text))]
        if not self._ends_with_ours and list(read_brackets(lines, self.path)) != trees:
            raise InputError(self.path, "it ends inside a comment. Close that, and accept again.")
        return lines, trees

    def _with_replaced(self, text: str) -> tuple[list[str], list[tuple[int, Tree]]]:
        tree, wanted = _as_written(text), [stored for _, stored in self._trees]
        index = max(at for at, stored in enumerate(wanted) if stored.tokens == tree.tokens)
        first, wanted[index] = self._trees[index][0], tree
        depths = accumulate(line.count("(") - line.count(")") for line in self._lines[first - 1 :])
        last = next((at for at, depth in enumerate(depths, first) if depth <= 0), first)
        lines = [*self._lines[: first - 1], text, *self._lines[last:]]
        with suppress(InputError):
            trees = list(read_brackets(lines))
            if [stored for _, stored in trees] == wanted:
                return lines, trees
        raise InputError(self.path, "give this tree lines of its own, and accept it again.", first)
