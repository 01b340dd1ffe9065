"""A grammar's parses of a corpus, as brackets or as CoNLL-U."""

from collections.abc import Iterator
from pathlib import Path

from ..corpus.records import in_groups
from ..formats.conllu import conllu_text
from ..formats.kinds import BRACKETS, CONLLU
from ..grammars import Grammar
from ..grammars.parsing import check_lexicalised, parse
from ..io.outputs import write_or_print
from ..io.writing import check_outside
from ..processing.inputs import Corpus, needing_text
from ..processing.options import ParserOptions
from ..progress import progress_bar
from ..trees import Sentence, to_brackets

_SENTENCES_AT_ONCE, _TOKENS_AT_ONCE = 1000, 30_000


def write_parses(
    grammar: Grammar,
    corpus: Corpus,
    language: ParserOptions,
    output: Path | None,
    as_conllu: bool,
    decoding: str,
) -> None:
    if as_conllu:
        check_lexicalised(grammar)
    kind = CONLLU if as_conllu else BRACKETS
    check_outside(corpus.source, output)
    kind.check_output(output, corpus.source)
    sentences = needing_text(corpus.each_sentence(language), corpus.source)
    write_or_print(output, _texts(grammar, sentences, as_conllu, decoding))


def _texts(
    grammar: Grammar, sentences: Iterator[Sentence], as_conllu: bool, decoding: str
) -> Iterator[str]:
    groups = in_groups(sentences, len, _SENTENCES_AT_ONCE, _TOKENS_AT_ONCE)
    parsed = (
        pair
        for group in groups
        for pair in zip(group, parse(grammar, group, decoding=decoding), strict=True)
    )
    for number, (sentence, tree) in enumerate(progress_bar(parsed, description="Parsing"), 1):
        if as_conllu and tree.arcs:
            yield conllu_text(number, sentence, tree.tags, tree.arcs.heads)
        else:
            yield to_brackets(tree) + "\n"
