"""What steers induction: likely spans, and likely head words."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from jaxtyping import Int

from ..charts.cky import Chart, best_tree
from ..charts.marginals import span_marginals
from ..cues.counts import CueCounts
from ..cues.direction import Direction
from ..cues.scores import cue_scores
from ..errors import ConfigError
from ..trees import Node, Sentence, Tree, with_punctuation
from ..trees.tree import span_within

# A word with more than this share of the text is taken for a function word. Chosen on EWT dev.
_FUNCTION_SHARE = 1e-3


class CueGuide:
    """The no-attention control, with its cues counted on the training text alone."""

    def __init__(self, text: Iterable[Sentence], direction: str | None = None) -> None:
        if direction not in (None, "auto", *Direction):
            raise ConfigError(f"direction must be auto, {', '.join(Direction)}, not {direction!r}.")
        self.counts = CueCounts.count(text)
        if direction not in (None, "auto"):
            self.counts = replace(self.counts, direction=Direction(direction))

    def spans(self, sentence: Sentence) -> Chart:
        return span_marginals(cue_scores(sentence, self.counts))[0]

    def tree(self, sentence: Sentence) -> Tree:
        spans = best_tree(self.spans(sentence)) if len(sentence.words) > 1 else ()
        return with_punctuation(sentence.tokens, sentence.word_positions, [Node(*s) for s in spans])

    def content_words(self, sentence: Sentence) -> list[bool]:
        limit = _FUNCTION_SHARE * self.counts.words
        return [self.counts.total[word.lower()] <= limit for word in sentence.words]

    def heads(self, sentence: Sentence) -> Int[np.ndarray, "words+1 words+1"]:
        """For each span, name the last word of a run of content words: of its first run, or in a
        head-final language of its last. Without such a word, name the span's last.
        """
        is_content = self.content_words(sentence)
        takes_last = self.counts.direction is Direction.final
        heads = np.full((len(is_content) + 1,) * 2, -1)
        for start in range(len(is_content)):
            head = start
            for word in range(start, len(is_content)):
                if not is_content[head] or (is_content[word] and (takes_last or head == word - 1)):
                    head = word
                heads[start, word + 1] = head
        return heads


def spans_of(tree: Tree) -> Chart:
    """Return a parser's confidence in each of its phrases, over the words."""
    positions = Sentence.from_tokens(tree.tokens).word_positions
    chart = np.zeros((len(positions) + 1,) * 2)
    for node in tree.nodes:
        span = span_within(positions, node.span)
        chart[span] = max(chart[span], node.confidence)
    return chart
