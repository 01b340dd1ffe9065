"""Rewriting the treebanks' trees so that all follow the Penn Treebank's guidelines.

MASC's later parts have guidelines of their own, and GUM's labels were changed after parsing. A
labeller that learns two answers to one question gives neither reliably.
"""

from itertools import pairwise

from nltk import Tree

from projects.data.english.branches import (
    MARKS,
    is_flat,
    is_leaf,
    kind,
    kinds,
    leaf,
    phrases,
    rename,
    text,
    unwrap,
)
from spacy_headsup.trees.parts_of_speech import PENN_TAGS
from spacy_headsup.trees.tree import WORD_TAG

# The parts of an article, a speaker's name or a link, and the top of a tree.
_WRAPPERS = {"CAPTION", "HEADING", "TITLE", "CIT", "REF", "ROOT", "TOP", "RRC", *PENN_TAGS}
_RENAMED = {"NX": "NML", "EQUA": "NP", "-LSB-": "-LRB-", "-RSB-": "-RRB-"}
_RETAGGED = {("to", "IN"): "TO", ("which", "WP"): "WDT", ("that", "WP"): "WDT"}
_ASKING = {"WP", "WDT", "WP$", "WRB"}
_CLAUSES = {"S", "SQ", "SBARQ", "SINV"}
_MODIFIERS = {"PP", "SBAR", "VP", "ADVP", "ADJP"}
_PLAIN_NUMBERS = ["$", "CD"], ["CD", "HYPH", "CD"]
_JOINING = {"but also", "but rather", "but not", "and not"}


def in_penn_labels(root: Tree) -> Tree:
    """Return the one phrase that holds all of the sentence."""
    for node in phrases(root):
        for at, child in reversed(list(enumerate(node))):
            rename(child, _RENAMED.get(kind(child), kind(child)))
            if not is_leaf(child) and kind(child) in _WRAPPERS:
                unwrap(node, at)
        if kind(node) in ("SBAR", "SBARQ"):
            _mend_question_word(node)
        elif kind(node) == "PP":
            _mend_idioms(node)
    mend_tags(root)
    inner = [child for child in root if kind(child) not in MARKS]
    if len(inner) == 1 and not is_leaf(inner[0]):
        unwrap(root, root.index(inner[0]))
        return Tree(inner[0].label(), root)
    return Tree("S" if set(map(kind, inner)) <= _CLAUSES else "FRAG", root)


def mend_tags(root: Tree) -> None:
    quotes, leaves = 0, list(root.subtrees(is_leaf))
    for node in leaves:
        if kind(node) == '"':
            node.set_label("''" if quotes % 2 or node is leaves[-1] else "``")
            quotes += 1
        elif kind(node) == "," and text(node) != ",":
            node.set_label(":")
        elif (text(node), kind(node)) in _RETAGGED:
            node.set_label(_RETAGGED[text(node), kind(node)])
        else:
            node.set_label(kind(node) if kind(node) in PENN_TAGS else WORD_TAG)


def _mend_question_word(clause: Tree) -> None:
    """GUM calls "which" an NP wherever it has a role."""
    for first, second in pairwise(clause):
        if not is_leaf(first) and kind(second) in ("S", "SQ") and kind(first) not in _CLAUSES:
            _make_asking(first, is_relative=text(first) == "that")


def _make_asking(node: Tree, is_relative: bool = False) -> None:
    asks = is_relative or any(tag in _ASKING for _, tag in node.pos())
    if asks and not is_leaf(node) and kind(node) in ("NP", "PP", "ADVP", "ADJP"):
        rename(node, f"WH{kind(node)}")
        for child in node:
            _make_asking(child)


def undo_later_guidelines(root: Tree) -> None:
    for node in phrases(root):
        for rule in _RULES.get(kind(node), ()):
            rule(node)
        _drop_needless_phrases(node)


def _drop_needless_phrases(node: Tree) -> None:
    for at, child in reversed(list(enumerate(node))):
        if is_leaf(child):
            continue
        is_one_word = kind(child) in ("QP", "NML") and len(child) == 1 and is_flat(child)
        if is_one_word or (kind(child) == "QP" and kinds(child) in _PLAIN_NUMBERS):
            unwrap(node, at)
        elif _is_linking(node, child) or (kind(node) != "PP" and _is_run(child)):
            node[at : at + 1] = [_with_roles_of(child, inner) for inner in child]
        elif (kind(child), text(child)) == ("INTJ", "now"):
            node[at] = Tree("ADVP", [leaf("RB", child.leaves()[0])])
        elif (kind(child), kinds(child)) == ("CONJP", ["CC", "RB"]) and text(child) not in _JOINING:
            node[at : at + 1] = child[0], Tree("ADVP", [child[1]])


def _is_linking(parent: Tree, node: Tree) -> bool:
    """The "so" between clauses and the "even" of "even if" are no phrases."""
    is_adverb = kind(node) == "ADVP" and len(node) == 1 and is_flat(node)
    return is_adverb and (
        kind(parent) == "SBAR" or (kind(parent) in _CLAUSES and text(node) == "so")
    )


def _is_run(node: Tree) -> bool:
    """Prepositional phrases in a row are no phrase, unless they say from where to where."""
    is_run = kind(node) == "PP" and set(kinds(node)) - {","} == {"PP"} and len(node) > 1
    return is_run and not text(node).startswith("from ")


def _with_roles_of(parent: Tree, node: Tree) -> Tree:
    if parent.label().startswith(node.label()) and not is_leaf(node):
        node.set_label(parent.label())
    return node


def _open_partitive(node: Tree) -> None:
    """(NP (QP one of) them) becomes (NP (NP one) (PP of (NP them)))."""
    for at, child in enumerate(node[:-1]):
        if kind(child) == "QP" and len(child) > 1 and text(child[-1]) == "of":
            asking = "WH" * (kind(node) == "WHNP")
            whole = Tree(f"{asking}NP", node[at + 1 :])
            if len(whole) == 1 and kind(whole[0]) in ("NP", "NML", "WHNP"):
                unwrap(whole, 0)
            part = Tree("NP", [*node[:at], *child[:-1]])
            _drop_needless_phrases(whole)
            node[:] = part, Tree(f"{asking}PP", [child[-1], whole])
            node.is_partitive = True
            return


def _place_modifiers(node: Tree) -> None:
    """A noun's clause is its sister, and what follows "one of them" describes "them"."""
    first, *others = node
    if kind(first) != "NP" or not others:
        return
    if getattr(first, "is_partitive", False) and kind(others[0]) in _MODIFIERS:
        first[1][1] = Tree("NP", [first[1][1], *others])
        node[:], node.is_partitive = list(first), True
    elif len(others) == 1 and _is_complement(others[0]) and "NP" not in kinds(first):
        if kind(first[-1]) in ("NN", "NNS"):
            unwrap(node, 0)
    elif _is_modified(first) and set(map(kind, others)) <= _MODIFIERS:
        unwrap(node, 0)


def _is_complement(node: Tree) -> bool:
    return kind(node) == "S" or (kind(node) == "SBAR" and kind(node[0]) == "IN")


def _is_modified(node: Tree) -> bool:
    return kinds(node)[0] == "NP" and len(node) > 1 and set(kinds(node)[1:]) <= _MODIFIERS


def _flatten_head(node: Tree) -> None:
    """(ADJP (ADJP glad) (S to help)) has no inner phrase, unless it compares."""
    first, *others = node
    if kind(first) != kind(node) or not others or set(map(kind, others)) - {"PP", "S", "SBAR"}:
        return
    if text(others[0]).split()[0] not in ("than", "as") and "CC" not in kinds(first):
        unwrap(node, 0)


def _mend_idioms(node: Tree) -> None:
    if kinds(node) != ["IN", "NP"] or is_leaf(node[1]):
        return
    if kinds(node[1]) == ["NP", "S"] and text(node[1][0]) == "order":
        unwrap(node[1], 0)
    if text(node) == "at all":
        unwrap(node, 1)
        rename(node, "ADVP")
    elif text(node).startswith("in order ") and kinds(node[1]) in (["NN", "S"], ["NN", "SBAR"]):
        unwrap(node, 1)
        rename(node, "SBAR")


def _open_small_clause(node: Tree) -> None:
    """There is no inverted clause in "make sure that it holds"."""
    for at, child in reversed(list(enumerate(node))):
        if kind(child) == "SINV" and kinds(child)[0] in ("ADJP", "PP") and len(child) == 2:
            child[1].set_label(kind(child[1]))
            if kinds(child) == ["ADJP", "SBAR"]:
                child[0].append(child.pop())
            unwrap(node, at)


def _join_clauses(node: Tree) -> None:
    if set(kinds(node)) <= {*_CLAUSES, *MARKS, "CC"}:
        rename(node, "S")


def _mend_how_many(node: Tree) -> None:
    if kind(node[0]) == "ADJP":
        _make_asking(node[0])


_RULES = {
    "NP": (_open_partitive, _place_modifiers),
    "WHNP": (_open_partitive, _mend_how_many),
    "ADJP": (_flatten_head,),
    "ADVP": (_flatten_head,),
    "VP": (_open_small_clause,),
    "UCP": (_join_clauses,),
}
