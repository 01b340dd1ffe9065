"""How far a grammar's trees agree with its guide's, which needs no gold tree."""

import warnings
from collections.abc import Callable, Sequence

from ..errors import HeadsupWarning
from ..evaluation import score_trees
from ..trees import GoldTree, is_word
from .grammar import Grammar
from .guide import CueGuide
from .objective import Lesson
from .parsing import parse

_SENTENCES = 100
# Shorter sentences have one tree only.
_FEWEST_WORDS = 3
# Random trees have about half of this.
_LOW_AGREEMENT = 45


def agreement_measure(
    grammar: Grammar,
    cues: CueGuide,
    lessons: Sequence[Lesson],
    max_words: int,
    count: int = _SENTENCES,
) -> Callable[[], float] | None:
    """Return what gives the sentence F1 of the grammar as it then is, against the guide's trees."""
    chosen = [lesson for lesson in lessons if _FEWEST_WORDS <= len(lesson.example) <= max_words]
    sentences, guided = [], []
    for lesson in chosen[:: len(chosen) // count or 1][:count]:
        tree = lesson.parsed or cues.tree(lesson.sentence)
        sentences.append(lesson.sentence)
        guided.append(GoldTree(tree, lesson.sentence.spaces, tuple(map(is_word, tree.tokens))))
    return (lambda: score_trees(parse(grammar, sentences), guided).sentence_f1) if guided else None


def warn_if_low(agreement: float | None) -> None:
    if agreement is not None and agreement < _LOW_AGREEMENT:
        warnings.warn(
            f"The grammar's trees agree with its guide's by only {agreement:.0f} F1, so they are "
            "probably worse. Give it more text, or more epochs.",
            HeadsupWarning,
            stacklevel=3,
        )
