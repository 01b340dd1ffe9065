"""The Span that stands for a node of a tree."""

from spacy.tokens import Span


class LabelledSpan(Span):
    """It is equal to the unlabelled Span of its tokens, so that a parent can be a sentence.

    spaCy hashes a Span's label too. So this one has the unlabelled Span's hash, and cannot also be
    equal to a plain Span with a label.
    """

    def _unlabelled(self) -> Span:
        return self.doc[self.start : self.end]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, LabelledSpan):
            return self.label == other.label and self._unlabelled() == other._unlabelled()
        return self._unlabelled() == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._unlabelled())
