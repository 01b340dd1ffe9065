"""The grammar workflow's steps: parse, train and evaluate."""

import hashlib
import sys
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import torch
import typer

from projects.reports.grammars.corpora import Corpus, corpora
from projects.reports.grammars.guides import parser_trees
from projects.reports.grammars.runs import TREEBANKS, Run, all_runs, trees_file
from projects.reports.grammars.tables import domain_table, make_row, table_4, talk_table
from projects.steps import Ptb, new_app, run_script
from spacy_headsup import grammars
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.evaluation import baseline_scores, score_trees
from spacy_headsup.grammars.guide import CueGuide
from spacy_headsup.io.formats import Format
from spacy_headsup.io.outputs import write_output
from spacy_headsup.io.writing import write_file
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.processing.loading import load_pipeline
from spacy_headsup.progress import progress_bar
from spacy_headsup.render.grammar_report import write_report
from spacy_headsup.runs import ParserOptions
from spacy_headsup.training.generative.model import RECORD_FILE
from spacy_headsup.trees import GoldTree, Tree, read_treebank, to_brackets

TREES, FIGURES = Format("headsup-grammar-trees"), Format("headsup-grammar-figures", 2)
TABLES = Format("headsup-grammar-tables", 2)
METHODS = "heads,refined"

app = new_app()

Methods = Annotated[str, typer.Option(help="Parser methods for Table 4, parted by commas.")]
Seeds = Annotated[int, typer.Option(min=1, help="Seeds of the PCFGs that the talk compares.")]
DomainSeeds = Annotated[int, typer.Option(min=1, help="Seeds of the PCFGs on law and literature.")]
Sentences = Annotated[int, typer.Option(help="Most sentences of each corpus. 0: all.")]
Only = Annotated[str, typer.Option(help="Patterns of runs, as in 'news/cues-*,ja/*'.")]


def _chosen(runs: list[Run], only: str) -> list[Run]:
    return [run for pattern in only.split(",") for run in runs if fnmatch(run.name, pattern)]


@app.callback()
def steps() -> None:
    """Parse, train and evaluate, in that order."""
    take_any_gpu()


@app.command()
def parse(
    data: Path,
    outputs: Path,
    sentences: Sentences = 0,
    max_words: int = 40,
    int8: Annotated[bool, typer.Option(help="Faster, on a CPU only.")] = False,
    methods: Methods = METHODS,
    ranking: Annotated[Path | None, typer.Option(help="English heads. Default: shipped.")] = None,
    only: Annotated[str, typer.Option(help="A pattern of files, such as 'ja-*'.")] = "*",
    ptb: Ptb = "",
) -> None:
    """Write the gold trees and each method's trees, of the same training sentences."""
    for corpus in (known for known in corpora(data, ptb).values() if known.key in TREEBANKS):
        longest = None if corpus.is_published else max_words
        golds = corpus.treebank().scorable(max_words=longest, sample=sentences or None)
        for source in ("gold", *methods.split(",")):
            path = trees_file(outputs, corpus, source)
            if not fnmatch(path.stem, only):
                continue
            trees = [gold.tree for gold in golds]
            if source != "gold":
                suited = ranking if corpus.language == "en" else None
                options = ParserOptions(
                    lang=corpus.language, method=source, ranking=suited, int8=int8
                )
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
    domain_seeds: DomainSeeds = 4,
    sentences: Sentences = 0,
    epochs: Annotated[int, typer.Option(help="0: the preset's.")] = 0,
    only: Only = "*",
    ptb: Ptb = "",
) -> None:
    """Train every grammar. One that is finished or half done goes on from its checkpoint."""
    torch.set_flush_denormal(True)
    runs = all_runs(corpora(data, ptb, sentences), methods.split(","), seeds, domain_seeds)
    for run in _chosen(runs, only):
        print(run.name, file=sys.stderr)
        if run.is_from_text:
            text = run.corpus.text()
        else:
            given = read_treebank(trees_file(outputs, run.corpus, run.source))
            text = [gold.tree for gold in given.trees]
        folder = outputs / "models" / run.name
        result = grammars.induce(
            text,
            run.recipe(preset).changed(epochs=epochs or None),
            dev=run.corpus.dev_text(),
            guide=parser_trees(text) if run.source == "parser" else None,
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
    domain_seeds: DomainSeeds = 4,
    sentences: Sentences = 0,
    sample: Annotated[int, typer.Option(help="Most trees of each test set. 0: all.")] = 0,
    only: Only = "*",
    ptb: Ptb = "",
) -> None:
    """Analyse every grammar on its test trees, and write the tables."""
    torch.set_flush_denormal(True)
    known, rows = corpora(data, ptb, sentences, sample), []
    for run in _chosen(all_runs(known, methods.split(","), seeds, domain_seeds), only):
        folder = outputs / "models" / run.name
        training = grammars.Grammar.RECORD_FORMAT.read(folder / RECORD_FILE)
        row = make_row(run, training, _figures(run, folder))
        if not run.is_from_text:
            shapes = TREES.read(trees_file(outputs, run.corpus, run.source).with_suffix(".json"))
            row["shapes_f1"] = shapes["sentence_f1"]
        elif run.source != "random":
            row["guide_f1"] = _guide_f1(run.corpus, run.source)
        rows.append(row)
    write_output(outputs / "grammars.json", TABLES.text({"runs": rows}))
    for name, table in ("table4", table_4), ("talk", talk_table), ("domains", domain_table):
        write_output(outputs / f"{name}.md", text := table(rows))
        print(text)


def _figures(run: Run, folder: Path) -> dict[str, Any]:
    """Analyse the grammar on the first test set, and score its brackets on all."""
    grammar, tests = grammars.Grammar.load(folder), run.corpus.gold()
    # An analysis takes as long as a small training, so one of the same inputs is kept.
    trees = [to_brackets(truth.tree) for gold in tests.values() for truth in gold]
    digest = hashlib.sha256(grammar.to_bytes() + repr(trees).encode()).hexdigest()
    if not (saved := folder / "analysis" / f"figures-{digest[:12]}.json").exists():
        print(run.name, file=sys.stderr)
        first, *others = tests
        analysis = grammars.analyse(grammar, tests[first], decoding=run.decoding, verbose=True)
        write_report(analysis, saved.parent)
        scores = {first: {"grammar": analysis.brackets, **analysis.baselines}}
        for name in others:
            text = [truth.sentence for truth in tests[name]]
            parsed = grammars.parse(grammar, text, decoding=run.decoding, verbose=True)
            found = score_trees(parsed, tests[name])
            scores[name] = {"grammar": found, **baseline_scores(tests[name])}
        f1 = {
            name: {k: s.sentence_f1 for k, s in by_parser.items()}
            for name, by_parser in scores.items()
        }
        FIGURES.write(saved, analysis.figures() | {"tests": f1})
    return FIGURES.read(saved)


@cache
def _guide_f1(corpus: Corpus, start: str) -> dict[str, float]:
    guide, f1 = CueGuide(corpus.text()), {}
    for name, gold in corpus.gold().items():
        text = [truth.sentence for truth in gold]
        trees = parser_trees(text) if start == "parser" else list(map(guide.tree, text))
        f1[name] = score_trees(trees, gold).sentence_f1
    return f1


if __name__ == "__main__":
    run_script(app)
