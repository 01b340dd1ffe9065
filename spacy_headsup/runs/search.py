"""Searching a corpus's trees for a pattern."""

import json
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, TypeVar

from ..corpus.records import in_groups
from ..errors import HeadsupWarning
from ..io.outputs import has_receipt
from ..io.reading import PathLike
from ..processing.corpus_trees import Analysed, CorpusTrees, Located
from ..processing.inputs import Corpus
from ..processing.reading import Reading
from ..queries.forest import ROOT, Kind, Place
from ..queries.head_words import given_or_ruled
from ..queries.heads import TokenHeads
from ..queries.patterns import Hit, NameCheck, Pattern, Searcher
from ..queries.patterns.tagsets import ENGLISH, tagsets_of
from ..trees import Span, Tree, to_brackets
from ..trees.brackets import leaf_brackets
from ..trees.tree import PHRASE_LABEL, WORD_TAG, as_printed, with_function_tags
from . import ParserOptions

_UNLABELLED = (
    "The pattern names labels, but these trees have none: every phrase is X. Search the text "
    "itself, or parse it again with --labels."
)
# Enough for the arrays to pay, and few enough to keep memory flat.
_BATCH_RECORDS, _BATCH_TOKENS = 2000, 20_000

T = TypeVar("T")


@dataclass(frozen=True)
class Match:
    within: Analysed
    sentence: Located
    hit: Hit

    def characters(self, place: Place | None = None) -> Span:
        """Where the match, or another node of its sentence, lies in the record's text."""
        return self.sentence.characters(*(place or self.hit.node).span(self.sentence.tree))

    def text(self, place: Place | None = None) -> str:
        return self.within.record.text[slice(*self.characters(place))]

    def node(self, place: Place) -> dict[str, Any]:
        start, end = self.within.record.in_file(*self.characters(place))
        label = place.label(self.sentence.tree)
        return {"text": self.text(place), "label": label, "start": start, "end": end}

    def to_dict(self) -> dict[str, Any]:
        more = {
            "nodes": {name: self.node(place) for name, place in self.hit.named.items()},
            "columns": self.within.columns,
        }
        return {
            **self.node(self.hit.node),
            **self.within.place,
            "sentence": self.text(Place(Kind.root, 0)),
            **{key: value for key, value in more.items() if value},
        }

    def to_brackets(self) -> str:
        tree, node = self.sentence.tree, self.hit.node
        if node.kind >= Kind.tag:
            return leaf_brackets(node.label(tree), tree.tokens[node.index])
        written = to_brackets(tree.subtree(node.index))
        return f"({ROOT} {written})" if node.kind == Kind.root else written


class Searched(NamedTuple):
    within: Analysed
    sentence: Located
    matches: list[Match]


class Search:
    def __init__(
        self,
        pattern: Pattern,
        corpus: Corpus,
        options: ParserOptions,
        as_written: bool | None = None,
        with_head_words: bool = False,
    ) -> None:
        self.pattern, self._with_head_words = pattern, with_head_words
        if options.labels is None and (
            self.pattern.names_labels or with_head_words or self.pattern.uses_heads
        ):
            options = replace(options, labels=True)
        has_traces = self.pattern.names_traces if as_written is None else as_written
        self.trees = CorpusTrees(corpus, options, has_traces)
        self.names = NameCheck(self.pattern, may_be_taught=options.pipeline is not None)
        self._is_ours = cache(has_receipt)
        self._labels = {None: "both", True: "written", False: "bare"}[as_written]

    def sentences(self) -> Iterator[Searched]:
        """Yield every sentence, with its matches if it has any."""
        searcher, has_labels, has_words = Searcher(self.pattern, self._labels), False, False
        names_functions = self.pattern.names_function_tags
        shows_functions = names_functions or bool(self.trees.options.function_tags)
        pairs = ((record, sentence) for record in self.trees for sentence in record.sentences)
        for batch in in_groups(
            pairs, lambda pair: len(pair[1].tree), _BATCH_RECORDS, _BATCH_TOKENS
        ):
            trees = [self._searched(sentence) for _, sentence in batch]
            self._check_names(batch, trees)
            has_labels = has_labels or any(map(_has_labels, trees))
            has_words = True
            shown = (
                s._replace(tree=s.in_full if shows_functions else as_printed(s.tree))
                for _, s in batch
            )
            searched = [
                Searched(record, sentence, [])
                for (record, _), sentence in zip(batch, shown, strict=True)
            ]
            needs_heads = self._with_head_words or self.pattern.uses_heads
            heads = [_heads(sentence) for _, sentence in batch if needs_heads]
            for hit in searcher.find(trees, heads, self._with_head_words):
                within, sentence, matches = searched[hit.tree]
                matches.append(Match(within, sentence, hit))
            yield from searched
        self.names.refuse_foreign()
        if has_words and self.pattern.names_labels and not has_labels:
            warnings.warn(_UNLABELLED, HeadsupWarning, stacklevel=2)
        elif has_words and (unseen := searcher.unseen_names):
            advice = " These trees may have no function tags." * names_functions
            message = f"No label, tag or word in the input matches {', '.join(unseen)}.{advice}"
            warnings.warn(message, HeadsupWarning, stacklevel=2)

    def _check_names(self, batch: list[tuple[Analysed, Located]], trees: list[Tree]) -> None:
        """Brackets with Penn's tags are a user's treebank, unless we wrote them."""
        if not self.names.may_refuse:
            return
        self.names.add(
            [
                tree
                for (within, sentence), tree in zip(batch, trees, strict=True)
                if sentence.is_parsed
                or self._is_ours(within.record.file)
                or ENGLISH not in tagsets_of(tree)
            ]
        )
        if all(sentence.is_parsed for _, sentence in batch):  # Parsing the rest may take hours.
            self.names.refuse_foreign(has_ended=False)

    def once_checked(self, results: Iterable[T]) -> Iterator[T]:
        """If a later tree may refuse the pattern, the results wait on disk until the last."""
        if not self.names.may_refuse:
            yield from results
            return
        with tempfile.TemporaryFile("w+") as waiting:
            waiting.writelines(f"{json.dumps(result)}\n" for result in results)
            waiting.seek(0)
            yield from map(json.loads, waiting)

    def _searched(self, sentence: Located) -> Tree:
        if sentence.is_parsed and self.pattern.may_name_functions:
            return with_function_tags(sentence.tree)
        return sentence.with_functions or sentence.tree

    def __iter__(self) -> Iterator[Match]:
        return (match for searched in self.sentences() for match in searched.matches)


def search_corpus(
    pattern: str,
    source: PathLike,
    *,
    parser: ParserOptions | None = None,
    reading: Reading | None = None,
    as_written: bool | None = None,
) -> Iterator[dict[str, Any]]:
    """Yield what `headsup search --format jsonl` prints."""
    compiled, corpus = Pattern(pattern), Corpus(str(source), reading or Reading())
    search = Search(compiled, corpus, parser or ParserOptions(), as_written)
    return search.once_checked(match.to_dict() for match in search)


def _heads(sentence: Located) -> TokenHeads | None:
    """A treebank's trees get none here, so they follow Collins's rules, as in Tregex."""
    return given_or_ruled(sentence.tree, sentence.heads) if sentence.is_parsed else None


def _has_labels(tree: Tree) -> bool:
    return not {*(node.label for node in tree.nodes), *tree.tags} <= {PHRASE_LABEL, WORD_TAG}
