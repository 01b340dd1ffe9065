"""Score the multilingual models: their trees, tags, head words and roles. This is supervised."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import spacy

from projects.data.world.tokens import on_spacy_tokens, without_marks
from projects.data.world.treebanks import more_trees, reported_trees
from projects.reports.everyday import head_score, role_scores, roles_of
from projects.reports.figures import write_tables
from projects.steps import new_app, run_script
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.pieces import Source
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.networks import LabellerModel
from spacy_headsup.models.shipped import ANY_LANGUAGE
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.parsing.small.method import Small
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.states import StoredStates
from spacy_headsup.trees import GoldTree, Tree
from spacy_headsup.trees.heads import head_of, ruled_arcs
from spacy_headsup.trees.ud_phrases import labelled_phrases

SAMPLE = 500
PEERS = "de_core_news_sm", "zh_core_web_sm", "es_core_news_md", "fr_core_news_md"

Row = dict[str, float]

app = new_app()


def sampled(trees: Iterable[GoldTree | None]) -> list[GoldTree]:
    """Return evenly spaced sentences of two words or more."""
    pairs = ((tree, labelled_phrases(tree)) for tree in filter(None, trees))
    usable = [tree for tree, gold in pairs if gold and sum(gold.is_scored) > 1]
    count = min(SAMPLE, len(usable))
    return [usable[at * len(usable) // count] for at in range(count)]


def heads_of(tree: Tree) -> dict[tuple[int, int], int]:
    headed = replace(tree, arcs=tree.arcs or ruled_arcs(tree))
    return {node.span: head_of(headed, node.span) for node in tree.nodes}


def roles_in(tree: Tree) -> set[tuple[int, str]]:
    heads = heads_of(tree)
    return {(heads[node.span], role) for node in tree.nodes for role in node.functions}


@dataclass
class Scored:
    """A multilingual parser. `source` keeps the encoder's states."""

    parser: Parser
    source: Source | None = None

    def row(self, gold: Sequence[GoldTree]) -> Row:
        trees = self.parser.parse([truth.sentence for truth in gold], source=self.source)
        scores = LabelledScores.of(trees, map(labelled_phrases, gold))
        heads = head_score(map(heads_of, trees), gold)
        row = {"F1": scores.f1, "Tags": scores.tag_accuracy, "Heads": heads}
        return row | role_scores(map(roles_in, trees), gold)


def both_parsers(store: Path, labeller: Path | None = None) -> dict[str, Scored]:
    encoder = Encoder.load(default_encoder(ANY_LANGUAGE), int8=True)
    learned = Learned(labeller and LabellerModel.load(labeller))
    refined = Parser([Refined], ANY_LANGUAGE, learned, lambda _: encoder, labels=True)
    states = StoredStates(encoder, refined.needs.layers, store, "Encoding")
    return {
        "`refined`": Scored(refined, states),
        "`small`": Scored(replace(refined, candidates=[Small])),
    }


def with_mean(rows: Mapping[str, Row]) -> dict[str, Row]:
    columns = next(iter(rows.values()))
    return {**rows, "Mean": {key: np.mean([row[key] for row in rows.values()]) for key in columns}}


def _samples(data: Path, only: Collection[str] = ()) -> list[dict[str, list[GoldTree]]]:
    return [
        {name: sampled(trees) for name, trees in part.items() if name in only or not only}
        for part in reported_trees(data)
    ]


@app.command()
def languages(data: Path, store: Path, output: Path) -> None:
    """Write the means over `ud`, and then each language, with `refined` before `small`."""
    parsers, (main, more) = both_parsers(store), _samples(data)
    every = dict(sorted((main | more).items()))
    rows = {
        name: {code: parser.row(every[code]) for code in every} for name, parser in parsers.items()
    }
    means = {
        name: with_mean({c: by_code[c] for c in main})["Mean"] for name, by_code in rows.items()
    }
    each = {code: _side_by_side(*(by_code[code] for by_code in rows.values())) for code in every}
    write_tables(output, means, each)


def _side_by_side(large: Row, small: Row) -> dict[str, float | str]:
    others = {key: f"{large[key]:.0f} / {small[key]:.0f}" for key in large if key != "F1"}
    return {"`refined`": large["F1"], "`small`": small["F1"], **others}


@app.command()
def unseen(data: Path, store: Path, output: Path, labeller: Path, only: str) -> None:
    """Score a labeller that was trained without some languages, on those."""
    parser, (main, more) = (
        both_parsers(store, labeller)["`refined`"],
        _samples(data, only.split(",")),
    )
    write_tables(
        output, with_mean({name: parser.row(trees) for name, trees in (main | more).items()})
    )


@app.command()
def tokens(data: Path, store: Path, output: Path, only: str = "de,es,fr") -> None:
    """The treebank's trees are moved to the tokens that spaCy makes of its text."""
    parsers, rows = both_parsers(store), {}
    for language, gold in _samples(data, only.split(","))[0].items():
        by_spacy = sampled(on_spacy_tokens(tree, language) for tree in gold)
        bare = sampled(without_marks(tree, capitals=False) for tree in by_spacy)
        forms = {"The treebank's tokens": gold, "spaCy's": by_spacy, "No marks or capitals": bare}
        for name, parser in parsers.items():
            rows[f"{language}, {name}"] = {
                key: parser.row(trees)["F1"] for key, trees in forms.items()
            }
    write_tables(output, rows)


@app.command()
def roles(data: Path, store: Path, output: Path) -> None:
    """Every parser is given the tokens of `ud_more`, whose Chinese is simplified, as spaCy's is."""
    parsers, trees, rows = both_parsers(store), more_trees(data, "test"), {}
    for peer in PEERS:
        gold = sampled(trees[language := peer[:2]])
        for name, row in ((name, parser.row(gold)) for name, parser in parsers.items()):
            rows[f"{language}, {name}"] = {key: row[key] for key in ("Subjects", "Objects")}
        if find_spec(peer):
            nlp = spacy.load(peer, exclude=["ner", "lemmatizer", "tokenizer"])
            docs = nlp.pipe(sentence_doc(nlp.vocab, tree.sentence) for tree in gold)
            found = (roles_of(token.dep_ for token in doc) for doc in docs)
            rows[f"{language}, `{peer}`"] = role_scores(found, gold)
    write_tables(output, rows)


if __name__ == "__main__":
    run_script(app)
