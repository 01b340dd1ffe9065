"""Score the small models beside their teachers, and distil one for Indonesian."""

from dataclasses import replace
from pathlib import Path

from projects.data.corpora import open_corpora
from projects.reports.figures import right_by_confidence, write_table, write_tables
from projects.steps import new_app, run_script
from spacy_headsup.evaluation import score_trees
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.parsing.cued.control import Control
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.processing.loading import load_pipeline
from spacy_headsup.runs import ParserOptions
from spacy_headsup.trees import read_treebank

app = new_app()


@app.command()
def english(data: Path, output: Path) -> None:
    """Also score `refined` in 8 bits. The workflow `methods` scores it in 32."""
    plain, labelled, rough = (
        load_pipeline(ParserOptions(**options))[1].core()
        for options in ({"method": "small"}, {"method": "small", "labels": True}, {"int8": True})
    )
    unsupervised, supervised, by_confidence = {}, {}, {}
    for corpus in open_corpora(data)[:2]:
        gold = corpus.test()
        sentences = [tree.sentence for tree in gold]
        parsers = {
            "No-attention control": replace(plain, candidates=[Control]),
            "`small`": plain,
            "`refined` with `int8`": rough,
        }
        unsupervised[corpus.name] = {
            name: score_trees(parser.parse(sentences), gold).sentence_f1
            for name, parser in parsers.items()
        }
        scores = LabelledScores.of(trees := labelled.parse(sentences), gold)
        supervised[corpus.name] = {"Labelled F1": scores.f1, "Tags": scores.tag_accuracy}
        by_confidence[corpus.name] = right_by_confidence(trees, gold)
    write_tables(
        output,
        {
            "Unsupervised sentence F1": unsupervised,
            "With labels, supervised": supervised,
            "Labelled phrases that are right, by confidence": by_confidence,
        },
    )


@app.command()
def indonesian(data: Path, store: Path, output: Path) -> None:
    """The text is the words of ICON's training file. Its trees are not used."""
    nlp, parser = load_pipeline(ParserOptions(lang="id", int8=True))
    text = read_treebank(data / "id_icon" / "train.txt").trees
    docs = [sentence_doc(nlp.vocab, tree.sentence) for tree in text]
    gold = next(corpus for corpus in open_corpora(data) if corpus.language == "id").test()
    sentences = [tree.sentence for tree in gold]
    parsers = {"No-attention control": parser.core().control(tree.sentence for tree in text)}
    parsers["Teacher"] = parser.core()
    agreement = parser.distil(docs, checkpoints=store)
    parsers["`small`"] = parser.core()
    row = {
        n: score_trees(trained.parse(sentences), gold).sentence_f1 for n, trained in parsers.items()
    }
    write_table(output, {"Indonesian": {**row, "Agreement": agreement["sentence_f1"]}})


if __name__ == "__main__":
    run_script(app)
