"""MASC's later parts as one clean tree a line, and the table of its first part's files."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import nltk

from projects.data.prepare.overlap import Reported
from projects.data.repositories import checked_out
from spacy_headsup.errors import HeadsupWarning
from spacy_headsup.io.reading import read_lines

# The source tags the text's brackets as CODE, like its comments. It writes a slash as $$.
_BRACKETS = {
    **{"-LRB-": "-LRB-", "<bracket>": "-LSB-", "<curly>": "-LCB-"},
    **{"-RRB-": "-RRB-", "<$$bracket>": "-RSB-", "<$$curly>": "-RCB-"},
}
# A shorter sentence, such as "Thank you", may be in the test file too.
_FEWEST_WORDS = 5


def later_parts(source: dict, host: str, data: Path) -> dict[str, str]:
    """Return a file for each genre, and documents.tsv, which says where each document lies."""
    reported = Reported.of(data, source["without"])
    contents = {"documents.tsv": "file\tdocument\tfirst_line\ttrees\n"}
    with checked_out(host, source, [source["files"].format("*")]) as clone:
        for genre, documents in source["documents"].items():
            name, lines = f"{genre}.mrg", []
            for document in documents.split():
                [file] = clone.files(source["files"].format(document))
                kept = [_on_one_line(tree) for tree in _trees(file) if _is_usable(tree, reported)]
                contents["documents.tsv"] += f"{name}\t{document}\t{len(lines) + 1}\t{len(kept)}\n"
                lines += kept
            contents[name] = "".join(lines)
    return contents


def first_part_table(source: dict, host: str, data: Path) -> dict[str, str]:
    """In the order of their names, the files go to test.mrg and dev.mrg in turn."""
    rows = ["file\tsplit\tmode\ttrees\n"]
    with checked_out(host, source, [source["files"]]) as clone:
        files = [file for file in clone.files(source["files"]) if not file.match("wsj_*")]
        for at, file in enumerate(sorted(files, key=lambda file: file.name)):
            name, split = file.name.removesuffix(".txt"), "dev" if at % 2 else "test"
            rows.append(f"{name}\t{split}\t{file.parent.name}\t{len(_written_trees(file))}\n")
    return {"split.tsv": "".join(rows)}


def _written_trees(file: Path) -> list[str]:
    """A tree's later lines are indented, so a faulty tree or a tool's log harms no other tree."""
    return re.findall(r"^\(.*(?:\n[^\S\n].*)*", "\n".join(read_lines(file)), re.MULTILINE)


def _trees(file: Path) -> Iterator[nltk.Tree]:
    for written in _written_trees(file):
        try:
            tree = nltk.Tree.fromstring(written, leaf_pattern=r"[^\s()]+")  # No escapes.
        except ValueError:
            message = f"{file.name} has a malformed tree, which is left out."
            warnings.warn(message, HeadsupWarning, stacklevel=2)
        else:
            yield _cleaned(nltk.Tree("ROOT", [tree] if tree.label() else list(tree)))


def _cleaned(node: nltk.Tree) -> nltk.Tree:
    """Return it without its comments. A node that had nothing else is left empty."""
    if node.label() == "CODE":
        bracket = _BRACKETS.get("".join(node.leaves()))
        return nltk.Tree(f"{bracket[:2]}RB-", [bracket]) if bracket else nltk.Tree("CODE", [])
    children = (_mended(child) if isinstance(child, str) else _cleaned(child) for child in node)
    return nltk.Tree(node.label(), filter(None, children))


def _mended(word: str) -> str:
    with suppress(UnicodeError):  # Some letters were encoded twice.
        word = word.encode("cp1252").decode()
    return word.replace("RSQUO", "'").replace("$$", "/")


def _is_usable(tree: nltk.Tree, reported: Reported) -> bool:
    tokens = [token for token, tag in tree.pos() if tag != "-NONE-"]
    words = [token for token in tokens if token not in _BRACKETS.values()]
    is_long = sum(any(map(str.isalnum, word)) for word in words) >= _FEWEST_WORDS
    return bool(tokens) and not (is_long and reported.has(" ".join(words)))


def _on_one_line(tree: nltk.Tree) -> str:
    return " ".join(str(tree).split()) + "\n"
