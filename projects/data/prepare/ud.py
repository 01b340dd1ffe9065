"""Samples of Universal Dependencies in many languages, and its English training sentences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import conllu

from projects.data.prepare.overlap import Reported, evenly_spaced, letters_of
from projects.data.repositories import Clone, checked_out

_TEST_FILE = "*-ud-test.conllu"
_COMMENTS = "newdoc id", "sent_id", "text"


def english(source: dict, host: str, data: Path) -> dict[str, str]:
    contents = {}
    for name, treebank in source["outputs"].items():
        with checked_out(host, treebank, _paths(treebank)) as clone:
            contents[name] = "".join(tree.serialize() for tree in _training(clone, treebank))
    return contents


def samples(source: dict, host: str, data: Path) -> dict[str, str]:
    """Return each language's training file and test file. No sentence is in both."""
    reported, contents = Reported.of(data, source["without"]), {}
    for language, treebanks in groupby(source["treebanks"], lambda treebank: treebank["language"]):
        read = [(treebank, *_parts(host, treebank)) for treebank in treebanks]
        tested = {_letters(tree) for *_, test in read for tree in test}
        parts: dict[str, list[conllu.TokenList]] = {"train": [], "test": []}
        for treebank, train, test in read:
            taken = tested | set(map(_letters, parts["train"]))
            fresh = (tree for tree in train if _letters(tree) not in taken)
            usable = [tree for tree in fresh if not reported.has(tree.metadata["text"])]
            parts["train"] += evenly_spaced(_distinct(usable), treebank["train"])
            parts["test"] += evenly_spaced(_distinct(test), treebank["test"])
        for part, trees in parts.items():
            if trees:
                contents[f"{language}-{part}.conllu.gz"] = "".join(t.serialize() for t in trees)
    return contents


def _paths(treebank: dict) -> list[str]:
    return [*treebank["files"], *treebank.get("without_ids_of", [])]


def _training(clone: Clone, treebank: dict) -> list[conllu.TokenList]:
    """Where `files` are a treebank's documents, those of its dev and test files are among them."""
    others = _read(clone.files(*treebank.get("without_ids_of", [])))
    ids = {tree.metadata["sent_id"] for tree in others}
    trees = _read(clone.files(*treebank["files"]))
    return [tree for tree in trees if tree.metadata["sent_id"] not in ids]


def _parts(host: str, treebank: dict) -> tuple[list[conllu.TokenList], list[conllu.TokenList]]:
    with checked_out(host, treebank, [*_paths(treebank), _TEST_FILE]) as clone:
        train, test = _training(clone, treebank), list(_read(clone.files(_TEST_FILE)))
    if treebank.get("trains_on_half_of_test"):
        train, test = train + test[: len(test) // 2], test[len(test) // 2 :]
    name = treebank["repository"].rpartition("UD_")[2]
    for tree in train + test:
        sent_id = f"{name}-{tree.metadata['sent_id']}"
        tree.metadata = conllu.Metadata(sent_id=sent_id, text=_text(tree))
        for token in tree:
            token.update(lemma=None, xpos=None, feats=None)
    return train, test


def _read(files: Iterable[Path]) -> Iterator[conllu.TokenList]:
    """Yield the well-formed trees, without the enhanced graph or any notes but on spaces."""
    for file in files:
        for at, written in enumerate(conllu.parse(file.read_text("utf-8-sig"))):
            comments = {key: written.metadata[key] for key in _COMMENTS if key in written.metadata}
            comments.setdefault("sent_id", f"{file.stem}-{at + 1}")
            tree = written.filter(id=lambda number: isinstance(number, int) or number[1] == "-")
            tree.metadata = conllu.Metadata(comments)
            for token in tree:
                is_joined = (token["misc"] or {}).get("SpaceAfter") == "No"
                token.update(deps=None, misc={"SpaceAfter": "No"} if is_joined else None)
            if _is_a_tree(tree):
                yield tree


def _is_a_tree(tree: conllu.TokenList) -> bool:
    heads = {token["id"]: token["head"] for token in tree if isinstance(token["id"], int)}
    reached = [word for word, head in heads.items() if head == 0][:1]
    for above in reached:
        reached += [word for word, head in heads.items() if head == above]
    return 0 < len(reached) == len(heads)


def _text(tree: conllu.TokenList) -> str:
    """A contraction's line comes before those of its words, and stands for them."""
    text, covered = "", 0
    for token in tree:
        first, *_, last = token["id"] if isinstance(token["id"], tuple) else 2 * [token["id"]]
        if first > covered:
            text, covered = text + token["form"] + ("" if token["misc"] else " "), last
    return text.strip()


def _letters(tree: conllu.TokenList) -> str:
    return letters_of(tree.metadata["text"])


def _distinct(trees: Sequence[conllu.TokenList]) -> list[conllu.TokenList]:
    firsts: dict[str, conllu.TokenList] = {}
    for tree in trees:
        firsts.setdefault(_letters(tree), tree)
    return list(firsts.values())
