"""The paper's parser: rank the heads, then merge the best heads' trees."""

from collections.abc import Sequence

from ...encoders.pieces import Encoded
from ...encoders.threads import thread_count
from ...errors import NotFittedError
from ...models.learned import Learned
from ...models.ranking import AttentionRanking
from ...models.shipped import shipped_for
from ..decoding import Scores, Whole, stacked
from ..method import Method, Needs, Output, Setup


class AttentionMethod(Method):
    name, reads, parts = "heads", Output.attentions, (AttentionRanking,)
    can_fit = True

    def __init__(self, setup: Setup) -> None:
        self.encoder, self.k = setup.encoder(), setup.k
        self.ranking = setup.learned.get(AttentionRanking) or shipped_for(
            AttentionRanking, self.encoder.identity
        )
        self.learned, self.is_ready = Learned(self.ranking), self.ranking is not None

    def prepare(self) -> Needs:
        if self.ranking is None:
            raise NotFittedError(
                f"The heads of {self.encoder.name} have no ranking yet. Make one from raw text "
                f"with parser.fit(texts), or with `headsup rank TEXT --encoder {self.encoder.name} "
                "--output ranking.json` and then `--ranking ranking.json`."
            )
        self.encoder.identity.check(self.ranking.encoder, "ranking")
        return Needs(heads=sorted(self.ranking.best(self.k)))

    def scores(self, batch: Sequence[Encoded], whole: Whole) -> Scores:
        from ...charts.attention import attention_charts
        from ...charts.gaps import span_votes
        from .merging import merged_chart

        charts = attention_charts([encoded.attention for encoded in batch], threads=thread_count())
        trees = [chart.trees for chart in charts]
        merged = stacked(list(map(merged_chart, trees, whole)))
        return Scores(stacked(list(map(span_votes, trees))), preferred=merged)
