"""F1, label recall, many-to-one accuracies and trivial baselines."""

from .baselines import baseline_scores
from .predictions import match_predictions
from .scores import CONVENTIONS, Scores, paired_test, score_trees

__all__ = [
    "CONVENTIONS",
    "Scores",
    "baseline_scores",
    "match_predictions",
    "paired_test",
    "score_trees",
]
