"""`token._.grammar_head` and `span._.head_word`. Rules give arcs only when these are asked for."""

from bisect import bisect_left
from dataclasses import replace

from spacy.tokens import Span, Token

from ...errors import NotParsedError
from ...trees import Tree, is_word
from ...trees.heads import head_of, ruled_arcs, with_arcs
from ...trees.tree import PHRASE_LABEL, span_within
from ..codec import TREES, read_tree
from ..dependencies import read_dependencies
from ..groups import StoredSentence
from ..sentences import is_leaf

_NO_HEADS = (
    "These trees have no head words, for want of labels such as NP. Add the component with "
    'config={"labels": True}, or use a lexicalised grammar.'
)


def _headed(sentence: StoredSentence, *, any_labels: bool) -> Tree:
    """With `any_labels`, the rules do their best for tags and labels that they do not know."""
    if (name := f"headed:{any_labels}") not in sentence.derived:
        tree = with_arcs(read_tree(sentence).tree)
        if not tree.arcs:
            has_labels = any_labels and any(node.label != PHRASE_LABEL for node in tree.nodes)
            if not has_labels and any(map(is_word, tree.tokens)):
                raise NotParsedError(_NO_HEADS)
            tree = replace(tree, arcs=ruled_arcs(tree))
        sentence.derived[name] = tree
    return sentence.derived[name]


def grammar_head(token: Token, prefix: str) -> Token:
    """A root is its own head, as in spaCy, and so is white space."""
    if not is_leaf(token):
        return token
    sentence = TREES.sentence_at(token.doc, prefix, token.i)
    arcs, leaf = _headed(sentence, any_labels=False).arcs, bisect_left(sentence.positions, token.i)
    head = leaf if not arcs or (above := arcs.heads[leaf]) is None else above
    sentence.check_kept(leaf, head)
    return token.doc[sentence.positions[head]]


def _is_on_tokens(span: Span, prefix: str) -> bool:
    """Tell whether the trees' arcs are those that spaCy sees."""
    try:
        sentence = TREES.sentence_at(span.doc, prefix, next(filter(is_leaf, span)).i)
    except (NotParsedError, StopIteration):
        return False
    if (name := "on tokens") not in sentence.derived:
        arcs = read_dependencies(sentence, prefix)
        sentence.derived[name] = arcs is not None and arcs == read_tree(sentence).tree.arcs
    return sentence.derived[name]


def head_word(span: Span, prefix: str) -> Token | None:
    """Of several sentences' heads, the first that is nearest to its root is taken."""
    if _is_on_tokens(span, prefix):
        return span.root
    words = [token for token in span if is_word(token.text)]
    if len(words) < 2:
        return next(iter(words or span), None)
    heads, position = [], -1
    for word in words:
        if word.i > position:
            sentence = TREES.sentence_at(span.doc, prefix, word.i)
            tree, position = _headed(sentence, any_labels=True), sentence.positions[-1]
            leaves = span_within(sentence.positions, (span.start, span.end))
            sentence.check_kept(*range(*leaves))
            head = head_of(tree, leaves)
            heads.append((tree.arcs and tree.arcs.depths[head], sentence.positions[head]))
    return span.doc[min(heads)[1]]
