"""A treebank's trees for a picture: in the dialect that a user names, and with their traces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ..corpus.records import Item, Lookahead, Record, characters
from ..queries.forest import Kind, Place
from ..render.layout import Found
from ..render.page import Entry
from ..trees import Sentence, Tree
from ..trees.dialects import Dialect, category, detect_dialect
from ..trees.tree import PHRASE_LABEL
from ..trees.treebank import clean_tree, is_wrapped
from .inputs import Corpus
from .reading import Reading

# Stand-ins that take a trace through the cleaning. The character is for private use.
_TRACE_TAG, _TRACE_MARK = "TRACE", "\ue000"


class GivenTrees(Corpus):
    """A corpus that can give its bracketed trees as they are to be drawn."""

    def __init__(self, source: str, reading: Reading, dialect: Dialect | None) -> None:
        super().__init__(source, reading)
        self._named, self._dialects = dialect, dict[str, Dialect]()

    def __iter__(self) -> Iterator[Item]:
        for file, group in groupby(super().__iter__(), key=lambda item: item.file):
            items = Lookahead(group, characters)
            sample = filter(None, map(_written, items.head(500)))
            self._dialects[file] = dialect = self._named or detect_dialect(sample)
            for item in items:
                if isinstance(item, Record) and item.uncleaned:
                    gold = clean_tree(item.uncleaned, dialect, f"{file}, line {item.line}")
                    yield from [replace(item, written=gold)] * bool(gold.tree.tokens)
                else:
                    yield item

    def entry(self, record: Record, with_functions: bool, places: Sequence[Place] = ()) -> Entry:
        """Draw the traces too. The places that a search has found are in the tree without them."""
        written, dialect = record.uncleaned, self._dialects[record.file]
        assert written and record.written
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


def _written(item: Item) -> Tree | None:
    return item.uncleaned if isinstance(item, Record) else None
