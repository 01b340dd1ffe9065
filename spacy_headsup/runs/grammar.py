"""`headsup grammar`: training a PCFG on a corpus, and writing its parses of one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from .. import grammars
from ..corpus.records import in_groups
from ..errors import ConfigError
from ..formats.conllu_output import conllu_text
from ..formats.kinds import BRACKETS, CONLLU
from ..grammars import Grammar
from ..grammars.parsing import check_lexicalised, parse
from ..io.outputs import write_or_print
from ..io.writing import check_outside
from ..processing.captions import Captions
from ..processing.inputs import Corpus, needing_text
from ..processing.options import ParserOptions
from ..processing.training import Training, parse_sentences
from ..progress import progress_bar
from ..training.generative.model import Trained
from ..trees import Sentence, Tree, to_brackets

_SENTENCES_AT_ONCE, _TOKENS_AT_ONCE = 1000, 30_000


def train_grammar(run: Training, recipe: grammars.Recipe, *, from_trees: bool) -> Trained:
    is_parsed, given = from_trees or recipe.start == "parser", run.parser
    if replace(given, direction=None).names_a_parser and not is_parsed:
        raise ConfigError(
            "--encoder and --method choose a parser for --from trees or --start parser. "
            "Add one of those."
        )
    kind = recipe.architecture.kind
    guides_heads = kind == "lexicalised" and recipe.start == "cues"
    if from_trees and recipe.start != "random" and not guides_heads:
        raise ConfigError("--from trees leaves no shapes to guide. Leave out --start.")
    corpus, dev = run.start(grammars.Grammar)
    given = corpus.with_language(given)
    examples: list[Sentence] | list[Tree]
    images = guide = None
    if kind == "grounded":
        captions = Captions.read(corpus, given)
        images = captions.vectors(recipe.architecture.image_encoder)
        sentences = captions.sentences
        examples = parse_sentences(sentences, given) if from_trees else sentences
    elif from_trees:
        examples = list(run.trees(corpus))
    else:
        examples = sentences = corpus.sentences(given)
    if recipe.start == "parser":
        guide = parse_sentences(sentences, given)
    induce = partial(grammars.induce, guide=guide, direction=given.direction, images=images)
    return run.finish(partial(induce, examples, recipe, dev=dev))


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
    language = corpus.with_language(language, keeps_all=True)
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
            yield conllu_text(f"headsup-{number}", tree, (*sentence.spaces[:-1], True))
        else:
            yield to_brackets(tree) + "\n"
