"""What `doc._.clauses` adds to the time of the small labelled model."""

from collections import deque
from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from spacy.tokens import Doc

from ..parsing.small.method import Small
from ..processing.loading import load_pipeline
from ..runs import ParserOptions
from .timing import best_seconds, rounded, run_through, timed_sentences

_FACT = "subject", "predicate", "object", "is_negated", "is_asserted"
# A clause works its parts out when they are asked for, so they are.
_FIELDS = {"facts": _FACT, "every_field": (*_FACT, "verb", "agent", "others", "within", "text")}


def _read(docs: Iterable[Doc], fields: Iterable[str]) -> None:
    deque(map(attrgetter(*fields), (clause for doc in docs for clause in doc._.clauses)), maxlen=0)


def measure(source: str | None, size: int, repeats: int) -> dict[str, Any]:
    options = ParserOptions(lang="en", method=Small.name, labels=True)
    texts = [sentence.text for sentence in timed_sentences(source, size, options)]
    nlp, _ = load_pipeline(options)
    docs = list(nlp.pipe(texts))
    jobs = {name: partial(_read, docs, fields) for name, fields in _FIELDS.items()}
    seconds = best_seconds({"parsing": partial(run_through, nlp, texts), **jobs}, repeats)
    return {
        "sentences": size,
        "clauses": sum(len(doc._.clauses) for doc in docs),
        "parsing_sentences_per_second": rounded(size / seconds["parsing"]),
        **{
            f"{name}_to_parsing_ratio": rounded(seconds[name] / seconds["parsing"]) for name in jobs
        },
    }
