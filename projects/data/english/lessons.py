"""The English trees that the labeller and the labelled small model learn from."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import conllu
import nltk

from projects.data.english.branches import kinds, leaf
from projects.data.english.copies import Copier
from projects.data.english.guidelines import mend_tags
from projects.data.english.penn_trees import MASC, Source
from projects.data.english.sure_arcs import with_sure_arcs
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.io.reading import read_lines
from spacy_headsup.trees import GoldTree


class Trees(NamedTuple):
    kept: list[GoldTree]
    copies: list[GoldTree]
    held_out: list[GoldTree]


def english_trees(data: Path, source: Source) -> Trees:
    def finished(trees: Iterable[GoldTree]) -> list[GoldTree]:
        return [source.finished(gold) for gold in trees if gold.sentence.words]

    kept, held_out = source.trees(data)
    copies = Copier(source, kept, random.Random(0)).copies() if source is MASC else []
    return Trees(
        kept=list(map(with_sure_arcs, finished(map(source.gold, kept)))),
        copies=list(map(with_sure_arcs, finished(copies))),
        held_out=finished(map(source.gold, held_out)),
    )


def penn_tagged_trees(file: Path) -> Iterator[GoldTree]:
    """Read CoNLL-U with its Penn tags, which are those that the English models give."""
    written = conllu.parse("\n".join(read_lines(file)))
    for gold, rows in zip(read_conllu(file), written, strict=True):
        words = (row for row in rows if isinstance(row["id"], int))
        mend_tags(flat := nltk.Tree("S", [leaf(row["xpos"] or "_", row["form"]) for row in words]))
        yield replace(gold, tree=replace(gold.tree, tags=tuple(kinds(flat))))
