"""The grammar workflow's steps: parse, train and evaluate."""

import hashlib
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated

import torch
import typer
from runs import LANGUAGES, Run, all_runs, trees_file
from tables import make_row, table_4, talk_table

from spacy_headsup import grammars
from spacy_headsup.cli.main import reporting_mistakes
from spacy_headsup.cli.options import load_pipeline
from spacy_headsup.evaluation import score_trees
from spacy_headsup.grammars.induction import RECORD_FILE, RECORD_FORMAT, RECORD_VERSION
from spacy_headsup.io.files import read_versioned, write_text, write_versioned
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.progress import progress_bar
from spacy_headsup.render.grammar_report import write_report
from spacy_headsup.trees import GoldTree, Tree, read_treebank, to_brackets

TREES_FORMAT, FIGURES_FORMAT = "headsup-grammar-trees", "headsup-grammar-figures"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Methods = Annotated[str, typer.Option(help="Parser methods for Table 4, parted by commas.")]
Seeds = Annotated[int, typer.Option(min=1, help="Seeds of the English neural PCFG from text.")]
Only = Annotated[str, typer.Option(help="Patterns of runs, as in 'en/text-*,ja/*'.")]


def _chosen(methods: str, seeds: int, only: str) -> list[Run]:
    runs = all_runs(methods.split(","), seeds)
    return [run for pattern in only.split(",") for run in runs if fnmatch(run.name, pattern)]


@app.callback()
def steps() -> None:
    """Parse, train and evaluate, in that order."""


@app.command()
def parse(
    data: Path,
    outputs: Path,
    sentences: Annotated[int, typer.Option(help="For each language. 0: all.")] = 800,
    max_words: int = 40,
    methods: Methods = "heads,refined",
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
                own_ranking = ranking if language.code == "en" and source != "refined" else None
                trees = _parse(golds, language.code, source, own_ranking)
            write_text(path, "".join(to_brackets(tree) + "\n" for tree in trees))
            record = {"method": source, "sentence_f1": score_trees(trees, golds).sentence_f1}
            write_versioned(path.with_suffix(".json"), TREES_FORMAT, 1, record)


def _parse(golds: list[GoldTree], lang: str, method: str, ranking: Path | None) -> list[Tree]:
    nlp, parser = load_pipeline(None, lang, ranking=ranking, tokenised=True, method=method)
    docs = [sentence_doc(nlp.vocab, gold.sentence) for gold in golds]
    if lang != "en" and method != "heads":  # Only English has shipped cues and a scorer.
        parser.fit(docs)
    parsed = progress_bar(nlp.pipe(docs), description=f"{lang}, {method}", total=len(docs))
    return [parser.trees(doc)[0] for doc in parsed]


@app.command()
def train(
    data: Path,
    outputs: Path,
    preset: str = "cpu",
    small_epochs: Annotated[int, typer.Option(help="For small corpora. 0: the preset's.")] = 6,
    methods: Methods = "heads,refined",
    seeds: Seeds = 3,
    only: Only = "*",
) -> None:
    """Train every grammar. One that is finished or half done goes on from its checkpoint."""
    torch.set_flush_denormal(True)
    for run in _chosen(methods, seeds, only):
        print(run.name, file=sys.stderr)
        recipe = grammars.preset(preset, run.kind, from_trees=run.source != "text")
        if small_epochs and (run.is_sampled or run.language.is_small):
            recipe = recipe.changed(epochs=small_epochs)
        if run.is_sampled:
            golds = read_treebank(trees_file(outputs, run.language, run.source)).trees
        else:
            golds = run.language.train(data).trees
        folder = outputs / "models" / run.name
        result = grammars.induce(
            [g.sentence for g in golds] if run.source == "text" else [g.tree for g in golds],
            recipe.changed(seed=run.seed),
            checkpoint_dir=folder,
            verbose=True,
        )
        result.save(folder)


@app.command()
def evaluate(
    data: Path,
    outputs: Path,
    methods: Methods = "heads,refined",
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
            write_versioned(saved, FIGURES_FORMAT, 1, analysis.figures())
        training = read_versioned(folder / RECORD_FILE, RECORD_FORMAT, RECORD_VERSION)
        trees = trees_file(outputs, run.language, run.source).with_suffix(".json")
        shapes = read_versioned(trees, TREES_FORMAT, 1) if run.is_sampled else {}
        rows.append(make_row(run, training, read_versioned(saved, FIGURES_FORMAT, 1), shapes))
    write_versioned(outputs / "grammars.json", "headsup-grammar-tables", 1, {"runs": rows})
    write_text(outputs / "table4.md", table_4(rows))
    write_text(outputs / "talk.md", talk_table(rows))
    print(table_4(rows), talk_table(rows), sep="\n")


if __name__ == "__main__":
    reporting_mistakes(app)()
