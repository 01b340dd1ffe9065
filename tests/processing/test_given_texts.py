"""Texts in memory, and the input's columns in every table."""

import csv
import json
from datetime import datetime

import numpy as np
import pytest

from spacy_headsup import HeadsupError, HeadsupWarning
from spacy_headsup.corpus.texts import read_texts
from spacy_headsup.runs import ParserOptions, Reading, measure_corpus, parse_corpus, search_corpus
from tests.support import headsup

pandas = pytest.importorskip("pandas")
SMALL = ParserOptions(method="small", labels=True, lang="en")
TEXTS = ["The old dog barks. It is late.", None, "We left because it rained."]


@pytest.fixture
def frame():
    columns = {
        "words": [7, 0, 5],
        "Text": TEXTS,
        "corrected": [TEXTS[0], "", "We went."],
        3: pandas.array([1, None, 3], "Int64"),
        "day": pandas.to_datetime(["2026-05-01", None, "2026-05-03"]),
        "vector": list(np.eye(3)),
    }
    return pandas.DataFrame(columns, index=[30, 10, 20])


def test_a_frame_gets_a_row_for_each_of_its_own(frame):
    table = pandas.DataFrame(measure_corpus(frame, parser=SMALL)).set_index("id")
    assert table.clauses.to_dict() == {30: 2, 10: 0, 20: 2}
    assert list(table)[-6:] == ["language", "input_words", "corrected", "3", "day", "vector"]
    assert table.corrected.tolist() == frame.corrected.tolist()
    assert table.day[20] == datetime(2026, 5, 3) and pandas.isna(table["3"][10])
    assert "file" not in table and "Text" not in table


def test_sentences_and_matches_are_flat_rows(frame):
    rows = parse_corpus(frame[["Text", "words"]], parser=SMALL)
    assert [(row["id"], row["sentence"], row["words"]) for row in rows] == [
        *[(30, 1, 7), (30, 2, 7), (20, 1, 5)]
    ]
    assert TEXTS[0][rows[1]["start"] : rows[1]["end"]] == rows[1]["text"] == "It is late."
    assert rows[1]["tree"].startswith("(S (NP (PRP It))")
    [match] = search_corpus("NP < JJ=day", frame, parser=SMALL)
    assert (match["id"], match["text"], match["day"]) == (30, "The old dog", "old")
    assert match["input_day"] == datetime(2026, 5, 1) and "columns" not in match


@pytest.mark.parametrize("name", ["out.jsonl", "out.spacy"])
def test_a_frame_is_stored_and_read_back(frame, tmp_path, name):
    assert parse_corpus(frame, tmp_path / name, parser=SMALL).trees == 3
    first, second, _ = measure_corpus(tmp_path / name, by="record", parser=SMALL)
    assert (first["id"], first["day"], first["vector"]) == (30, "2026-05-01T00:00:00", [1, 0, 0])
    assert (second["3"], second["day"], second["words"]) == (None, None, 0)


def indexed(index, **columns):
    return pandas.DataFrame({"text": ["A", "B"], **columns}, index=index)


@pytest.mark.parametrize(
    ("texts", "last"),
    [
        (("A", "B"), {"id": 1, "text": "B"}),
        (iter(["A", float("nan")]), {"id": 1, "text": ""}),
        (np.array(["A", "B"]), {"id": 1, "text": "B"}),
        (["A", 1984], {"id": 1, "text": "1984"}),
        ([{"text": "B", "age": 9}], {"id": 0, "text": "B", "age": 9}),
        (pandas.Series(["A", pandas.NA], ["x", "y"], name="body"), {"id": "y", "text": ""}),
        (indexed(pandas.Index([5, 5], name="pupil")), {"id": 5, "pupil": 5, "text": "B"}),
        (indexed(None, id=[7, 8]), {"text": "B", "id": 8}),
        (indexed([4, 2], id=[7, 8]), {"index": 2, "text": "B", "id": 8}),
        (indexed(None, id=[7, 8]).set_index("id"), {"id": 8, "text": "B"}),
        (indexed(None, a=[7, 8]).set_index("a", drop=False), {"id": 8, "text": "B", "a": 8}),
        (indexed([["p", "q"], [3, 4]]), {"id": 1, "level_0": "q", "level_1": 4, "text": "B"}),
        (
            pandas.DataFrame([["B", 1, 2, 3]], columns=["text", "a", "a", ("b", "c")]),
            {"id": 0, "text": "B", "a": 1, "a_3": 2, "b_c": 3},
        ),
    ],
)
def test_ids_and_columns(texts, last):
    assert list(read_texts(texts, "text"))[-1].fields == last


def test_no_text_is_no_error():
    assert list(measure_corpus([], parser=SMALL)) == parse_corpus([""], parser=SMALL) == []
    assert [row["words"] for row in measure_corpus([None], parser=SMALL)] == [0]


def test_mistakes_are_named(frame):
    with pytest.raises(HeadsupError, match=r"no column 'body' \(found: 'words'.*Reading\(field"):
        measure_corpus(frame, reading=Reading(field="body"))
    with pytest.raises(HeadsupError, match="the type dict"):
        measure_corpus({"text": TEXTS})
    with pytest.raises(HeadsupError, match="need an output"):
        parse_corpus(TEXTS, workers=2)
    with pytest.warns(HeadsupWarning, match="line 1.*the type bytes"):
        assert [row["id"] for row in measure_corpus([b"A.", "Go."], parser=SMALL)] == [1]


def test_the_commands_carry_columns_as_text(tmp_path):
    records = [
        {"fixed": "It is.", "text": "It is.", "=pupil": "@a", "score": 0.123456},
        {"fixed": "We left.", "text": "We leaved.", "=pupil": "@a", "tags": ["x"]},
    ]
    (source := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))

    def last_cells(by, count):
        out = headsup("measure", source, "--by", by, "--method", "small").out
        return [row[-count:] for row in csv.reader(out.splitlines())]

    assert last_cells("file", 2) == [["language", "'=pupil"], ["en", "'@a"]]
    assert last_cells("sentence", 4) == [
        ["fixed", "'=pupil", "score", "tags"],
        ["It is.", "'@a", "0.123456", ""],
        ["We left.", "'@a", "", '["x"]'],
    ]
    match = next(search_corpus("NP=who", source, parser=SMALL))
    assert match["who"] == match["nodes"]["who"]["text"] == "It"
    assert match["score"] == match["columns"]["score"] == 0.123456
