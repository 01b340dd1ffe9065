"""The input's sentences in their order, as the user has cut them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from ..trees import Sentence
from .keys import Key, Recut, key_of, letters, sentence_of

_PREFIX = 8


class Text:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        pairs = [(key_of(sentence), sentence) for sentence in sentences]
        self.keys, self._sentences = [key for key, _ in pairs], dict(pairs)

    def sentence(self, key: Key) -> Sentence:
        return self._sentences.get(key) or sentence_of(key)

    def _places(self, run: Sequence[Key]) -> Iterator[int]:
        at = 0
        with suppress(ValueError):
            while True:
                at = self.keys.index(run[0], at)
                is_there = self.keys[at : at + len(run)] == list(run)
                if is_there:
                    yield at
                at += len(run) if is_there else 1

    def beside(self, run: Sequence[Key]) -> tuple[Key | None, Key | None]:
        """Return the sentences before and after these, where they first stand."""
        if (at := next(self._places(run), None)) is None:
            return None, None
        return self.keys[at - 1] if at else None, next(iter(self.keys[at + len(run) :][:1]), None)

    def also_elsewhere(self, run: Sequence[Key]) -> list[Key]:
        """Return those of these sentences that the text also has without the others."""
        times = len(list(self._places(run)))
        return [key for key in run if self.keys.count(key) > times * run.count(key)]

    def recut(self, recut: Recut) -> None:
        for at in reversed(list(self._places(recut.old))):
            self.keys[at : at + len(recut.old)] = recut.new

    def follow(self, treebank: Collection[Key]) -> None:
        """Where a treebank has the same letters in other tokens or sentences, take its cuts."""
        if not (strays := set(treebank).difference(self.keys)):
            return
        spelt = list(map(letters, self.keys))
        stream, edges = "".join(spelt), [0, *accumulate(map(len, spelt))]
        number_at = {edge: number for number, edge in reversed(list(enumerate(edges)))}
        by_prefix = defaultdict(list)
        for key in treebank:
            by_prefix[letters(key)[:_PREFIX]].append((letters(key), key))

        def cover(start: int) -> tuple[int, tuple[Key, ...]] | None:
            """Find trees that lead from one of our sentences' edges to another."""
            paths: dict[int, tuple[Key, ...]] = {start: ()}
            for at in (reached := [start]):
                if at in number_at and not strays.isdisjoint(paths[at]):
                    return number_at[at], paths[at]
                for size in range(1, _PREFIX + 1) if at == start or at not in number_at else ():
                    for found, key in by_prefix.get(stream[at : at + size], ()):
                        if stream.startswith(found, at) and (end := at + len(found)) not in paths:
                            paths[end] = (*paths[at], key)
                            reached.append(end)
            return None

        keys: list[Key] = []
        number = 0
        while number < len(self.keys):
            key = self.keys[number]
            covered = spelt[number] and key not in treebank and cover(edges[number])
            number, run = covered or (number + 1, (key,))
            keys += run
        self.keys = keys
