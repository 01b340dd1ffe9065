import gzip
import tracemalloc
import zlib

import nltk
import pytest
from spacy.language import Language

from spacy_headsup.formats import docbin
from tests.support import headsup


def refusal(path):
    """Return the message and the peak of memory. The pipeline is never reached: there is none."""
    tracemalloc.start()
    try:
        result = headsup("parse", path, "--pipeline", "none")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.status == 1
    return result.err, peak


@pytest.mark.parametrize("suffix", ["txt", "jsonl", "csv", "conllu", "mrg"])
def test_an_endless_gzip_line_is_refused(tmp_path, suffix):
    path = tmp_path / f"bomb.{suffix}.gz"
    path.write_bytes(gzip.compress(b"a" * 10**7) * 500)
    message, peak = refusal(path)
    assert "line 1: the line is over 20,000,000 characters" in message and peak < 10**8


def test_a_tree_that_is_too_deep_is_refused(tmp_path):
    (tmp_path / "deep.mrg").write_text("(X " * 50_002 + "a" + ")" * 50_002)
    assert "line 1: the tree is more than 50,000 levels deep" in refusal(tmp_path / "deep.mrg")[0]


def test_a_docbin_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(docbin, "MAX_DOCBIN_BYTES", 10**6)
    (tmp_path / "big.spacy").write_bytes(zlib.compress(bytes(10**8), 1))
    message, peak = refusal(tmp_path / "big.spacy")
    assert "unpacks to over" in message and peak < 5 * 10**7


@pytest.mark.parametrize("gap", [" ", "\n"], ids=["one line", "many lines"])
def test_a_record_that_is_too_long_is_refused(tmp_path, gap):
    (tmp_path / "a.csv").write_text('id,text\n1,"' + ("a" * 999 + gap) * 5001 + '"')
    assert "line 2: the record is over 5,000,000 characters" in refusal(tmp_path / "a.csv")[0]


def test_an_unclosed_tree_does_not_swallow_the_treebank(tmp_path):
    (tmp_path / "a.mrg").write_text("(S (A a))\n(S\n" + f"(S (A {'a' * 1000}))\n" * 6000)
    assert "line 2: the record is over" in refusal(tmp_path / "a.mrg")[0]


@pytest.mark.parametrize("unit", ["=", "😀", "'s", "US$"])
def test_the_tokenizer_never_gets_a_long_run_of_marks(tiny_pipeline, monkeypatch, unit):
    """Its time grows faster than the square of such a run."""
    lengths, make_doc = [], Language.make_doc
    monkeypatch.setattr(
        Language, "make_doc", lambda nlp, text: lengths.append(len(text)) or make_doc(nlp, text)
    )
    result = headsup("parse", "-", "--pipeline", tiny_pipeline, stdin=(unit * 1000).encode())
    assert "".join(nltk.Tree.fromstring(result.out).leaves()) == unit * 1000
    assert max(lengths) <= 201 * len(unit)


@pytest.mark.parametrize("picture", ["text", "forest", "svg", "html"])
def test_a_tree_that_is_too_deep_to_draw_is_refused(tmp_path, picture):
    (tmp_path / "deep.mrg").write_text("(S (A a) " * 5000 + ")" * 5000)
    result = headsup("view", tmp_path / "deep.mrg", "--format", picture, "-o", tmp_path / "out")
    assert "too deep to draw" in result.err and not (tmp_path / "out").exists()
