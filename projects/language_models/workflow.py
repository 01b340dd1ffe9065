"""The language-model workflow. DATA is the folder of assets, and OUT is any folder.

    python projects/language_models/get_pairs.py PAIRS [--data-folder DIR]
        deps     projects/language_models/pairs.json
        outputs  PAIRS

    python projects/language_models/workflow.py split DATA OUT
        deps     DATA/raw_en, DATA/en_craft
        outputs  OUT/splits, OUT/trees/craft-gold.mrg

    python projects/language_models/workflow.py parse OUT --int8
        deps     OUT/splits
        outputs  OUT/trees/{raw,craft}-{compound,parser}.mrg (and OUT/grammars)

    python projects/language_models/workflow.py train OUT
        deps     OUT/splits, OUT/trees
        outputs  OUT/models

    python projects/language_models/workflow.py evaluate PAIRS OUT
        deps     PAIRS, OUT/splits, OUT/models
        outputs  OUT/talk.md, OUT/constructions.md, OUT/craft.md, OUT/language_models.json

The defaults made the tables of docs/language-models.md. Training goes on from its checkpoints, so
after a change of sizes or data, delete OUT.
"""

import hashlib
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any

import torch
import typer
from bigram import Bigrams
from rows import TITLES, Row, all_rows, splits_file, trees_file
from splits import Splits, craft_splits, raw_splits, read_splits, write_splits
from tables import construction_table, model_table

from spacy_headsup import grammars, language_models
from spacy_headsup.errors import InputError
from spacy_headsup.io.formats import Format
from spacy_headsup.io.reading import read_lines
from spacy_headsup.io.writing import write_file
from spacy_headsup.language_models import LanguageModel, Sampling
from spacy_headsup.modelling.any_gpu import take_any_gpu
from spacy_headsup.modelling.model import RECORD_FILE
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.progress import progress_bar
from spacy_headsup.runs import ParserOptions
from spacy_headsup.runs.scripts import run_script
from spacy_headsup.trees import Sentence, Tree, read_brackets, to_brackets

FIGURES, TABLES = Format("headsup-lm-figures"), Format("headsup-lm-tables")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Only = Annotated[str, typer.Option(help="A pattern of names, such as 'raw*'.")]
Preset = Annotated[str, typer.Option(help="cpu, or paper.")]


@app.callback()
def steps() -> None:
    """Split, parse, train and evaluate, in that order."""
    torch.set_flush_denormal(True)
    take_any_gpu()


def _write_trees(path: Path, trees: list[Tree]) -> None:
    write_file(path, "".join(f"{to_brackets(tree)}\n" for tree in trees))


def _read_trees(path: Path, sentences: list[Sentence]) -> list[Tree]:
    """Put the trees on the sentences' own tokens, so that every model reads the same words."""
    trees = [tree for _, tree in read_brackets(read_lines(path), path)]
    if list(map(len, trees)) != list(map(len, sentences)):
        raise InputError(path, "these are the trees of other sentences. Parse again.")
    return [Tree(s.tokens, t.nodes, t.tags) for s, t in zip(sentences, trees, strict=True)]


@app.command()
def split(
    data: Path,
    outputs: Path,
    sentences: Annotated[int, typer.Option(help="Of raw text, to train on.")] = 15_000,
    craft_sentences: int = 5000,
    held_out: Annotated[int, typer.Option(help="Most sentences to report on.")] = 1000,
    max_words: int = 16,
) -> None:
    """Choose each table's sentences."""
    raw = raw_splits(data / "raw_en", sentences, held_out, max_words)
    craft, golds = craft_splits(data / "en_craft", craft_sentences, held_out, max_words)
    for corpus, splits in (("raw", raw), ("craft", craft)):
        write_splits(splits_file(outputs, corpus), splits)
        print(corpus, {part: len(own) for part, own in splits.items()}, file=sys.stderr)
    _write_trees(trees_file(outputs, "craft", "gold"), [gold.tree for gold in golds])


@app.command()
def parse(
    outputs: Path,
    method: Annotated[str, typer.Option(help="The parser's method.")] = "refined",
    pipeline: Annotated[str, typer.Option(help="A saved parser. Default: shipped.")] = "",
    int8: Annotated[bool, typer.Option(help="Faster, on a CPU only.")] = False,
    preset: Preset = "cpu",
    grammar_epochs: Annotated[int, typer.Option(help="0: the preset's.")] = 0,
    only: Only = "*",
) -> None:
    """Parse the training sentences: with a compound PCFG induced on them, and with the parser."""
    for corpus in TITLES:
        splits = read_splits(splits_file(outputs, corpus))
        if fnmatch((path := trees_file(outputs, corpus, "compound")).stem, only):
            recipe = grammars.preset(preset, "compound").changed(epochs=grammar_epochs or None)
            folder = outputs / "grammars" / corpus
            induced = grammars.induce(
                splits["train"], recipe, dev=splits["dev"], checkpoint_dir=folder, verbose=True
            )
            induced.save(folder)
            _write_trees(path, grammars.parse(induced.grammar, splits["train"], verbose=True))
        if fnmatch((path := trees_file(outputs, corpus, "parser")).stem, only):
            nlp, parser = ParserOptions(pipeline or None, method=method, int8=int8).load()
            docs = nlp.pipe(sentence_doc(nlp.vocab, sentence) for sentence in splits["train"])
            shown = progress_bar(docs, description=path.stem, total=len(splits["train"]))
            _write_trees(path, [parser.trees(doc)[0] for doc in shown])


@app.command()
def train(
    outputs: Path,
    preset: Preset = "cpu",
    epochs: Annotated[int, typer.Option(help="Before fine-tuning. 0: the preset's.")] = 0,
    only: Only = "*",
) -> None:
    """Train every model, then fine-tune it: as a URNNG or, for the same budget, as what it is."""
    for row in (row for row in all_rows() if fnmatch(row.name, only)):
        splits = read_splits(splits_file(outputs, row.corpus))
        corpus: list[Sentence] | list[Tree] = splits["train"]
        if row.trees:
            corpus = _read_trees(trees_file(outputs, row.corpus, row.trees), splits["train"])
        first = language_models.preset(preset, row.start.kind).changed(epochs=epochs or None)
        second = language_models.preset(preset, row.kind, fine_tuning=True)
        model = None
        for recipe, folder in zip((first, second), _stages(row, outputs), strict=True):
            print(folder, file=sys.stderr)
            fitted = language_models.fit(
                corpus, recipe, init=model, dev=splits["dev"], checkpoint_dir=folder, verbose=True
            )
            fitted.save(folder)
            model = fitted.model


def _stages(row: Row, outputs: Path) -> tuple[Path, Path]:
    return row.start.folder(outputs) / "start", row.folder(outputs)


@app.command()
def evaluate(
    pairs: Path,
    outputs: Path,
    samples: Annotated[int, typer.Option(help="Trees a sentence.")] = 50,
    max_pairs: Annotated[int, typer.Option(help="For each construction.")] = 100,
    only: Only = "*",
) -> None:
    """Score every model on its held-out sentences and on the pairs, and write the tables."""
    sampling, every_pair = Sampling(samples), language_models.read_pairs(pairs)
    results: dict[str, list[dict[str, Any]]] = {}
    for row in (row for row in all_rows() if fnmatch(row.name, only)):
        splits = read_splits(splits_file(outputs, row.corpus))
        model = LanguageModel.load(row.folder(outputs))
        if row.corpus not in results:
            results[row.corpus] = _bigram_figures(splits, model)
        own = every_pair if row.corpus == "raw" else []
        chosen = language_models.choose_pairs(own, model.vocabulary, max_pairs)
        # Scoring takes minutes in all, so the figures of the same inputs are kept.
        inputs = model.to_bytes() + repr((sampling, chosen, splits["test"])).encode()
        saved = row.folder(outputs) / f"figures-{hashlib.sha256(inputs).hexdigest()[:12]}.json"
        if not saved.exists():
            print(row.name, file=sys.stderr)
            perplexity = model.perplexity(splits["test"], sampling, verbose=True)
            figures = {"perplexity": perplexity.value, "tokens": perplexity.tokens}
            if chosen:
                scores = language_models.score_pairs(model, chosen, sampling, verbose=True)
                figures |= {"pairs": scores}
            FIGURES.write(saved, figures)
        figures = FIGURES.read(saved)
        results[row.corpus].append({"title": row.title, **figures, **_budget(row, outputs)})

    record = {"samples": samples, "temperature": sampling.temperature, **results}
    TABLES.write(outputs / "language_models.json", record)
    for corpus, models in results.items():
        write_file(outputs / ("talk.md" if corpus == "raw" else "craft.md"), model_table(models))
        print(TITLES[corpus], model_table(models), sep="\n\n")
    if "raw" in results:
        write_file(outputs / "constructions.md", construction_table(results["raw"]))


def _bigram_figures(splits: Splits, model: LanguageModel) -> list[dict[str, Any]]:
    bigrams = Bigrams(splits["train"], model.vocabulary)
    kinds = {"linear": bigrams.linear(splits["dev"]), "Kneser-Ney": bigrams.kneser_ney()}
    found = {name: bigrams.perplexity(kind, splits["test"]) for name, kind in kinds.items()}
    return [
        {"title": f"Bigram, {name} interpolation", "perplexity": own.value, "tokens": own.tokens}
        for name, own in found.items()
    ]


def _budget(row: Row, outputs: Path) -> dict[str, Any]:
    stages = [
        LanguageModel.RECORD_FORMAT.read(folder / RECORD_FILE)["epochs"]
        for folder in _stages(row, outputs)
    ]
    seconds = sum(epoch["seconds"] for epochs in stages for epoch in epochs)
    return {"epochs": list(map(len, stages)), "train_seconds": seconds}


if __name__ == "__main__":
    run_script(app)
