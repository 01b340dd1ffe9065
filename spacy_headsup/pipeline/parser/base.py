"""What the parser component is made of: its settings, its pipelines and its learnt parts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import wrapt
from spacy.language import Language
from spacy.tokens import Doc

from ...io.reading import PathLike
from ...models.learned import Learned
from ...models.ranking import AttentionRanking
from ...models.shipped import ANY_LANGUAGE
from ...parsing.method import Output
from ...parsing.parser import Parser
from ..component import Component, Scorer
from .encoders import Encoders, earlier_transformers, outputs_of
from .settings import Settings

if TYPE_CHECKING:
    from ...encoders.encoder import Encoder
    from ...training.given import Given


class ParserBase(Component):
    """Makes the `Parser` that suits its settings and the pipeline that it is in."""

    settings: Settings

    def __init__(self, nlp: Language, name: str, settings: Settings, scorer: Scorer) -> None:
        # Those that it has been added to, in order. `add_pipe(source=...)` shares one object.
        self._pipelines = [nlp]
        self.learned, self._encoders = Learned(), Encoders(self)
        # The checksums of the files that it was loaded from, and so may be saved over.
        self.read_files: dict[Path, str] = {}
        # The trees that `learn` has had, which it rehearses. They are never saved.
        self._given: list[Given] = []
        self._ready: tuple[Any, Parser] | None = None
        super().__init__(name, settings, scorer)

    def join(self, nlp: Language) -> None:
        if nlp not in self._pipelines:
            self._pipelines.append(nlp)

    @property
    def nlp(self) -> Language:
        return self._pipelines[-1]

    @property
    def language(self) -> str:
        return self.core().language

    @property
    def method(self) -> str:
        """The name of the method that runs. It is never "auto"."""
        candidates = self.core().candidates
        return (self.core().method if len(candidates) > 1 else candidates[0]).name

    @property
    def encoder(self) -> "Encoder":
        """The upstream transformer's model if there is one, else our own, loaded on first use."""
        return self.core().encoder

    @property
    def ranking(self) -> AttentionRanking | None:
        """The heads, best first, with their scores and K. None if the encoder has no ranking."""
        return self.learned.get(AttentionRanking) or self.core().method.learned.get(
            AttentionRanking
        )

    @ranking.setter
    def ranking(self, ranking: AttentionRanking | PathLike) -> None:
        ranking = (
            ranking if isinstance(ranking, AttentionRanking) else AttentionRanking.load(ranking)
        )
        plainest = self.core().candidates[-1]  # Of those of "auto", only it parses by the ranking.
        encoder = self.core().encoder_giving(plainest.reads)
        encoder.identity.check_architecture(ranking.encoder, "ranking")
        self.learned = self.learned.plus(ranking)
        self.configure(method=plainest.name)

    def configure(self, **changes: Any) -> None:
        """Change settings, here and in the config that is saved."""
        self.settings = replace(self.settings, **changes)
        for nlp in self._pipelines:
            for name in (name for name, component in nlp.components if component is self):
                nlp.get_pipe_config(name).update(changes)

    def share_encoders(self, encoders: "dict[str, Encoder]") -> None:
        """Take its encoder from these, by name, or load it into them."""
        self._encoders.shared = encoders

    def core(self, pipelines: Sequence[Language] = ()) -> Parser:
        """Return the parser for the last of the pipelines. It is kept, so that it warns once."""
        pipelines, settings = list(pipelines or self._pipelines), self.settings
        earlier = self._earlier(pipelines)
        key = pipelines, settings, self.learned, [(t, t.model.transformer) for t in earlier]
        if self._ready is None or self._ready[0] != key:
            candidates = settings.candidates(outputs_of(*earlier))
            encoders = partial(self._encoders.giving, pipelines, settings, bool(self.learned))
            language = pipelines[-1].lang or ANY_LANGUAGE
            choices = settings.k, settings.labels, settings.given_direction
            parser = Parser(candidates, language, self.learned, encoders, *choices)
            self._ready = key, parser
        return self._ready[1]

    def _earlier(self, pipelines: Sequence[Language]) -> list[Any]:
        name = self.settings.upstream
        each = (earlier_transformers(nlp, self, name) for nlp in reversed(pipelines))
        return next(filter(None, each), [])

    def _pipelines_up_to(self, docs: Sequence[Doc]) -> list[Language]:
        """Tell by their vocabulary which pipeline the Docs are going through."""
        counts = (
            n for n, nlp in enumerate(self._pipelines, 1) if docs and nlp.vocab is docs[0].vocab
        )
        return self._pipelines[: max(counts, default=None)]

    def _upstream(self, pipelines: Sequence[Language]) -> Output | None:
        """Return what is read of the last pipeline's transformer, if anything is."""
        reads = self.core(pipelines).method.reads
        return reads if self._encoders.upstream(pipelines, self.settings.upstream, reads) else None

    def __reduce__(self) -> tuple[Any, ...]:
        make, arguments, state = super().__reduce__()
        return make, arguments, {**state, "_ready": None, "_given": []}


@wrapt.patch_function_wrapper(Language, "create_pipe_from_source")
def _tell_a_taken_parser(take: Any, nlp: Language, arguments: Any, options: Any) -> Any:
    """spaCy has no hook for this. Docs cannot stand in for one: `fit` and `to_disk` get none."""
    component, factory = take(*arguments, **options)
    if isinstance(component, ParserBase):
        component.join(nlp)
    return component, factory
