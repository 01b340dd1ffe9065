"""A dependency tree on the tokens that users have: spaCy's, or those of hasty writing."""

import warnings
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

from spacy.language import Language

from projects.data.ud import arcs_of
from spacy_headsup.formats.conllu import gold_of_arcs
from spacy_headsup.pipeline.sentences import place_sentence, tokenise
from spacy_headsup.processing.loading import blank_pipeline
from spacy_headsup.trees import Arcs, GoldTree, Sentence, Span, is_word
from spacy_headsup.trees.sentence import is_unspaced_script


@cache
def pipeline(language: str) -> Language:
    with warnings.catch_warnings(action="ignore"):  # spaCy has no rules for a few languages.
        return blank_pipeline(language)


def by_spacy(text: str, language: str) -> Sentence:
    return place_sentence(tokenise(pipeline(language), text)[:]).sentence


def as_written(tree: GoldTree) -> Sentence:
    """Return a token for each word. A contraction is at its first word, and the rest are empty."""
    tokens, spaces = list(tree.sentence.tokens), list(tree.sentence.spaces)
    for start, end, spelling in tree.contractions:
        if "".join(tokens[start:end]) != spelling:
            tokens[start:end] = [spelling] + [""] * (end - start - 1)
            spaces[start : end - 1] = [False] * (end - start - 1)
    return Sentence(tuple(tokens), tuple(spaces))


def _letters(tokens: Sequence[str]) -> list[Span]:
    """Return where each token lies in the text without spaces. An empty one shares its place."""
    spans: list[Span] = []
    for end in accumulate(len("".join(token.split())) for token in tokens):
        start = spans[-1][1] if spans else 0
        spans.append((start, end) if start < end or not spans else spans[-1])
    return spans


def on_spacy_tokens(tree: GoldTree, language: str) -> GoldTree | None:
    """A token of several words is the highest of them. A word's later parts hang on its first."""
    written, tags, arcs = as_written(tree), tree.tree.tags, arcs_of(tree)
    sentence, words = by_spacy(written.text, language), _letters(written.tokens)
    height = {word: rank for rank, word in enumerate(reversed(arcs.top_down()))}
    held = [
        [word for word, (first, after) in enumerate(words) if first < end and start < after]
        for start, end in _letters(sentence.tokens)
    ]
    if not all(held):
        return None

    def standing(word: int, others: Sequence[int]) -> tuple[bool, bool, int]:
        return arcs.heads[word] not in others, tags[word] != "PUNCT", height[word]

    stands_for = [max(covered, key=lambda word: standing(word, covered)) for covered in held]
    token_of: dict[int | None, int] = {}
    for _, _, at, word in sorted(
        (stands_for[at] != word, not is_word(sentence.tokens[at]), at, word)
        for at, covered in enumerate(held)
        for word in covered
    ):
        token_of.setdefault(word, at)
    rows = []
    for at, word in enumerate(stands_for):
        if token_of[word] == at:
            rows.append((tags[word], token_of.get(arcs.heads[word]), arcs.relations[word]))
        elif is_word(sentence.tokens[at]):
            rows.append((tags[word], token_of[word], "flat"))
        else:
            rows.append(("PUNCT", token_of[word], "punct"))
    moved_tags, heads, relations = zip(*rows, strict=True)
    moved = Arcs(heads, relations)
    has_cycle = len(moved.top_down()) < len(sentence)
    return None if has_cycle else gold_of_arcs(sentence, moved_tags, moved, tree.place)


def without_marks(tree: GoldTree, *, capitals: bool) -> GoldTree | None:
    """Return None where a word depends on a mark."""
    tokens, spaces = tree.sentence.tokens, tree.sentence.spaces
    arcs, kept = arcs_of(tree), tree.sentence.word_positions
    if not kept or not {arcs.heads[at] for at in kept} <= {None, *kept}:
        return None
    gaps = [
        spaces[at] or (following > at + 1 and not is_unspaced_script(tokens[at][-1]))
        for at, following in pairwise(kept)
    ]
    words = (tokens[at] if capitals else tokens[at].lower() for at in kept)
    bare = tree.tree.select(list(map(is_word, tokens)))
    return gold_of_arcs(Sentence(tuple(words), (*gaps, False)), bare.tags, bare.arcs, tree.place)
