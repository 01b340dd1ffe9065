"""The hidden journal beside a treebank."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io.access import Access
from ..io.formats import Format
from ..io.reading import NOTES
from ..io.writing import replacing, writing_to
from ..trees import Tree
from .keys import Key, Recut, read_tree

JOURNAL = Format("headsup-journal", version=3)


@dataclass
class Journal:
    """All that was done, a line at a time. It is only added to, so it outlives any edit."""

    path: Path
    # It holds the same sentences, so the journal is open to the same people.
    treebank: Path
    # Each sentence's last accepted tree, and all of its corrections, in the order of acceptance.
    trees: dict[Key, Tree] = field(default_factory=dict)
    corrections: dict[Key, int] = field(default_factory=dict)
    # The trees that later ones have replaced. One that is back in the file is from an older copy.
    replaced: dict[Key, set[Tree]] = field(default_factory=lambda: defaultdict(set))
    # The file's sentences that we did not put there.
    found: set[Key] = field(default_factory=set)
    recuts: list[Recut] = field(default_factory=list)
    # The sentences that are no more, and what each has become.
    retired: dict[Key, tuple[Key, ...]] = field(default_factory=dict)
    # Changes that were not accepted: from the sentences that they cover to their trees.
    unfinished: dict[tuple[Key, ...], list[Tree]] = field(default_factory=dict)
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

    def heirs(self, key: Key) -> list[Key]:
        """Return the sentences that this one has become, which may be just itself."""
        if key not in self.retired:
            return [key]
        return [heir for later in self.retired[key] for heir in self.heirs(later)]

    def _note(self, event: dict[str, Any]) -> None:
        old = _keys(event.get("replaces", ()))
        if "skipped" in event:
            self.skipped.pop(key := tuple(event["skipped"]), None)
            self.skipped[key] = None
        elif "learnt" in event:
            self.lessons.append(len(self.corrections))
            self.has_lesson_of_version_1 |= event.get("version") == 1
        elif "found" in event:
            self.found.update(_keys(event["found"]))
        elif "unfinished" in event:
            self._drop_unfinished(old)
            if trees := list(map(read_tree, event["unfinished"])):
                self.unfinished[old] = trees
        elif "edited" in event:
            trees = list(map(read_tree, event["edited"]))
            new = tuple(tree.tokens for tree in trees)
            # We cannot know that they were neighbours in the text, so they go one by one.
            self.recuts += [Recut((key,), () if at else new) for at, key in enumerate(old)]
            self._retire(old, new)
            self._keep(trees)
        else:
            tree = read_tree(event["accepted"])
            new, kept = _keys(event.get("into", [tree.tokens])), _keys(event.get("keeps", ()))
            self.recuts += [Recut(old, new)] if old else []
            self._retire([key for key in old if key not in kept], new)
            self._drop_unfinished([*old, tree.tokens])
            self._keep([*map(read_tree, event.get("over", ())), tree])
            self.corrections[tree.tokens] = int(event["corrections"])
            rest = map(read_tree, event.get("rest", ()))
            self.unfinished |= {(part.tokens,): [part] for part in rest}

    def _keep(self, trees: Iterable[Tree]) -> None:
        for tree in trees:
            if before := self.trees.get(tree.tokens):
                self.replaced[tree.tokens].add(before)
            self.replaced.get(tree.tokens, set()).discard(tree)
            self.trees[tree.tokens] = tree
            self.skipped.pop(tree.tokens, None)

    def _retire(self, old: Iterable[Key], new: tuple[Key, ...]) -> None:
        for key in new:
            self.retired.pop(key, None)
        for key in set(old).difference(new):
            self.retired[key] = new
            self.trees.pop(key, None)
            self.found.discard(key)
            self._drop_unfinished([key])

    def _drop_unfinished(self, keys: Iterable[Key]) -> None:
        dropped = set(keys)
        self.unfinished = {
            run: trees for run, trees in self.unfinished.items() if dropped.isdisjoint(run)
        }


def _keys(lists: Iterable[Iterable[str]]) -> tuple[Key, ...]:
    return tuple(map(tuple, lists))
