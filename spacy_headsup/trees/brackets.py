"""Bracketed trees, in and out. Nothing here recurses, so depth is no problem."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..errors import InputError
from ..io.files import PathLike
from .tree import PHRASE_LABEL, WORD_TAG, Node, Tree

MAX_DEPTH = 50_000

_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"\\/": "/", "\\*": "*"},
}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
# `$(` is a German tag. Only ASCII white space separates: some leaves hold a hair space.
_ITEM = re.compile(r"(?<=\()\$\((?= [^\s(])|[()]|[^ \t\r\f\v()]+")
_TREE_START = re.compile(r"\(\s*([^\s()]*\s*(\(|$)|[^\s()]+\s+[^\s)])")
_COMMENT_STARTS = ("#", "<", "*", ";", "%", "//")
_BLOCK_COMMENTS = {"/*": "*/", "/~*": "*~/"}


def escape(text: str) -> str:
    """Make text safe as one leaf or label."""
    return re.sub(r"\s", "_", text).replace("(", "-LRB-").replace(")", "-RRB-")


def unescape(leaf: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0]], leaf)


def to_brackets(tree: Tree) -> str:
    parts = []
    for event in tree.walk():
        if isinstance(event, Node):
            parts.append(f" ({escape(event.label)}")
        elif event is None:
            parts.append(")")
        else:
            parts.append(" " + leaf_brackets(tree.tags[event], tree.tokens[event]))
    return "".join(parts)[1:]


def leaf_brackets(tag: str, token: str) -> str:
    # nltk would read a backslash and the closing bracket as one escaped character.
    gap = " " if token.endswith("\\") else ""
    return f"({escape(tag)} {escape(token)}{gap})"


@dataclass
class TreeBuilder:
    """Collects a tree from opening brackets, words and closing brackets."""

    tokens: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    unclosed: list[int] = field(default_factory=list)

    def open(self, label: str = "") -> None:
        self.unclosed.append(len(self.nodes))
        self.nodes.append(Node(len(self.tokens), -1, label))

    def add_word(self, token: str) -> None:
        self.tokens.append(token)
        self.tags.append("")

    def close(self) -> None:
        index = self.unclosed.pop()
        node = self.nodes[index]._replace(end=len(self.tokens))
        self.nodes[index] = node
        holds_only_a_word = node.end - node.start == 1 and not self.tags[-1]
        if node.start == node.end:
            del self.nodes[index:]
        elif holds_only_a_word and index == len(self.nodes) - 1:
            self.tags[-1] = self.nodes.pop().label or WORD_TAG

    def finish(self) -> Tree:
        nodes = self.nodes or ([Node(0, 1, "")] if self.tokens else [])
        return Tree(
            tuple(self.tokens),
            tuple(node if node.label else node._replace(label=PHRASE_LABEL) for node in nodes),
            tuple(tag or WORD_TAG for tag in self.tags),
        )


def read_brackets(lines: Iterable[str], source: PathLike = "text") -> Iterator[tuple[int, Tree]]:
    """Yield each tree as it is written, escapes and all, with the line that it starts on.

    Anything above the first tree is taken for a header. Comments and SGML may lie between trees.
    """
    builder = TreeBuilder()
    start_line, comment_end, expects_label = 0, "", False
    for number, raw_line in enumerate(lines, 1):
        line = raw_line.strip()
        if not builder.unclosed:
            for opener, closer in _BLOCK_COMMENTS.items():
                if not comment_end and line.startswith(opener):
                    comment_end = closer
            if comment_end:
                comment_end = "" if comment_end in line else comment_end
                continue
            if line.startswith(_COMMENT_STARTS) or not (start_line or _TREE_START.match(line)):
                continue
        for match in _ITEM.finditer(line):
            item = match[0]
            if item == "(":
                start_line = start_line if builder.unclosed else number
                builder.open()
                if len(builder.unclosed) > MAX_DEPTH:
                    problem = f"the tree is more than {MAX_DEPTH:,} levels deep."
                    raise InputError(source, f"{problem} Is a ')' missing?", start_line)
            elif item.isspace():
                continue
            elif not builder.unclosed:
                what = "a surplus ')'" if item == ")" else f"text outside any tree ({item[:30]!r})"
                raise InputError(source, f"{what}. Check this tree's brackets.", number)
            elif item == ")":
                builder.close()
                if not builder.unclosed:
                    yield start_line, builder.finish()
                    builder = TreeBuilder()
            elif expects_label:
                builder.nodes[-1] = builder.nodes[-1]._replace(label=item)
            else:
                builder.add_word(item)
            expects_label = item == "("
    if builder.unclosed:
        raise InputError(source, "the tree that starts here is never closed. Add ')'.", start_line)
