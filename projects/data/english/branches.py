"""Small tools for rewriting nltk's trees."""

from nltk import Tree

from spacy_headsup.trees.dialects import category

MARKS = {",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"}


def kind(tree: Tree) -> str:
    return category(tree.label())


def kinds(tree: Tree) -> list[str]:
    return [kind(child) for child in tree]


def is_leaf(tree: Tree) -> bool:
    return isinstance(tree[0], str)


def is_flat(tree: Tree) -> bool:
    return all(map(is_leaf, tree))


def text(tree: Tree) -> str:
    return " ".join(tree.leaves()).lower()


def phrases(tree: Tree) -> list[Tree]:
    """Return the nodes above the tags, inner first."""
    return [node for node in tree.subtrees() if not is_leaf(node)][::-1]


def rename(tree: Tree, name: str) -> None:
    """Its function tags stay."""
    tree.set_label(name + tree.label().removeprefix(kind(tree)))


def unwrap(parent: Tree, at: int) -> None:
    parent[at : at + 1] = list(parent[at])


def leaf(tag: str, word: str) -> Tree:
    return Tree(tag, [word])
