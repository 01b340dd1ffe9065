"""`headsup rank`: ranking an encoder's attention heads on a corpus."""

from dataclasses import replace
from pathlib import Path

from ..models.ranking import RANKING_FILE, AttentionRanking
from ..parsing.attention.method import AttentionMethod
from ..processing.inputs import Corpus
from ..processing.options import ParserOptions
from ..processing.reading import Reading
from ..training.options import FitOptions


def rank_corpus(
    source: str, output: Path | None, reading: Reading, chosen: ParserOptions, options: FitOptions
) -> AttentionRanking:
    RANKING_FILE.check_output(output, source)
    corpus = Corpus(source, reading)
    nlp, parser = corpus.pipeline(replace(chosen, method=AttentionMethod.name))
    ranking = parser.fit_with(corpus.docs(nlp), replace(options, rerank=True)).ranking
    assert ranking is not None
    made_from = {**ranking.made_from, "text": Path(source).name, "language": nlp.lang}
    ranking = replace(ranking, made_from=made_from)
    if output is not None:
        ranking.save(output)
    return ranking
