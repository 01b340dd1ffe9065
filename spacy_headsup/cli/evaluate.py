"""`headsup evaluate`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer
from spacy.tokens import Doc

from ..errors import ConfigError, InputError
from ..evaluation import match_predictions
from ..evaluation.report import format_report, make_report
from ..io.files import write_text
from ..pipeline.gold import sentence_doc
from ..progress import progress_bar
from ..trees import GoldTree, Sentence, Tree, Treebank, read_treebank, to_brackets
from . import options

_BATCH_SENTENCES = 500


def evaluate(
    gold: Annotated[Path, typer.Argument(help="A treebank: a file, a folder or a .gz.")],
    predicted: Annotated[
        Path | None, typer.Option(help="Score these trees, and parse nothing.")
    ] = None,
    compare: Annotated[
        Path | None, typer.Option(help="A second system's trees, for a paired test.")
    ] = None,
    remove_punctuation: Annotated[
        bool, typer.Option("--remove-punctuation", help="Before parsing, as the papers do.")
    ] = False,
    control: Annotated[
        bool, typer.Option("--control", help="Also score the cues with no attention.")
    ] = False,
    max_words: Annotated[int | None, typer.Option(min=2, help="Skip longer sentences.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Score this many sentences.")] = None,
    seed: options.SeedOption = 0,
    output: Annotated[Path | None, typer.Option(help="Save the parser's trees here.")] = None,
    as_json: options.JsonOption = False,
    dialect: options.DialectOption = None,
    encoding: options.EncodingOption = None,
    pipeline: options.PipelineOption = None,
    lang: options.LangOption = None,
    encoder: options.EncoderOption = None,
    method: options.MethodOption = None,
    k: options.KOption = None,
    ranking: options.RankingOption = None,
    min_confidence: options.MinConfidenceOption = None,
    int8: options.Int8Option = False,
    gpu: options.GpuOption = False,
) -> None:
    """Parse a treebank's tokens and score the trees, with baselines beside them."""
    treebank = read_treebank(gold, dialect, encoding)
    chosen = treebank.scorable(max_words=max_words, sample=sample, seed=seed)
    if not chosen:
        raise InputError(gold, "there is no sentence to score: each needs two or more words.")
    rival = _read_predictions(compare, treebank, chosen, encoding) if compare else None
    notes: dict[str, object] = {
        "dialect": treebank.dialect.name,
        "max_words": max_words,
        "sample": sample,
    }
    others: dict[str, list[Tree]] = {}

    if predicted is not None:
        if remove_punctuation or control or pipeline or method or encoder:
            raise ConfigError("--predicted scores a file. Leave out the options for parsing.")
        trees = _read_predictions(predicted, treebank, chosen, encoding)
        notes["system"] = predicted.name
    else:
        if pipeline is None and lang is None:
            lang = "en" if treebank.dialect.name == "generic" else treebank.dialect.language
        nlp, parser = options.load_pipeline(
            pipeline,
            lang,
            ranking=ranking,
            gpu=gpu,
            tokenised=True,
            encoder=encoder,
            method=method,
            k=k,
            min_confidence=min_confidence,
            int8=int8,
        )

        def shown(tree: GoldTree) -> Sentence:
            return (tree.without_punctuation() if remove_punctuation else tree).sentence

        def docs(trees: Sequence[GoldTree]) -> Iterator[Doc]:
            return (sentence_doc(nlp.vocab, shown(tree)) for tree in trees)

        notes["cues_counted_on_scored_words"] = parser.count_cues(docs(treebank.scorable()))
        notes["punctuation_removed_before_parsing"] = remove_punctuation
        notes["system"] = f"{parser.settings.method}, {parser.encoder.name}"
        parsed = progress_bar(
            nlp.pipe(docs(chosen), batch_size=_BATCH_SENTENCES),
            description="Parsing",
            total=len(chosen),
        )
        trees = [parser.trees(doc)[0] for doc in parsed]
        if control:
            from ..parsing.cued.control import control_trees

            every = [shown(tree) for tree in treebank.scorable()]
            counts = parser.learned.with_shipped(
                parser.encoder.identity, parser.language, "cued"
            ).cues
            others["no_attention_control"] = control_trees(list(map(shown, chosen)), counts, every)

    if output is not None:
        write_text(output, "".join(to_brackets(tree) + "\n" for tree in trees))
    report = make_report(trees, chosen, notes, others, rival)
    print(json.dumps(report) if as_json else format_report(report))


def _read_predictions(
    path: Path, treebank: Treebank, chosen: Sequence[GoldTree], encoding: str | None
) -> list[Tree]:
    """Read trees for the whole treebank, or for just the sentences that are scored."""
    predictions = read_treebank(path, encoding=encoding)
    if len(predictions.trees) == len(chosen) < len(treebank.scorable()):
        treebank = Treebank(tuple(chosen), treebank.dialect)
    matched = match_predictions(predictions, treebank)
    return [matched[truth] for truth in chosen]
