import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
import spacy
import torch
import transformers
from spacy.cli.package import package
from spacy.tokens import DocBin

from tests.support import METHODS, SAMPLE_TEXT, parse_strings, slow

TEXTS = SAMPLE_TEXT.split("\n\n")


def trees(nlp, **options):
    return [parse_strings(doc) for doc in nlp.pipe(TEXTS, batch_size=2, **options)]


@pytest.mark.parametrize("method", [*METHODS, "small"])
def test_disk_bytes_and_pickle_keep_the_trees(load_tiny, tmp_path, method):
    nlp = load_tiny(method=method, encoder=str(tmp_path / "gone"))
    expected = trees(nlp)
    for _ in range(2):  # The second time is over the first.
        nlp.to_disk(tmp_path / "saved")
    assert trees(spacy.load(tmp_path / "saved")) == expected
    assert (
        trees(spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())) == expected
    )
    assert trees(pickle.loads(pickle.dumps(nlp))) == expected
    assert pickle.loads(pickle.dumps(nlp.get_pipe("headsup_parser"))).name == "headsup_parser"


@pytest.mark.parametrize(
    ("method", "start"),
    [*((method, "fork") for method in [*METHODS, "small"]), slow("cued", "spawn")],
)
def test_two_processes_give_the_same_trees(load_tiny, monkeypatch, method, start):
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context(start))
    threads, nlp = torch.get_num_threads(), load_tiny(method=method)
    torch.set_num_threads(2)
    try:
        torch.ones(500, 500) @ torch.ones(500, 500)  # Starts the threads that make a fork hang.
        assert trees(nlp, n_process=2) == trees(nlp)
    finally:
        torch.set_num_threads(threads)


def test_a_package_and_a_docbin_open_offline_in_a_fresh_process(load_tiny, tmp_path):
    nlp = load_tiny(spans_key="mine", encoder="nobody/nothing")
    nlp.to_disk(tmp_path / "saved")
    DocBin(docs=[nlp(TEXTS[0])]).to_disk(tmp_path / "docs.spacy")
    (tmp_path / "out").mkdir()
    package(tmp_path / "saved", tmp_path / "out", name="tiny", version="1", create_sdist=False)
    built = tmp_path / "out" / "en_tiny-1"
    shutil.copy(built / "meta.json", built / "en_tiny")  # As the package's setup.py does.
    script = f"""
import json, spacy, spacy.tokens
[saved] = spacy.tokens.DocBin().from_disk("{tmp_path}/docs.spacy").get_docs(spacy.blank("en").vocab)
found = [[sentence._.parse_string for sentence in saved.sents]]
import en_tiny
print(json.dumps(found + [[s._.parse_string for s in en_tiny.load()(saved.text).sents]]))
"""
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=built, env=environment)
    assert json.loads(printed) == [parse_strings(nlp(TEXTS[0]))] * 2


def test_threads_that_all_make_the_first_call_load_one_encoder(tiny_encoder, tiny_pipeline):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("headsup_parser", config={"encoder": tiny_encoder})
    parser.from_disk(f"{tiny_pipeline}/headsup_parser", exclude=["encoder"])
    docs, load = [nlp.make_doc(TEXTS[0]) for _ in range(4)], transformers.AutoModel.from_pretrained
    with (
        mock.patch.object(transformers.AutoModel, "from_pretrained", side_effect=load) as loading,
        ThreadPoolExecutor(4) as pool,
    ):
        found = list(map(parse_strings, pool.map(nlp, docs)))
    assert loading.call_count == 1 and found == [parse_strings(nlp(TEXTS[0]))] * 4
