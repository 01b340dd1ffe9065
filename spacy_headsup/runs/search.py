"""`headsup search`: searching a corpus's trees for a pattern."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from ..corpus.records import in_groups
from ..errors import HeadsupWarning, PatternError
from ..formats.analysed import Analysed, Located
from ..formats.frequencies import frequencies
from ..formats.kinds import MatchFormat
from ..formats.matches import Match, Searched, match_header, match_line
from ..formats.rows import Row, held_back, table_cells, with_others
from ..io.outputs import check_replaceable, has_receipt, write_or_print
from ..io.tables import write_table
from ..io.writing import check_apart, check_outside
from ..processing.corpus_trees import CorpusTrees
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.reading import Reading, Source
from ..queries.patterns import NameCheck, Pattern, Searcher
from ..queries.patterns.tagsets import ENGLISH, tagsets_of
from ..trees import Tree
from ..trees.dialects import category
from ..trees.heads import with_arcs
from ..trees.tree import PHRASE_LABEL, WORD_TAG

_UNLABELLED = (
    "The pattern names labels, but these trees have none: every phrase is X. Search the text "
    "itself, or parse it again with --labels."
)
_NO_ROLES = (
    "The pattern names a role or function tag, but these trees have none. Search the text itself, "
    "or parse it again with --function-tags."
)
# Enough for the arrays to pay, and few enough to keep memory flat.
_BATCH_RECORDS, _BATCH_TOKENS = 2000, 20_000

T = TypeVar("T")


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
        self._needs_heads = with_head_words or pattern.uses_heads
        if options.labels is None and (pattern.names_labels or self._needs_heads):
            options = replace(options, labels=True)
        has_traces = self.pattern.names_traces if as_written is None else as_written
        self.trees = CorpusTrees(corpus, options, has_traces)
        self.names = NameCheck(self.pattern, may_be_taught=options.pipeline is not None)
        self._shows_functions = pattern.names_function_tags or options.function_tags
        self._is_ours = cache(has_receipt)
        self._labels = {None: "both", True: "written", False: "bare"}[as_written]

    def sentences(self) -> Iterator[Searched]:
        """Yield every sentence, with its matches if it has any."""
        searcher = Searcher(self.pattern, self._labels)
        has_labels = has_roles = has_words = has_matches = False
        pairs = ((record, sentence) for record in self.trees for sentence in record.sentences)
        for batch in in_groups(
            pairs, lambda pair: len(pair[1].tree), _BATCH_RECORDS, _BATCH_TOKENS
        ):
            trees = [self._searched(within, sentence.tree) for within, sentence in batch]
            self._check_names([within for within, _ in batch], trees)
            has_labels = has_labels or any(map(_has_labels, trees))
            has_roles = has_roles or any(_may_have_roles(within) for within, _ in batch)
            has_words = True
            searched = [Searched(within, self._shown(within, s), []) for within, s in batch]
            for hit in searcher.find(trees, with_head_words=self._with_head_words):
                within, sentence, matches = searched[hit.tree]
                matches.append(Match(within, sentence, hit))
                has_matches = True
            yield from searched
        self.names.refuse_foreign()
        if has_words and not has_matches:
            if self.pattern.names_labels and not has_labels:
                raise PatternError(_UNLABELLED)
            if self.pattern.names_function_tags and not has_roles:
                raise PatternError(_NO_ROLES)
        if has_words and (unseen := searcher.unseen_names):
            message = f"No label, tag or word in the input matches {', '.join(unseen)}."
            warnings.warn(message, HeadsupWarning, stacklevel=2)

    def _check_names(self, records: list[Analysed], trees: list[Tree]) -> None:
        """Brackets with Penn's tags are a user's treebank, unless we wrote them."""
        if not self.names.may_refuse:
            return
        self.names.add(
            [
                tree
                for within, tree in zip(records, trees, strict=True)
                if within.is_parsed
                or self._is_ours(within.record.file)
                or ENGLISH not in tagsets_of(tree)
            ]
        )
        if all(within.is_parsed for within in records):  # Parsing the rest may take hours.
            self.names.refuse_foreign(has_ended=False)

    def once_checked(self, results: Iterable[T]) -> Iterator[T]:
        """If a later tree may refuse the pattern, the results wait on disk until the last."""
        if not self.names.may_refuse:
            yield from results
            return
        yield from held_back(results)

    def _searched(self, within: Analysed, tree: Tree) -> Tree:
        if not within.is_parsed:  # It gets no arcs, so it follows Collins's rules, as in Tregex.
            return within.with_functions(tree)
        tree = with_arcs(tree) if self._needs_heads else tree
        return within.with_functions(tree) if self.pattern.may_name_functions else tree

    def _shown(self, within: Analysed, sentence: Located) -> Located:
        if self._shows_functions or within.shows_functions:
            return sentence._replace(tree=within.with_functions(sentence.tree))
        return sentence

    def __iter__(self) -> Iterator[Match]:
        return (match for searched in self.sentences() for match in searched.matches)

    def write(self, output: Path | None, form: MatchFormat, count_by: Sequence[str] = ()) -> None:
        if count_by:
            write_table(frequencies(self.sentences(), count_by, self.pattern.node_names), output)
        elif form is MatchFormat.csv:
            names = self.pattern.node_names
            rows = (match.to_row(names) for match in self)
            write_table(table_cells(rows, match_header(names)), output)
        else:
            write_or_print(output, self.once_checked(match_line(match, form) for match in self))


def search_corpus(
    pattern: str,
    source: Source,
    *,
    parser: ParserOptions | None = None,
    reading: Reading | None = None,
    as_written: bool | None = None,
) -> Iterator[Row]:
    """Yield the rows of `headsup search --format csv`. Those of a file have JSONL's keys too."""
    compiled, corpus = Pattern(pattern), Corpus(source, reading or Reading())
    search = Search(compiled, corpus, parser or ParserOptions(), as_written)

    def row_of(match: Match) -> Row:
        ours, columns = match.to_row(compiled.node_names)
        nested = {} if corpus.is_in_memory else match.nested()
        return with_others(ours | nested, columns, "input_")

    return search.once_checked(map(row_of, search))


def output_format(output: Path | None, given: MatchFormat | None, source: str) -> MatchFormat:
    """Choose the format, and check that the output may be written."""
    form = given or MatchFormat.for_name(output or "") or MatchFormat.text
    if output is not None:
        if given is None:
            form.kind.check_suffix(output)
        check_outside(source, output)
        check_apart(output, source)
        check_replaceable(output)
    return form


def _has_labels(tree: Tree) -> bool:
    return not {*(node.label for node in tree.nodes), *tree.tags} <= {PHRASE_LABEL, WORD_TAG}


def _may_have_roles(within: Analysed) -> bool:
    """Our parses always have theirs. Brackets have only those that were printed."""
    written = within.record.uncleaned
    return written is None or any(node.label != category(node.label) for node in written.nodes)
