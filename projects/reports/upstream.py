"""Compare trees from an upstream transformer's output with those from our own encoder."""

from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc

from projects.data.corpora import open_corpora
from projects.reports.markdown_tables import grid_table
from spacy_headsup.evaluation import score_trees
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.trees import GoldTree, Tree

GETTERS = {
    "Own encoder": None,
    "Upstream, our span getter": {"@span_getters": "spacy-headsup.sentences.v1"},
    "Upstream, default strided windows": {
        "@span_getters": "spacy-transformers.strided_spans.v1",
        "window": 128,
        "stride": 96,
    },
}
METHODS = ("cued", "refined")
DOC_SENTENCES, DOCS = 20, 25


def parse(documents: list[list[GoldTree]], getter: dict | None) -> dict[str, list[Tree]]:
    nlp = spacy.blank("en")
    if getter:
        outputs = {"output_attentions": True, "output_hidden_states": True}
        model = {"name": default_encoder("en"), "get_spans": getter, "transformer_config": outputs}
        nlp.add_pipe("transformer", config={"model": model})
    for method in METHODS:
        config = {"method": method, "spans_key": method, "prefix": method}
        nlp.add_pipe("headsup_parser", method, config=config)
    nlp.initialize()
    joined = (Doc.from_docs([sentence_doc(nlp.vocab, g.sentence) for g in d]) for d in documents)
    docs = list(nlp.pipe(joined, batch_size=1))
    return {m: [tree for doc in docs for tree in nlp.get_pipe(m).trees(doc)] for m in METHODS}


def main(data: Path) -> None:
    every = open_corpora(data)[0].test()
    starts = [number * (len(every) // DOCS) for number in range(DOCS)]
    documents = [every[start : start + DOC_SENTENCES] for start in starts]
    gold = [tree for document in documents for tree in document]
    found = {name: parse(documents, getter) for name, getter in GETTERS.items()}
    table: dict[str, dict[str, float]] = {name: {} for name in found}
    for name, by_method in found.items():
        for method, trees in by_method.items():
            pairs = zip(trees, found["Own encoder"][method], strict=True)
            same = sum(tree.inner_spans() == ours.inner_spans() for tree, ours in pairs)
            table[name][f"`{method}` F1"] = score_trees(trees, gold).sentence_f1
            table[name][f"`{method}`, % the same"] = 100 * same / len(gold)
    print(grid_table(table))


if __name__ == "__main__":
    typer.run(main)
