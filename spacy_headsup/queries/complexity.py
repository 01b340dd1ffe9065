"""Measures of syntactic complexity, added up over trees."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from ..trees.sentence import is_word
from ..trees.tree import PHRASE_LABEL, Node, Tree
from .production_units import CLAUSE_LABELS, UNITS, count_units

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
NEEDS_ENGLISH = (
    "Clauses, T-units, the ratios of those and Frazier's score need English trees with labels and "
    "tags, so they are left empty."
)

_PENN_TAGS = frozenset(
    [
        "AFX",
        "CC",
        "CD",
        "DT",
        "EX",
        "FW",
        "IN",
        "JJ",
        "JJR",
        "JJS",
        "MD",
        "NN",
        "NNP",
        "NNPS",
        "NNS",
        "PDT",
        "POS",
        "PRP",
        "PRP$",
        "RB",
        "RBR",
        "RBS",
        "RP",
        "SYM",
        "TO",
        "UH",
        "VB",
        "VBD",
        "VBG",
        "VBN",
        "VBP",
        "VBZ",
        "WDT",
        "WP",
        "WP$",
        "WRB",
        "$",
        "#",
        "ADD",
        "GW",
    ]
)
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
        self.counts.update(
            count_units(tree),
            sentences=1,
            words=len(tree),
            depth=depth,
            yngve=yngve,
            frazier_halves=_frazier_halves(tree),
            english_words=is_labelled * sum(tag in _PENN_TAGS for tag in tree.tags),
        )

    @property
    def is_english(self) -> bool:
        """Other tag sets share a few tags with the Penn Treebank's, but not most."""
        return self.counts["english_words"] >= 0.8 * self.counts["words"]

    def measures(self) -> Measures:
        """A measure is None if it would divide by zero, or needs labels that the trees lack."""
        own: Measures = {name: self.counts[name] for name in ("sentences", "words")}
        own |= {name: self.counts[name] if self.is_english else None for name in UNITS}
        frazier = self.counts["frazier_halves"] / 2 if self.is_english else None
        return {
            **own,
            **{name: _ratio(own[above], own[below]) for name, (above, below) in RATIOS.items()},
            "mean_depth": _ratio(self.counts["depth"], own["sentences"]),
            "max_depth": self.max_depth,
            "yngve": _ratio(self.counts["yngve"], own["words"]),
            "frazier": _ratio(frazier, own["words"]),
        }


def _ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


def _frazier_halves(tree: Tree) -> int:
    """Each phrase is on the path up from its first word. A run of sentence nodes counts once."""
    halves = 0
    for above, own in pairwise([Node(-1, -1), *tree.nodes]):
        if own.label not in _SENTENCE_LABELS:
            halves += 2
        elif above.start != own.start or above.label not in _SENTENCE_LABELS:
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
