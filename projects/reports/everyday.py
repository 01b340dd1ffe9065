"""Score both labelled English parsers on everyday text: their trees, roles and dependencies."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import conllu
import numpy as np
import spacy
from spacy.tokens import Doc

from projects.data.english.sure_arcs import reads_one_way
from projects.data.ud import arcs_of
from projects.reports.figures import write_table
from projects.steps import new_app, run_script
from spacy_headsup.evaluation.aligned import aligned_scores, attachment_scores
from spacy_headsup.evaluation.labelled import LabelledScores
from spacy_headsup.formats.conllu import read_conllu
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.pipeline.sentences import tokenise
from spacy_headsup.processing.loading import Pipeline, load_pipeline
from spacy_headsup.runs import ParserOptions
from spacy_headsup.trees import GoldTree, Span, Tree, read_treebank
from spacy_headsup.trees.heads import head_of
from spacy_headsup.trees.relations import without_subtype
from spacy_headsup.trees.tree import span_within

DOMAINS = "dialogue", "forum", "law", "literature", "review"
METHODS = "refined", "small"
PEERS = "en_core_web_sm", "en_core_web_trf"
# The relations of Universal Dependencies and of spaCy that stand for each role.
RELATIONS = {
    **dict.fromkeys(["nsubj", "csubj", "nsubjpass", "csubjpass", "sb"], "SBJ"),
    **dict.fromkeys(["obj", "dobj", "oa"], "OBJ"),
}

app = new_app()


def f1_without_nml(trees: Iterable[Tree], gold: Iterable[GoldTree]) -> float:
    """The first Penn guidelines have no NML, and the later ones no NX."""

    def plain(tree: Tree) -> Tree:
        inner = (node for node in tree.nodes[1:] if node.label not in ("NML", "NX"))
        return replace(tree, nodes=(tree.nodes[0], *inner))

    return LabelledScores.of(map(plain, trees), (replace(g, tree=plain(g.tree)) for g in gold)).f1


@app.command()
def domains(data: Path, output: Path, part: str = "test") -> None:
    parsers = {m: load_pipeline(ParserOptions(method=m, labels=True))[1].core() for m in METHODS}
    rows: dict[str, dict] = {}
    for domain in DOMAINS:
        gold, peer = (
            read_treebank(data / folder / f"{domain}.{part}.mrg").trees
            for folder in ("en_mctb", "en_mctb/peer")
        )
        found = {"The BERT parser": [parsed.tree for parsed in peer]}
        found |= {
            f"`{m}`": parser.parse([g.sentence for g in gold]) for m, parser in parsers.items()
        }
        is_same = [len(a.tree) == len(b.tree) for a, b in zip(gold, peer, strict=True)]
        for name, trees in found.items():
            pairs = (pair for *pair, same in zip(trees, gold, is_same, strict=True) if same)
            rows.setdefault(name, {})[domain.title()] = f1_without_nml(*zip(*pairs, strict=True))
    write_table(output, {n: row | {"Mean": np.mean([*row.values()])} for n, row in rows.items()})


def roles_of(relations: Iterable[str]) -> set[tuple[int, str]]:
    bare = map(without_subtype, relations)
    return {(at, RELATIONS[relation]) for at, relation in enumerate(bare) if relation in RELATIONS}


def our_roles(doc: Doc) -> set[tuple[int, str]]:
    spans = doc.spans["constituents"]
    return {(span._.head_word.i, role) for span in spans for role in span._.functions}


def role_scores(found: Iterable[set], gold: Sequence[GoldTree]) -> dict[str, float]:
    """A subject or an object is right if its head word has that relation in the treebank."""
    right, given = Counter[str](), Counter[str]()
    wanted = (roles_of(arcs_of(tree).relations) for tree in gold)
    for ours, truth in zip(found, wanted, strict=True):
        right.update(role for _, role in ours & truth)
        given.update(role for _, role in (*ours, *truth))
    names = {"Subjects": "SBJ", "Objects": "OBJ"}
    return {name: 200 * right[role] / max(given[role], 1) for name, role in names.items()}


def our_heads(doc: Doc) -> dict[Span, int]:
    return {(span.start, span.end): span._.head_word.i for span in doc.spans["constituents"]}


def checked_heads(heads: Mapping[Span, int], truth: GoldTree) -> list[bool]:
    """For each subtree of several words that is one of our phrases: whether its head is right."""
    words = [at for at, is_word in enumerate(truth.is_scored) if is_word]
    ours = {span_within(words, span): head for span, head in heads.items()}
    wanted = {span_within(words, node.span): node.span for node in truth.tree.nodes}
    return [
        ours[start, end] == head_of(truth.tree, span)
        for (start, end), span in wanted.items()
        if (start, end) in ours and end - start > 1
    ]


def head_score(found: Iterable[Mapping[Span, int]], gold: Sequence[GoldTree]) -> float:
    each = map(checked_heads, found, gold)
    return 100 * float(np.mean([*chain.from_iterable(each)]))


@app.command()
def roles(data: Path, output: Path, part: str = "test") -> None:
    """Every parser is given the treebank's tokens and sentences."""
    gold, rows = list(read_conllu(data / "ud" / f"en_ewt-ud-{part}.conllu")), {}
    for method in METHODS:
        nlp, _ = load_pipeline(ParserOptions(method=method, labels=True))
        docs = list(nlp.pipe(sentence_doc(nlp.vocab, tree.sentence) for tree in gold))
        heads = {"Head words": head_score(map(our_heads, docs), gold)}
        rows[f"`{method}`"] = role_scores(map(our_roles, docs), gold) | heads
    for name in filter(find_spec, PEERS):
        nlp = spacy.load(name, exclude=["ner", "lemmatizer"])
        docs = nlp.pipe((sentence_doc(nlp.vocab, tree.sentence) for tree in gold), batch_size=32)
        found = (roles_of(token.dep_ for token in doc) for doc in docs)
        rows[f"`{name}`"] = role_scores(found, gold) | {"Head words": ""}
    write_table(output, rows)


def paragraphs(file: Path) -> list[str]:
    """Return the raw text of a treebank, as Universal Dependencies gives it to parsers."""
    found: list[list[str]] = []
    for sentence in conllu.parse(file.read_text("utf-8")):
        if not found or any(key.startswith(("newpar", "newdoc")) for key in sentence.metadata):
            found.append([])
        found[-1].append(sentence.metadata["text"])
    return list(map(" ".join, found))


def dependency_scores(pipeline: Pipeline, file: Path) -> dict[str, float]:
    gold = list(read_conllu(file))
    given = attachment_scores(found := pipeline.trees([tree.sentence for tree in gold]), gold)
    parsed = pipeline.parsed(tokenise(pipeline.nlp, text) for text in paragraphs(file))
    raw = aligned_scores((placed.tree for _, trees in parsed for placed in trees), gold)
    return {
        **{"UPOS": given.upos, "UAS": given.uas, "LAS": given.las},
        **{"Raw: sentences": raw.sentences, "Raw: words": raw.words, "Raw: UPOS": raw.upos},
        **{"Raw: UAS": raw.uas, "Raw: LAS": raw.las},
        "Read one way": 100 * float(np.mean(list(map(reads_one_way, found)))),
    }


@app.command()
def dependencies(data: Path, output: Path, part: str = "test") -> None:
    """Score on the treebank's words, and from its raw text."""
    file = data / "ud" / f"en_ewt-ud-{part}.conllu"
    pipelines = ((m, load_pipeline(ParserOptions(method=m, labels=True))) for m in METHODS)
    write_table(output, {f"`{m}`": dependency_scores(pipeline, file) for m, pipeline in pipelines})


if __name__ == "__main__":
    run_script(app)
