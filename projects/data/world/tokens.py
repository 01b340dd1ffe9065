"""A dependency tree on the tokens that users have: spaCy's, or those of hasty writing."""

import warnings
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, groupby, pairwise

from spacy.language import Language

from projects.data.ud import arcs_of
from spacy_headsup.evaluation.aligned import written_text
from spacy_headsup.formats.conllu import gold_of_arcs
from spacy_headsup.pipeline.sentences import place_sentence, tokenise
from spacy_headsup.processing.loading import blank_pipeline
from spacy_headsup.trees import Arcs, GoldTree, Sentence, Span, is_word
from spacy_headsup.trees.sentence import is_unspaced_script

_FUNCTION_TAGS = {"ADP", "ADV", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"}
_HEADLESS_TAGS = {"INTJ", "NUM", "PROPN", "SYM", "X"}
# Where a compound's head is its first part, as in "auteur-compositeur".
_HEAD_FIRST = {"ar", "cy", "es", "fr", "ga", "gd", "gl", "he", "id", "it", "pt", "ro", "tl", "vi"}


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


def uncut_sentence(tree: GoldTree, language: str) -> Sentence:
    """Return its text as spaCy's tokenizer alone cuts it."""
    return place_sentence(pipeline(language).make_doc(written_text(tree))[:]).sentence


def _letters(tokens: Sequence[str]) -> list[Span]:
    """Return where each token lies in the text without spaces. An empty one shares its place."""
    spans: list[Span] = []
    for end in accumulate(len("".join(token.split())) for token in tokens):
        start = spans[-1][1] if spans else 0
        spans.append((start, end) if start < end or not spans else spans[-1])
    return spans


def on_spacy_tokens(tree: GoldTree, language: str) -> GoldTree | None:
    return on_tokens(tree, by_spacy(written_text(tree), language), language)


def _part_relation(tag: str, language: str) -> tuple[str, bool]:
    """Return how a split word's parts hang together, and whether the last is their head."""
    if tag in _FUNCTION_TAGS:
        return "fixed", False
    if tag in _HEADLESS_TAGS and language != "ja":
        return "flat", False
    return "compound", language not in _HEAD_FIRST


def on_tokens(tree: GoldTree, sentence: Sentence, language: str) -> GoldTree | None:
    """Move a tree to other tokens of its text. A token of several words is the highest of them."""
    if sentence == tree.sentence:
        return tree
    tags, arcs, words = tree.tree.tags, arcs_of(tree), _letters(as_written(tree).tokens)
    held = [
        [word for word, (first, after) in enumerate(words) if first < end and start < after]
        for start, end in _letters(sentence.tokens)
    ]
    if not all(held):
        return None

    def standing(word: int) -> tuple[bool, int, bool]:
        """Of sisters, the first that is no conjunction: "du" is a preposition."""
        return tags[word] == "PUNCT", arcs.depths[word], tags[word] == "CCONJ"

    stands_for = [min(covered, key=standing) for covered in held]
    token_of: dict[int | None, int] = {w: at for at, covered in enumerate(held) for w in covered}
    for word, group in groupby(range(len(held)), stands_for.__getitem__):
        parts = list(group)
        parts = [at for at in parts if is_word(sentence.tokens[at])] or parts
        token_of[word] = parts[-1 if _part_relation(tags[word], language)[1] else 0]
    rows = []
    for at, word in enumerate(stands_for):
        main = token_of[word]
        if at == main or (tags[word] == "PUNCT" and arcs.heads[word] is not None):
            rows.append((tags[word], token_of.get(arcs.heads[word]), arcs.relations[word]))
        elif is_word(sentence.tokens[at]):
            rows.append((tags[word], main, _part_relation(tags[word], language)[0]))
        else:  # A hyphen goes with the part that it joins on.
            far = at + (1 if at > main else -1)
            joins = far >= 0 and stands_for[far : far + 1] == [word]
            rows.append(
                ("PUNCT", far if joins and is_word(sentence.tokens[far]) else main, "punct")
            )
    moved_tags, heads, relations = zip(*rows, strict=True)
    moved = Arcs(heads, relations)
    has_cycle = len(moved.top_down()) < len(sentence)
    return None if has_cycle else gold_of_arcs(sentence, moved_tags, moved, tree.place)


def bare_sentence(sentence: Sentence, *, capitals: bool) -> Sentence:
    """Return its words alone."""
    tokens, kept = sentence.tokens, sentence.word_positions
    gaps = [
        sentence.spaces[at] or (following > at + 1 and not is_unspaced_script(tokens[at][-1]))
        for at, following in pairwise(kept)
    ]
    words = (tokens[at] if capitals else tokens[at].lower() for at in kept)
    return Sentence(tuple(words), (*gaps, False))


def without_marks(tree: GoldTree, *, capitals: bool) -> GoldTree | None:
    """Return None where a word depends on a mark."""
    arcs, kept = arcs_of(tree), tree.sentence.word_positions
    if not kept or not {arcs.heads[at] for at in kept} <= {None, *kept}:
        return None
    bare = tree.tree.select(list(map(is_word, tree.sentence.tokens)))
    sentence = bare_sentence(tree.sentence, capitals=capitals)
    return gold_of_arcs(sentence, bare.tags, bare.arcs, tree.place)
