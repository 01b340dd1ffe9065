import numpy as np
import pytest
import srsly

from spacy_headsup.errors import InputError
from spacy_headsup.training.store import Store
from spacy_headsup.trees import Sentence


def read(store, texts, asked):
    def make(sentences):
        asked.extend(sentence.text for sentence in sentences)
        return [
            (at, {"size": np.array([len(t)])}) for at, s in enumerate(sentences) for t in s.words
        ]

    rows = store.rows([Sentence.from_tokens(text.split()) for text in texts], make)
    return [[int(row.read()["size"][0]) for row in of_sentence] for of_sentence in rows]


def test_each_sentence_is_made_once_for_each_maker(tmp_path):
    asked = []
    assert read(Store(tmp_path, 1), ["a bb", "!", "a bb"], asked) == [[1, 2], [], [1, 2]]
    assert read(Store(tmp_path, 1), ["ccc", "a bb", "!"], asked) == [[3], [1, 2], []]
    assert read(Store(tmp_path, 2), ["ccc"], asked) == [[3]]
    assert asked == ["!", "a bb", "ccc", "ccc"]


def test_a_row_reads_as_srsly_reads_it(tmp_path):
    row = {"tree": [("a", 1.5), None], "more": {"states": np.eye(2, dtype="f2")}, "raw": b"\xff"}
    [[stored]] = Store(tmp_path).rows([Sentence.from_tokens(["a"])], lambda _: [(0, row)])
    assert repr(stored.read()) == repr(srsly.msgpack_loads(srsly.msgpack_dumps(row)))


def test_a_damaged_row_is_named(tmp_path):
    read(Store(tmp_path), ["a bb"], [])
    [shard] = tmp_path.rglob("*.rows")
    shard.write_bytes(shard.read_bytes()[:-1] + b"\x01")
    with pytest.raises(InputError, match=shard.name):
        read(Store(tmp_path), ["a bb"], [])
