"""The talk's two extensions, and the papers' own recipe. Each goes on from its checkpoints."""

from pathlib import Path
from statistics import mean

import numpy as np
import torch

from projects.reports.grammars.corpora import corpora
from projects.reports.grammars.guides import cue_heads
from projects.reports.markdown_tables import markdown_table, mean_and_range
from projects.steps import new_app, run_script
from spacy_headsup import grammars
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.evaluation import baseline_scores, score_trees
from spacy_headsup.evaluation.attachment import attachment_score, neighbour_scores
from spacy_headsup.formats.conllu import read_gold
from spacy_headsup.grammars.guide import CueGuide
from spacy_headsup.grammars.parsing import DECODINGS
from spacy_headsup.grammars.settings import IMAGE_ENCODER
from spacy_headsup.io.outputs import write_output
from spacy_headsup.io.writing import replacing
from spacy_headsup.processing.captions import Captions
from spacy_headsup.processing.inputs import Corpus
from spacy_headsup.processing.training import parse_sentences
from spacy_headsup.runs import ParserOptions, Reading
from spacy_headsup.trees import GoldTree, Sentence, is_word

app = new_app()


@app.callback()
def steps() -> None:
    """Each step trains, scores, and writes one table."""
    torch.set_flush_denormal(True)
    take_any_gpu()


def _trained(folder: Path, text: list[Sentence], recipe: grammars.Recipe, **more):
    result = grammars.induce(text, recipe, checkpoint_dir=folder, verbose=True, **more)
    result.save(folder)
    return result


def _report(path: Path, header: list[str], rows: list[list[str]], note: str) -> None:
    write_output(path, text := f"{markdown_table(header, rows)}\n{note}\n")
    print(text)


def _budget(records: list[dict]) -> str:
    first, seconds = records[0], mean(record["seconds"] for record in records)
    return (
        f"Trained on {first['train_sentences']:,} sentences for {first['updates']:,} updates, "
        f"in {seconds:.0f} s."
    )


@app.command()
def lexicalised(
    data: Path, outputs: Path, seeds: int = 3, sentences: int = 0, epochs: int = 0, sample: int = 0
) -> None:
    """Train on news and Wikipedia, and score on EWT test. A size of 0 is the full one."""
    text = corpora(data, sentences=sentences)["news"].text()
    gold = read_gold(data / "ud/en_ewt-ud-test.conllu").scorable(sample=sample or None)
    test, guide = [truth.sentence for truth in gold], CueGuide(text)
    scores, records = {decoding: [] for decoding in DECODINGS}, []
    for seed in range(seeds):
        recipe = grammars.preset("cpu", "lexicalised").changed(seed=seed, epochs=epochs or None)
        result = _trained(outputs / f"models/lexicalised-{seed}", text, recipe)
        for decoding, by_seed in scores.items():
            heads = grammars.dependencies(result.grammar, test, decoding=decoding)
            by_seed.append(attachment_score(heads, gold))
        records.append(result.record)
    rows = [
        [f"The {name.replace('_', ' ')} as head", f"{score:.1f}"]
        for name, score in neighbour_scores(gold).items()
    ]
    by_cues = attachment_score([cue_heads(guide, sentence) for sentence in test], gold)
    rows.append(["The guide alone", f"{by_cues:.1f}"])
    rows += [
        [f"Lexicalised PCFG, `{name}`", mean_and_range(by_seed)] for name, by_seed in scores.items()
    ]
    note = f"Scored on {len(gold):,} sentences. {_budget(records)}"
    _report(outputs / "lexicalised.md", ["Heads", "UAS"], rows, note)


@app.command()
def grounded(data: Path, outputs: Path, seeds: int = 3) -> None:
    """Train on NLVR's parts dev and hidden, and score on its part test."""
    parts = {part: Captions([], []) for part in ("train", "test")}
    corpus = Corpus(str(data / "nlvr" / "captions.jsonl"), Reading())
    nlp = corpus.tokeniser(ParserOptions())
    for record in corpus:
        parts["test" if record.fields["split"] == "test" else "train"].add(record, nlp)
    vectors = {
        part: _vectors(captions, outputs / f"images-{part}.npy") for part, captions in parts.items()
    }
    text, seen = parts["train"].sentences, {s.text.lower() for s in parts["train"].sentences}
    is_new = [sentence.text.lower() not in seen for sentence in parts["test"].sentences]
    test = [sentence for sentence, new in zip(parts["test"].sentences, is_new, strict=True) if new]
    distinct = list(dict.fromkeys(test))
    silver = [
        GoldTree(tree, sentence.spaces, tuple(map(is_word, tree.tokens)))
        for sentence, tree in zip(
            distinct, parse_sentences(distinct, ParserOptions(labels=True)), strict=True
        )
    ]
    guide, f1, found, records = CueGuide(text, "head-initial"), {}, [], []
    for kind, seed in ((kind, seed) for kind in ("grounded", "compound") for seed in range(seeds)):
        images = vectors["train"] if kind == "grounded" else None
        recipe = grammars.preset("cpu", kind).changed(seed=seed, epochs=10, z_rules="symbols")
        folder = outputs / f"models/nlvr-{kind}-{seed}"
        result = _trained(folder, text, recipe, images=images, direction="head-initial")
        parsed = grammars.parse(result.grammar, distinct)
        f1.setdefault(kind, []).append(score_trees(parsed, silver).sentence_f1)
        if kind == "grounded":
            found.append(
                grammars.retrieval(result.grammar, test, vectors["test"][np.array(is_new)])
            )
            records.append(result.record)
    right = baseline_scores(silver)["right_branching"].sentence_f1
    by_cues = score_trees([guide.tree(s) for s in distinct], silver).sentence_f1
    keys, chances = ("pairwise_accuracy", "recall_at_10"), ("pairwise_chance", "chance_at_10")
    rows = [
        ["Right-branching, and chance", f"{right:.1f}", *(f"{found[0][k]:.1f}" for k in chances)],
        ["The guide alone", f"{by_cues:.1f}", "", ""],
        ["Compound PCFG", mean_and_range(f1["compound"]), "", ""],
        [
            "Grounded PCFG",
            mean_and_range(f1["grounded"]),
            *(mean_and_range([f[k] for f in found]) for k in keys),
        ],
    ]
    header = ["Model", "F1, model-labelled", "Right image above a wrong one", "Recall at 10"]
    note = "Scored on {captions} distinct captions and {images} images. ".format(**found[0])
    _report(outputs / "grounded.md", header, rows, note + _budget(records))


def _vectors(captions: Captions, cache: Path) -> np.ndarray:
    if not cache.exists():
        vectors = captions.vectors(IMAGE_ENCODER)
        with replacing(cache) as file:
            np.save(file, vectors)
    return np.load(cache)


@app.command()
def paper(data: Path, outputs: Path, sentences: int = 0, epochs: int = 0, sample: int = 0) -> None:
    """Train with the paper preset on court opinions, and score on law. A size of 0 is the full."""
    law = corpora(data, sentences=sentences, sample=sample)["law"]
    text, gold = law.text(), law.gold()["MCTB"]
    test, right = [truth.sentence for truth in gold], baseline_scores(gold)["right_branching"]
    rows = [["Right-branching", *(f"{right.sentence_f1:.1f}" for _ in DECODINGS), "", ""]]
    for kind in "compound", "neural":
        recipe = grammars.preset("paper", kind).changed(epochs=epochs or None)
        result = _trained(outputs / f"models/paper-{kind}", text, recipe)
        parses = (grammars.parse(result.grammar, test, decoding=name) for name in DECODINGS)
        f1 = [f"{score_trees(trees, gold).sentence_f1:.1f}" for trees in parses]
        bound = "≤ " * recipe.architecture.has_z
        perplexity = f"{bound}{result.grammar.perplexity(test).value:.1f}"
        rows.append([f"{kind.capitalize()} PCFG", *f1, perplexity, _budget([result.record])])
    header = ["Model", *(f"F1, `{name}`" for name in DECODINGS), "Perplexity", "Training"]
    _report(outputs / "paper.md", header, rows, f"Scored on {len(gold):,} sentences.")


if __name__ == "__main__":
    run_script(app)
