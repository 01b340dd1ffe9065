"""Scores from raw text, as in the CoNLL 2018 shared task: words are matched by their characters."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple

from ..errors import HeadsupError
from ..trees import GoldTree, Sentence, Span, Tree
from ..trees.parts_of_speech import universal_tags
from ..trees.relations import has_relations, without_subtype

_FROM_RAW_TEXT = (
    "The predictions have their own sentences or words. So words are matched by their characters, "
    "and every figure is an F1, as in the CoNLL 2018 shared task."
)


class AlignedScores(NamedTuple):
    """Each is an F1, from 0 to 100. Punctuation counts, and subtypes do not."""

    sentences: float
    tokens: float
    words: float
    upos: float
    uas: float
    las: float


class _Word(NamedTuple):
    # Its token's characters. The words of a contraction share them.
    span: Span
    form: str
    tag: str
    # Its head's place among all the words, and its relation. None without arcs.
    arc: tuple[int | None, str] | None


class _Text:
    """Sentences in a row, placed by their characters without the white space."""

    def __init__(self, trees: Iterable[Tree | GoldTree]) -> None:
        self.words, self.sentences = list[_Word](), set[Span]()
        self.contractions, spellings, end = list[Span](), list[str](), 0
        for given in trees:
            tree, start, first = (
                given.tree if isinstance(given, GoldTree) else given,
                end,
                len(self.words),
            )
            tags = universal_tags(tree)
            for (left, right), spelling in _tokens(given):
                spellings.append("".join(spelling.split()))
                span = end, end + len(spellings[-1])
                end = span[1]
                self.contractions += [span] * (right - left > 1)
                self.words += (
                    _Word(
                        span=span,
                        form=tree.tokens[at].lower(),
                        tag=tags[at],
                        arc=_arc(tree, at, first),
                    )
                    for at in range(left, right)
                )
            self.sentences.add((start, end))
        self.characters = "".join(spellings)
        self.tokens = {word.span for word in self.words}


def _arc(tree: Tree, at: int, first: int) -> tuple[int | None, str] | None:
    if not tree.arcs:
        return None
    head = tree.arcs.heads[at]
    return None if head is None else first + head, without_subtype(tree.arcs.relations[at])


def _tokens(given: Tree | GoldTree) -> list[tuple[Span, str]]:
    """Return the words of each token as it is written, and its spelling."""
    tree, joined = (given.tree, given.contractions) if isinstance(given, GoldTree) else (given, ())
    inside = {at for start, end, _ in joined for at in range(start, end)}
    single = (((at, at + 1), word) for at, word in enumerate(tree.tokens) if at not in inside)
    return sorted([*single, *(((start, end), spelling) for start, end, spelling in joined)])


def written_text(gold: GoldTree) -> str:
    """Return the sentence as it was written: with "du", where its words are "de" and "le"."""
    tokens = _tokens(gold)
    spaces = tuple(gold.spaces[end - 1] for (_, end), _ in tokens)
    return Sentence(tuple(spelling for _, spelling in tokens), spaces).text


def _alignment(ours: _Text, theirs: _Text) -> dict[int, int]:
    """Words match if they have the same characters or, within a contraction, the same form."""
    regions: list[Span] = []
    for start, end in sorted([*ours.contractions, *theirs.contractions]):
        if regions and start < regions[-1][1]:
            start, end = regions[-1][0], max(end, regions.pop()[1])
        regions.append((start, end))

    def grouped(text: _Text) -> dict[Span, list[int]]:
        groups: dict[Span, list[int]] = {}
        for at, (span, *_) in enumerate(text.words):
            before = bisect_right(regions, span[0], key=lambda region: region[0]) - 1
            is_inside = before >= 0 and span[1] <= regions[before][1]
            groups.setdefault(regions[before] if is_inside else span, []).append(at)
        return groups

    pairs, gold, contracted = dict[int, int](), grouped(theirs), set(regions)
    for span, words in grouped(ours).items():
        others = gold.get(span, [])
        if span not in contracted:
            pairs.update(zip(words, others, strict=False))
            continue
        forms = [ours.words[at].form for at in words], [theirs.words[at].form for at in others]
        for left, right, size in SequenceMatcher(None, *forms).get_matching_blocks():
            pairs.update(zip(words[left : left + size], others[right : right + size], strict=True))
    return pairs


def aligned_scores(
    predicted: Iterable[Tree | GoldTree], gold: Iterable[Tree | GoldTree]
) -> AlignedScores:
    """Both must be the sentences of one text, in order, however it was cut. Penn tags may serve."""
    ours, theirs = _Text(predicted), _Text(gold)
    if ours.characters != theirs.characters:
        both = enumerate(zip_longest(ours.characters, theirs.characters))
        at = next(at for at, (left, right) in both if left != right)
        found, wanted = (text.characters[max(at - 20, 0) : at + 20] for text in (ours, theirs))
        raise HeadsupError(
            f"The predictions are of other text: without spaces, they have {found!r} where the "
            f"gold file has {wanted!r}. Parse all of its text, in its order."
        )
    pairs, tags, heads, relations = _alignment(ours, theirs), 0, 0, 0
    for guess, truth in ((ours.words[a], theirs.words[b]) for a, b in pairs.items()):
        tags += guess.tag == truth.tag
        if guess.arc and truth.arc:
            head = None if guess.arc[0] is None else pairs.get(guess.arc[0], -1)
            heads += head == truth.arc[0]
            relations += (head, guess.arc[1]) == truth.arc
    words = len(ours.words) + len(theirs.words)
    return AlignedScores(
        sentences=_span_f1(ours.sentences, theirs.sentences),
        tokens=_span_f1(ours.tokens, theirs.tokens),
        words=_f1(len(pairs), words),
        upos=_f1(tags, words),
        uas=_f1(heads, words),
        las=_f1(relations, words),
    )


def _span_f1(ours: set[Span], theirs: set[Span]) -> float:
    return _f1(len(ours & theirs), len(ours) + len(theirs))


def _f1(right: int, on_both_sides: int) -> float:
    return 200 * right / (on_both_sides or 1)


def attachment_scores(predicted: Sequence[Tree], gold: Sequence[GoldTree]) -> AlignedScores:
    """Score trees over the gold words, however those are spelled."""
    spelled = (replace(a, tokens=b.tree.tokens) for a, b in zip(predicted, gold, strict=True))
    return aligned_scores(spelled, (truth.tree for truth in gold))


def have_same_text(predicted: Iterable[GoldTree], gold: Iterable[GoldTree]) -> bool:
    return _Text(predicted).characters == _Text(gold).characters


def aligned_report(predicted: Sequence[GoldTree], gold: Sequence[GoldTree]) -> dict[str, Any]:
    scores = aligned_scores(predicted, gold)
    cuts = {"sentences": scores.sentences, "tokens": scores.tokens, "words": scores.words}
    return {
        "sentences": len(gold),
        "segmentation_f1": cuts,
        **_attachment(scores),
        "conventions": _FROM_RAW_TEXT,
    }


def attachment_report(
    found: Mapping[GoldTree, Tree], rival: Mapping[GoldTree, Tree] | None, gold: Sequence[GoldTree]
) -> dict[str, Any]:
    """It is empty unless the trees have relations, and all of the gold tokens."""

    def figures(parses: Mapping[GoldTree, Tree]) -> dict[str, float]:
        trees = [parses[truth] for truth in gold]
        is_whole = all(len(a) == len(b.tree) for a, b in zip(trees, gold, strict=True))
        if not (is_whole and any(map(has_relations, trees))):
            return {}
        return _attachment(attachment_scores(trees, gold))

    ours, theirs = figures(found), rival and figures(rival)
    return ours | ({"compared_attachment": theirs} if ours and theirs else {})


def _attachment(scores: AlignedScores) -> dict[str, float]:
    return {"uas": scores.uas, "las": scores.las, "upos": scores.upos}
