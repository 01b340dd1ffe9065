"""`headsup grammar`: train, analyse, parse with, sample and export PCFGs."""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..encoders.any_gpu import take_any_gpu
from ..errors import InputError
from ..io.locks import claimed, claiming_output
from ..io.outputs import write_output
from ..io.reading import suffix_of
from ..runs import ParserOptions, Reading
from ..trees import Sentence, to_brackets
from . import options
from .options import Preset, option, setting

if TYPE_CHECKING:
    from ..grammars import Grammar

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="A folder that `headsup grammar train` wrote.")
]
Kind = Literal["scalar", "neural", "compound", "lexicalised", "grounded"]
Decoding = Annotated[
    Literal["minimum-risk", "viterbi"], option("The tree with most right spans, or the likeliest.")
]


@dataclass
class Overrides:
    epochs: Annotated[int | None, setting("Passes over the input.", min=1)] = None
    nonterminals: Annotated[int | None, setting("Phrase symbols.", min=1)] = None
    preterminals: Annotated[int | None, setting("Word symbols.", min=1)] = None
    embedding_size: Annotated[int | None, setting("Width of the rule networks.", min=1)] = None
    z_rules: Annotated[str | None, setting("What z conditions: all, symbols, words or none.")] = (
        None
    )
    image_encoder: Annotated[str | None, setting("For grounded: a Hugging Face model.")] = None
    vocabulary_size: Annotated[int | None, setting("Most words to know.", min=1)] = None
    max_words: Annotated[int | None, setting("Skip longer sentences.", min=2)] = None
    batch_size: Annotated[int | None, setting("Sentences in a step.", min=1)] = None
    learning_rate: Annotated[float | None, setting("Adam's first rate.")] = None
    restarts: Annotated[
        int | None, setting("Seeds to try briefly. The best goes on. 4 for a random start.", min=1)
    ] = None


def train(
    source: Annotated[
        str,
        typer.Argument(
            metavar="INPUT",
            help="Text or trees. For grounded, JSONL with `text` and `image`.",
        ),
    ],
    *,
    output: Annotated[Path, option("The grammar's folder. A run in it is resumed.")],
    kind: Annotated[Kind, option("How rules get their probabilities.")] = "neural",
    learn_from: Annotated[
        Literal["text", "trees"],
        option("text: words alone. trees: a treebank's shapes, or else the parser's.", "--from"),
    ] = "text",
    start: Annotated[
        Literal["cues", "parser", "random"] | None,
        option("What guides the first steps. Default: cues, and for the paper preset random."),
    ] = None,
    dev: options.Dev = None,
    preset: Annotated[Preset, option("Sizes for a CPU, or the papers'.")] = "cpu",
    overrides: Overrides,
    seed: options.Seed = 0,
    checkpoint_seconds: options.CheckpointSeconds = 60,
    restart: options.Restart = False,
    as_json: options.Json = False,
    reading: Reading,
    parser: Annotated[ParserOptions, "pipeline lang encoder method labels direction"],
) -> None:
    """Train a grammar. Punctuation is left out, and a treebank's labels and tags go unread."""
    from .. import grammars
    from ..processing.training import Training
    from ..runs.grammar import train_grammar

    from_trees = learn_from == "trees"
    recipe = grammars.preset(preset, kind, from_trees=from_trees).changed(
        start=start, seed=seed, **asdict(overrides)
    )
    training = Training(source, output, dev, restart, checkpoint_seconds, reading, parser)
    with claimed(output):
        trained = train_grammar(training, recipe, from_trees=from_trees)
    print(json.dumps(trained.record) if as_json else f"Saved to {output}: {trained}.")


def analyse(
    folder: Folder,
    gold: Annotated[
        Path,
        typer.Argument(help="A treebank, in brackets or CoNLL-U. For grounded, also captions."),
    ],
    *,
    output: Annotated[Path | None, option("The report's folder. Default: DIR/analysis.")] = None,
    report: Annotated[bool, option("Write the figures and listings.")] = True,
    samples: Annotated[int, option("Sample trees to draw.", min=0)] = 3,
    sentence: Annotated[
        list[str] | None, option("List the neighbours by z of these words, parted by spaces.")
    ] = None,
    decoding: Decoding = "minimum-risk",
    as_json: options.Json = False,
    dialect: options.Dialect = None,
    encoding: options.Encoding = None,
    language: Annotated[ParserOptions, "lang"],
) -> None:
    """Score a grammar's parses of a treebank's tokens, and show what its symbols stand for."""
    from .. import grammars
    from ..formats.conllu import read_gold
    from ..render.grammar_report import check_report_folder, summary_text, write_report

    grammar, output = grammars.Grammar.load(folder), output or folder / "analysis"
    if suffix_of(gold) in (".jsonl", ".ndjson"):
        return _retrieve(grammar, gold, language, Reading(encoding=encoding), as_json)
    with claimed(output if report else None):
        if report:
            check_report_folder(output)
        trees = read_gold(gold, dialect, encoding).scorable()
        if not trees:
            raise InputError(gold, "there is no sentence to score: each needs two or more words.")
        queries = [Sentence.from_tokens(text.split()) for text in sentence or ()]
        analysis = grammars.analyse(
            grammar, trees, samples=samples, queries=queries, decoding=decoding, verbose=True
        )
        print(json.dumps(analysis.figures()) if as_json else summary_text(analysis))
        if report:
            page = write_report(analysis, output)
            print(f"Alignments, sample trees and each symbol's rules: {page}", file=sys.stderr)


def _retrieve(
    grammar: "Grammar", source: Path, language: ParserOptions, reading: Reading, as_json: bool
) -> None:
    from ..grammars import retrieval
    from ..processing.captions import Captions
    from ..processing.inputs import Corpus
    from ..render.grammar_report import retrieval_text

    _ = grammar.matcher  # Another kind is refused before any image is read.
    captions = Captions.read(Corpus(str(source), reading), language)
    vectors = captions.vectors(grammar.architecture.image_encoder)
    figures = retrieval(grammar, captions.sentences, vectors)
    print(json.dumps({"kind": "grounded", **figures}) if as_json else retrieval_text(figures))


def parse(
    folder: Folder,
    source: Annotated[str, typer.Argument(metavar="INPUT", help="Text, or a treebank's words.")],
    *,
    output: Annotated[
        Path | None, option("A file, instead of standard output.", "--output", "-o")
    ] = None,
    form: Annotated[
        Literal["brackets", "conllu"] | None,
        option("conllu needs a lexicalised PCFG. Default: by suffix.", "--format"),
    ] = None,
    decoding: Decoding = "minimum-risk",
    language: Annotated[ParserOptions, "lang"],
    reading: Reading,
) -> None:
    """Print a grammar's trees, or a lexicalised one's dependencies."""
    from ..grammars import Grammar
    from ..processing.inputs import Corpus
    from ..runs.grammar import write_parses

    as_conllu = form == "conllu" if form else suffix_of(output or "") == ".conllu"
    write_parses(
        Grammar.load(folder), Corpus(source, reading), language, output, as_conllu, decoding
    )


def sample(
    folder: Folder,
    count: Annotated[int, option("How many sentences.", min=1)] = 10,
    max_words: Annotated[int, option("Longer draws are made again.", min=2)] = 50,
    trees: Annotated[bool, option("Print trees, not only words.", "--trees")] = False,
    seed: options.Seed = 0,
) -> None:
    """Print sentences drawn from a grammar."""
    from .. import grammars

    for tree in grammars.sample(
        grammars.Grammar.load(folder), count, max_words=max_words, seed=seed
    ):
        print(to_brackets(tree) if trees else " ".join(tree.tokens))


def export(
    folder: Folder,
    threshold: Annotated[float, option("Drop rules less likely than this.")] = 0.001,
    output: Annotated[Path | None, option("A file, instead of standard output.")] = None,
) -> None:
    """Print a grammar, pruned and renormalised, for nltk.PCFG.fromstring."""
    from ..grammars import Grammar, to_nltk_pcfg
    from ..grammars.export import PCFG_FILE, pcfg_text

    PCFG_FILE.check_output(output, folder / Grammar.STORED.FILE)
    text = pcfg_text(to_nltk_pcfg(Grammar.load(folder), threshold=threshold))
    if output is None:
        print(text, end="")
    else:
        write_output(output, text)


app = typer.Typer(help="Train a PCFG on raw text or on trees, and study it.", no_args_is_help=True)
app.callback()(take_any_gpu)
options.add_commands(app, train, analyse, claiming_output(parse), sample, claiming_output(export))
