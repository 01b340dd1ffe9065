"""Store what `v1` and `v2` lack: the formats' later versions, receipts, a journal, roles and heads.

    python -m tests.releases.freeze_v3 tests/releases/v3

`v3` was made at commit 9be5c95, and is never made again.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import nltk
import spacy
from spacy.tokens import DocBin

from spacy_headsup.runs import ParserOptions, Reading
from spacy_headsup.runs.annotate import annotating
from tests.releases.freeze import TEXT, described, run, surprisals
from tests.releases.freeze_v2 import SIZES, heads, with_models
from tests.support import DEMO_TREES, SAMPLE_TEXT, save_tiny_encoder

GERMAN = "Die alte Fähre hat den Hafen im Nebel verlassen. Niemand sah das Schiff."
TRAINING = {
    "grammar": f"grammar train trees.mrg {SIZES} --kind compound",
    "lexicalised": f"grammar train trees.mrg {SIZES} --kind lexicalised",
    "lm": "lm train trees.mrg --size 4 --inference-size 2 --kind rnng --suffixes 5",
}
SHARDING = "parse en.jsonl --pipeline small --format jsonl --output shards/"
# The English model's heads come from rules, and the multilingual one's are stored.
PARSING = {
    "en": "--method small --labels --function-tags",
    "de": "--method small --labels --lang de",
}
QUERIES = {
    "roles": "search /-SBJ|-OBJ/ {} --format jsonl",
    "heads": "search NP|VP|PP {} --count-by head",
    "measure": "measure {}",
}
DRAFTS = "The ferry left .\nDogs bark loudly .\nShe saw the man .\n"


def analysed(doc):
    phrases = [span for sentence in doc.sents for span in sentence._.constituents]
    return described(doc) | {
        "roles": [list(span._.functions) for span in phrases],
        "head_words": [span._.head_word.i for span in phrases],
        "probabilities": [doc[start : start + 2]._.probability for start in range(len(doc) - 1)],
    }


def editing():
    options = ParserOptions(method="small", lang="en")
    return annotating("drafts.tok", Path("accepted.mrg"), None, Reading(), options, "text")


def with_heads_and_roles():
    """Mark each phrase's last child as its head, and its first noun phrase as the subject."""
    for line in DEMO_TREES.read_text("utf-8").splitlines()[2:]:
        tree = nltk.Tree.fromstring(line)
        for phrase in list(tree.subtrees(lambda node: node.height() > 2)):
            if phrase.label() == "S" and phrase[0].label() == "NP":
                phrase[0].set_label("NP-SBJ")
            head = [child for child in phrase if child.label()[0].isalpha()][-1]
            head.set_label(f"{head.label()}-HD")
        yield tree.pformat(margin=10_000) + "\n"


def freeze():
    shutil.copy(DEMO_TREES, "trees.mrg")
    Path("marked.mrg").write_text("".join(with_heads_and_roles()), "utf-8")
    Path("sample.txt").write_text(SAMPLE_TEXT, "utf-8")
    Path("drafts.tok").write_text(DRAFTS)
    for language, text in {"en": TEXT, "de": GERMAN}.items():
        Path(f"{language}.jsonl").write_text(json.dumps({"id": 7, "text": text}) + "\n")
    nlp = spacy.blank("xx")  # English would bring its large table of cues.
    config = {"encoder": save_tiny_encoder("tiny"), "method": "refined"}
    nlp.add_pipe("headsup_parser", config=config).fit([SAMPLE_TEXT], effort="quick")
    nlp.to_disk("fitted")
    run("fit --pipeline fitted --trees marked.mrg --output taught")
    run("distil sample.txt --pipeline taught --output small --epochs 60")
    for folder, command in TRAINING.items():
        run(f"{command} --output {folder} --epochs 1")
    run(SHARDING)
    with editing() as (session, _):
        session.correct(lambda draft: draft.with_phrase((0, 2), ("MINE",)))
        session.accept()
        session.skip()
    for leftover in ("tiny", "fitted"):
        shutil.rmtree(leftover)
    for leftover in ("sample.txt", "marked.mrg"):
        Path(leftover).unlink()

    expected = {name: analysed(spacy.load(name)(TEXT)) for name in ("taught", "small")}
    scored = with_models("lexicalised")(TEXT)
    expected |= {"grammar": described(with_models("grammar")(TEXT))}
    expected |= {"lexicalised": described(scored), "heads": heads(scored)}
    expected |= {"surprisals": surprisals(scored)}
    for language, options in PARSING.items():
        run(f"parse {language}.jsonl {options} --output parsed_{language}.spacy")
        run(f"parse {language}.jsonl {options} --output parsed_{language}.jsonl --best 2")
        [doc] = DocBin().from_disk(f"parsed_{language}.spacy").get_docs(nlp.vocab)
        expected[language] = analysed(doc)
        for name in (f"parsed_{language}.spacy", f"parsed_{language}.jsonl"):
            expected[name] = {key: run(query.format(name)).out for key, query in QUERIES.items()}
    Path("expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    os.mkdir(sys.argv[1])
    os.chdir(sys.argv[1])
    freeze()
