"""Score the multilingual models from raw text and on gold words. This is supervised."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from statistics import mean

import spacy
from spacy.tokens import Span

from projects.data.ud import dependency_trees
from projects.data.world.treebanks import more_trees
from projects.reports.figures import write_table, write_tables
from projects.reports.raw_text import UNSPACED, Row, paragraphs, sampled, scores, small_parser
from projects.steps import new_app, run_script
from spacy_headsup.encoders.any_gpu import take_any_gpu
from spacy_headsup.encoders.devices import default_device
from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.encoders.pieces import Source
from spacy_headsup.evaluation.aligned import aligned_scores, attachment_scores
from spacy_headsup.models.learned import Learned
from spacy_headsup.models.shipped import ANY_LANGUAGE
from spacy_headsup.parsing.parser import Parser
from spacy_headsup.parsing.refined.method import Refined
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.pipeline.parser.settings import default_encoder
from spacy_headsup.training.states import StoredStates
from spacy_headsup.trees import Arcs, GoldTree, Node, Sentence, Tree

SAMPLE, METHODS = 500, "refined,small"
# They use Universal Dependencies. conda-forge has none of their smaller twins, the `sm` ones.
PEERS = "es_core_news_md", "fi_core_news_md", "fr_core_news_md", "ko_core_news_md"
# No model has a say in these.
_SHARED = "Sentences", "Words"

app = new_app()


@dataclass
class Scored:
    """A multilingual parser. `source` keeps the encoder's states."""

    parser: Parser
    source: Source | None = None

    def parse(self, sentences: Sequence[Sentence]) -> list[Tree]:
        return self.parser.parse(sentences, source=self.source)


def _refined(store: Path) -> Scored:
    """A CPU reads in 8 bits and keeps what it has read. A GPU needs neither."""
    take_any_gpu()
    on_cpu = (device := default_device()).type == "cpu"
    encoder = Encoder.load(default_encoder(ANY_LANGUAGE), device=device, int8=on_cpu)
    parser = Parser([Refined], ANY_LANGUAGE, Learned(), lambda _: encoder, labels=True)
    return Scored(parser, StoredStates(encoder, parser.needs.layers, store) if on_cpu else None)


def both_parsers(store: Path, methods: str = METHODS) -> dict[str, Scored]:
    makers = {"refined": lambda: _refined(store), "small": lambda: Scored(small_parser())}
    return {f"`{name}`": makers[name]() for name in methods.split(",")}


def summary(rows: Mapping[str, Row]) -> dict[str, float | str]:
    """Return the means, the worst language, and the LAS that raw text costs where it has spaces."""
    means = {key: mean(row[key] for row in rows.values()) for key in next(iter(rows.values()))}
    worst = {
        f"Worst: {key}": "{:.1f} ({})".format(*min((row[key], code) for code, row in rows.items()))
        for key in means
        if key.startswith(("Phrases", "LAS"))
    }
    lost = [r["LAS, gold words"] - r["LAS"] for code, r in rows.items() if code not in UNSPACED]
    return {**means, **worst, "LAS lost, with spaces": mean(lost) if lost else "not run"}


def _side_by_side(rows: Sequence[Row]) -> dict[str, float | str]:
    return {
        key: value if key in _SHARED else " / ".join(f"{row[key]:.1f}" for row in rows)
        for key, value in rows[0].items()
    }


@app.command()
def languages(
    data: Path,
    store: Path,
    output: Path,
    sample: int = SAMPLE,
    others: int = SAMPLE,
    methods: str = METHODS,
    only: str = "*",
) -> None:
    """Write the means over `ud`, and then each language, with the methods side by side.

    --sample and --others are the most sentences of a language in `ud` and of another, or 0 for
    all. --methods may be small or refined, and --only a list such as de,he.
    """
    main, gold = dict[str, list[GoldTree]](), dict[str, list[GoldTree]]()
    for pattern in only.split(","):
        main |= dependency_trees(data / "ud", "test", pattern)
        gold |= {c: sampled(t, others) for c, t in more_trees(data, "test", pattern).items()}
    gold |= {code: sampled(trees, sample) for code, trees in main.items()}
    rows = {
        name: {code: scores(scored.parse, gold[code], code) for code in sorted(gold)}
        for name, scored in both_parsers(store, methods).items()
    }
    means = {name: summary({code: by[code] for code in main}) for name, by in rows.items() if main}
    keys = next(iter(means.values()), ())
    by_measure = {key: {name: row[key] for name, row in means.items()} for key in keys}
    by_language = {
        f"`{code}`": _side_by_side([by[code] for by in rows.values()]) for code in sorted(gold)
    }
    write_tables(output, {"Means over `ud`": by_measure, "By language": by_language})


def _tree_of(span: Span) -> Tree:
    """Return a spaCy pipeline's tags and arcs."""
    heads = tuple(None if token.head == token else token.head.i - span.start for token in span)
    return Tree(
        tokens=tuple(token.text for token in span),
        nodes=(Node(0, len(span)),),
        tags=tuple(token.pos_ for token in span),
        arcs=Arcs(heads, tuple(token.dep_.lower() for token in span)),
    )


@app.command()
def peers(data: Path, output: Path, sample: int = SAMPLE) -> None:
    """Score those of spaCy's pipelines that are installed, on the sentences of `languages`."""
    rows = {}
    for peer in filter(find_spec, PEERS):
        language, nlp = peer[:2], spacy.load(peer, exclude=["ner", "lemmatizer"])
        gold = sampled(dependency_trees(data / "ud", "test", language)[language], sample)
        raw = (span for doc in nlp.pipe(paragraphs(gold, language)) for span in doc.sents)
        given = nlp.pipe(sentence_doc(nlp.vocab, tree.sentence) for tree in gold)
        rows[f"`{peer}`"] = {
            "LAS": aligned_scores(map(_tree_of, raw), gold).las,
            "LAS, gold words": attachment_scores([_tree_of(doc[:]) for doc in given], gold).las,
        }
    write_table(output, rows)


if __name__ == "__main__":
    run_script(app)
