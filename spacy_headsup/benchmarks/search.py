"""Our matcher beside nltk's tgrep, on the same trees and patterns."""

import warnings
from itertools import cycle, islice
from typing import Any

from ..errors import TooLittleTextError
from ..parsing.small.method import Small
from ..processing.corpus_trees import CorpusTrees
from ..queries.forest import ROOT, Forest
from ..queries.patterns import Pattern, Searcher
from ..runs import ParserOptions
from ..trees import to_nltk
from .timing import best_seconds, rounded, timed_corpus

# Patterns that mean the same to both, with each kind of relation that tgrep has.
PATTERNS = [
    *("NP < PP", "NP << PP", "NP !< DT", "DT >> PP", "NP $ VP", "NP $.. VP", "NP $, /^VB/"),
    *("NP <, DT", "NP <- NNS", "NP <2 JJ", "JJ >2 NP", "VP <<, MD", "NP <: PRP", "IN . DT"),
    *("MD .. VBN", "VBN ,, MD", "__ < the", "/^NN/ > NP", "NP|VP < PP|SBAR", "NP < DT < JJ"),
    *("NP < (PP < (IN < of))", "NP [< DT | < PRP] & > PP", "NP < (/^NN/ $. /^NN/)"),
]
_BATCH = 500


def measure(source: str | None, size: int, repeats: int) -> dict[str, Any]:
    """Each side is timed on trees in its own form, and apart from that on making the form."""
    from nltk import ParentedTree, tgrep

    records = CorpusTrees(timed_corpus(source), ParserOptions(method=Small.name, labels=True))
    every = (sentence.tree for record in records for sentence in record.sentences)
    trees = list(islice(cycle(every), size))
    if not trees:
        raise TooLittleTextError("The benchmark needs some trees, or some text.")
    made: dict[str, Any] = {}

    def our_trees() -> None:
        made["ours"] = [Forest(trees[at : at + _BATCH]) for at in range(0, size, _BATCH)]

    def their_trees() -> None:
        made["theirs"] = [
            ParentedTree(ROOT, [ParentedTree.convert(to_nltk(tree))]) for tree in trees
        ]

    def ours() -> None:
        searchers = map(Searcher, map(Pattern, PATTERNS))
        made["found"] = [
            sum(len(searcher.find_in(forest)) for forest in made["ours"]) for searcher in searchers
        ]

    def theirs() -> None:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            by_pattern = (tgrep.tgrep_positions(pattern, made["theirs"]) for pattern in PATTERNS)
            made["wanted"] = [sum(map(len, by_tree)) for by_tree in by_pattern]

    jobs = {"our_trees": our_trees, "their_trees": their_trees, "ours": ours, "theirs": theirs}
    took = best_seconds(jobs, repeats)
    afresh = {
        who: took[who] + len(PATTERNS) * took[f"{who[:-1]}_trees"] for who in ("ours", "theirs")
    }
    pairs = zip(made["found"], made["wanted"], strict=True)
    return {
        "trees": size,
        "patterns": len(PATTERNS),
        "patterns_with_the_same_count": sum(a == b for a, b in pairs),
        "seconds": rounded(took["ours"]),
        "nltk_seconds": rounded(took["theirs"]),
        "times_faster_than_nltk": rounded(took["theirs"] / took["ours"]),
        "times_faster_with_trees_made_for_each_pattern": rounded(afresh["theirs"] / afresh["ours"]),
    }
