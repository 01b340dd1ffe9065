"""The three methods, from sentences to trees."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..encoders.identity import EncoderIdentity
from ..encoders.observations import Observation, assemble_trees, linking_heads, observe
from ..encoders.pieces import Source
from ..errors import HeadsupWarning, NotFittedError
from ..trees import Node, Sentence, Span, Tree
from ..trees.tree import crosses, in_preorder, span_within
from .cued.cues import cue_scores
from .decoding import best_nodes
from .heads.ensemble import merge_trees
from .learned import Learned

METHODS = ("heads", "cued", "refined")

_WITHOUT_CUES = {
    "cued": "No cues have been counted for this language, so the trees are worse than need be.",
    "refined": "The shipped scorer learnt on English, and its trees are wrong for a head-final "
    "language such as Japanese. No cues have been counted to tell which kind this one is.",
}


def lacks_cues(method: str, learned: Learned) -> bool:
    """Tell whether the method would use counts, if only to check a shipped scorer, and has none."""
    checks_scorer = method == "refined" and learned.scorer and learned.scorer.is_as_shipped
    return learned.cues is None and bool(method == "cued" or checks_scorer)


class Parser:
    """One method with what it has learned, checked against an encoder."""

    def __init__(
        self, method: str, k: int | str, learned: Learned, encoder: EncoderIdentity
    ) -> None:
        self.method, self.cues = method, learned.cues
        self.scorer = learned.scorer if method == "refined" else None
        self.heads: Sequence[int] = ()
        self.linking = linking_heads(encoder) if method == "cued" else ()
        if self.scorer is not None:
            encoder.check(self.scorer.encoder, "span scorer")
        elif method == "refined":
            raise NotFittedError(
                f"No span scorer ships for {encoder.name} in this language. Train one on raw text "
                'with parser.fit(texts) or `headsup fit TEXT --output DIR`, or use method "cued".'
            )
        elif learned.ranking is None:
            raise NotFittedError(
                f"The heads of {encoder.name} have no ranking yet. Make one from raw text with "
                f"parser.fit(texts), or with `headsup rank TEXT --encoder {encoder.name} --output "
                "ranking.json` and then `--ranking ranking.json`."
            )
        else:
            encoder.check(learned.ranking.encoder, "ranking")
            self.heads = sorted(learned.ranking.best(k))
        if lacks_cues(method, learned):
            advice = "Call parser.fit(texts) with a thousand or more raw sentences."
            warnings.warn(f"{_WITHOUT_CUES[method]} {advice}", HeadsupWarning, stacklevel=2)

    def parse(
        self,
        source: Source,
        sentences: Sequence[Sentence],
        whole: Sequence[Sequence[Span]] | None = None,
        min_confidence: float = 0.0,
    ) -> list[Tree]:
        """Return the trees. `whole` has each sentence's token spans that must be constituents."""
        kept = [_compatible(spans) for spans in whole or [()] * len(sentences)]
        layers = self.scorer.layers if self.scorer else ()
        observations = observe(
            source, sentences, heads=self.heads, linking=self.linking, layers=layers
        )
        if self.scorer is not None:
            observations = self.scorer.in_batches(observations)
        trees = assemble_trees(
            sentences, observations, lambda seen: self.decode(seen, kept[seen.piece.index])
        )
        return [_finished(*pair, min_confidence) for pair in zip(trees, kept, strict=True)]

    def decode(self, observation: Observation, whole: Iterable[Span] = ()) -> list[Node]:
        """Return the nodes over a piece's words. The observation has just `self.heads`."""
        piece = observation.piece
        positions = [piece.start + position for position in piece.sentence.word_positions]
        spans = [(a, b) for a, b in (span_within(positions, span) for span in whole) if b - a > 1]
        if self.scorer is not None:
            return self.scorer.decode(observation, spans)
        if self.method == "cued":
            return best_nodes(cue_scores(observation, self.cues), spans)
        return merge_trees(observation.charts.trees, spans)


def _compatible(spans: Iterable[Span]) -> list[Span]:
    """Keep the spans of several tokens, and of two that cross, the first."""
    kept: list[Span] = []
    for span in spans:
        if span[1] - span[0] > 1 and span not in kept and not any(crosses(span, k) for k in kept):
            kept.append(span)
    return kept


def _finished(tree: Tree, whole: Sequence[Span], min_confidence: float) -> Tree:
    """Drop doubtful nodes, and add the whole spans that punctuation or a cut has broken."""
    if not whole and not min_confidence:
        return tree
    nodes = [
        node._replace(confidence=1.0) if node.span in whole else node
        for node in tree.nodes
        if not any(crosses(node.span, span) for span in whole)
    ]
    present = {node.span for node in nodes}
    nodes += [Node(*span) for span in whole if span not in present]
    # Confidence is stored to three places, and users compare the stored figure.
    sure = [n for n in nodes[1:] if round(n.confidence, 3) >= min_confidence]
    return replace(tree, nodes=in_preorder([nodes[0], *sure]))
