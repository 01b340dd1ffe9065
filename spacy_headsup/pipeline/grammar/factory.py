"""Registration of `headsup_grammar`. Every spaCy process imports this, so it stays light."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from ..codec import DEFAULT_KEY
from ..gold import SCORE_KEYS
from ..parser import factory  # noqa: F401 (registers the scorer that the default config names)

GRAMMAR_FACTORY = "headsup_grammar"


@Language.factory(
    GRAMMAR_FACTORY,
    assigns=["doc.spans", "token.is_sent_start", "doc.sents"],
    default_config={
        "grammar": None,
        "mode": "parse",
        "decoding": "minimum-risk",
        "spans_key": DEFAULT_KEY,
        "prefix": "",
        "scorer": {"@scorers": "spacy-headsup.parser_scorer.v1"},
    },
    default_score_weights={**dict.fromkeys(SCORE_KEYS), SCORE_KEYS[0]: 0.0},
)
def make_grammar(
    nlp: Language,
    name: str,
    grammar: str | None,
    mode: str,
    decoding: str,
    spans_key: str,
    prefix: str,
    scorer: Callable[..., dict[str, Any]] | None,
) -> Any:
    from .component import GrammarSettings, HeadsupGrammar

    return HeadsupGrammar(
        name,
        GrammarSettings(
            grammar=grammar, mode=mode, decoding=decoding, spans_key=spans_key, prefix=prefix
        ),
        scorer,
    )
