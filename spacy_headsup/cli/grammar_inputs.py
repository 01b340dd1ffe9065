"""What `headsup grammar train` reads: raw text or bracketed trees."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from itertools import dropwhile, islice

from spacy.language import Language

from ..files import STDIN, list_files, read_lines
from ..pipeline.sentences import placed_sentences
from ..progress import progress_bar
from ..trees import Sentence, Tree, read_treebank
from . import options
from .inputs import read_docs

_SNIFFED_LINES = 200


class InputFormat(StrEnum):
    auto = "auto"
    text = "text"
    trees = "trees"


@dataclass(frozen=True)
class Reader:
    """How to read the training and dev files. Pipelines are loaded only if raw text needs one."""

    input_format: InputFormat
    dialect: str | None
    encoding: str | None
    tokenizer: Callable[[], Language]
    parser: Callable[[], tuple[Language, "options.HeadsupParser"]]

    def holds_trees(self, source: str) -> bool:
        if self.input_format is not InputFormat.auto or source == STDIN:
            return self.input_format is InputFormat.trees
        return any(self._looks_bracketed(str(file)) for file in list_files(source))

    def _looks_bracketed(self, file: str) -> bool:
        head = islice(read_lines(file, self.encoding), _SNIFFED_LINES)
        text = " ".join(dropwhile(lambda line: not line.lstrip().startswith("("), head))
        # Prose may open with a bracket too, but it neither nests them nor has one for most words.
        nests = "))" in "".join(text.split())
        return nests and 4 * text.count("(") >= len(text.split())

    def sentences(self, source: str) -> list[Sentence]:
        """Return the sentences. Of a treebank, only the tokens are kept."""
        if self.holds_trees(source):
            golds = read_treebank(source, self.dialect, self.encoding).trees
            return [gold.sentence for gold in golds if gold.tree.tokens]
        docs = read_docs(self.tokenizer(), source, self.encoding)
        return [placed.sentence for doc in docs for placed in placed_sentences(doc)]

    def trees(self, source: str) -> list[Tree]:
        """Return a treebank's trees, or the parser's trees of raw text."""
        if self.holds_trees(source):
            golds = read_treebank(source, self.dialect, self.encoding).trees
            return [gold.tree for gold in golds if gold.tree.tokens]
        nlp, parser = self.parser()
        docs = nlp.pipe(read_docs(nlp, source, self.encoding))
        trees = (tree for doc in docs for tree in parser.trees(doc))
        return list(progress_bar(trees, description="Parsing"))
