"""A corpus's trees for a picture: a treebank's with their traces, and matches marked."""

from collections.abc import Sequence
from dataclasses import replace

from ..corpus.records import Record
from ..formats.analysed import Analysed, Located
from ..queries.forest import Kind, Place
from ..render.layout import Found
from ..render.page import Entry
from ..trees import Sentence, Tree
from ..trees.dialects import category
from ..trees.tree import PHRASE_LABEL
from ..trees.treebank import clean_tree, is_wrapped

# Stand-ins that take a trace through the cleaning. The character is for private use.
_TRACE_TAG, _TRACE_MARK = "TRACE", "\ue000"


def entry_of(
    within: Analysed,
    sentence: Located,
    places: Sequence[Place] = (),
    number: int | None = None,
    is_uncleaned: bool = False,
    with_functions: bool = True,
) -> Entry:
    """`is_uncleaned` says that the sentence, in which the places lie, has its traces already."""
    if within.record.uncleaned and not is_uncleaned:
        return replace(with_traces(within.record, with_functions, places), number=number)
    found = Found(
        nodes={place.index for place in places if place.kind < Kind.tag},
        words={place.index for place in places if place.kind >= Kind.tag},
    )
    return Entry(
        sentence=sentence.sentence,
        tree=sentence.tree,
        found=found,
        number=number,
        language=within.record.language or "",
    )


def with_traces(record: Record, with_functions: bool, places: Sequence[Place] = ()) -> Entry:
    """The places that a search has found are in the tree without the traces."""
    written, dialect = record.uncleaned, record.dialect
    assert written and dialect and record.written
    traces = {
        f"{_TRACE_MARK}{at}": (leaf, tag)
        for at, (leaf, tag) in enumerate(zip(written.tokens, written.tags, strict=True))
        if tag == "-NONE-" or dialect.is_empty(leaf, category(tag))
    }
    tokens, tags = list(written.tokens), list(written.tags)
    for stand_in in traces:
        at = int(stand_in.removeprefix(_TRACE_MARK))
        tokens[at], tags[at] = stand_in, _TRACE_TAG
    masked = replace(written, tokens=tuple(tokens), tags=tuple(tags))
    gold = clean_tree(masked, dialect, f"{record.file}, line {record.line}")
    tree = (with_functions and gold.with_functions) or gold.tree
    is_text = [token not in traces for token in tree.tokens]
    leaves = (traces.get(leaf[0], leaf) for leaf in zip(tree.tokens, tree.tags, strict=True))
    drawn_tokens, drawn_tags = zip(*leaves, strict=True)

    has_root = is_wrapped(written) and written.nodes[0].label != PHRASE_LABEL
    root = [tree.nodes[0]._replace(label=written.nodes[0].label)] * has_root
    words = [at for at, is_word in enumerate(is_text) if is_word]
    nodes = [at for at, node in enumerate(tree.nodes) if any(is_text[node.start : node.end])]
    found = Found(
        nodes={
            nodes[p.index] + has_root if p.kind == Kind.phrase else 0
            for p in places
            if p.kind < Kind.tag
        },
        words={words[p.index] for p in places if p.kind >= Kind.tag},
    )
    # The sentence above the drawing has an empty token for each trace.
    spaces = dict(zip(words, record.written.spaces, strict=True))
    return Entry(
        sentence=Sentence(
            tuple(token * is_word for token, is_word in zip(tree.tokens, is_text, strict=True)),
            tuple(spaces.get(at, False) for at in range(len(tree))),
        ),
        tree=Tree(drawn_tokens, (*root, *tree.nodes), drawn_tags),
        found=found,
    )
