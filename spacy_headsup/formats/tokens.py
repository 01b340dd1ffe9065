"""What is known of each token, and the table that has a row for each."""

import codecs
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from ..io.tables import delimiter_for, table_row
from ..trees import Tree, is_word
from ..trees.parts_of_speech import UNIVERSAL_TAGS, universal_tags
from ..trees.relations import has_relations
from ..trees.tree import WORD_TAG
from .analysed import Analysed
from .rows import Carrying, input_columns, place_of, table_cells

if TYPE_CHECKING:
    from spacy.tokens import Doc

_HEADER = "file id line sentence token text start end pos tag head head_text relation language"
_ROWS_AT_ONCE = 5000


class FromOthers(NamedTuple):
    """What a pipeline's other components have said of a token."""

    lemma: str = ""
    pos: str = ""


# By each token's offset in its record's text.
Others = Mapping[int, FromOthers]


def from_others(doc: "Doc") -> Others:
    return {token.idx: FromOthers(token.lemma_, token.pos_) for token in doc}


def parts_of_speech(tree: Tree, others: Iterable[FromOthers]) -> list[str]:
    """Return a universal tag for each token, also where the tree has other tags, or none."""
    return [
        next((tag for tag in (part, other.pos) if tag in UNIVERSAL_TAGS), None)
        or ("X" if is_word(word) else "PUNCT")
        for word, part, other in zip(tree.tokens, universal_tags(tree), others, strict=False)
    ]


def token_rows(analysed: Analysed, others: Others) -> Iterator[Carrying]:
    """Tokens and heads are counted from 1 in their sentence, and a root's head is 0."""
    place, columns, record = place_of(analysed), input_columns(analysed), analysed.record
    has_lemmas = any(other.lemma for other in others.values())
    for number, (tree, offsets) in enumerate(analysed.sentences, 1):
        said = [others.get(start, FromOthers()) for start, _ in offsets]
        arcs = tree.arcs if has_relations(tree) else None
        is_tagged = set(tree.tags) != {WORD_TAG} or arcs
        for at, part in enumerate(parts_of_speech(tree, said)):
            start, end = record.in_file(*offsets[at])
            head = arcs.heads[at] if arcs else None
            row = {
                **place,
                "sentence": number,
                "token": at + 1,
                "text": tree.tokens[at],
                "start": start,
                "end": end,
                **({"lemma": said[at].lemma} if has_lemmas else {}),
                "pos": part if is_tagged else None,
                "tag": None if tree.tags[at] == WORD_TAG else tree.tags[at],
                "head": arcs and (0 if head is None else head + 1),
                "head_text": None if head is None else tree.tokens[head],
                "relation": arcs and arcs.relations[at],
                "language": record.language,
            }
            yield Carrying(row, columns)


def packed_rows(analysed: Analysed, others: Others) -> str:
    """Return a line of JSON. The table's columns are known only when all of its rows are."""
    rows = [row.ours for row in token_rows(analysed, others)]
    return json.dumps([rows, input_columns(analysed)], ensure_ascii=False) + "\n"


def token_table(dumps: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Yield the table of some packed rows, for the file of this name or else for a stream."""
    is_ascii = True

    def rows() -> Iterator[Carrying]:
        nonlocal is_ascii
        for line in chain.from_iterable(dump.splitlines() for dump in dumps):
            is_ascii &= line.isascii()
            ours, columns = json.loads(line)
            yield from (Carrying(row, columns) for row in ours)

    delimiter = delimiter_for(name)
    lines = (table_row(cells, delimiter) for cells in table_cells(rows(), _HEADER.split()))
    header = next(lines)
    # Excel needs the mark to read UTF-8, but it trips up other programs.
    yield (codecs.BOM_UTF8 if name and not is_ascii else b"") + header.encode()
    while some := "".join(islice(lines, _ROWS_AT_ONCE)):
        yield some.encode()
