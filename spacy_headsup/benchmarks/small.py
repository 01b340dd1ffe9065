"""The small models beside spaCy's own parser. This runs in the light install too."""

import warnings
from functools import partial
from typing import Any

import spacy

from ..errors import HeadsupWarning
from ..parsing.small.method import Small
from ..processing.loading import load_pipeline
from ..runs import ParserOptions
from .starting import BLANK, matching, new_process
from .timing import best_seconds, latency_ms, rounded, run_through, timed_sentences

PEER = "en_core_web_sm"
_LABELLED, _MULTILINGUAL = "small_labels", "small_multilingual"


def measure(source: str | None, size: int, repeats: int) -> dict[str, Any]:
    texts = [sentence.text for sentence in timed_sentences(source, size, ParserOptions(lang="en"))]
    kinds = {Small.name: ("en", False), _LABELLED: ("en", True), _MULTILINGUAL: ("xx", True)}
    ours = {
        name: ParserOptions(lang=lang, method=Small.name, labels=labels)
        for name, (lang, labels) in kinds.items()
    }
    pipelines = {name: load_pipeline(chosen)[0] for name, chosen in ours.items()}
    if spacy.util.is_package(PEER):
        pipelines[PEER] = spacy.load(PEER, enable=["tok2vec", "tagger", "parser"])
    else:
        message = f"To time spaCy's parser too, run: python -m spacy download {PEER}"
        warnings.warn(message, HeadsupWarning, stacklevel=2)
    jobs = {name: partial(run_through, nlp, texts) for name, nlp in pipelines.items()}
    for job in jobs.values():  # spaCy is slower on a word that it has not met.
        job()
    seconds, figures = best_seconds(jobs, repeats), dict[str, Any](sentences=size)
    for name, nlp in pipelines.items():
        figures[f"{name}_sentences_per_second"] = rounded(size / seconds[name])
        figures[f"{name}_latency_ms"] = latency_ms(nlp)
        if name in ours and PEER in seconds:
            figures[f"{name}_times_faster_than_{PEER}"] = rounded(seconds[PEER] / seconds[name])
    ratio = rounded(seconds[_LABELLED] / seconds[_MULTILINGUAL])
    figures[f"{_MULTILINGUAL}_speed_to_{_LABELLED}_ratio"] = ratio
    # Of the English models, the labelled one is the larger, so its start and memory matter.
    name, options = _LABELLED, ours[_LABELLED]
    starts = {"blank": BLANK, "match": matching(options)}
    start = best_seconds({key: partial(new_process, code) for key, code in starts.items()}, repeats)
    whole = new_process(matching(options, texts))
    return figures | {
        f"{name}_first_match_seconds": rounded(start["match"]),
        f"{name}_first_match_to_blank_ratio": rounded(start["match"] / start["blank"]),
        f"{name}_peak_mb": whole and whole.peak_mb,
    }
