"""What our components share: batches, pickling, stored trees, and a model in a folder."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.records import in_groups
from ..encoders.threads import set_thread_count
from ..errors import NotFittedError
from ..io.reading import PathLike
from .codec import PlacedTree, store_trees
from .extensions.constituents import register_extensions
from .sentences import give_boundaries

if TYPE_CHECKING:
    from ..training.generative.model import Model

# Enough tokens to fill batches of like length, and few enough to keep memory flat.
_BUFFERED_TOKENS = 20_000

T = TypeVar("T")
Scorer = Callable[..., dict[str, Any]] | None


@cache
def _make_forks_safe() -> None:
    # OpenMP's threads do not survive a fork, and a child that asks for them hangs.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(set_thread_count, 1))


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A batch's many nodes would make Python search all of its objects for garbage, often."""
    with ExitStack() as undo:
        if gc.isenabled():
            undo.callback(gc.enable)
            gc.disable()
        yield


class Component(Pipe):
    """Works on many Docs at once. By default it stores trees."""

    name: str
    register_extensions = staticmethod(register_extensions)

    def __init__(self, name: str, settings: Any, scorer: Scorer = None) -> None:
        self.name, self.settings, self.scorer = name, settings, scorer
        self.register_extensions(settings.prefix)
        _make_forks_safe()

    def predict(self, docs: Sequence[Doc]) -> Any:
        """Return what each Doc is to store, and leave the Docs as they are."""
        raise NotImplementedError

    def store(self, doc: Doc, trees: Sequence[PlacedTree], /) -> None:
        store_trees(doc, trees, self.settings.spans_key, self.settings.prefix)

    def set_annotations(self, docs: Sequence[Doc], predictions: Iterable[Any]) -> list[Any]:
        """Store the predictions, and return them as they were stored."""
        stored = list(predictions)
        for doc, trees in zip(docs, stored, strict=True):
            give_boundaries(doc, [sentence.positions[0] for sentence in trees])
            self.store(doc, trees)
        return stored

    def _annotate(self, docs: Sequence[Doc]) -> list[Any]:
        return self.set_annotations(docs, self.predict(docs))

    def __call__(self, doc: Doc) -> Doc:
        with _without_collecting():
            self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        return self._annotated(stream, batch_size, lambda doc, _: doc)

    def _annotated(
        self, stream: Iterable[Doc], batch_size: int, keep: Callable[[Doc, Any], T]
    ) -> Iterator[T]:
        """What is not kept of a Doc's predictions is freed before Python looks for garbage."""
        for docs in in_groups(stream, len, batch_size, _BUFFERED_TOKENS):
            try:
                with _without_collecting():
                    kept = list(map(keep, docs, self._annotate(docs)))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from kept

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        return self.scorer(examples, **{**options, "spans_key": self.settings.spans_key})

    def __reduce__(self) -> tuple[Any, ...]:
        # Pipe's own pickling drops attributes. Some refer back to `nlp`, so they go in the state.
        return _unpickled, (type(self),), {**vars(self), "name": self.name}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        self.register_extensions(self.settings.prefix, warn=False)


def _unpickled(cls: type[Component]) -> Component:
    return cls.__new__(cls)


class ModelComponent(Component):
    """Runs a trained model, from the folder that one of its settings names."""

    MODEL: ClassVar[type["Model"]]
    SETTING: ClassVar[str]
    _loaded: "Model | None" = None

    # Not `model`: spaCy takes an attribute of that name for a Thinc model.
    @property
    def trained(self) -> Any:
        """It is read on first use, so a saved pipeline never needs the old folder."""
        if self._loaded is None:
            if (folder := getattr(self.settings, self.SETTING)) is None:
                raise NotFittedError(
                    f"{self.name} has no {self.SETTING}. Train one with `{self.MODEL.COMMAND}`, "
                    f'and add the component with config={{"{self.SETTING}": "its/folder"}}.'
                )
            self.from_disk(folder)
        return self._loaded

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
    ) -> None:
        """Read the model now, so that a wrong folder is an error before training starts."""
        self._loaded = self.trained

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        self.trained.save(path)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        self._loaded = self.MODEL.load(path)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.trained.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._loaded = self.MODEL.from_bytes(data)
        return self
