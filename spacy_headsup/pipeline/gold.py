"""Treebanks as spaCy Docs: the corpus reader and the scorer."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc, Span, Token
from spacy.training import Example
from spacy.vocab import Vocab

from ..errors import ConfigError, HeadsupError
from ..evaluation import score_trees
from ..trees import Arcs, GoldTree, Node, Sentence, Tree, is_word, read_treebank
from ..trees.parts_of_speech import UNIVERSAL_TAGS
from ..trees.relations import ROOT, rooted_arcs, without_subtype
from ..trees.tree import WORD_TAG, span_within
from ..trees.treebank import MIN_SCORED_WORDS
from .codec import DEFAULT_KEY, PlacedTree, read_group, store_trees
from .dependencies import store_dependencies
from .hashes import Hashes
from .noun_chunks import MARK_KEY
from .sentences import place_sentence

# The tokens whose gold tag is punctuation.
UNSCORED_KEY = "constituents_unscored"
SCORE_KEYS = ("constituents_sent_f", "constituents_f", "constituents_p", "constituents_r")


def sentence_doc(vocab: Vocab, sentence: Sentence) -> Doc:
    """Return a Doc of exactly these tokens, as one sentence."""
    starts: list[Any] = [index == 0 for index in range(len(sentence))]
    return Doc(vocab, list(sentence.tokens), list(sentence.spaces), sent_starts=starts)


def gold_doc(vocab: Vocab, gold: GoldTree) -> Doc:
    doc = sentence_doc(vocab, gold.sentence)
    store_trees(doc, [PlacedTree(gold.tree, tuple(range(len(doc))))])
    unscored = [index for index, scored in enumerate(gold.is_scored) if not scored]
    doc.spans[UNSCORED_KEY] = [Span(doc, index, index + 1) for index in unscored]
    return doc


def dependency_trees(doc: Doc) -> Iterator[GoldTree]:
    """Yield each sentence's arcs, with its universal tags. White space is left out."""
    if not doc.has_annotation("DEP", require_complete=True):
        raise HeadsupError(
            f"To be learnt from, each token of a Doc needs a head and a dep_: {doc.text[:60]!r}."
        )
    for span in doc.sents:
        heads = tuple(None if token.head == token else token.head.i - span.start for token in span)
        names = tuple(ROOT if token.head == token else token.dep_ for token in span)
        tokens, tags = tuple(t.text for t in span), tuple(t.pos_ or WORD_TAG for t in span)
        tree = Tree(tokens=tokens, nodes=(Node(0, len(span)),), tags=tags, arcs=Arcs(heads, names))
        sentence = place_sentence(span).sentence
        words = tree.select([not token.is_space for token in span])
        yield GoldTree(words, sentence.spaces, tuple(map(is_word, sentence.tokens)))


def dependency_doc(vocab: Vocab, gold: GoldTree) -> Doc:
    """Its subtrees are only some of its phrases, so the Doc has arcs and no tree."""
    doc, tree = sentence_doc(vocab, gold.sentence), gold.tree
    store_dependencies(
        doc, [(tree.tokens, range(len(doc)), rooted_arcs(tree))], DEFAULT_KEY, "", Hashes(doc.vocab)
    )
    for token, tag in zip(doc, tree.tags, strict=True):
        token.pos_ = tag if tag in UNIVERSAL_TAGS else ""
    return doc


def read_examples(
    path: str | None, dialect: str | None, max_words: int | None, nlp: Language
) -> Iterator[Example]:
    if path is None:
        raise ConfigError("The treebank reader has no path. Set it, as in --paths.dev FILE.")
    for gold in read_treebank(path, dialect).scorable(max_words=max_words):
        yield Example(sentence_doc(nlp.vocab, gold.sentence), gold_doc(nlp.vocab, gold))


def score_examples(
    examples: Iterable[Example], *, spans_key: str = DEFAULT_KEY, **_: Any
) -> dict[str, Any]:
    """Score from 0 to 1, as spaCy does. References without trees are skipped."""
    examples = list(examples)
    pairs = [pair for example in examples for pair in _tree_pairs(example, spans_key)]
    if not pairs:
        return dict.fromkeys(SCORE_KEYS) | _attachment_scores(examples, spans_key)
    scores = score_trees([guess for guess, _ in pairs], [gold for _, gold in pairs])
    figures = scores.sentence_f1, scores.corpus_f1, scores.precision, scores.recall
    return {
        **{key: figure / 100 for key, figure in zip(SCORE_KEYS, figures, strict=True)},
        # `spacy evaluate --spans-key` prints these.
        **{
            f"spans_{spans_key}_{end}": figure / 100
            for end, figure in zip("fpr", figures[1:], strict=True)
        },
        "constituents_label_recall": {k: v / 100 for k, v in scores.label_recall().items()},
        "constituents_by_length": {k: v / 100 for k, v in scores.f1_by_length().items()},
        **_attachment_scores(examples, spans_key),
    }


def _attachment_scores(examples: Iterable[Example], spans_key: str) -> dict[str, Any]:
    """Only our own arcs are scored. Punctuation counts, and subtypes do not."""

    def relation(token: Token, _: str) -> str:
        return without_subtype(token.dep_)

    ours = (example for example in examples if MARK_KEY + spans_key in example.predicted.spans)
    scored = [example for example in ours if example.reference.has_annotation("DEP")]
    return Scorer.score_deps(scored, "dep", getter=relation) if scored else {}


def _offsets(doc: Doc) -> list[int]:
    """Count the characters before each token, without white space: tokenisers agree on that."""
    return [0, *accumulate(len("".join(token.text.split())) for token in doc)]


def _tree_pairs(example: Example, spans_key: str) -> Iterator[tuple[Tree, GoldTree]]:
    reference, predicted = example.reference, example.predicted
    group = reference.spans.get(spans_key, reference.spans.get(DEFAULT_KEY))
    if group is None:
        return
    gold_offsets, offsets = _offsets(reference), _offsets(predicted)
    guessed = [
        (offsets[span.start], offsets[span.end]) for span in predicted.spans.get(spans_key, ())
    ]
    if UNSCORED_KEY in reference.spans:
        unscored = {span.start for span in reference.spans[UNSCORED_KEY]}
    else:
        unscored = {token.i for token in reference if not is_word(token.text)}
    for placed in read_group(group):
        is_scored = tuple(position not in unscored for position in placed.positions)
        gold = GoldTree(placed.tree, (True,) * len(is_scored), is_scored)
        starts = [gold_offsets[at] for at in placed.positions if at not in unscored]
        spans = {span_within(starts, span) for span in guessed}
        if len(starts) >= MIN_SCORED_WORDS:
            yield Tree.from_spans(gold.scored.tokens, [s for s in spans if s[0] < s[1]]), gold
