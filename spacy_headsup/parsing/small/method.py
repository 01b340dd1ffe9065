"""The small model as a method: which one serves, and how sentences are batched for it."""

from collections.abc import Iterable, Sequence

from ...corpus.records import in_groups
from ...encoders.pieces import Encoded
from ...errors import ConfigError, NotFittedError
from ...modelling.devices import default_device
from ...trees import Sentence, Span
from ..learned import Learned, shipped
from ..method import Method, Needs, Parse, Setup
from ..options import FitOptions
from .decoding import small_trees
from .network import Student

_DISTIL = "parser.distil(texts) or `headsup distil TEXT --output DIR`"
# A larger batch falls out of the processor's cache, and has more padding.
_BATCH_SENTENCES, _BATCH_TOKENS = 64, 600


def shipped_student(language: str, labels: bool) -> Student | None:
    name = f"small/{language}{'-labels' * labels}.safetensors"
    return next(iter(shipped(Student, name)), None)


class Small(Method):
    name, reads, parts = "small", None, (Student,)
    can_label, can_fit = True, False

    def __init__(self, setup: Setup) -> None:
        """What `distil` has made is always used, with labels if its teacher gave them."""
        stored, self._setup = setup.learned.get(Student), setup
        if stored and not (stored.design.is_distilled or stored.has_labels == setup.labels):
            stored = None
        self.student = stored or shipped_student(setup.language, setup.labels)
        self.learned, self.is_ready = Learned(self.student), self.student is not None

    def prepare(self) -> Needs:
        if self.student is None:
            raise NotFittedError(
                f"No small model ships for the language {self._setup.language!r}. Make one from "
                f'raw text with {_DISTIL}, starting from the method "auto".'
            )
        if self._setup.labels and not self.student.has_labels:
            raise NotFittedError(
                "This small model learnt from trees without labels. Turn labels off, or distil "
                "again from a parser that has them on."
            )
        return Needs()

    def parse(self, batch: Sequence[Encoded], whole: Sequence[Sequence[Span]]) -> Sequence[Parse]:
        assert self.student is not None
        if self.student.widths.device != (device := default_device()):
            self.student.to(device)
        sentences = [item.piece.sentence for item in batch]
        lengths = list(map(len, sentences))
        parses: dict[int, Parse] = {}
        order = sorted(range(len(batch)), key=lengths.__getitem__, reverse=True)
        for group in in_groups(order, lengths.__getitem__, _BATCH_SENTENCES, _BATCH_TOKENS):
            own, spans = [sentences[at] for at in group], [whole[at] for at in group]
            parses.update(
                zip(group, small_trees(self.student, own, spans, quickly=True), strict=True)
            )
        return [parses[at] for at in range(len(batch))]

    def fit(self, text: Iterable[Sentence], options: FitOptions) -> Learned:
        raise ConfigError(f"A small model learns from another method's trees. Use {_DISTIL}.")
