"""The treebank of accepted trees, which its owner may edit at any time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

from ..errors import ConfigError, InputError, OutputError
from ..io.access import Access
from ..io.locks import BusyError, claimed_file
from ..io.reading import read_lines
from ..io.writing import is_stream, real_path, replacing
from ..trees import Tree, read_brackets, to_brackets
from .hand_edits import hand_edits
from .journal import Journal
from .keys import Key, read_tree, written

# A file's lines, and each of its trees with the line that it starts on.
Content = tuple[list[str], list[tuple[int, Tree]]]


class AcceptedTrees:
    """A line is added to the file, or one sentence's lines are replaced. All others stay."""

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
            trees = list(read_brackets(lines, self.path))
            self._note_edits(_by_key(trees))
            self._content, self._lines, self._trees = content, lines, trees
            self._ends_with_ours = False
        return _by_key(self._trees)

    def _note_edits(self, trees: dict[Key, Tree]) -> None:
        journal = self.journal
        known = {*journal.trees, *journal.found, *journal.retired}
        if not (come := {key: tree for key, tree in trees.items() if key not in known}):
            return
        self._adopt([key for key in (*journal.trees, *journal.found) if key not in trees], come)
        if others := [key for key in come if key not in journal.trees]:
            journal.add(found=others)

    def older(self, key: Key, trees: dict[Key, Tree]) -> list[Key]:
        """Return those of the file's sentences whose trees are earlier forms of this one's."""
        journal = self.journal
        if key in trees:
            return [key] if trees[key] in journal.replaced.get(key, ()) else []
        return [old for old in journal.retired if old in trees and key in journal.heirs(old)]

    def let_older_stand(self, key: Key) -> bool:
        """Take the file's form for the user's, if it has all the words. Return whether it has."""
        trees = self.read()
        older = {old: trees[old] for old in self.older(key, trees)}
        return self._adopt([heir for old in older for heir in self.journal.heirs(old)], older)

    def _adopt(self, gone: list[Key], come: dict[Key, Tree]) -> bool:
        edits = list(hand_edits({key: self.journal.trees.get(key) for key in gone}, come))
        for old, new in edits:
            self.journal.add(edited=[to_brackets(come[key]) for key in new], replaces=old)
        return bool(edits)

    def put(self, tree: Tree, corrections: int, **recut: Any) -> None:
        """Once this has returned, the tree is on the disk twice. `recut` is for the journal."""
        key = read_tree(text := written(tree)).tokens
        journal, stored = self.journal, self.read()
        if key in stored and stored[key] != journal.trees.get(key):
            recut["over"] = [to_brackets(stored[key])]
        journal.add(accepted=text, corrections=corrections, **recut)
        old = [old for old in journal.retired if old in stored and key in journal.heirs(old)]
        old += [key] * (key in stored)
        lines, trees = self._with_replaced(old, text) if old else self._with_added(text)

        def rename(new: Path, target: Path) -> None:
            if self._bytes() != self._content:
                raise OutputError(f"{self.path} changed just now. Accept the tree again.")
            content = new.read_bytes()
            new.replace(target)
            self._content, self._lines, self._trees = content, lines, trees
            self._ends_with_ours = not old

        like = None if self.path.exists() else Access.of(journal.path)
        with replacing(self.path, rename, like) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())

    def _with_added(self, text: str) -> Content:
        lines = [*self._lines, text]
        trees = [*self._trees, (len(lines), read_tree(text))]
        if not self._ends_with_ours and list(read_brackets(lines, self.path)) != trees:
            raise InputError(self.path, "it ends inside a comment. Close that, and accept again.")
        return lines, trees

    def _with_replaced(self, old: list[Key], text: str) -> Content:
        """The first of the old sentences' trees gives its place, and the others go."""
        lines, wanted = list(self._lines), [stored for _, stored in self._trees]
        indices = {stored.tokens: at for at, stored in enumerate(wanted) if stored.tokens in old}
        for index in sorted(indices.values(), reverse=True):
            first, new = self._trees[index][0], [text] * (index == min(indices.values()))
            depths = accumulate(line.count("(") - line.count(")") for line in lines[first - 1 :])
            last = next((at for at, depth in enumerate(depths, first) if depth <= 0), first)
            lines[first - 1 : last], wanted[index : index + 1] = new, map(read_tree, new)
        with suppress(InputError):
            trees = list(read_brackets(lines))
            if [stored for _, stored in trees] == wanted:
                return lines, trees
        raise InputError(self.path, "give this tree lines of its own, and accept it again.", first)


def _by_key(trees: list[tuple[int, Tree]]) -> dict[Key, Tree]:
    return {tree.tokens: tree for _, tree in trees if tree.tokens}
