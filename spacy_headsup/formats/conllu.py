"""Dependency treebanks in CoNLL-U, and the phrases that their trees imply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path

import conllu

from ..corpus.tokenised import conllu_blocks, conllu_sentence, is_conllu_row
from ..errors import InputError
from ..io.outputs import FileKind
from ..io.reading import PathLike, read_lines, suffix_of
from ..trees import GoldTree, Node, Sentence, Tree, Treebank, is_word, read_treebank
from ..trees.dialects import Dialect
from ..trees.tree import WORD_TAG, in_preorder
from ..trees.treebank import tree_files

DEPENDENCIES = "conllu"
CONLLU = FileKind("dependency trees", ".conllu")

# Universal Dependencies names its files by language, as in tr_boun-ud-test.conllu.
_UD_NAME = re.compile(r"([a-z]{2,3})_\w+-ud-")
_RANGE = re.compile(r"(\d+)-(\d+)")
_FORM, _UPOS, _HEAD, _RELATION = 1, 3, 6, 7


@dataclass(frozen=True)
class DependencyTree:
    sentence: Sentence
    tags: tuple[str, ...]
    # The index of each token's head. A root has None.
    heads: tuple[int | None, ...]
    relations: tuple[str, ...]
    place: str
    # The start, end and spelling of the words that are written as one, as "de le" is "du".
    contractions: tuple[tuple[int, int, str], ...] = ()

    def bottom_up(self) -> list[int]:
        """Return the tokens, each before its head. Those in a cycle are missing."""
        dependents: dict[int | None, list[int]] = {}
        for token, head in enumerate(self.heads):
            dependents.setdefault(head, []).append(token)
        order = dependents.get(None, [])
        for token in order:
            order += dependents.get(token, ())
        return order[::-1]

    def phrases(self) -> GoldTree:
        """Return the subtrees that have no gap once punctuation is gone, named by head tag."""
        tokens = self.sentence.tokens
        is_scored = tuple(
            relation.lower().partition(":")[0] != "punct"
            and (is_word(token) if tag == "_" else tag != "PUNCT")
            for token, tag, relation in zip(tokens, self.tags, self.relations, strict=True)
        )
        rank, size = list(accumulate(is_scored)), len(tokens)
        # For each subtree: its first word, its last, and how many it has.
        extents = [(at, at, 1) if is_scored[at] else (size, 0, 0) for at in range(size)]
        nodes = {(0, size): Node(0, size)}
        for token in self.bottom_up():
            first, last, count = extents[token]
            if count > 1 and rank[last] - rank[first] + 1 == count:
                nodes.setdefault((first, last + 1), Node(first, last + 1, self.tags[token]))
            if (head := self.heads[token]) is not None:
                start, end, others = extents[head]
                extents[head] = min(first, start), max(last, end), count + others
        tree = Tree(tokens, in_preorder(nodes.values()), self.tags)
        return GoldTree(tree, self.sentence.spaces, is_scored, self.place, heads=self.heads)


def conllu_text(
    number: int, sentence: Sentence, tags: Sequence[str], heads: Sequence[int | None]
) -> str:
    """Return an unlabelled tree: every relation is `dep`, but for the root and punctuation."""
    rows = []
    for at, (token, tag, head) in enumerate(zip(sentence.tokens, tags, heads, strict=True)):
        is_tight = not sentence.spaces[at] and at + 1 < len(sentence)
        rows.append(
            {
                "id": at + 1,
                "form": " ".join(token.split()),
                **dict.fromkeys(("lemma", "upos")),
                "xpos": None if tag == WORD_TAG else tag,
                "feats": None,
                "head": 0 if head is None else head + 1,
                "deprel": "root" if head is None else "dep" if is_word(token) else "punct",
                "deps": None,
                "misc": "SpaceAfter=No" if is_tight else None,
            }
        )
    notes = conllu.Metadata(sent_id=f"headsup-{number}", text=" ".join(sentence.text.split()))
    return conllu.TokenList(list(map(conllu.Token, rows)), notes).serialize()


def read_gold(path: PathLike, dialect: str | None = None, encoding: str | None = None) -> Treebank:
    """Read a file or a folder of bracketed trees, or one of CoNLL-U as its phrases."""
    files = list(map(Path, tree_files(path)))
    if dialect or not (found := [file for file in files if _is_conllu(file, encoding)]):
        return read_treebank(path, dialect, encoding)
    trees = tuple(tree.phrases() for file in found for tree in read_dependencies(file, encoding))
    names = {match[1] if (match := _UD_NAME.match(file.name)) else "xx" for file in found}
    return Treebank(trees, Dialect(DEPENDENCIES, names.pop() if len(names) == 1 else "xx", None))


def _is_conllu(file: Path, encoding: str | None) -> bool:
    if suffix_of(file) == ".conllu":
        return True
    # A pipe can be read only once.
    return file.is_file() and any(map(is_conllu_row, islice(read_lines(file, encoding), 100)))


def read_dependencies(file: PathLike, encoding: str | None = None) -> Iterator[DependencyTree]:
    for block in conllu_blocks(str(Path(file)), read_lines(file, encoding)):
        if (tree := _tree(str(Path(file)), block)).heads:
            yield tree


def _tree(file: str, block: Sequence[tuple[int, str]]) -> DependencyTree:
    sentence = conllu_sentence(file, block).sentence
    assert sentence is not None
    split = [(number, [cell.strip() for cell in line.split("\t")]) for number, line in block]
    rows = [(number, cells) for number, cells in split if cells[0].isdecimal()]
    words = [cells for _, cells in rows if cells[_FORM]]
    places = {"0": None} | {cells[0]: at for at, cells in enumerate(words)}
    # What hangs on white space hangs on its head.
    places |= {cells[0]: places.get(cells[_HEAD]) for _, cells in rows if not cells[_FORM]}
    for number, cells in rows:
        if cells[_HEAD] not in places:
            problem = f"the HEAD column has {cells[_HEAD][:20]!r}, and not a word's ID or 0."
            raise InputError(file, f"{problem} Give a file with dependency trees.", number)
    tree = DependencyTree(
        sentence=sentence,
        tags=tuple(cells[_UPOS].upper() for cells in words),
        heads=tuple(places[cells[_HEAD]] for cells in words),
        relations=tuple(cells[_RELATION] for cells in words),
        place=f"{file}, line {block[0][0]}",
        contractions=tuple(
            (start, start + int(ids[2]) - int(ids[1]) + 1, cells[_FORM])
            for _, cells in split
            if (ids := _RANGE.fullmatch(cells[0])) and (start := places.get(ids[1])) is not None
        ),
    )
    if len(tree.bottom_up()) < len(words):
        raise InputError(file, "this sentence's heads form a cycle. Mend them.", block[0][0])
    return tree
