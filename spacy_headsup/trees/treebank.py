"""Reading a treebank: from trees as written to tokens that a parser can be given."""

import random
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

from ..errors import HeadsupError, HeadsupWarning, InputError
from ..io.reading import PathLike, list_files, read_lines
from .brackets import read_brackets, unescape
from .dialects import Dialect, category, detect_dialect, get_dialect
from .nltk_trees import from_nltk
from .sentence import Sentence, natural_spacing
from .tree import PHRASE_LABEL, WORD_TAG, Tree, as_nodes

MIN_SCORED_WORDS = 2

ROOT_LABELS = frozenset({"ROOT", "TOP", "S1", "VROOT"})
_WRAPPERS = ROOT_LABELS | {PHRASE_LABEL}
_QUOTES = {"``": '"', "''": '"', "`": "'", "<dash/>": "–", "<dash>": "–"}
_NOTES = ("readme", "license", "licence", "source", "copying")
_TRACE = re.compile(r"\*([A-Z]+|pro|con|exp|arb)\*(-\d+)?|\*-\d+")


@dataclass(frozen=True)
class GoldTree:
    """One treebank sentence, with punctuation but without empty elements and markup."""

    tree: Tree
    spaces: tuple[bool, ...]
    # False for the tokens whose gold tag is punctuation.
    is_scored: tuple[bool, ...]
    place: str = ""
    # For each written leaf that is not among the tokens, the label that says why.
    left_out: tuple[str, ...] = ()
    # The tokens that EVALB keeps, where those are not the scored ones.
    is_in_evalb: tuple[bool, ...] = ()
    # The start, end and spelling of the words that are written as one, as "de le" is "du".
    contractions: tuple[tuple[int, int, str], ...] = ()
    # The same tree, with its labels and tags as the file has them, such as NP-SBJ=2 and NN-HD.
    with_functions: Tree | None = field(default=None, compare=False, repr=False)

    @property
    def sentence(self) -> Sentence:
        """Return what a parser may see: the tokens, and never the tags."""
        return Sentence(self.tree.tokens, self.spaces)

    @cached_property
    def scored(self) -> Tree:
        """Return the tree without punctuation."""
        return self.tree.select(self.is_scored)

    def without_punctuation(self) -> "GoldTree":
        tree = self.scored
        return GoldTree(
            tree=tree,
            spaces=natural_spacing(tree.tokens),
            is_scored=(True,) * len(tree),
            place=self.place,
        )


@dataclass(frozen=True)
class Treebank:
    """Every tree of the source, in order. One that held only markup has no tokens."""

    trees: tuple[GoldTree, ...]
    dialect: Dialect

    @property
    def left_out(self) -> dict[str, int]:
        """Count the written leaves that are not text, by the label that marks them."""
        return dict(Counter(label for gold in self.trees for label in gold.left_out).most_common())

    def scorable(
        self, *, max_words: int | None = None, sample: int | None = None, seed: int = 0
    ) -> list[GoldTree]:
        """Return the sentences of two or more words, or a seeded sample of them, in order."""
        longest = max_words or float("inf")
        trees = [gold for gold in self.trees if MIN_SCORED_WORDS <= sum(gold.is_scored) <= longest]
        if sample is None or sample >= len(trees):
            return trees
        return [trees[i] for i in sorted(random.Random(seed).sample(range(len(trees)), sample))]


def read_treebank(
    path: PathLike | Sequence[PathLike],
    dialect: str | None = None,
    encoding: str | None = None,
    *,
    placeholders: bool = False,
) -> Treebank:
    """Read bracketed trees from a file, a `.gz` or a folder, or from a list of those."""
    named = get_dialect(dialect) if dialect else None
    sources = [path] if isinstance(path, str) or not isinstance(path, Sequence) else path
    written = [
        (f"{file}, line {line}", tree)
        for source in sources
        for file in tree_files(source)
        for line, tree in read_brackets(read_lines(file, encoding), file, placeholders)
    ]
    if not any(tree.tokens for _, tree in written):
        problem = "no bracketed trees were found. A tree looks like (S (NP (NNS Dogs)) (VBP bark))."
        raise InputError(", ".join(map(str, sources)), problem)
    found = named or detect_dialect(tree for _, tree in written)
    return Treebank(tuple(clean_tree(tree, found, place) for place, tree in written), found)


def gold_from_nltk(trees: Iterable[Any]) -> list[GoldTree]:
    """Clean nltk trees, or bracketed strings, as a treebank file's trees are cleaned."""
    written: list[Tree] = []
    for tree in trees:
        if isinstance(tree, str):
            written += [parsed for _, parsed in read_brackets(tree.splitlines(), "A tree")]
        elif hasattr(tree, "label"):
            written.append(from_nltk(tree))
        else:
            raise HeadsupError(f"Trees must be nltk.Trees or bracketed strings, not {type(tree)}.")
    dialect = detect_dialect(written)
    return [clean_tree(tree, dialect) for tree in written]


def tree_files(source: PathLike) -> Sequence[PathLike]:
    if not Path(source).is_dir():
        return [source]
    return [file for file in list_files(source) if not file.name.lower().startswith(_NOTES)]


def clean_tree(written: Tree, dialect: Dialect, place: str = "") -> GoldTree:
    """Drop what is not text, and undo the dialect's spelling of tokens and labels."""
    tags = tuple(map(category, written.tags))
    reasons = [
        tag if dialect.is_markup(tag) else "empty elements" * dialect.is_empty(leaf, tag)
        for leaf, tag in zip(written.tokens, tags, strict=True)
    ]
    for start, end, label, *_ in written.nodes:
        if dialect.is_markup(label) and reasons[start] != label:
            reasons[start:end] = [label] * (end - start)
    tree, is_kept = replace(written, tags=tags), [not reason for reason in reasons]
    tree = tree if all(is_kept) else tree.select(is_kept)
    _warn_of_guesses(tree, reasons, dialect, place)
    if "lemma" in dialect.markup:
        tree = _with_tags_from_nodes(tree)

    full = tree.nodes[is_wrapped(tree) :]
    nodes = tuple(as_nodes((node[0], node[1], category(node[2]), 1.0, ()) for node in full))
    forms = [_without_lemma(leaf) if dialect.has_lemmas else leaf for leaf in tree.tokens]
    tokens = tuple(_spelling(form, dialect) for form in forms)
    spaces = natural_spacing(tokens)
    if dialect.has_lemmas:
        spaces = tuple(s and not form.endswith("$") for s, form in zip(spaces, forms, strict=True))
    is_scored = tuple(
        not dialect.is_punctuation(*leaf) for leaf in zip(tokens, tree.tags, strict=True)
    )
    left_out = tuple(filter(None, reasons))
    deleted = dialect.evalb_deletes
    is_in_evalb = tuple(tag not in deleted for tag in tree.tags) if deleted else ()
    full_tags = tree.tags if "lemma" in dialect.markup else tuple(compress(written.tags, is_kept))
    tree = Tree(tokens, nodes, tree.tags)
    functions = tree if (full, full_tags) == (nodes, tree.tags) else Tree(tokens, full, full_tags)
    return GoldTree(
        tree=tree,
        spaces=spaces,
        is_scored=is_scored,
        place=place,
        left_out=left_out,
        is_in_evalb=is_in_evalb,
        with_functions=functions,
    )


def is_wrapped(tree: Tree) -> bool:
    """Tell whether its first node only holds the top one, as in (ROOT (S ...)) and ((S ...))."""
    nodes = tree.nodes
    return (
        len(nodes) > 1 and category(nodes[0].label) in _WRAPPERS and nodes[0].span == nodes[1].span
    )


def _warn_of_guesses(kept: Tree, reasons: Sequence[str], dialect: Dialect, place: str) -> None:
    """Speak up where no known dialect vouches for dropping a leaf, or for keeping it."""
    guessed = set(reasons) - {"", "-NONE-"}
    if guessed and dialect.punctuation_tags is None and not dialect.markup:
        doubt = f"leaves under {min(guessed)} are taken for markup, and left out"
    elif any(map(_TRACE.fullmatch, kept.tokens)):
        doubt = "some leaves look like traces (*T*-1), but no tag says so, and they stay as words"
    else:
        return
    # Without the line, Python shows it once for each file.
    file, advice = (
        place.rpartition(", line")[0] or "The trees",
        "If that is wrong, name the dialect.",
    )
    warnings.warn(f"{file}: {doubt}. {advice}", HeadsupWarning, stacklevel=1)


def _with_tags_from_nodes(tree: Tree) -> Tree:
    """A preterminal that also held a lemma was read as a phrase. Make it its words' tag."""
    tags, nodes = list(tree.tags), []
    for node in reversed(tree.nodes[1:]):
        if tags[node.start] == WORD_TAG:
            tags[node.start : node.end] = [node.label] * (node.end - node.start)
        else:
            nodes.append(node)
    return Tree(tree.tokens, (*tree.nodes[:1], *reversed(nodes)), tuple(tags))


def _without_lemma(leaf: str) -> str:
    # A word and its lemma usually hold as many hyphens, so the middle one parts them.
    parts = unescape(leaf).split("-")
    return "-".join(parts[: max(len(parts) // 2, 1)]) or "-"


def _spelling(form: str, dialect: Dialect) -> str:
    token = _QUOTES.get(form) or unescape(form)
    if dialect.has_lemmas:
        token = token.strip("$") or token
    if dialect.joins_compounds:
        token = token.replace("'_", "'").replace("_-_", "-").replace("_", " ").strip() or token
    return token
