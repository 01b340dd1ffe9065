import gzip
from itertools import islice

import pytest

from spacy_headsup.errors import InputError
from spacy_headsup.io.reading import read_lines
from spacy_headsup.language_models import Sampling, choose_pairs, read_pairs, score_pairs
from spacy_headsup.language_models.pairs import Pair, wilson_interval
from tests.grammar_support import sentence
from tests.language_models.support import VOCABULARY, untrained

TABLE = "construction\tgrammatical\tungrammatical\nnumber\tthe dog barks .\tthe dog bark .\n"
PAIR = Pair("number", ("the", "dog", "barks"), ("the", "dog", "bark"))
SAVED = {
    "plain": TABLE.encode(),
    "bom and crlf": TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": TABLE.encode("utf-16"),
    "gzip": gzip.compress(TABLE.encode()),
    "title and blank lines": ("My pairs\n\n" + TABLE.replace("\n", "\n\n")).encode(),
    "header's case": TABLE.replace("grammatical", "GRAMMATICAL ").replace("con", "Con").encode(),
    "commas": TABLE.replace("\t", ",").encode(),
    "named by its file": b"ungrammatical\tgrammatical\nthe dog bark\tthe dog barks\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(form, tmp_path):
    (tmp_path / "number.tsv").write_bytes(SAVED[form])
    (tmp_path / "README.md").write_text("Not a table.")
    assert read_pairs(tmp_path) == read_pairs(tmp_path / "number.tsv") == [PAIR]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "there are no pairs"),
        ("good\tbad\na\tb\n", "must name the columns grammatical and ungrammatical"),
        ("grammatical\tbad\na\tb\n", "must name the columns grammatical and ungrammatical"),
        (TABLE + "number\tthe dog barks\n", "line 3: the ungrammatical sentence has 0 words"),
        (TABLE + "number\t...\tdog\n", "line 3: the grammatical sentence has 0 words"),
        (TABLE + "number\ta\tb\tc\n", "line 3: the row has 4 cells"),
    ],
)
def test_a_bad_table_is_an_error_that_says_where(text, message, tmp_path):
    (tmp_path / "pairs.tsv").write_text(text)
    with pytest.raises(InputError, match=rf"pairs\.tsv.*{message}"):
        read_pairs(tmp_path / "pairs.tsv")


def test_the_sample_is_seeded_and_has_only_known_words():
    pairs = [Pair("a", ("dog",) * n, ("Dogs",) * n) for n in range(1, 30)]
    pairs += [Pair("a", ("dog",), ("cat",)), Pair("b", ("cat",), ("dog",))]
    chosen = choose_pairs(pairs, VOCABULARY, 5)
    assert [(len(c.pairs), c.unknown, c.total) for c in chosen.values()] == [(5, 1, 30), (0, 1, 1)]
    assert set(chosen["a"].pairs) < set(pairs[:29])
    assert chosen == choose_pairs(pairs[::-1], VOCABULARY, 5)
    assert chosen != choose_pairs(pairs, VOCABULARY, 5, seed=1)


@pytest.mark.parametrize("kind", ["lstm", "rnng"])
def test_a_pair_is_right_only_if_the_grammatical_sentence_is_likelier(kind):
    model = untrained(kind)
    low, high = sorted(
        PAIR[1:], key=lambda words: -sum(model.surprisals(sentence(" ".join(words))))
    )
    pairs = [Pair("right", high, low), Pair("wrong", low, high), Pair("tie", low, low)]
    chosen = choose_pairs([*pairs, Pair("unknown", ("cat",), low)], VOCABULARY)
    figures = score_pairs(model, chosen, Sampling(500))
    found = {name: group["accuracy"] for name, group in figures["constructions"].items()}
    assert found == {"right": 100, "wrong": 0, "tie": 0, "unknown": None}
    assert (figures["scored"], figures["unknown"], figures["total"]) == (3, 1, 4)
    assert figures["accuracy"] == pytest.approx(100 / 3)


def test_the_interval_is_wilsons():
    assert wilson_interval(50, 100) == pytest.approx((40.38, 59.62), abs=0.01)
    assert wilson_interval(0, 10) == pytest.approx((0, 27.75), abs=0.01)


def test_syneval_is_read_with_its_extra_columns(shared_data):
    pairs = read_pairs(shared_data / "syneval" / "simple_npi_anim.tsv.gz")
    assert len(pairs) == 120
    assert {pair.construction for pair in pairs} == {"simple_npi"}
    assert {(good[0], bad[0]) for _, good, bad in pairs} == {("no", "most"), ("few", "many")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_blimps_jsonl_is_read(tmp_path, encoding):
    line = '{"sentence_good": "Dogs bark .", "sentence_bad": "Dogs barks .", "UID": "agreement"}'
    (file := tmp_path / "a.jsonl").write_bytes(f"{line}\r\n\r\n".encode(encoding))
    assert read_pairs(tmp_path) == [("agreement", ("Dogs", "bark"), ("Dogs", "barks"))]
    for wrong, problem in (('{"sentence_good": "A"}', "sentence_bad"), ("[", "not JSON")):
        file.write_text(f"{line}\n{wrong}\n")
        with pytest.raises(InputError, match=f"line 2.*{problem}"):
            read_pairs(file)


def test_marvin_and_linzens_22_files_are_their_15_constructions(shared_data, tmp_path):
    for file in (shared_data / "syneval").glob("*.tsv.gz"):
        (tmp_path / file.stem).write_text("\n".join(islice(read_lines(file), 2)))
    names = {pair.construction for pair in read_pairs(tmp_path)}
    assert len(names) == 15 and {"prep", "simple_npi"} < names
