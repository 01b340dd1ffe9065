"""The grammar workflow's steps: parse, train and evaluate."""

import hashlib
import sys
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Annotated

import torch
import typer

from projects.grammars.guides import cue_tree, parser_trees
from projects.grammars.runs import LANGUAGES, STARTS, Language, Run, all_runs, trees_file
from projects.grammars.tables import make_row, table_4, talk_table
from projects.steps import run_script
from spacy_headsup import grammars
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.evaluation import score_trees
from spacy_headsup.grammars.guide import CueGuide
from spacy_headsup.io.formats import Format
from spacy_headsup.io.outputs import write_output
from spacy_headsup.io.writing import write_file
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.progress import progress_bar
from spacy_headsup.render.grammar_report import write_report
from spacy_headsup.runs import ParserOptions
from spacy_headsup.runs.loading import load_pipeline
from spacy_headsup.training.generative.model import RECORD_FILE
from spacy_headsup.trees import GoldTree, Tree, read_treebank, to_brackets

TREES, FIGURES = Format("headsup-grammar-trees"), Format("headsup-grammar-figures")
METHODS = "heads,refined"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Methods = Annotated[str, typer.Option(help="Parser methods for Table 4, parted by commas.")]
Seeds = Annotated[int, typer.Option(min=1, help="Seeds of the PCFGs that the cues guide.")]
Only = Annotated[str, typer.Option(help="Patterns of runs, as in 'en/cues-*,ja/*'.")]


def _chosen(methods: str, seeds: int, only: str) -> list[Run]:
    runs = all_runs(methods.split(","), seeds)
    return [run for pattern in only.split(",") for run in runs if fnmatch(run.name, pattern)]


@app.callback()
def steps() -> None:
    """Parse, train and evaluate, in that order."""
    take_any_gpu()


@app.command()
def parse(
    data: Path,
    outputs: Path,
    sentences: Annotated[int, typer.Option(help="For each language. 0: all.")] = 0,
    max_words: int = 40,
    int8: Annotated[bool, typer.Option(help="Faster, on a CPU only.")] = False,
    methods: Methods = METHODS,
    ranking: Annotated[Path | None, typer.Option(help="English heads. Default: shipped.")] = None,
    only: Annotated[str, typer.Option(help="A pattern of files, such as 'en-*'.")] = "*",
) -> None:
    """Write the gold trees and each method's trees, of the same training sentences."""
    for language in LANGUAGES:
        treebank = language.train(data)
        golds = treebank.scorable(max_words=max_words, sample=sentences or None)
        for source in ("gold", *methods.split(",")):
            path = trees_file(outputs, language, source)
            if not fnmatch(path.stem, only):
                continue
            trees = [gold.tree for gold in golds]
            if source != "gold":
                own = ranking if language.code == "en" else None
                options = ParserOptions(lang=language.code, method=source, ranking=own, int8=int8)
                trees = _parse(golds, options)
            write_file(path, "".join(to_brackets(tree) + "\n" for tree in trees))
            record = {"method": source, "sentence_f1": score_trees(trees, golds).sentence_f1}
            TREES.write(path.with_suffix(".json"), record)


def _parse(golds: list[GoldTree], options: ParserOptions) -> list[Tree]:
    nlp, parser = load_pipeline(options, tokenised=True)
    docs = [sentence_doc(nlp.vocab, gold.sentence) for gold in golds]
    if parser.core().method.wants_counts:  # Only English has shipped cues.
        parser.fit(docs)
    name = f"{options.lang}, {options.method}"
    parsed = progress_bar(nlp.pipe(docs), description=name, total=len(docs))
    return [parser.trees(doc)[0] for doc in parsed]


@app.command()
def train(
    data: Path,
    outputs: Path,
    preset: str = "cpu",
    methods: Methods = METHODS,
    seeds: Seeds = 3,
    only: Only = "*",
) -> None:
    """Train every grammar. One that is finished or half done goes on from its checkpoint."""
    torch.set_flush_denormal(True)
    for run in _chosen(methods, seeds, only):
        print(run.name, file=sys.stderr)
        recipe = grammars.preset(preset, run.kind, from_trees=not run.is_from_text)
        if run.is_from_text:
            recipe = recipe.changed(start=run.source)
            corpus = [gold.sentence for gold in run.language.train(data).trees if gold.tree.tokens]
        else:
            given = read_treebank(trees_file(outputs, run.language, run.source))
            corpus = [gold.tree for gold in given.trees]
        folder = outputs / "models" / run.name
        result = grammars.induce(
            corpus,
            recipe.changed(seed=run.seed),
            guide=parser_trees(corpus) if run.source == "parser" else None,
            checkpoint_dir=folder,
            verbose=True,
        )
        result.save(folder)


@app.command()
def evaluate(
    data: Path,
    outputs: Path,
    methods: Methods = METHODS,
    seeds: Seeds = 3,
    only: Only = "*",
) -> None:
    """Analyse every grammar on its language's test trees, and write the tables."""
    torch.set_flush_denormal(True)
    rows = []
    for run in _chosen(methods, seeds, only):
        folder = outputs / "models" / run.name
        grammar = grammars.Grammar.load(folder)
        gold = run.language.test(data)
        # An analysis takes as long as a small training, so one of the same inputs is kept.
        inputs = grammar.to_bytes() + (data / run.language.test_file).read_bytes()
        saved = folder / "analysis" / f"figures-{hashlib.sha256(inputs).hexdigest()[:12]}.json"
        if not saved.exists():
            print(run.name, file=sys.stderr)
            analysis = grammars.analyse(grammar, gold, verbose=True)
            write_report(analysis, saved.parent)
            FIGURES.write(saved, analysis.figures())
        training = grammar.RECORD_FORMAT.read(folder / RECORD_FILE)
        shapes = _shapes(data, outputs, run.language, run.source)
        rows.append(make_row(run, training, FIGURES.read(saved), shapes))
    write_output(outputs / "grammars.json", Format("headsup-grammar-tables").text({"runs": rows}))
    write_output(outputs / "table4.md", table_4(rows))
    write_output(outputs / "talk.md", talk_table(rows))
    print(table_4(rows), talk_table(rows), sep="\n")


@cache
def _shapes(data: Path, outputs: Path, language: Language, source: str) -> dict[str, float]:
    """Return the F1 of the given trees on the training text, or of the guide on the test trees."""
    if source not in STARTS:
        return TREES.read(trees_file(outputs, language, source).with_suffix(".json"))
    if source == "random":
        return {}
    gold = language.test(data)
    if source == "parser":
        trees = parser_trees([truth.sentence for truth in gold])
    else:
        guide = CueGuide(truth.sentence for truth in language.train(data).trees)
        trees = [cue_tree(guide, truth.sentence) for truth in gold]
    return {"sentence_f1": score_trees(trees, gold).sentence_f1}


if __name__ == "__main__":
    run_script(app)
