"""Input that comes with its tokens: a sentence a line, CoNLL-U, and a treebank's words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ..errors import InputError
from ..trees import Sentence, Tree, read_brackets
from ..trees.dialects import detect_dialect
from ..trees.treebank import clean_tree
from .records import MAX_RECORD_CHARS, TOO_LONG, Item, Lookahead, Record, Reject

_CONLLU_COLUMNS = 10
_CONLLU_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_CONLLU_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=\s*(.*)")


def read_tokens(file: str, lines: Iterable[str]) -> Iterator[Item]:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_RECORD_CHARS:
            yield Reject(file, number, TOO_LONG)
        elif tokens := line.split():
            yield Record.of_sentence(file, number, Sentence.from_tokens(tokens))


def _bounded_trees(file: str, lines: Iterable[str]) -> Iterator[tuple[int, Tree]]:
    """Read brackets, and stop before an unclosed tree has swallowed a whole treebank."""
    size, start = 0, 1

    def counted() -> Iterator[str]:
        nonlocal size, start
        for number, line in enumerate(lines, 1):
            if size > MAX_RECORD_CHARS:
                raise InputError(file, f"{TOO_LONG} Is a ')' missing?", start)
            start = start if size else number
            size += len(line)
            yield line

    for numbered in read_brackets(counted(), file):
        size = 0
        yield numbered


def read_treebank_words(file: str, lines: Iterable[str]) -> Iterator[Record]:
    """Stream the trees that have tokens, as `read_treebank` cleans them."""
    written = Lookahead(_bounded_trees(file, lines), lambda pair: len(pair[1]))
    dialect = detect_dialect(tree for _, tree in written.head(500))
    if not any(written.head(1)):
        raise InputError(file, "no bracketed trees were found. For text, give --input-format text.")
    for number, tree in written:
        gold = clean_tree(tree, dialect, f"{file}, line {number}")
        if gold.tree.tokens:
            yield replace(Record.of_sentence(file, number, gold.sentence), written=gold)


def is_conllu_row(line: str) -> bool:
    columns = line.strip().split("\t")
    return len(columns) == _CONLLU_COLUMNS and _CONLLU_ID.fullmatch(columns[0]) is not None


def read_conllu(file: str, lines: Iterable[str]) -> Iterator[Item]:
    """Yield each sentence's syntactic words, so that leaf N is the word with the ID N."""
    for has_text, group in groupby(enumerate(lines, 1), key=lambda pair: bool(pair[1].strip())):
        block, size = [], 0
        for number, line in group if has_text else ():
            block.append((number, line.strip()))
            size += len(line)
            if size > MAX_RECORD_CHARS:
                problem = f"{TOO_LONG} A blank line ends a sentence."
                raise InputError(file, problem, block[0][0])
        try:
            if any(line[0] != "#" for _, line in block):
                yield _conllu_sentence(file, block)
        except InputError as error:
            yield Reject.of(error)


def _conllu_sentence(file: str, block: Sequence[tuple[int, str]]) -> Record:
    comments: dict[str, str] = {}
    tokens: list[str] = []
    spaces: list[bool] = []
    # By the ID of its last word: a multiword token's first word, its spelling, and its space.
    multiword: dict[int, tuple[int, str, bool]] = {}
    for number, line in block:
        if line[0] == "#":
            comments.update(_CONLLU_COMMENT.findall(line))
            continue
        identifier, *columns = line.split("\t")
        if not is_conllu_row(line) or not columns[0].strip():
            problem = f"a CoNLL-U word needs an ID, a form and {_CONLLU_COLUMNS} columns in all"
            raise InputError(file, f"{problem}, with tabs between them.", number)
        first, kind, last = _CONLLU_ID.findall(identifier)[0]
        has_space = "SpaceAfter=No" not in columns[-1]
        if kind == "-":
            multiword[int(last)] = len(tokens), columns[0], has_space
        elif not kind:
            if int(first) != len(tokens) + 1:
                problem = f"word {first} follows word {len(tokens)}. Is a blank line missing?"
                raise InputError(file, problem, number)
            tokens.append(columns[0])
            spaces.append(has_space)
    for end, (start, spelling, has_space) in multiword.items():
        if start < end <= len(tokens):
            is_contracted = "".join(tokens[start:end]) != spelling
            spaces[start:end] = [is_contracted] * (end - start - 1) + [has_space]
    if all(spaces) and "text" not in comments:
        sentence = Sentence.from_tokens(tokens)
    else:
        sentence = Sentence(tuple(tokens), (*spaces[:-1], False)[: len(tokens)])
    fields = {"id": comments["sent_id"], "text": sentence.text} if "sent_id" in comments else None
    return Record.of_sentence(file, block[0][0], sentence, fields)
