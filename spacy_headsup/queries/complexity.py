"""Measures of syntactic complexity, added up over trees."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from ..trees.dialects import set_of
from ..trees.parts_of_speech import PENN_TAGS
from ..trees.relations import has_relations
from ..trees.tree import Tree
from .finer_units import CLAUSE_KINDS, CONSTRUCTIONS, count_finer_units, noun_phrases
from .production_units import UNITS, count_units, parts_of
from .universal_units import count_by_relations, count_universal_units, is_universal
from .word_counts import is_labelled, only_words, word_counts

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
_LETTERS = dict(
    zip(
        ("sentences", "words", *UNITS),
        ("S", "W", "C", "DC", "T", "CT", "CP", "CN", "VP"),
        strict=True,
    )
)
SHORT_NAMES = _LETTERS | {
    name: f"ML{_LETTERS[below]}" if above == "words" else f"{_LETTERS[above]}/{_LETTERS[below]}"
    for name, (above, below) in RATIOS.items()
}
_FINER_UNITS = (*CONSTRUCTIONS, "noun_phrases")
FINER_RATIOS = {
    **{f"{name}_per_clause": (name, "clauses") for name in CONSTRUCTIONS},
    "words_per_noun_phrase": ("noun_phrase_words", "noun_phrases"),
    "modifiers_per_noun_phrase": ("modifiers", "noun_phrases"),
    "mean_dependency_distance": ("distance", "arcs"),
}

_NO_LABELS = (
    "All measures but those of length, depth and Yngve's score are left empty. The others "
    "need English trees "
    "with Penn's labels and tags, or the labels and tags of our multilingual models. In a "
    'pipeline, add the component with config={"labels": True}.'
)
_NO_FINITENESS = (
    "verb_phrases is left empty, as is non_finite_clauses. Outside English the tags do not show "
    "which verbs are finite, so each verb's phrase is counted as a clause."
)
_NO_RELATIONS = (
    "The kinds of clause, passives and modifiers are left empty. Outside English they need the "
    "arcs' relations, which these trees lack. Measure the text itself, with a model that we ship."
)
_UNMARKED_PASSIVES = "passives is left empty. The treebanks of this language do not mark them all."
# The treebanks of each of these have at least 7 relations with `:pass` in 100 sentences.
_MARKING_PASSIVES = set_of(
    "af am ar be cs de en es fr gd gu he hi hy id it lt lv nb nl nn pl pt ro ru sk sv vi zh"
)
_BOUND_CONJUNCTION = (
    'coordinate_phrases is left empty. In this language "and" is a part of a word, or a particle '
    "like any other."
)
_CHAINED_CLAUSES = (
    "T-units, and dependent and adverbial clauses, are left empty. This language chains its "
    "clauses with endings, so a joined clause looks like a dependent one."
)
# Languages are told by their letters, as a file of trees names none. These are Japanese, Korean,
# Amharic and the Dravidian languages, and then Hebrew and Arabic. Persian has other letters.
_CHAINING = re.compile("[\u3040-\u30ff\uac00-\ud7af\u1200-\u137f\u0b80-\u0d7f]")
_PREFIXING = re.compile("[\u05d0-\u05ea\u0629\u0643\u064a]")
_IN_SCRIPT, _IN_STYLE = 0.1, 0.8

_PENN_TAGS = PENN_TAGS - {".", ",", ":", "``", "''", "-LRB-", "-RRB-"}


def has_known_labels(tree: Tree) -> bool:
    return is_universal(tree) or 2 * _english_words(tree) > len(tree)


def _english_words(tree: Tree) -> int:
    return is_labelled(tree) * sum(tag in _PENN_TAGS for tag in tree.tags)


@dataclass
class Tally:
    language: str | None = None
    counts: Counter[str] = field(default_factory=Counter)
    max_depth: int = 0

    def add(self, whole: Tree) -> None:
        """Count a sentence. Punctuation is no part of it, and a row of dots is no sentence."""
        tree = only_words(whole)
        if not tree.tokens:
            return
        words, parts = word_counts(tree), parts_of(tree)
        depth, nominals = max(word.depth for word in words), noun_phrases(parts)
        self.max_depth = max(self.max_depth, depth)
        heads = enumerate(tree.arcs.heads if tree.arcs else ())
        distances = [abs(at - head) for at, head in heads if head is not None]
        self.counts.update(
            sentences=1,
            words=len(tree),
            depth=depth,
            yngve=sum(word.yngve for word in words),
            frazier_halves=round(2 * sum(word.frazier for word in words)),
            noun_phrases=len(nominals),
            noun_phrase_words=sum(phrase.size for phrase in nominals),
            arcs=len(distances),
            distance=sum(distances),
        )
        if not is_universal(tree):
            self.counts.update(count_units(parts), english_words=_english_words(tree))
            self.counts.update(count_finer_units(parts))
            return
        self.counts.update(count_universal_units(parts), universal_words=len(tree))
        if has_relations(tree):
            self.counts.update(count_by_relations(tree, parts), related_words=len(tree))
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
            return {_NO_LABELS: (*UNITS, *_FINER_UNITS, "frazier_halves", "arcs")}
        reasons: dict[str, Sequence[str]] = {_NO_FINITENESS: ["verb_phrases", "non_finite_clauses"]}
        if not self._has("related_words", _IN_STYLE):
            reasons[_NO_RELATIONS] = *CLAUSE_KINDS, "passives", "modifiers"
        elif self.language not in _MARKING_PASSIVES:
            reasons[_UNMARKED_PASSIVES] = ["passives"]
        if self._has("chaining_words", _IN_SCRIPT):
            reasons[_CHAINED_CLAUSES] = (
                "t_units",
                "complex_t_units",
                "dependent_clauses",
                "adverbial_clauses",
            )
        if _CHAINED_CLAUSES in reasons or self._has("prefixing_words", _IN_SCRIPT):
            reasons[_BOUND_CONJUNCTION] = ["coordinate_phrases"]
        return reasons

    def measures(self) -> Measures:
        """A measure is None if it would divide by zero, or has no meaning for these trees."""
        empty = set(chain.from_iterable(self.left_empty().values()))

        def totals(*names: str) -> Measures:
            return {name: None if name in empty else self.counts[name] for name in names}

        def ratio(above: str, below: str, scale: float = 1) -> float | None:
            is_known = empty.isdisjoint([above, below]) and self.counts[below]
            return scale * self.counts[above] / self.counts[below] if is_known else None

        return {
            **totals("sentences", "words", *UNITS),
            **{name: ratio(*pair) for name, pair in RATIOS.items()},
            "mean_depth": ratio("depth", "sentences"),
            "max_depth": self.max_depth,
            "yngve": ratio("yngve", "words"),
            "frazier": ratio("frazier_halves", "words", 0.5),
            **totals(*_FINER_UNITS),
            **{name: ratio(*pair) for name, pair in FINER_RATIOS.items()},
        }
