"""A component that works on many Docs at once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.pipeline import Pipe
from spacy.tokens import Doc

# Enough tokens to fill batches of like length, and few enough to keep memory flat.
_BUFFERED_TOKENS = 20_000


class BatchedPipe(Pipe):
    name: str

    def predict(self, docs: Sequence[Doc]) -> Any:
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], predictions: Any, /) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in _buffers(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs


def _buffers(docs: Iterable[Doc], most_docs: int) -> Iterator[list[Doc]]:
    buffer, tokens = [], 0
    for doc in docs:
        buffer.append(doc)
        tokens += len(doc)
        if len(buffer) >= most_docs or tokens >= _BUFFERED_TOKENS:
            yield buffer
            buffer, tokens = [], 0
    if buffer:
        yield buffer
