"""How the editor knows a sentence again: by its tokens, as a treebank writes them."""

from dataclasses import replace
from typing import NamedTuple

from ..errors import HeadsupError, InputError
from ..trees import Node, Sentence, Tree, read_brackets, to_brackets
from ..trees.brackets import escape, unescape

Key = tuple[str, ...]

_WRAPPER = "ROOT"


class Recut(NamedTuple):
    """Neighbouring sentences, and those that the user has made of them."""

    old: tuple[Key, ...]
    new: tuple[Key, ...]


def key_of(sentence: Sentence) -> Key:
    return tuple(map(escape, sentence.tokens))


def sentence_of(key: Key) -> Sentence:
    return Sentence.from_tokens(list(map(unescape, key)))


def letters(key: Key) -> str:
    """Return what stays the same, however the sentence is cut into tokens."""
    return "".join(map(unescape, key)).replace("_", "")


def read_tree(text: str) -> Tree:
    [(_, tree)] = read_brackets([text], "This tree")
    return tree


def _reads_back(tree: Tree) -> bool:
    try:
        return to_brackets(read_tree(text := to_brackets(tree))) == text
    except InputError:
        return False


def written(tree: Tree) -> str:
    """Alone, (clause (verb Go)) might be three words. Under ROOT, its labels are plainly labels."""
    for form in (tree, replace(tree, nodes=(Node(0, len(tree), _WRAPPER), *tree.nodes))):
        if _reads_back(form):
            return to_brackets(form)
    raise HeadsupError("This tree would not read back as it is. Check its labels and tags.")


def unwrapped(tree: Tree) -> Tree:
    """Take off a ROOT that `written` has put on."""
    top, *below = tree.nodes
    if top.label != _WRAPPER or not below or below[0].span != top.span:
        return tree
    inner = replace(tree, nodes=tuple(below))
    return tree if _reads_back(inner) else inner
