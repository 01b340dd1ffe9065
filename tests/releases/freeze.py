"""Store a tiny example of every format, with what it gives, as the installed release makes them.

    python -m tests.releases.freeze tests/releases/v1

`v1` was made at commit 634506a. A folder is made once, and never again: later releases must open
it as it is. This script uses only public names, so that it can freeze the next release too.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import spacy
from spacy.tokens import DocBin

from tests.support import DEMO_TREES, SAMPLE_TEXT, headsup, parse_strings, save_tiny_encoder

TEXT = "The old ferry left the harbour before dawn. Nobody (not even Bo) saw it go, she said."
METHODS = ("heads", "cued", "refined")
TRAINING = {
    "grammar": "--nonterminals 3 --preterminals 4 --embedding-size 4 --from trees",
    "lm": "--size 4 --inference-size 2 --kind rnng",
}
SHARDED = {"shards": "--format jsonl", "refined-shards": "--method refined"}


def run(command):
    result = headsup(*command.split())
    assert result.status == 0, result.err
    return result


def train(kind):
    return run(f"{kind} train trees.mrg --output {kind} --epochs 1 {TRAINING[kind]}")


def shard(folder):
    return run(f"parse records.jsonl --pipeline pipeline --output {folder}/ {SHARDED[folder]}")


def load(method):
    return spacy.load("pipeline", config={"components": {"headsup_parser": {"method": method}}})


def with_models():
    nlp = spacy.blank("en")
    nlp.add_pipe("headsup_grammar", config={"grammar": "grammar"})
    nlp.add_pipe("headsup_lm", config={"model": "lm"})
    return nlp


def described(doc):
    confidences = [span._.confidence for span in doc.spans["constituents"]]
    return {"trees": parse_strings(doc), "confidences": confidences}


def surprisals(doc):
    return [token._.surprisal for token in doc]


def freeze():
    shutil.copy(DEMO_TREES, "trees.mrg")
    Path("records.jsonl").write_text(json.dumps({"id": 7, "text": TEXT}) + "\n")
    nlp = spacy.blank("xx")  # English would bring its large table of cues.
    config = {"encoder": save_tiny_encoder("tiny"), "method": "refined"}
    parser = nlp.add_pipe("headsup_parser", config=config)
    parser.fit([SAMPLE_TEXT], effort="quick").learn([DEMO_TREES.read_text("utf-8")])
    nlp.to_disk("pipeline")
    load("cued").to_disk("pipeline")
    cued = spacy.blank("xx").add_pipe("headsup_parser", config={**config, "method": "cued"})
    Path("cued.bytes").write_bytes(cued.fit([SAMPLE_TEXT]).to_bytes(exclude=["encoder"]))
    shutil.rmtree("tiny")
    for kind in TRAINING:
        train(kind)
    for folder in SHARDED:
        shard(folder)
    run("rank trees.mrg --pipeline pipeline --output ranking.json")
    for suffix in ("jsonl", "spacy", "mrg"):
        run(f"parse records.jsonl --pipeline pipeline --method refined --output parsed.{suffix}")
    run("convert trees.mrg --output gold.spacy")
    doc = with_models()(TEXT)
    DocBin(docs=[doc]).to_disk("scored.spacy")
    expected = {method: described(load(method)(TEXT)) for method in METHODS}
    ranked = run("parse records.jsonl --pipeline pipeline --method heads --ranking ranking.json")
    expected |= {"grammar": described(doc), "surprisals": surprisals(doc), "ranked": ranked.out}
    Path("expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    os.mkdir(sys.argv[1])
    os.chdir(sys.argv[1])
    freeze()
