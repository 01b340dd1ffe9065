"""Files of sentences with their trees, which are small enough to send to a machine with a GPU."""

import bz2
import gc
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import Any, TypeVar

import srsly

from spacy_headsup.encoders.pieces import Encoded, Piece
from spacy_headsup.io.writing import write_file
from spacy_headsup.training.examples import Example
from spacy_headsup.trees import Arcs, GoldTree, Node, Sentence, Tree
from spacy_headsup.trees.dialects import category

T = TypeVar("T")
SHARD_SENTENCES = 4000
# Fewer files than this are not worth starting processes for.
_MANY_FILES = 24


def example_of(gold: GoldTree, *, has_phrases: bool = True) -> Example:
    return Example(Encoded(Piece(0, 0, gold.sentence)), gold, has_phrases=has_phrases)


def write_shard(file: Path, rows: Sequence[Sentence] | Sequence[Example]) -> None:
    """It is stored by columns, as those are compressed better."""
    cells = (_cells(row) if isinstance(row, Example) else (row.tokens, row.spaces) for row in rows)
    write_file(file, bz2.compress(srsly.msgpack_dumps(list(zip(*cells, strict=True)))))


def _cells(example: Example) -> tuple[Any, ...]:
    gold, arcs = example.gold, example.gold.tree.arcs or Arcs((), ())
    nodes = (gold.with_functions or gold.tree).nodes if example.has_phrases else ()
    return (
        gold.tree.tokens,
        gold.spaces,
        gold.is_scored,
        gold.tree.tags,
        [0 if head is None else head - at for at, head in enumerate(arcs.heads)],
        arcs.relations,
        [(node.start, node.end - node.start) for node in nodes],
        [node.label for node in nodes],
        gold.with_functions is not None,
        [(start, end - start, round(100 * chance)) for start, end, chance in example.chances],
    )


def _columns(file: Path) -> Sequence[Sequence[Any]]:
    return srsly.msgpack_loads(bz2.decompress(file.read_bytes()), use_list=False)


def read_sentences(file: Path) -> list[Sentence]:
    return list(map(Sentence, *_columns(file)[:2]))


def read_examples(file: Path, every: int = 1) -> list[Example]:
    return list(starmap(_example, zip(*(c[::every] for c in _columns(file)), strict=True)))


def _example(*cells: Any) -> Example:
    tokens, spaces, is_scored, tags, offsets, relations, spans, labels, has_roles, chances = cells
    heads = tuple(at + offset if offset else None for at, offset in enumerate(offsets))
    nodes = [Node(a, a + size, label) for (a, size), label in zip(spans, labels, strict=True)]
    written = Tree(
        tokens=tokens,
        nodes=tuple(nodes or [Node(0, len(tokens))]),
        tags=tags,
        arcs=Arcs(heads, relations) if heads else None,
    )
    bare = tuple(Node(node.start, node.end, category(node.label)) for node in written.nodes)
    gold = GoldTree(
        tree=replace(written, nodes=bare),
        spaces=spaces,
        is_scored=is_scored,
        with_functions=written if has_roles else None,
    )
    chances = [(start, start + size, chance / 100) for start, size, chance in chances]
    return replace(example_of(gold, has_phrases=bool(nodes)), chances=chances)


def of_each(work: Callable[[Path], T], files: Sequence[Path]) -> list[T]:
    """Share the files among the cores. The work must not use the GPU."""
    if len(files) < _MANY_FILES:
        return list(map(work, files))
    with ProcessPoolExecutor(os.cpu_count(), initializer=_take, initargs=[work]) as pool:
        return list(pool.map(_do, files))


# What a worker does. It may hold a large vocabulary, so it is sent once, and not with each file.
_work: list[Callable[[Path], Any]] = []


def _take(work: Callable[[Path], Any]) -> None:
    gc.disable()  # Trees have no cycles, and searching them for some would take half of the time.
    _work[:] = [work]


def _do(file: Path) -> Any:
    return _work[0](file)
