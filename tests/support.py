"""What many tests need: tiny encoders, sample text, and the command line in this process."""

import contextlib
import io
import json
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import nltk
import pytest
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, processors

from spacy_headsup.cli.main import main
from spacy_headsup.trees.brackets import escape

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
SAMPLE_FILE = ROOT / "spacy_headsup" / "data" / "en" / "sample.txt"
SAMPLE_TEXT = SAMPLE_FILE.read_text("utf-8")
DEMO_TREES = ROOT / "projects" / "demo" / "trees.mrg"
# For a copy of the package that parses one sentence: optimising its charts takes longer.
QUICK_COMPILING = {"NUMBA_OPT": "0"}

# Those that read an encoder.
METHODS = ["heads", "cued", "refined"]


def slow(*values):
    """Return a test's parameters that only `make test-all` runs."""
    return pytest.param(*values, marks=pytest.mark.slow)


def shared_records(name):
    """Return the records of a file in ../shared/inputs as test parameters."""
    path = SHARED / "inputs" / name
    if not path.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason="../shared/inputs is not here"))]
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    return [pytest.param(r, id=r.get("name", str(n))) for n, r in enumerate(records)]


def tiny_tokenizer():
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    bpe = ByteLevelBPETokenizer(trim_offsets=True)
    bpe.train_from_iterator([SAMPLE_TEXT], 600, 1, show_progress=False, special_tokens=special)
    bpe.post_processor = processors.RobertaProcessing(
        ("</s>", 2), ("<s>", 0), add_prefix_space=False
    )
    names = dict(zip(["bos_token", "pad_token", "eos_token", "unk_token"], special, strict=True))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe._tokenizer, model_max_length=512, **names
    )


def save_tiny_encoder(folder, *, seed=0, layers=3, model_type="roberta"):
    tokenizer = tiny_tokenizer()
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=layers,
        num_attention_heads=4,
        intermediate_size=32,
        max_position_embeddings=514,
        pad_token_id=1,
        initializer_range=0.3,  # Small weights would make every head attend evenly.
    )
    torch.manual_seed(seed)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def all_trees(start, end):
    if end - start == 1:
        return [[]]
    return [
        [(start, end), *left, *right]
        for split in range(start + 1, end)
        for left in all_trees(start, split)
        for right in all_trees(split, end)
    ]


def parse_strings(doc):
    return [sentence._.parse_string for sentence in doc.sents if sentence.text.strip()]


def assert_whole_trees(doc):
    for sentence in doc.sents:
        leaves = [token.text for token in sentence if not token.text.isspace()]
        if leaves:
            assert sentence._.tree.leaves() == leaves
            read_back = nltk.Tree.fromstring(sentence._.parse_string)
            assert read_back.leaves() == [escape(leaf) for leaf in leaves]
            assert all(0 <= span._.confidence <= 1 for span in sentence._.children)


@dataclass
class Result:
    status: int
    out: str
    # Standard error, with the warnings and the exit message.
    err: str


def headsup(*arguments, stdin=b""):
    """Run the command in this process. What a user would see as a traceback is raised."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["headsup", *map(str, arguments)]),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)))),
        mock.patch.object(warnings, "formatwarning", warnings.formatwarning),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        try:
            main()
        except SystemExit as stop:
            status = 1 if isinstance(stop.code, str) else stop.code or 0
            err.write(stop.code if isinstance(stop.code, str) else "")
    return Result(
        status, out.getvalue(), "".join(f"{w.message}\n" for w in caught) + err.getvalue()
    )


def penn_stand_in(folder):
    """Write our own trees in the Penn Treebank's layout. Each names its section."""
    for section in range(25):
        (file := folder / f"wsj/{section:02}/wsj_{section:02}01.mrg").parent.mkdir(parents=True)
        file.write_text(
            f"\n( (S \n    (NP-SBJ-1 (NN Section) (CD {section}) )\n"
            "    (VP (VBZ is) \n      (NP (-NONE- *-1) )\n"
            "      (ADVP-PRD (RB here) ))\n    (. .) ))\n"
        )
    return str(folder / "wsj")
