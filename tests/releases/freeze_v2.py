"""Store what `v1` lacks: version 2 of the formats, a labeller, a small model and labelled Docs.

    python -m tests.releases.freeze_v2 tests/releases/v2

`v2` was made at commit f4bf3f6, and is never made again.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from tests.releases.freeze import TEXT, described, run, surprisals
from tests.support import DEMO_TREES, SAMPLE_TEXT, save_tiny_encoder

SIZES = "--nonterminals 3 --preterminals 4 --embedding-size 4"
TRAINING = {
    "grammar": f"grammar train trees.mrg {SIZES}",
    "lexicalised": f"grammar train trees.mrg {SIZES} --kind lexicalised",
    "lm": "lm train trees.mrg --size 4 --inference-size 2 --kind rnng",
}
SHARDED = {"shards": "--pipeline taught --format jsonl", "small-shards": "--pipeline small"}
# The shipped English model, whose tags and labels are those that users have stored.
ENGLISH = "--method small --labels"


def train(folder):
    return run(f"{TRAINING[folder]} --output {folder} --epochs 1")


def shard(folder):
    return run(f"parse records.jsonl --output {folder}/ {SHARDED[folder]}")


def with_models(grammar):
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_grammar", config={"grammar": grammar})
    nlp.add_pipe("headsup_lm", config={"model": "lm"})
    return nlp


def from_bytes(method):
    nlp = spacy.blank("xx")
    config = {"encoder": "taught/headsup_parser/encoder", "method": method}
    nlp.add_pipe("headsup_parser", config=config).from_bytes(Path("fitted.bytes").read_bytes())
    return nlp


def heads(doc):
    return [token._.grammar_head.i for token in doc]


def freeze():
    shutil.copy(DEMO_TREES, "trees.mrg")
    Path("records.jsonl").write_text(json.dumps({"id": 7, "text": TEXT}) + "\n")
    Path("sample.txt").write_text(SAMPLE_TEXT, "utf-8")
    nlp = spacy.blank("xx")  # English would bring its large table of cues.
    config = {"encoder": save_tiny_encoder("tiny"), "method": "refined"}
    # These paragraphs' direction is "mixed", which only version 2 of the cues can hold.
    paragraphs = SAMPLE_TEXT.split("\n\n")[2:5]
    parser = nlp.add_pipe("headsup_parser", config=config).fit(paragraphs, effort="quick")
    Path("fitted.bytes").write_bytes(parser.to_bytes(exclude=["encoder"]))
    nlp.to_disk("fitted")
    run("fit --pipeline fitted --trees trees.mrg --output taught")
    run("distil sample.txt --pipeline taught --output small --epochs 60")
    for folder in ("tiny", "fitted"):
        shutil.rmtree(folder)
    for folder in TRAINING:
        train(folder)
    for folder in SHARDED:
        shard(folder)
    for suffix in ("jsonl", "spacy", "mrg"):
        run(f"parse records.jsonl {ENGLISH} --output parsed.{suffix}")
    scored = with_models("lexicalised")(TEXT)
    DocBin(docs=[scored]).to_disk("scored.spacy")
    [parsed] = DocBin().from_disk("parsed.spacy").get_docs(nlp.vocab)
    docs = {name: spacy.load(name)(TEXT) for name in ("taught", "small")}
    docs |= {method: from_bytes(method)(TEXT) for method in ("cued", "refined")}
    docs |= {"grammar": with_models("grammar")(TEXT), "lexicalised": scored, "parsed": parsed}
    expected = {name: described(doc) for name, doc in docs.items()}
    expected |= {"surprisals": surprisals(scored), "heads": heads(scored)}
    expected |= {"tags": [token.tag_ for token in parsed]}
    expected |= {"search": run("search NP<DT parsed.jsonl").out}
    expected |= {"measure": run("measure parsed.spacy").out}
    Path("expected.json").write_text(json.dumps(expected) + "\n")
    Path("sample.txt").unlink()


if __name__ == "__main__":
    os.mkdir(sys.argv[1])
    os.chdir(sys.argv[1])
    freeze()
