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
