"""The trees that the multilingual models learn from, and those that they are scored on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress, starmap
from pathlib import Path

from projects.data.ud import dependency_trees
from projects.data.world.tokens import on_spacy_tokens, on_tokens, uncut_sentence, without_marks
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.io.reading import read_lines
from spacy_headsup.trees import GoldTree
from spacy_headsup.trees.ud_phrases import labelled_phrases

# About this many sentences of each tuning file are held out, in runs, but at most a fifth.
_HELD_OUT, _RUN = 60, 10
_LONGEST = 80
# One tree in so many is copied without its marks, and mostly without its capitals.
_BARE_EVERY = 16
# And one in so many on the tokens that we may not mend, as when a tagger has run first.
_UNCUT_EVERY = 3
TUNING_FILES = "ud/*.conllu", "ud_more/*-train.conllu.gz"


def phrases(trees: Iterable[GoldTree | None]) -> list[GoldTree]:
    every = filter(None, map(labelled_phrases, filter(None, trees)))
    return [gold for gold in every if gold.sentence.words]


@dataclass(frozen=True)
class TuningFile:
    language: str
    # Whether it is in `ud`, or in `ud_more`.
    is_main: bool
    trees: list[GoldTree]

    def _part(self, *, held_out: bool) -> list[GoldTree]:
        every = max(len(self.trees) // _HELD_OUT, 5)
        is_wanted = ((at // _RUN % every == 2) == held_out for at in range(len(self.trees)))
        return [tree for tree in compress(self.trees, is_wanted) if len(tree.sentence) <= _LONGEST]

    def trees_held_out(self) -> list[GoldTree]:
        return self._part(held_out=True)

    def trees_as_annotated(self) -> list[GoldTree]:
        """Return those that are not held out, on the treebank's words."""
        return self._part(held_out=False)

    def trees_to_learn(self) -> list[GoldTree]:
        """Return those that are not held out, and copies as users' text would have them."""
        every, copies = self.trees_as_annotated(), list[GoldTree | None]()
        for at, tree in enumerate(every):
            moved = on_spacy_tokens(tree, self.language) or tree
            if moved.tree.tokens != tree.tree.tokens:
                copies.append(moved)
            if at % _UNCUT_EVERY == 1:
                uncut = on_tokens(tree, uncut_sentence(tree, self.language), self.language)
                if uncut and uncut.tree.tokens not in (moved.tree.tokens, tree.tree.tokens):
                    copies.append(uncut)
            if at % _BARE_EVERY == 0:
                copies.append(without_marks(moved, capitals=at // _BARE_EVERY % 4 == 0))
        return [*every, *(copy for copy in copies if copy and len(copy.sentence) <= _LONGEST)]


def treebank_of(tree: GoldTree) -> str:
    """Return a name such as ja_gsd, for a tuning tree or its copy. `ud` and `ud_more` agree."""
    return tree.place.partition(":")[0]


def _named(tree: GoldTree, treebank: str) -> GoldTree:
    return replace(tree, place=f"{treebank}: {tree.place}")


def _more_trees(file: Path, language: str) -> list[GoldTree]:
    """A sent_id starts with its treebank's name, as in Japanese-GSD-1."""
    ids = (line for line in read_lines(file) if line.startswith("# sent_id"))
    names = (f"{language}_{line.split('-')[1].lower()}" for line in ids)
    return list(starmap(_named, zip(read_conllu(file), names, strict=True)))


def more_trees(data: Path, part: str, language: str = "*") -> dict[str, list[GoldTree]]:
    files = sorted((data / "ud_more").glob(f"{language}-{part}.conllu.gz"))
    return {(code := file.name.partition("-")[0]): _more_trees(file, code) for file in files}


def tuning_files(data: Path, language: str = "*") -> list[TuningFile]:
    files = []
    for code, trees in dependency_trees(data / "ud", "dev", language).items():
        treebank = Path(trees[0].place).name.partition("-")[0]
        files.append(TuningFile(code, True, [_named(tree, treebank) for tree in trees]))
    more = more_trees(data, "train", language)
    return files + [TuningFile(code, False, trees) for code, trees in more.items()]
