import json

import numpy as np
import pytest

from spacy_headsup.encoders.encoder import Encoder
from spacy_headsup.errors import ConfigError, InputError
from spacy_headsup.models.ranking import AttentionRanking
from spacy_headsup.models.shipped import SHIPPED
from spacy_headsup.parsing.attention.merging import merge_trees
from spacy_headsup.training.ranking import choose_k, ranking_by


def curve(heads, *steep_ranks):
    rises = np.ones(heads)
    for rank, rise in steep_ranks:
        rises[rank - 1 : rank + 1] = rise
    return np.cumsum(rises)[::-1]


def test_k_is_the_steepest_rank_in_the_middle_of_the_curve():
    assert choose_k(curve(144, (10, 99), (60, 5), (130, 99))) == 60
    assert choose_k(curve(24, (1, 9), (12, 5))) == 12


@pytest.mark.parametrize("heads", [1, 2, 3, 8, 40, 72])
def test_k_is_in_range_for_any_number_of_heads(heads):
    assert 1 <= choose_k(np.random.default_rng(0).random(heads)) <= max(0.75 * heads, 1)


@pytest.fixture(scope="module")
def ranking(tiny_encoder):
    scores = np.arange(12.0)[::-1, None] * np.ones(8)
    return ranking_by([scores, 3 * scores], Encoder.load(tiny_encoder).identity)


def test_lower_scores_come_first(ranking):
    assert (ranking.heads[:2], ranking.scores[:2]) == (((2, 3), (2, 2)), (0, 2))
    assert ranking.best(3) == [11, 10, 9]
    assert (len(ranking.best("all")), len(ranking.best())) == (12, ranking.k)
    for k in (13, 0, "best", True):
        with pytest.raises(ConfigError):
            ranking.best(k)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 99}, "Upgrade"), ({"heads": []}, "damaged"), ({"format": "x"}, "not a headsup")],
)
def test_saved_rankings_load_or_say_why_not(ranking, tmp_path, change, message):
    path = tmp_path / "ranking.json"
    ranking.save(path)
    assert AttentionRanking.load(path) == ranking
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        AttentionRanking.load(path)


@pytest.mark.parametrize(
    "name", ["roberta-base", "xlm-roberta-base", "bert-base-cased", "bert-base-multilingual-cased"]
)
def test_shipped_rankings_record_how_they_were_made(name):
    shipped = AttentionRanking.load(SHIPPED / "rankings" / f"{name}.json")
    assert shipped.encoder.name.endswith(f"/{name}")
    assert {"script", "text", "sentences", "seed"} <= shipped.made_from.keys()


def test_trees_merge_through_their_mean_distances():
    heights = np.array([[3, 2, 1], [1, 2, 1], [1, 3, 2]])
    nodes = merge_trees(heights)
    assert [(node.span, round(3 * node.confidence)) for node in nodes] == [
        ((0, 4), 3),
        ((0, 2), 2),
        ((2, 4), 3),
    ]
    assert (1, 3) in [node.span for node in merge_trees(heights, whole=[(1, 3)])]
