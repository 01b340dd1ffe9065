"""Measures of syntactic complexity, added up over trees."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

from ..trees.parts_of_speech import PENN_TAGS
from ..trees.sentence import is_word
from ..trees.tree import PHRASE_LABEL, Node, Tree
from .production_units import CLAUSE_LABELS, UNITS, count_units
from .universal_units import count_universal_units, is_universal

Measures = dict[str, int | float | None]

# Lu's 14 indices, each one count over another.
RATIOS = {
    f"{above}_per_{below.removesuffix('s')}": (above, below)
    for above, below in (
        ("words", "sentences"),
        ("words", "t_units"),
        ("words", "clauses"),
        ("clauses", "sentences"),
        ("verb_phrases", "t_units"),
        ("clauses", "t_units"),
        ("dependent_clauses", "clauses"),
        ("dependent_clauses", "t_units"),
        ("t_units", "sentences"),
        ("complex_t_units", "t_units"),
        ("coordinate_phrases", "t_units"),
        ("coordinate_phrases", "clauses"),
        ("complex_nominals", "t_units"),
        ("complex_nominals", "clauses"),
    )
}

_NO_LABELS = (
    "Clauses, T-units, their ratios and Frazier's score are left empty. They need English trees "
    "with Penn's labels and tags, or the labels and tags of our multilingual models. In a "
    'pipeline, add the component with config={"labels": True}.'
)
_NO_FINITENESS = (
    "verb_phrases is left empty. Outside English the tags do not show which verbs are finite, so "
    "each verb's phrase is counted as a clause."
)
_BOUND_CONJUNCTION = (
    'coordinate_phrases is left empty. In this language "and" is a part of a word, or a particle '
    "like any other."
)
_CHAINED_CLAUSES = (
    "T-units and dependent clauses are left empty. This language chains its clauses with endings, "
    "so a joined clause looks like a dependent one."
)
# Languages are told by their letters, as a file of trees names none. These are Japanese, Korean,
# Amharic and the Dravidian languages, and then Hebrew and Arabic. Persian has other letters.
_CHAINING = re.compile("[\u3040-\u30ff\uac00-\ud7af\u1200-\u137f\u0b80-\u0d7f]")
_PREFIXING = re.compile("[\u05d0-\u05ea\u0629\u0643\u064a]")
_IN_SCRIPT, _IN_STYLE = 0.1, 0.8

_PENN_TAGS = PENN_TAGS - {".", ",", ":", "``", "''", "-LRB-", "-RRB-"}
_NO_WORDS = {"LS", "HYPH", "NFP"}
_SENTENCE_LABELS = {*CLAUSE_LABELS, "SBAR", "SBARQ"}


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    max_depth: int = 0

    def add(self, whole: Tree) -> None:
        """Count a sentence. Punctuation is no part of it, and a row of dots is no sentence."""
        pairs = zip(whole.tokens, whole.tags, strict=True)
        tree = whole.select([is_word(token) and tag not in _NO_WORDS for token, tag in pairs])
        if not tree.tokens:
            return
        depth, yngve = _depths(tree)
        self.max_depth = max(self.max_depth, depth)
        is_labelled = any(node.label != PHRASE_LABEL for node in tree.nodes)
        is_worldwide = is_universal(tree)
        self.counts.update(
            count_universal_units(tree) if is_worldwide else count_units(tree),
            sentences=1,
            words=len(tree),
            depth=depth,
            yngve=yngve,
            frazier_halves=_frazier_halves(tree),
            english_words=is_labelled * sum(tag in _PENN_TAGS for tag in tree.tags),
            universal_words=is_worldwide * len(tree),
        )
        if is_worldwide:
            for name, letters in (("chaining_words", _CHAINING), ("prefixing_words", _PREFIXING)):
                self.counts[name] += sum(1 for token in tree.tokens if letters.search(token))

    def _has(self, words: str, share: float) -> bool:
        return self.counts[words] >= share * self.counts["words"]

    def left_empty(self) -> dict[str, Sequence[str]]:
        """Return each reason for leaving counts empty, and those counts."""
        # Other tag sets share a few tags with the Penn Treebank's, but not most.
        if self._has("english_words", _IN_STYLE):
            return {}
        if not self._has("universal_words", _IN_STYLE):
            return {_NO_LABELS: (*UNITS, "frazier_halves")}
        reasons: dict[str, Sequence[str]] = {_NO_FINITENESS: ["verb_phrases"]}
        if self._has("chaining_words", _IN_SCRIPT):
            reasons[_CHAINED_CLAUSES] = "t_units", "complex_t_units", "dependent_clauses"
        if _CHAINED_CLAUSES in reasons or self._has("prefixing_words", _IN_SCRIPT):
            reasons[_BOUND_CONJUNCTION] = ["coordinate_phrases"]
        return reasons

    def measures(self) -> Measures:
        """A measure is None if it would divide by zero, or has no meaning for these trees."""
        empty = set(chain.from_iterable(self.left_empty().values()))
        names = "sentences", "words", *UNITS
        counted: Measures = {name: None if name in empty else self.counts[name] for name in names}
        frazier = None if "frazier_halves" in empty else self.counts["frazier_halves"] / 2
        return {
            **counted,
            **{
                name: _ratio(counted[above], counted[below])
                for name, (above, below) in RATIOS.items()
            },
            "mean_depth": _ratio(self.counts["depth"], counted["sentences"]),
            "max_depth": self.max_depth,
            "yngve": _ratio(self.counts["yngve"], counted["words"]),
            "frazier": _ratio(frazier, counted["words"]),
        }


def _ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


def _frazier_halves(tree: Tree) -> int:
    """Each phrase is on the path up from its first word. A run of sentence nodes counts once."""
    halves = 0
    for above, node in pairwise([Node(-1, -1), *tree.nodes]):
        if node.label not in _SENTENCE_LABELS:
            halves += 2
        elif above.start != node.start or above.label not in _SENTENCE_LABELS:
            halves += 3
    return halves


def _depths(tree: Tree) -> tuple[int, int]:
    """Return the most phrases over one word, and the sum of the words' Yngve depths."""
    deepest = yngve = 0
    # For each open phrase, where it starts. A child waits on every word of its earlier sisters.
    starts: list[int] = []
    for event in tree.walk():
        if event is None:
            starts.pop()
            continue
        start = event.start if isinstance(event, Node) else event
        yngve += start - starts[-1] if starts else 0
        if isinstance(event, Node):
            starts.append(start)
            deepest = max(deepest, len(starts))
    return deepest, yngve
