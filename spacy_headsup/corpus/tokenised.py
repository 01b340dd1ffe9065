"""Input that comes with its tokens: a sentence a line, CoNLL-U, and a treebank's words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, groupby

from conllu.parser import parse_comment_line, parse_dict_value

from ..errors import InputError
from ..trees import Sentence, Tree, read_brackets
from ..trees.brackets import unescape_tokens
from ..trees.dialects import detect_dialect
from ..trees.treebank import clean_tree
from .records import MAX_RECORD_CHARS, TOO_LONG, Item, Lookahead, Record, Reject

# White space parts tokens, but a no-break space inside one is a part of it.
_TOKEN = re.compile(r"\S+(?:[\xa0\u2007\u202f]+\S+)*")
_CONLLU_ROW = re.compile(r"\d{1,9}([-.]\d{1,9})? *\t[^\t]++(\t[^\t]*){8}")


def read_tokens(file: str, lines: Iterable[str]) -> Iterator[Item]:
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_RECORD_CHARS:
            yield Reject(file, number, TOO_LONG)
        elif tokens := _TOKEN.findall(line):
            tokens = tokens if len(tokens) > 1 else line.split()  # All its spaces are no-break.
            yield Record.of_sentence(file, number, Sentence.from_tokens(unescape_tokens(tokens)))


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
            record = Record.of_sentence(file, number, gold.sentence)
            yield replace(record, written=gold, uncleaned=tree)


def is_conllu_row(line: str) -> bool:
    return _CONLLU_ROW.fullmatch(line.strip()) is not None


def read_conllu(file: str, lines: Iterable[str]) -> Iterator[Item]:
    """Yield each sentence's syntactic words. White space, which spaCy gives a row, is no word."""
    for block in conllu_blocks(file, lines):
        try:
            if (record := conllu_sentence(file, block)).text:
                yield record
        except InputError as error:
            yield Reject.of(error)


def conllu_blocks(file: str, lines: Iterable[str]) -> Iterator[list[tuple[int, str]]]:
    """Yield the numbered lines of each sentence."""
    for has_text, group in groupby(enumerate(lines, 1), key=lambda pair: bool(pair[1].strip())):
        block, size = [], 0
        for number, line in group if has_text else ():
            block.append((number, line.strip()))
            size += len(line)
            if size > MAX_RECORD_CHARS:
                problem = f"{TOO_LONG} A blank line ends a sentence."
                raise InputError(file, problem, block[0][0])
        if any(line[0] != "#" for _, line in block):
            yield block


def conllu_sentence(file: str, block: Sequence[tuple[int, str]]) -> Record:
    """Only ID, FORM and MISC are parsed, so that an odd tag or head costs no sentence."""
    tokens, spaces, multiword = list[str](), list[bool](), []
    for number, line in (pair for pair in block if pair[1][0] != "#"):
        if not is_conllu_row(line):
            problem = "a CoNLL-U word needs an ID, a form and 10 columns in all"
            raise InputError(file, f"{problem}, with tabs between them.", number)
        word_id, form, *_, misc = map(str.strip, line.split("\t"))
        has_space = not form or (parse_dict_value(misc) or {}).get("SpaceAfter") != "No"
        if "-" in word_id:
            multiword.append((len(tokens), int(word_id.partition("-")[2]), form, has_space))
        elif word_id.isdecimal():
            if int(word_id) != len(tokens) + 1:
                problem = f"word {word_id} follows word {len(tokens)}. Is a blank line missing?"
                raise InputError(file, problem, number)
            if tokens and not form:
                spaces[-1] = True
            tokens += unescape_tokens([form])
            spaces.append(has_space)
    for start, end, spelling, has_space in multiword:
        if start < end <= len(tokens):
            is_contracted = "".join(tokens[start:end]) != spelling
            spaces[start:end] = [is_contracted] * (end - start - 1) + [has_space]
    tokens, spaces = list(filter(None, tokens)), list(compress(spaces, tokens))
    notes = dict(pair for _, line in block if line[0] == "#" for pair in parse_comment_line(line))
    if all(spaces) and "text" not in notes:
        sentence = Sentence.from_tokens(tokens)
    else:
        sentence = Sentence(tuple(tokens), (*spaces[:-1], False)[: len(tokens)])
    fields = {"id": name, "text": sentence.text} if (name := notes.get("sent_id")) else None
    return Record.of_sentence(file, block[0][0], sentence, fields)
