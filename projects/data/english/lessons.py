"""The English trees that the labeller and the labelled small model learn from."""

import random
from pathlib import Path
from typing import NamedTuple

from projects.data.english.copies import Copier
from projects.data.english.penn_trees import MASC, Source
from spacy_headsup.trees import GoldTree


class Trees(NamedTuple):
    kept: list[GoldTree]
    copies: list[GoldTree]
    held_out: list[GoldTree]


def english_trees(data: Path, source: Source) -> Trees:
    kept, held_out = source.trees(data)
    copies = Copier(source, kept, random.Random(0)).copies() if source is MASC else []
    parts = map(source.gold, kept), copies, map(source.gold, held_out)
    return Trees(
        *([source.finished(gold) for gold in part if gold.sentence.words] for part in parts)
    )


def fronted_questions(data: Path) -> list[GoldTree]:
    """Return each of MASC's yes-no questions three times, behind other phrases each time."""
    kept, _ = MASC.trees(data)
    copier = Copier(MASC, kept, random.Random(1))
    questions = (tree.copy(deep=True) for tree in 3 * kept if tree.label() == "SQ")
    return [MASC.finished(MASC.gold(tree)) for tree in filter(copier.fronted_question, questions)]
