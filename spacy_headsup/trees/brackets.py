"""Bracketed trees, in and out. Nothing here recurses, so depth is no problem."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..errors import InputError
from ..io.reading import PathLike
from .tree import PHRASE_LABEL, WORD_TAG, Node, Tree, with_function_tags

MAX_DEPTH = 50_000

_BRACKET_NAMES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
_ESCAPES = {**_BRACKET_NAMES, **{f"\\{character}": character for character in "/*()"}}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
# `$(` is a German tag. Only ASCII white space separates: some leaves hold a hair space.
_ITEMS = r"(?<=\()\$\((?= [^\s(])|[()]|(?:\\\(|%s[^ \t\r\f\v()])+"
# In the first, `\)` is a backslash that ends a leaf. In the second, it is an escaped bracket.
_ITEM, _ESCAPING_ITEM = re.compile(_ITEMS % ""), re.compile(_ITEMS % r"\\\)(?=\S)|")
_TREE_START = re.compile(r"\(\s*([^\s()]*\s*(\(|$)|[^\s()]+\s+[^\s)]|[A-Z]*\)$)")
_NUMBERED_LEAF = re.compile(r"(\d{1,9})=.")
_WORDLIKE = re.compile(r"[^\W\d_]+(['’][^\W\d_]+)?")
_CATEGORY = re.compile(r"s|x|nt|top|root|sent|sentence|smain|sn|[navp]p|adjp|advp", re.IGNORECASE)
_COMMON = re.compile(r"[Tt]he|[Ww]e|[Ss]?[Hh]e|[Tt]hey|[Ii]t|[Oo]ur|[Mm]y|[Hh]is|[Hh]er|is|was|and")
# What parsers print in place of a tree. CoreNLP explains itself on a line before its placeholder.
_PLACEHOLDER = re.compile(
    r"[^()]{0,40}(skip|fail|unpars|error|no.?parse|null|none)[^()]{0,40}", re.I
)
_EXPLANATION = "Sentence skipped:"
_ESCAPE_ADVICE = "A bracket that is a word must be written -LRB- or -RRB-."
_COMMENT_STARTS = ("#", "<", "*", ";", "%", "//")
_BLOCK_COMMENTS = {"/*": "*/", "/~*": "*~/"}


def escape(text: str) -> str:
    """Make text safe as one leaf or label."""
    return re.sub(r"\s", "_", text).replace("(", "-LRB-").replace(")", "-RRB-")


def unescape(leaf: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0]], leaf)


def unescape_tokens(tokens: Iterable[str]) -> list[str]:
    """Undo a treebank's names for brackets, which tokenised text often has too."""
    return [_BRACKET_NAMES.get(token.upper(), token) for token in tokens]


def to_brackets(tree: Tree, *, functions: bool = False) -> str:
    """With `functions`, a label has its node's roles too, as in NP-SBJ."""
    parts = []
    for event in (with_function_tags(tree) if functions else tree).walk():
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
    # The labels of the brackets that held nothing.
    empty: list[str] = field(default_factory=list)
    has_spaced_label: bool = False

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
            self.empty.append(node.label)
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


def _checked(builder: TreeBuilder, source: PathLike, line: int) -> Tree:
    """Refuse a tree in a notation that would lose or invent words, if it were read as ours."""
    labels = [label for label in (*(node.label for node in builder.nodes), *builder.tags) if label]
    if _are_words(labels, builder):
        problem = f"the brackets have no labels, so the word {labels[0]!r} would be taken for one."
        raise InputError(source, f"{problem} Put a label, such as X, after each '('.", line)
    numbers = sorted(int(m[1]) for m in map(_NUMBERED_LEAF.match, builder.tokens) if m)
    if numbers and numbers == list(range(len(builder.tokens))):
        problem = "the words are numbered, as in discbracket files of discontinuous trees."
        raise InputError(source, f"{problem} Convert them to plain brackets.", line)
    if builder.tokens and (
        lost := [label for label in builder.empty if label not in ("", "COMMENT")]
    ):
        problem = f"'({lost[0]})' is a label with no word, or a word with no label."
        raise InputError(source, f"{problem} Write it as (TAG word), or remove it.", line)
    return builder.finish()


def _are_words(labels: Sequence[str], builder: TreeBuilder) -> bool:
    """Tell the first words of unlabelled brackets from a treebank's labels in lower case."""
    wordlike = [label for label in labels if _WORDLIKE.fullmatch(label) and not label.isupper()]
    if not wordlike or 2 * len(wordlike) < len(labels):
        return False
    root, *inner = builder.nodes or [Node(0, 1, "")]
    if builder.has_spaced_label or any(not n.label and n.end - n.start > 1 for n in inner):
        return True
    if any(map(_CATEGORY.fullmatch, labels)):
        return False
    has_bare_root = not root.label and root.end > 1 and not (inner and inner[0].span == root.span)
    is_chain = len(builder.tokens) == 1 and len(labels) > 1
    return has_bare_root or is_chain or "" in builder.tags or any(map(_COMMON.fullmatch, labels))


def _items(line: str, builder: TreeBuilder, has_escapes: bool) -> Iterator[re.Match[str]]:
    is_surplus = line.count(")") > len(builder.unclosed) + line.count("(") - line.count("\\(")
    # A line that closes exactly what it opens has no escaped bracket to spare.
    is_whole = not builder.unclosed and line.count(")") == line.count("(") - line.count("\\(")
    return (_ESCAPING_ITEM if is_surplus or (has_escapes and not is_whole) else _ITEM).finditer(
        line
    )


def read_brackets(
    lines: Iterable[str], source: PathLike = "text", placeholders: bool = False
) -> Iterator[tuple[int, Tree]]:
    """Yield each tree as it is written, escapes and all, with the line that it starts on.

    Anything above the first tree is taken for a header. Comments and SGML may lie between trees.
    With `placeholders`, a parser's line for a sentence that it skipped is a tree with no leaf.
    """
    builder = TreeBuilder()
    start_line, comment_end, has_escapes, before = 0, "", False, ("", "")
    for number, raw_line in enumerate(lines, 1):
        line = raw_line.strip()
        if not builder.unclosed:
            for opener, closer in _BLOCK_COMMENTS.items():
                if not comment_end and line.startswith(opener):
                    comment_end = closer
            if comment_end:
                comment_end = "" if comment_end in line else comment_end
                continue
            if (
                placeholders
                and not line.startswith(_COMMENT_STARTS)
                and _PLACEHOLDER.fullmatch(line)
            ):
                yield from [] if line.startswith(_EXPLANATION) else [(number, builder.finish())]
                continue
            if line.startswith(_COMMENT_STARTS) or not (start_line or _TREE_START.match(line)):
                continue
        has_escapes = "\\(" in line or (has_escapes and bool(builder.unclosed))
        for match in _items(line, builder, has_escapes):
            symbol = match[0]
            if symbol == "(":
                start_line = start_line if builder.unclosed else number
                builder.open()
                if len(builder.unclosed) > MAX_DEPTH:
                    problem = f"the tree is more than {MAX_DEPTH:,} levels deep."
                    raise InputError(source, f"{problem} Is a ')' missing?", start_line)
            elif symbol.isspace():
                continue
            elif not builder.unclosed:
                what = (
                    "a surplus ')'" if symbol == ")" else f"text outside any tree ({symbol[:30]!r})"
                )
                raise InputError(
                    source, f"{what}. Check this tree's brackets. {_ESCAPE_ADVICE}", number
                )
            elif symbol == ")":
                if before[1] == "(" and before[0] not in "()" and len(builder.unclosed) > 2:
                    raise InputError(source, f"a leaf is a bare bracket. {_ESCAPE_ADVICE}", number)
                builder.close()
                if not builder.unclosed:
                    yield start_line, _checked(builder, source, start_line)
                    builder = TreeBuilder()
            elif before[1] == "(":
                builder.has_spaced_label |= line[match.start() - 1] == " "
                builder.nodes[-1] = builder.nodes[-1]._replace(label=symbol)
            else:
                builder.add_word(symbol)
            before = before[1], symbol
    if builder.unclosed:
        raise InputError(source, "the tree that starts here is never closed. Add ')'.", start_line)
