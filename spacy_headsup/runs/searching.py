"""Searching a corpus's trees for a tgrep pattern."""

import json
import sys
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..corpus.reading import Reading
from ..errors import HeadsupWarning
from ..io.outputs import check_replaceable, replacing_output
from ..io.reading import PathLike, suffix_of
from ..io.writing import check_apart, check_outside, writing_to
from ..queries.patterns import Pattern
from ..trees import Node, Tree, is_word, to_brackets
from ..trees.brackets import leaf_brackets
from ..trees.tree import PHRASE_LABEL, WORD_TAG
from .corpus_trees import Analysed, CorpusTrees, Located
from .inputs import Corpus
from .options import ParserOptions
from .outputs import LINE_ENDS, MATCHES, MatchFormat

_UNLABELLED = (
    "The pattern names labels, but these trees have none: every phrase is X. Search the text "
    "itself, or parse it again with --labels."
)


@dataclass(frozen=True)
class Match:
    within: Analysed
    sentence: Located
    node: Node
    # The index of the node among its tree's. None for a tag or a word.
    index: int | None

    def to_dict(self) -> dict[str, Any]:
        text, whole = self.within.record.text, self.sentence.characters(0, len(self.sentence.tree))
        own = self.sentence.characters(*self.node.span)
        start, end = self.within.record.in_file(*own)
        return {
            "text": text[slice(*own)],
            "label": self.node.label,
            "start": start,
            "end": end,
            **self.within.place,
            "sentence": text[slice(*whole)],
        }

    def to_brackets(self) -> str:
        tree = self.sentence.tree
        if self.index is None:
            return leaf_brackets(self.node.label, tree.tokens[self.node.start])
        return to_brackets(tree.subtree(self.index))

    def line(self, form: MatchFormat) -> str:
        if form is MatchFormat.jsonl:
            return json.dumps(self.to_dict(), ensure_ascii=False).translate(LINE_ENDS)
        if form is MatchFormat.brackets:
            return self.to_brackets()
        start, end = self.sentence.characters(*self.node.span)
        return " ".join(self.within.record.text[start:end].split())


class Search:
    def __init__(
        self,
        pattern: str,
        source: PathLike,
        options: ParserOptions,
        reading: Reading,
        as_written: bool | None = None,
    ) -> None:
        self.pattern = Pattern(pattern)
        if options.labels is None and self.pattern.names_labels:
            options = replace(options, labels=True)
        uncleaned = self.pattern.names_function_tags if as_written is None else as_written
        self.trees = CorpusTrees(Corpus(str(source), reading), options, uncleaned)

    def __iter__(self) -> Iterator[Match]:
        wants_labels = self.pattern.names_labels
        for analysed in self.trees:
            for own in analysed.sentences:
                if wants_labels and _lacks_labels(own.tree):
                    warnings.warn(_UNLABELLED, HeadsupWarning, stacklevel=2)
                    wants_labels = False
                yield from (Match(analysed, own, *hit) for hit in self.pattern.find(own.tree))

    def write(self, output: Path | None, form: MatchFormat) -> None:
        with writing_to(output or "standard output"):
            if output is None:
                sys.stdout.writelines(f"{match.line(form)}\n" for match in self)
                return
            with replacing_output(output) as file:
                file.writelines(f"{match.line(form)}\n".encode() for match in self)


def output_format(output: Path | None, given: MatchFormat | None, source: str) -> MatchFormat:
    """Choose the format, and check that the output may be written."""
    if output is None:
        return given or MatchFormat.text
    by_suffix = (own for own, kind in MATCHES.items() if suffix_of(output) in kind.suffixes.split())
    form = given or next(by_suffix, MatchFormat.text)
    if given is None:
        MATCHES[form].check_suffix(output)
    check_outside(source, output)
    check_apart(output, source)
    check_replaceable(output)
    return form


def search_corpus(
    pattern: str,
    source: PathLike,
    *,
    parser: ParserOptions | None = None,
    reading: Reading | None = None,
    as_written: bool | None = None,
) -> Iterator[dict[str, Any]]:
    """Yield what `headsup search --format jsonl` prints."""
    search = Search(pattern, source, parser or ParserOptions(), reading or Reading(), as_written)
    return (match.to_dict() for match in search)


def _lacks_labels(tree: Tree) -> bool:
    names = {*(node.label for node in tree.nodes), *tree.tags}
    return names <= {PHRASE_LABEL, WORD_TAG} and any(map(is_word, tree.tokens))
