"""The English treebanks that the shipped models learn from, in one set of labels and roles."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import nltk

from projects.data.english.branches import is_leaf, kind, phrases
from projects.data.english.guidelines import in_penn_labels, undo_later_guidelines
from projects.data.english.roles import mark_roles
from projects.data.files import files_in
from spacy_headsup.io.reading import read_lines
from spacy_headsup.training.examples import is_held_out
from spacy_headsup.trees import GoldTree, Node, Tree, is_word
from spacy_headsup.trees.brackets import read_brackets
from spacy_headsup.trees.dialects import DIALECTS, category
from spacy_headsup.trees.nltk_trees import from_nltk, to_nltk
from spacy_headsup.trees.punctuation import paired_marks, with_tagged_punctuation
from spacy_headsup.trees.tree import crosses, span_within
from spacy_headsup.trees.treebank import clean_tree

PENN = DIALECTS["penn"]
# On a tag, it says that no space follows the token.
JOINED = "-JOINED"


@dataclass(frozen=True)
class Source:
    files: str
    # One run of sentences in this many is held out.
    held_out: int
    # Of every three runs of sentences, this many are read.
    thirds: int = 3
    has_later_guidelines: bool = False
    # A parser made its trees, so its roles are not learnt.
    is_silver: bool = False

    def written(self, data: Path) -> list[nltk.Tree]:
        files = files_in(data, self.files)
        every = (tree for file in files for _, tree in read_brackets(read_lines(file), file))
        return [to_nltk(tree) for at, tree in enumerate(every) if at // 25 % 3 < self.thirds]

    def trees(self, data: Path) -> tuple[list[nltk.Tree], list[nltk.Tree]]:
        """Return the trees to learn from, and those that are held out."""
        parts: tuple[list[nltk.Tree], list[nltk.Tree]] = [], []
        for at, tree in enumerate(self.written(data)):
            mark_roles(root := nltk.Tree("ROOT", list(tree) if kind(tree) == "X" else [tree]))
            _drop_what_is_not_text(root)
            if any(map(is_word, root.leaves())):
                top = in_penn_labels(root)
                if self.has_later_guidelines:
                    undo_later_guidelines(top)
                parts[is_held_out(at, self.held_out)].append(top)
        return parts

    def gold(self, tree: nltk.Tree) -> GoldTree:
        """Its labels have their roles, as in NP-SBJ."""
        gold = clean_tree(from_nltk(tree), PENN, self.files)
        full = gold.with_functions or gold.tree
        pairs = zip(gold.spaces, full.tags, strict=True)
        spaces = tuple(space and not tag.endswith(JOINED) for space, tag in pairs)
        gold = GoldTree(replace(full, tags=gold.tree.tags), spaces, gold.is_scored, self.files)
        return _with_asides(gold) if self.has_later_guidelines else gold

    def finished(self, gold: GoldTree) -> GoldTree:
        nodes = tuple(node._replace(label=category(node.label)) for node in gold.tree.nodes)
        with_roles = None if self.is_silver else gold.tree
        return replace(gold, tree=replace(gold.tree, nodes=nodes), with_functions=with_roles)


MASC_DEV = Source("en_masc/dev.mrg", 10)
MASC = Source("en_masc_full/*.mrg", 60, has_later_guidelines=True)
GUM = Source("en_gum_silver*/*.mrg", 1000, is_silver=True)
CRAFT = Source("en_craft/train.mrg", 40, thirds=2)


def _drop_what_is_not_text(root: nltk.Tree) -> None:
    for node in phrases(root):
        node[:] = [child for child in node if child and not _is_markup(child)]


def _is_markup(node: nltk.Tree) -> bool:
    return PENN.is_markup(kind(node)) or (
        is_leaf(node) and bool(re.match(r"\*[A-Z]+\*|\*-\d", node[0]))
    )


def _with_asides(gold: GoldTree) -> GoldTree:
    """Make what stands in brackets a PRN, if it is a part of the sentence and can be a phrase."""
    tree, leaves = gold.tree, [at for at, is_scored in enumerate(gold.is_scored) if is_scored]
    nodes = list(tree.select(gold.is_scored).nodes)
    count = len(nodes)
    for first, after in paired_marks(tree.tokens):
        start, end = span = span_within(leaves, (first, after))
        if tree.tags[first] != "-LRB-" or not 0 < end - start < len(leaves):
            continue
        labels = {category(node.label) for node in nodes if node.span == span}
        if not (labels & {"PRN", "LST"} or any(crosses(span, node.span) for node in nodes)):
            place = sum((node.start, -node.end) < (start, -end) for node in nodes)
            nodes.insert(place, Node(start, end, "PRN"))
    if len(nodes) == count:
        return gold
    placed: Tree = with_tagged_punctuation(tree.tokens, leaves, nodes, tree.tags)
    return replace(gold, tree=placed)
