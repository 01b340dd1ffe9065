"""CoNLL-U: its words as records, and its trees with the phrases that they imply."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, compress, groupby, islice
from pathlib import Path

from conllu.parser import parse_comment_line, parse_dict_value

from ..corpus.records import MAX_RECORD_CHARS, TOO_LONG, Item, Record, Reject
from ..errors import InputError
from ..io.reading import PathLike, read_lines, suffix_of
from ..trees import Arcs, GoldTree, Node, Sentence, Tree, Treebank, is_word, read_treebank
from ..trees.brackets import unescape_tokens
from ..trees.dialects import Dialect
from ..trees.relations import without_subtype
from ..trees.tree import in_preorder
from ..trees.treebank import tree_files

DEPENDENCIES = "conllu"

# Universal Dependencies names its files by language, as in tr_boun-ud-test.conllu.
_UD_NAME = re.compile(r"([a-z]{2,3})_\w+-ud-")
_RANGE = re.compile(r"(\d+)-(\d+)")
_ROW = re.compile(r"\d{1,9}([-.]\d{1,9})? *\t[^\t]++(\t[^\t]*){8}")
_FORM, _UPOS, _HEAD, _RELATION = 1, 3, 6, 7

# A sentence's lines, with their numbers.
Block = Sequence[tuple[int, str]]


def is_conllu_row(line: str) -> bool:
    return _ROW.fullmatch(line.strip()) is not None


def read_conllu_words(file: str, lines: Iterable[str]) -> Iterator[Item]:
    """Yield each sentence's syntactic words. White space, which spaCy gives a row, is no word."""
    for block in _blocks(file, lines):
        try:
            if (record := _record(file, block)).text:
                yield record
        except InputError as error:
            yield Reject.of(error)


def _blocks(file: str, lines: Iterable[str]) -> Iterator[Block]:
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


def _record(file: str, block: Block) -> Record:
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


def read_gold(
    path: PathLike,
    dialect: str | None = None,
    encoding: str | None = None,
    *,
    placeholders: bool = False,
) -> Treebank:
    """Read a file or a folder of bracketed trees, or one of CoNLL-U as its phrases."""
    files = list(map(Path, tree_files(path)))
    if dialect or not (found := [file for file in files if _is_conllu(file, encoding)]):
        return read_treebank(path, dialect, encoding, placeholders=placeholders)
    trees = tuple(gold for file in found for gold in read_conllu(file, encoding))
    names = {match[1] if (match := _UD_NAME.match(file.name)) else "" for file in found}
    return Treebank(trees, Dialect(DEPENDENCIES, names.pop() if len(names) == 1 else "xx", None))


def _is_conllu(file: Path, encoding: str | None) -> bool:
    if suffix_of(file) == ".conllu":
        return True
    # A pipe can be read only once.
    return file.is_file() and any(map(is_conllu_row, islice(read_lines(file, encoding), 100)))


def read_conllu(file: PathLike, encoding: str | None = None) -> Iterator[GoldTree]:
    """Yield the trees, with their arcs and relations."""
    name = str(Path(file))
    for block in _blocks(name, read_lines(file, encoding)):
        if sentence := _record(name, block).sentence:
            yield _gold(name, block, sentence)


def _gold(file: str, block: Block, sentence: Sentence) -> GoldTree:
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
    heads = tuple(places[cells[_HEAD]] for cells in words)
    arcs = Arcs(heads, tuple(cells[_RELATION] for cells in words))
    if len(arcs.top_down()) < len(words):
        raise InputError(file, "this sentence's heads form a cycle. Mend them.", block[0][0])
    tags = tuple(cells[_UPOS].upper() for cells in words)
    gold = gold_of_arcs(sentence, tags, arcs, f"{file}, line {block[0][0]}")
    return replace(gold, contractions=_contractions(block))


def _contractions(block: Block) -> tuple[tuple[int, int, str], ...]:
    """Return the start, end and spelling of the words written as one, as "de le" is "du"."""
    rows = [[cell.strip() for cell in line.split("\t")] for _, line in block]
    words = [cells[0] for cells in rows if cells[0].isdecimal() and cells[_FORM]]
    return tuple(
        (start := words.index(ids[1]), start + int(ids[2]) - int(ids[1]) + 1, cells[_FORM])
        for cells in rows
        if (ids := _RANGE.fullmatch(cells[0])) and ids[1] in words
    )


def gold_of_arcs(
    sentence: Sentence, tags: tuple[str, ...], arcs: Arcs, place: str = ""
) -> GoldTree:
    """The phrases are the subtrees that have no gap once punctuation is gone, named by head tag."""
    is_scored = tuple(
        without_subtype(relation.lower()) != "punct"
        and (is_word(token) if tag == "_" else tag != "PUNCT")
        for token, tag, relation in zip(sentence.tokens, tags, arcs.relations, strict=True)
    )
    rank, size = list(accumulate(is_scored)), len(sentence)
    # For each subtree: its first word, its last, and how many it has.
    extents = [(at, at, 1) if is_scored[at] else (size, 0, 0) for at in range(size)]
    nodes = {(0, size): Node(0, size)}
    for token in reversed(arcs.top_down()):
        first, last, count = extents[token]
        if count > 1 and rank[last] - rank[first] + 1 == count:
            nodes.setdefault((first, last + 1), Node(first, last + 1, tags[token]))
        if (head := arcs.heads[token]) is not None:
            start, end, others = extents[head]
            extents[head] = min(first, start), max(last, end), count + others
    tree = Tree(tokens=sentence.tokens, nodes=in_preorder(nodes.values()), tags=tags, arcs=arcs)
    return GoldTree(tree, sentence.spaces, is_scored, place)
