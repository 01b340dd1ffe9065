"""The language-model workflow's steps. project.yml says what each reads and writes."""

import hashlib
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import islice, zip_longest
from pathlib import Path
from typing import Annotated, Any

import spacy
import torch
import typer

from projects.reports.language_models.bigram import Bigrams
from projects.reports.language_models.polarity import polarity_figures
from projects.reports.language_models.rows import (
    SOURCES,
    TABLE_FILES,
    TITLES,
    Row,
    all_rows,
    corpora,
    preset_of,
    sentence_file,
    trees_file,
)
from projects.reports.language_models.splits import (
    craft_splits,
    penn_splits,
    raw_splits,
    write_lines,
)
from projects.reports.language_models.tables import construction_table, model_table, polarity_table
from projects.steps import Ptb, new_app, run_script
from spacy_headsup import grammars, language_models
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.errors import InputError
from spacy_headsup.io.formats import Format
from spacy_headsup.io.outputs import write_output
from spacy_headsup.io.reading import read_lines
from spacy_headsup.language_models import LanguageModel, Recipe, Sampling
from spacy_headsup.language_models.pairs import Chosen, Pair
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.processing.loading import load_pipeline
from spacy_headsup.progress import progress_bar
from spacy_headsup.runs import ParserOptions
from spacy_headsup.training.generative.model import RECORD_FILE
from spacy_headsup.training.generative.vocabulary import Vocabulary
from spacy_headsup.trees import Sentence, Tree, read_brackets, to_brackets

FIGURES, TABLES = Format("headsup-lm-figures"), Format("headsup-lm-tables", 2)
# The cpu preset is for a small corpus. These suit five million words.
LARGE = {"dropout": 0.0, "vocabulary_size": 15_000, "suffixes": 24, "batch_size": 64, "epochs": 2}
LARGE_FINE_TUNING = {"batch_size": 64, "learning_rate": 2e-4}
# A URNNG's step scores several trees a sentence, so fine-tuning reads only a part of that text.
FINE_TUNE_EVERY = 10
# Too few trees overstate an RNNG's perplexity. Chosen on the sentences that choose the epoch.
PERPLEXITY_SAMPLES_FACTOR, PERPLEXITY_TEMPERATURE = 6, 1.3
# The pairs that have no other words than so many common ones get a figure of their own.
COMMON_WORDS = 10_000

app = new_app()

Only = Annotated[str, typer.Option(help="A pattern of names, such as 'raw*'.")]
Preset = Annotated[str, typer.Option(help="cpu, or paper.")]
Seeds = Annotated[int, typer.Option(min=1, help="Of the models of the raw text.")]


@app.callback()
def steps() -> None:
    """Split, parse, train and evaluate, in that order."""
    torch.set_flush_denormal(True)
    take_any_gpu()


def _training_data(outputs: Path, row: Row, step: int = 1) -> Iterator[Sentence | Tree]:
    """Put the trees on the sentences' own tokens, so that every model reads the same words."""
    sentences = islice(sentence_file(outputs, row.corpus, "train"), 0, None, step)
    if row.trees is None or row.kind != "rnng":
        yield from sentences
        return
    path = trees_file(outputs, row.corpus, row.trees)
    lines = (line if n % step == 0 else "" for n, line in enumerate(read_lines(path)))
    trees = (tree for _, tree in read_brackets(lines, path))
    for sentence, tree in zip_longest(sentences, trees):
        if sentence is None or tree is None or len(sentence) != len(tree):
            raise InputError(path, "these are the trees of other sentences. Parse again.")
        yield Tree(sentence.tokens, tree.nodes, tree.tags)


@app.command()
def split(
    data: Path,
    outputs: Path,
    sentences: Annotated[int, typer.Option(help="Of raw text, to train on. 0: all.")] = 0,
    craft_sentences: int = 5000,
    held_out: Annotated[int, typer.Option(help="Most sentences to report on.")] = 1000,
    max_words: Annotated[int, typer.Option(help="In the raw text.")] = 40,
    craft_max_words: int = 16,
    ptb: Ptb = "",
) -> None:
    """Choose each table's sentences."""
    raw = raw_splits(data, held_out, max_words)
    raw["train"] = islice(raw["train"], sentences or None)
    craft = craft_splits(data / "en_craft", craft_sentences, held_out, craft_max_words)
    found = {"raw": (raw, []), "craft": craft} | ({"ptb": penn_splits(ptb)} if ptb else {})
    for corpus, (splits, golds) in found.items():
        for part, text in splits.items():
            sentence_file(outputs, corpus, part).write(text)
        if golds:
            write_lines(trees_file(outputs, corpus, "gold"), (to_brackets(g.tree) for g in golds))


@app.command()
def parse(
    outputs: Path,
    method: Annotated[str, typer.Option(help="The parser's method.")] = "small",
    pipeline: Annotated[str, typer.Option(help="A saved parser. Default: shipped.")] = "",
    preset: Preset = "cpu",
    grammar_epochs: Annotated[int, typer.Option(help="0: the preset's.")] = 0,
    only: Only = "*",
    ptb: Ptb = "",
) -> None:
    """Parse the training sentences: with the parser, and with a compound PCFG induced on them."""
    for corpus in corpora(ptb):
        sentences = sentence_file(outputs, corpus, "train")
        path = trees_file(outputs, corpus, "compound")
        if "compound" in SOURCES[corpus] and fnmatch(path.stem, only):
            recipe = grammars.preset(preset_of(corpus, preset), "compound")
            recipe = recipe.changed(epochs=grammar_epochs or None)
            folder, dev = outputs / "grammars" / corpus, list(sentence_file(outputs, corpus, "dev"))
            induced = grammars.induce(
                list(sentences), recipe, dev=dev, checkpoint_dir=folder, verbose=True
            )
            induced.save(folder)
            decoding = "viterbi" if corpus == "ptb" else "minimum-risk"
            trees = grammars.parse(
                induced.grammar, list(sentences), decoding=decoding, verbose=True
            )
            write_lines(path, map(to_brackets, trees))
        if fnmatch((path := trees_file(outputs, corpus, "parser")).stem, only):
            nlp, parser = load_pipeline(ParserOptions(pipeline or None, method=method))
            docs = nlp.pipe(sentence_doc(nlp.vocab, sentence) for sentence in sentences)
            shown = progress_bar(docs, description=path.stem)
            write_lines(path, (to_brackets(parser.trees(doc)[0]) for doc in shown))


@app.command()
def train(
    outputs: Path,
    preset: Preset = "cpu",
    epochs: Annotated[int, typer.Option(help="Before fine-tuning. 0: the usual.")] = 0,
    seeds: Seeds = 3,
    only: Only = "*",
    ptb: Ptb = "",
) -> None:
    """Train every model, then fine-tune it: as a URNNG or, for the same budget, as what it is."""
    started: dict[Row, LanguageModel] = {}
    for row in (row for row in all_rows(ptb, seeds) if fnmatch(row.name, only)):
        is_large = preset == "cpu" and row.corpus == "raw"
        first = language_models.preset(preset_of(row.corpus, preset), row.start.kind)
        first = first.changed(**LARGE if is_large else {}).changed(
            epochs=epochs or None, seed=row.seed
        )
        second = language_models.preset(preset_of(row.corpus, preset), row.kind, fine_tuning=True)
        second = second.changed(**LARGE_FINE_TUNING if is_large else {}, seed=row.seed)
        dev = list(sentence_file(outputs, row.corpus, "dev"))
        start, folder = _stages(row, outputs)
        if row.start not in started:
            started[row.start] = _fit(_training_data(outputs, row.start), first, dev, start)
        corpus = _training_data(outputs, row, FINE_TUNE_EVERY if is_large else 1)
        _fit(corpus, second, dev, folder, started[row.start])


def _fit(
    corpus: Iterator[Sentence | Tree],
    recipe: Recipe,
    dev: list[Sentence],
    folder: Path,
    init: LanguageModel | None = None,
) -> LanguageModel:
    print(folder, file=sys.stderr)
    fitted = language_models.fit(
        corpus, recipe, init=init, dev=dev, checkpoint_dir=folder, verbose=True
    )
    fitted.save(folder)
    return fitted.model


def _stages(row: Row, outputs: Path) -> tuple[Path, Path]:
    return row.start.folder(outputs) / "start", row.folder(outputs)


@app.command()
def evaluate(
    pairs: Path,
    outputs: Path,
    samples: Annotated[int, typer.Option(help="Trees a sentence, for the pairs.")] = 50,
    max_pairs: Annotated[int, typer.Option(help="For each construction.")] = 100,
    blimp: Annotated[Path | None, typer.Option(help="A folder of BLiMP's JSONL files.")] = None,
    seeds: Seeds = 3,
    only: Only = "*",
    ptb: Ptb = "",
) -> None:
    """Score every model on its held-out sentences and on the pairs, and write the tables."""
    sampling, tokenizer = Sampling(samples), spacy.blank("en").tokenizer
    thorough = Sampling(PERPLEXITY_SAMPLES_FACTOR * samples, PERPLEXITY_TEMPERATURE)
    suites = {
        name: language_models.read_pairs(path, lambda text: (t.text for t in tokenizer(text)))
        for name, path in (("pairs", pairs), ("blimp", blimp))
        if path is pairs or (path and path.is_dir())
    }
    results: dict[str, list[dict[str, Any]]] = {}
    for row in (row for row in all_rows(ptb, seeds) if fnmatch(row.name, only)):
        test = list(sentence_file(outputs, row.corpus, "test"))
        model = LanguageModel.load(row.folder(outputs))
        if row.corpus not in results:
            results[row.corpus] = _bigram_figures(outputs, row.corpus, model)
            chosen = _choose(suites, outputs, row.corpus, model.vocabulary, max_pairs)
        # Scoring takes minutes in all, so the figures of the same inputs are kept.
        inputs = model.to_bytes() + repr((sampling, thorough, chosen, test)).encode()
        saved = row.folder(outputs) / f"figures-{hashlib.sha256(inputs).hexdigest()[:12]}.json"
        if not saved.exists():
            print(row.name, file=sys.stderr)
            perplexity = model.perplexity(test, thorough, verbose=True)
            figures = {"perplexity": perplexity.value, "tokens": perplexity.tokens}
            for name, selection in chosen.items():
                figures[name] = language_models.score_pairs(
                    model, selection, sampling, verbose=True
                )
            figures["polarity"] = polarity_figures(model, chosen.get("pairs", {}))
            FIGURES.write(saved, figures)
        figures = FIGURES.read(saved)
        results[row.corpus].append(
            {"title": row.title, "seed": row.seed, **figures, **_budget(row, outputs)}
        )

    record = {"samples": samples, "temperature": sampling.temperature, **results}
    record["perplexity_sampling"] = vars(thorough)
    write_output(outputs / "language_models.json", TABLES.text(record))
    for corpus, models in results.items():
        write_output(outputs / TABLE_FILES[corpus], model_table(models))
        print(TITLES[corpus], model_table(models), sep="\n\n")
    if "raw" in results:
        tables = (table(results["raw"]) for table in (construction_table, polarity_table))
        write_output(outputs / "constructions.md", "\n".join(tables))


def _choose(
    suites: dict[str, list[Pair]], outputs: Path, corpus: str, known: Vocabulary, most: int
) -> dict[str, dict[str, Chosen]]:
    """Draw the pairs for a corpus's models, which share a vocabulary."""
    if corpus == "craft":
        return {}
    choose = language_models.choose_pairs
    chosen = {"pairs": choose(suites["pairs"], known, most)}
    if corpus == "raw":
        text = (sentence.words for sentence in sentence_file(outputs, corpus, "train"))
        common = Vocabulary.count(text, size=COMMON_WORDS, folds_digits=True)
        chosen["common_pairs"] = choose(suites["pairs"], common, most)
    if "blimp" in suites:  # It has four times as many constructions.
        chosen["blimp"] = choose(suites["blimp"], known, -(-most // 4))
    return chosen


def _bigram_figures(outputs: Path, corpus: str, model: LanguageModel) -> list[dict[str, Any]]:
    bigrams = Bigrams(sentence_file(outputs, corpus, "train"), model.vocabulary)
    dev, test = (list(sentence_file(outputs, corpus, part)) for part in ("dev", "test"))
    kinds = {"linear": bigrams.linear(dev), "Kneser-Ney": bigrams.kneser_ney()}
    found = {name: bigrams.perplexity(kind, test) for name, kind in kinds.items()}
    return [
        {
            "title": f"Bigram, {name} interpolation",
            "perplexity": perplexity.value,
            "tokens": perplexity.tokens,
        }
        for name, perplexity in found.items()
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
