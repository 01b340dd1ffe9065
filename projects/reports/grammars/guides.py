"""What a guide achieves by itself, with no grammar."""

from collections.abc import Sequence

from spacy_headsup.charts.cky import best_tree
from spacy_headsup.charts.inside_shapes import shape_of
from spacy_headsup.evaluation.attachment import Heads
from spacy_headsup.grammars.guide import CueGuide
from spacy_headsup.processing.training import parse_sentences
from spacy_headsup.runs import ParserOptions
from spacy_headsup.trees import Sentence, Tree


def cue_heads(guide: CueGuide, sentence: Sentence) -> Heads:
    """In the guide's tree, a node takes its head from the child that holds its preferred word."""
    words, preferred = sentence.word_positions, guide.heads(sentence)
    chosen, heads = {(at, at + 1): word for at, word in enumerate(words)}, {}
    for start, split, end in shape_of(best_tree(guide.spans(sentence))) if len(words) > 1 else ():
        left, right = chosen[start, split], chosen[split, end]
        head, other = (left, right) if preferred[start, end] < split else (right, left)
        chosen[start, end], heads[other] = head, head
    return tuple(map(heads.get, range(len(sentence))))


def parser_trees(sentences: Sequence[Sentence]) -> list[Tree]:
    """The guide of the start "parser". Only English has a small model."""
    return parse_sentences(sentences, ParserOptions(method="small"))
