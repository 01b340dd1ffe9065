"""Registration of `headsup_lm`. Every spaCy process imports this, so it stays light."""

from typing import Any

from spacy.language import Language

from ..extensions.surprisals import DEFAULT_KEY, register_extensions

LM_FACTORY = "headsup_lm"

register_extensions(warn=False)


@Language.factory(
    LM_FACTORY,
    assigns=["doc.spans", "token.is_sent_start", "doc.sents"],
    default_config={"model": None, "beam": 32, "spans_key": DEFAULT_KEY, "prefix": ""},
)
def make_lm(
    nlp: Language, name: str, model: str | None, beam: int, spans_key: str, prefix: str
) -> Any:
    from .component import HeadsupLM, LMSettings

    return HeadsupLM(name, LMSettings(model=model, beam=beam, spans_key=spans_key, prefix=prefix))
