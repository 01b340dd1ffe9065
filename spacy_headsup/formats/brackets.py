"""Bracketed trees, as records and as an output. `trees/brackets.py` has the notation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..corpus.records import MAX_RECORD_CHARS, TOO_LONG, Lookahead, Record
from ..errors import InputError
from ..queries.forest import ROOT
from ..trees import GoldTree, Tree, read_brackets, to_brackets
from ..trees.brackets import unescape
from ..trees.dialects import detect_dialect, get_dialect
from ..trees.sentence import natural_spacing
from ..trees.treebank import clean_tree, is_wrapped
from .analysed import Analysed, Located

# CRAFT's labels.
_HEADING_LABELS = "TITLE", "HEADING"


def bracket_lines(analysed: Analysed) -> str:
    trees = (sentence.tree for sentence in analysed.sentences)
    return "".join(to_brackets(tree, functions=analysed.shows_functions) + "\n" for tree in trees)


def _bounded_trees(file: str, lines: Iterable[str]) -> Iterator[tuple[int, Tree]]:
    """Read brackets, and stop before an unclosed tree has swallowed a whole treebank."""
    size, start = 0, 1

    def counted() -> Iterator[str]:
        nonlocal size, start
        for number, line in enumerate(lines, 1):
            if size > MAX_RECORD_CHARS:
                raise InputError(file, f"{TOO_LONG} Is a ')' missing?", start)
            start = start if size else number
            size += len(line)
            yield line

    for numbered in read_brackets(counted(), file):
        size = 0
        yield numbered


def read_treebank_words(file: str, lines: Iterable[str], named: str | None) -> Iterator[Record]:
    """Stream the trees that have tokens, as `read_treebank` cleans them."""
    written = Lookahead(_bounded_trees(file, lines), lambda pair: len(pair[1]))
    sample = (tree for _, tree in written.head(500))
    dialect = get_dialect(named) if named else detect_dialect(sample)
    if not any(written.head(1)):
        raise InputError(file, "no bracketed trees were found. For text, give --input-format text.")
    for number, tree in written:
        gold = clean_tree(tree, dialect, f"{file}, line {number}")
        if gold.tree.tokens:
            record = Record.of_sentence(file, number, gold.sentence)
            yield replace(record, written=gold, uncleaned=tree, dialect=dialect)


def of_treebank(record: Record, as_written: bool) -> Analysed:
    """A tree that is `as_written` keeps its empty elements and its spelling."""
    assert record.written and record.uncleaned
    gold = _as_written(record.uncleaned) if as_written else record.written
    is_heading = record.is_heading or gold.tree.nodes[0].label in _HEADING_LABELS
    record = replace(record, text=gold.sentence.text, written=gold, is_heading=is_heading)
    return Analysed(record, [Located(gold.tree, gold.sentence.character_spans())])


def _as_written(tree: Tree) -> GoldTree:
    tokens = tuple(map(unescape, tree.tokens))
    nodes = (
        (tree.nodes[0]._replace(label=ROOT), *tree.nodes[1:]) if is_wrapped(tree) else tree.nodes
    )
    return GoldTree(Tree(tokens, nodes, tree.tags), natural_spacing(tokens), (True,) * len(tokens))
