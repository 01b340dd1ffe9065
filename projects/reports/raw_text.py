"""Scoring a parser from a treebank's raw text, through a user's tokenizer and our splitter."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, compress
from typing import NoReturn

from projects.data.world.tokens import as_written, pipeline
from projects.data.world.treebanks import TuningFile
from spacy_headsup.evaluation.aligned import aligned_scores, attachment_scores, written_text
from spacy_headsup.evaluation.labelled import LabelledScores, as_counted
from spacy_headsup.io.reading import read_lines
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import SmallModel
from spacy_headsup.models.shipped import ANY_LANGUAGE
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.small.method import Small
from spacy_headsup.pipeline.sentences import placed_sentences, tokenise
from spacy_headsup.trees import GoldTree, Node, Sentence, Tree, is_word
from spacy_headsup.trees.contractions import in_words
from spacy_headsup.trees.ud_phrases import labelled_phrases

UNSPACED = {"ja", "zh"}
# A paragraph has at most so many sentences, and a sample is made of such runs.
RUN = 10
_PLACE = re.compile(r"(?:\w+: )?(.*), line (\d+)")

Row = dict[str, float]


def sampled(trees: Sequence[GoldTree], size: int) -> list[GoldTree]:
    """Return evenly spaced runs of sentences. A size of 0 takes all."""
    runs = [trees[at : at + RUN] for at in range(0, len(trees), RUN)]
    count = min(-(-size // RUN) or len(runs), len(runs))
    return [tree for at in range(count) for tree in runs[at * len(runs) // count]]


@cache
def _paragraph_lines(file: str) -> set[int]:
    """Return the first line of each sentence that a CoNLL-U file says starts a paragraph."""
    found, first = set(), 1
    for number, line in enumerate(read_lines(file), 1):
        if not line.strip():
            first = number + 1
        elif line.startswith(("# newpar", "# newdoc")):
            found.add(first)
    return found


def paragraphs(gold: Sequence[GoldTree], language: str) -> list[str]:
    groups: list[list[str]] = []
    for at, tree in enumerate(gold):
        place = _PLACE.fullmatch(tree.place)
        if at % RUN == 0 or (place and int(place[2]) in _paragraph_lines(place[1])):
            groups.append([])
        groups[-1].append(written_text(tree))
    return [("" if language in UNSPACED else " ").join(group) for group in groups]


def _brackets(trees: Iterable[tuple[Sequence[str], Iterable[Node]]]) -> Iterator[Node]:
    """Place phrases by their letters and digits, which are the same however the text is cut."""
    edges = [0]
    for tokens, nodes in trees:
        edges = list(accumulate((sum(map(is_word, token)) for token in tokens), initial=edges[-1]))
        placed = (Node(edges[n.start], edges[n.end], n.label) for n in as_counted(nodes))
        yield from (node for node in placed if node.start < node.end)


def phrase_f1(
    trees: Iterable[Tree], gold: Iterable[GoldTree], phrases: Iterable[GoldTree | None]
) -> float:
    """Return the labelled F1 of trees that have the gold text, in any tokens and sentences."""
    ours = Counter(_brackets((tree.tokens, tree.nodes) for tree in trees))
    nodes = (found.tree.nodes if found else () for found in phrases)
    theirs = Counter(_brackets(zip((as_written(tree).tokens for tree in gold), nodes, strict=True)))
    return 200 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def scores(
    parse: Callable[[Sequence[Sentence]], Sequence[Tree]], gold: Sequence[GoldTree], language: str
) -> Row:
    """Score from raw text and on the gold words. A sentence that both have is parsed once."""
    docs = (tokenise(pipeline(language), text) for text in paragraphs(gold, language))
    raw = [placed.sentence for doc in docs for placed in placed_sentences(doc)]
    distinct = list(dict.fromkeys(chain(raw, (tree.sentence for tree in gold))))
    parsed = dict(zip(distinct, parse(distinct), strict=True))
    from_raw, given = [parsed[s] for s in raw], [parsed[tree.sentence] for tree in gold]
    words = (in_words(tree, s.spaces, language) for tree, s in zip(from_raw, raw, strict=True))
    aligned = aligned_scores(words, gold)
    phrases = list(map(labelled_phrases, gold))  # A tree whose root is a mark has none.
    return {
        "Sentences": aligned.sentences,
        "Words": aligned.words,
        "Tags": aligned.upos,
        "Phrases": phrase_f1(from_raw, gold, phrases),
        "LAS": aligned.las,
        "Phrases, gold words": LabelledScores.of(
            compress(given, phrases), filter(None, phrases)
        ).f1,
        "LAS, gold words": attachment_scores(given, gold).las,
    }


def _no_encoder(_: object) -> NoReturn:
    raise AssertionError("A small model reads no encoder.")


def small_parser(model: SmallModel | None = None) -> Parser:
    """Without a model, it has the shipped one."""
    return Parser([Small], ANY_LANGUAGE, Learned(model), _no_encoder, labels=True)


def held_out_scores(model: SmallModel, file: TuningFile) -> Row:
    """Score a small model on trees that neither it nor the word cutter has learnt from."""
    return scores(small_parser(model).parse, file.trees_held_out(), file.language)
