"""The tree type, brackets in and out, nltk, treebank dialects and binarising."""

from .arcs import Arcs
from .binarise import binary_spans
from .brackets import read_brackets, to_brackets
from .nltk_trees import from_nltk, to_nltk
from .punctuation import with_punctuation
from .sentence import Sentence, is_word
from .tree import Node, Span, Tree
from .treebank import GoldTree, Treebank, read_treebank

__all__ = [
    "Arcs",
    "GoldTree",
    "Node",
    "Sentence",
    "Span",
    "Tree",
    "Treebank",
    "binary_spans",
    "from_nltk",
    "is_word",
    "read_brackets",
    "read_treebank",
    "to_brackets",
    "to_nltk",
    "with_punctuation",
]
