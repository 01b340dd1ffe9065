"""A treebank's trees for a picture: in the dialect that a user names, and with their traces."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from ..corpus.reading import Reading
from ..corpus.records import Item, Lookahead, Record, characters
from ..render.layout import Found
from ..render.page import Entry
from ..trees import Sentence, Tree
from ..trees.dialects import Dialect, category, detect_dialect
from ..trees.tree import PHRASE_LABEL
from ..trees.treebank import clean_tree, is_wrapped
from .inputs import Corpus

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
            sample = filter(None, map(_written, items.head(500))) if self.is_treebank else ()
            self._dialects[file] = self._named or detect_dialect(sample)
            for item in items:
                if self._named and isinstance(item, Record) and item.uncleaned:
                    gold = clean_tree(item.uncleaned, self._named, f"{file}, line {item.line}")
                    yield from [replace(item, written=gold)] * bool(gold.tree.tokens)
                else:
                    yield item

    def entry(self, record: Record, with_functions: bool, found: Found) -> Entry:
        """Keep the traces. `found` counts the nodes and words of the tree without them."""
        written, dialect = record.uncleaned, self._dialects[record.file]
        assert written is not None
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
        return Entry(
            sentence=Sentence(drawn_tokens, gold.spaces),
            tree=Tree(drawn_tokens, (*root, *tree.nodes), drawn_tags),
            found=Found(
                {nodes[at] + has_root for at in found.nodes}, {words[at] for at in found.words}
            ),
        )


def _written(item: Item) -> Tree | None:
    return item.uncleaned if isinstance(item, Record) else None
