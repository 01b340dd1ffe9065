import nltk
import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.training import Example

from spacy_headsup import HeadsupWarning
from spacy_headsup.errors import ConfigError, EncoderError, NotFittedError, TooLittleTextError
from spacy_headsup.evaluation import score_trees
from spacy_headsup.models.networks import ScorerModel
from spacy_headsup.pipeline.gold import sentence_doc
from spacy_headsup.training import self_training
from spacy_headsup.trees import read_treebank
from tests.support import (
    DEMO_TREES,
    METHODS,
    SAMPLE_TEXT,
    assert_whole_trees,
    headsup,
    parse_strings,
    save_tiny_encoder,
)

pytestmark = pytest.mark.filterwarnings("ignore:The text has only")


@pytest.fixture(scope="module")
def gold():
    return read_treebank(DEMO_TREES).trees


@pytest.fixture
def blank(tiny_encoder):
    def build(lang="en", **config):
        nlp = spacy.blank(lang)
        return nlp, nlp.add_pipe("headsup_parser", config={"encoder": tiny_encoder, **config})

    return build


def scores_on(nlp, gold):
    docs = nlp.pipe(sentence_doc(nlp.vocab, truth.sentence) for truth in gold)
    return score_trees([nlp.get_pipe("headsup_parser").trees(doc)[0] for doc in docs], gold)


@pytest.mark.parametrize("method", METHODS)
def test_an_unfitted_encoder_says_what_to_do_and_fit_mends_it(blank, method):
    nlp, parser = blank(method=method)
    with pytest.raises(NotFittedError, match=r"parser\.fit"):
        nlp("Dogs bark.")
    with pytest.warns(HeadsupWarning, match="only 23 distinct"):
        parser.fit([SAMPLE_TEXT, nlp.make_doc(SAMPLE_TEXT)], progress=False)
    assert_whole_trees(nlp(SAMPLE_TEXT))
    assert list(parser.ranking.scores) == sorted(parser.ranking.scores)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("texts", [[], ["Dogs bark."], ["Dogs bark loudly."] * 500])
def test_too_little_text_leaves_the_parser_as_it_was(load_tiny, method, texts):
    parser = load_tiny(method=method).get_pipe("headsup_parser")
    before = parser.learned
    with pytest.raises(TooLittleTextError, match="too little"):
        parser.fit(texts)
    assert parser.learned is before


def test_the_seed_decides_the_scorer_and_checkpoints_spare_the_encoder(blank, tmp_path):
    _, parser = blank(method="refined")

    def weights(seed):
        parser.fit([SAMPLE_TEXT], effort="quick", seed=seed, checkpoints=tmp_path, progress=False)
        return parser.learned.get(ScorerModel).arrays["edges.weight"]

    first = weights(0)
    parser.encoder.read = None
    assert (weights(0) == first).all()
    assert (weights(1) != first).any()


def test_the_cache_limit_bounds_the_bytes_that_are_held(blank, monkeypatch):
    nlp, parser = blank(method="refined")
    held, prepare = [], self_training.SelfTraining.on

    def measure(seen, *arguments):
        arrays = [
            a
            for found in seen
            for a in (found.encoded.states, found.links, *vars(found.charts).values())
        ]
        held.append((len(seen), sum(array.nbytes for array in arrays)))
        return prepare(seen, *arguments)

    monkeypatch.setattr(self_training.SelfTraining, "on", measure)
    texts = [f"Ferry {number} left {'the harbour and ' * 9}sank." for number in range(200)]
    for megabytes in (1, 2):
        parser.fit(texts, effort="quick", cache_mb=megabytes, progress=False)
    (few, few_bytes), (more, more_bytes) = held
    assert 2**20 / 10 < few_bytes < 2**20 and more_bytes < 2 * 2**20
    assert 1.8 * few < more < 200
    assert_whole_trees(nlp(texts[0]))


def test_outside_english_a_ranking_is_kept_unless_rerank_is_asked(blank, load_tiny):
    nlp, parser = blank("de")
    parser.ranking = given = load_tiny().get_pipe("headsup_parser").ranking
    with pytest.warns(HeadsupWarning, match="No cues") as caught:
        nlp("Der Hund bellt."), nlp("Die Katze schläft.")
    assert len(caught) == 1
    assert parser.fit([SAMPLE_TEXT[:600]], progress=False).ranking is given
    assert parser.fit([SAMPLE_TEXT[:600]], rerank=True, progress=False).ranking != given


def test_a_ranking_knows_its_encoder(blank, load_tiny, tiny_encoder, tmp_path):
    load_tiny().get_pipe("headsup_parser").ranking.save(tmp_path / "ranking.json")
    _, parser = blank(encoder=save_tiny_encoder(tmp_path / "shallow", layers=2))
    with pytest.raises(EncoderError, match=f"{tiny_encoder}.*shallow"):
        parser.ranking = tmp_path / "ranking.json"
    nlp, parser = blank(encoder=save_tiny_encoder(tmp_path / "tuned", seed=1))
    parser.ranking = tmp_path / "ranking.json"
    with pytest.warns(HeadsupWarning, match="fine-tuned"):
        nlp("Dogs bark.")


def test_initialisation_ranks_on_real_text_only(blank):
    nlp, parser = blank()
    nlp.initialize()
    assert parser.ranking is None
    doc = nlp.make_doc(SAMPLE_TEXT)
    nlp.initialize(lambda: [Example(doc, doc)])
    ranking = parser.ranking
    assert ranking.made_from["sentences"] == 23
    nlp.initialize()
    assert parser.ranking is ranking


def test_spacy_train_and_evaluate_read_a_treebank(blank, tmp_path, gold):
    config = blank()[0].config
    reader = {"@readers": "spacy-headsup.treebank.v1", "path": str(DEMO_TREES)}
    config["corpora"] = {"train": reader, "dev": reader}
    config["training"]["max_steps"] = 1
    config["initialize"]["components"] = {"headsup_parser": {"max_sentences": 12}}
    config.to_disk(tmp_path / "config.cfg")
    train(tmp_path / "config.cfg", tmp_path / "out")
    nlp = spacy.load(tmp_path / "out" / "model-last")
    assert nlp.get_pipe("headsup_parser").ranking.made_from["sentences"] == 12

    assert headsup("convert", DEMO_TREES, "--output", tmp_path / "gold.spacy").status == 0
    scores = evaluate(str(tmp_path / "out" / "model-last"), tmp_path / "gold.spacy")
    assert 100 * scores["constituents_sent_f"] == pytest.approx(scores_on(nlp, gold).sentence_f1)


def test_learn_takes_brackets_and_labels(load_tiny, tmp_path, gold):
    nlp = load_tiny(method="refined")
    before = scores_on(nlp, gold).sentence_f1
    trees = [nltk.Tree.fromstring(line) for line in DEMO_TREES.read_text().splitlines()[2:]]
    nlp.get_pipe("headsup_parser").learn(trees, progress=False)
    assert scores_on(nlp, gold).sentence_f1 > before + 4
    doc = nlp(SAMPLE_TEXT)
    assert_whole_trees(doc)
    assert {"S", "NP", "VP"} <= {span.label_ for span in doc.spans["constituents"]}
    nlp.to_disk(tmp_path)
    assert parse_strings(spacy.load(tmp_path)(SAMPLE_TEXT)) == parse_strings(doc)


def test_partial_brackets_are_constraints_and_the_trees_stay_binary(load_tiny):
    nlp, text = load_tiny(method="refined"), "The old ferry left the harbour before dawn"

    def spans():
        doc = nlp(text)
        return {(span.start, span.end) for span in doc.spans["constituents"]}

    start, end = min({(start, start + 3) for start in range(6)} - spans())
    leaves = [f"(XX {word})" for word in text.split()]
    tree = " ".join(["(X", *leaves[:start], "(X", *leaves[start:end], ")", *leaves[end:], ")"])
    nlp.get_pipe("headsup_parser").learn([tree] * 20, progress=False)
    assert (start, end) in spans() and len(spans()) == 7


def test_learn_refuses_what_it_cannot_use(load_tiny, gold):
    with pytest.raises(ConfigError, match="refined"):
        load_tiny().get_pipe("headsup_parser").learn(gold)
    with pytest.raises(TooLittleTextError):
        load_tiny(method="refined").get_pipe("headsup_parser").learn(["(S (NN Stop))"])
