import pytest
import spacy
from spacy.training import Example

from tests.support import DEMO_TREES, SAMPLE_TEXT, parse_strings

pytestmark = pytest.mark.filterwarnings("ignore:The text has only")


@pytest.fixture
def blank(tiny_encoder):
    def build(initialize=None, **config):
        blocks = {"headsup_parser": initialize or {}}
        nlp = spacy.blank("en", config={"initialize": {"components": blocks}})
        return nlp, nlp.add_pipe("headsup_parser", config={"encoder": tiny_encoder, **config})

    return build


@pytest.mark.parametrize(
    ("config", "method"), [({}, "refined"), ({"k": 3}, "cued"), ({"keep_attention": True}, "cued")]
)
def test_fitting_makes_it_refined_unless_attention_was_asked_for(blank, tmp_path, config, method):
    nlp, parser = blank(**config)
    assert parser.method == "cued"
    assert parser.fit([SAMPLE_TEXT], effort="quick", progress=False).method == method
    nlp.to_disk(tmp_path)
    named = spacy.load(tmp_path, config={"components": {"headsup_parser": {"method": method}}})
    assert parse_strings(spacy.load(tmp_path)(SAMPLE_TEXT)) == parse_strings(named(SAMPLE_TEXT))


def test_learning_makes_it_refined(blank):
    _, parser = blank()
    assert parser.learn([DEMO_TREES.read_text()], progress=False).method == "refined"


def test_a_given_ranking_is_used_also_after_saving(load_tiny, tiny_pipeline, tmp_path):
    nlp = load_tiny(method="auto")
    parser = nlp.get_pipe("headsup_parser")
    assert parser.method == "refined"
    parser.ranking = f"{tiny_pipeline}/headsup_parser/ranking.json"
    nlp.to_disk(tmp_path)
    assert parser.method == spacy.load(tmp_path).get_pipe("headsup_parser").method == "cued"


@pytest.mark.parametrize(
    ("block", "config", "method", "is_ranked"),
    [
        ({}, {}, "cued", True),
        ({"effort": "quick"}, {}, "refined", True),
        ({"fit": False}, {}, "cued", False),
        ({"fit": False}, {"method": "refined"}, "refined", False),
    ],
)
def test_initialisation_does_as_much_as_it_is_asked(blank, block, config, method, is_ranked):
    nlp, parser = blank(block, **config)
    doc = nlp.make_doc(SAMPLE_TEXT)
    nlp.initialize(lambda: [Example(doc, doc)])
    assert (parser.method, parser.ranking is not None) == (method, is_ranked)
