"""Which encoder serves the parser: a transformer earlier in its pipeline, or its own."""

import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language

from ...errors import ConfigError, EncoderError, needing_full_install
from ...parsing.method import Output
from .settings import Settings, default_encoder

if TYPE_CHECKING:
    from ...encoders.encoder import Encoder

# Several threads may make the first call, and only one is to load.
_loading = threading.Lock()


def earlier_transformers(nlp: Language, parser: object, name: str | None) -> list[Any]:
    """Return the transformers before the parser: the one of this name, or with no name all."""
    # If nothing has imported that package, there is no such component.
    kind, found = getattr(sys.modules.get("spacy_transformers"), "Transformer", ()), []
    for its_name, component in nlp.components:
        if component is parser:
            break
        if isinstance(component, kind) and name in (None, its_name):
            found.append(component)
    return found


def outputs_of(*transformers: Any) -> set[Output]:
    """Return what any of them gives."""
    models = (transformer.model for transformer in transformers)
    configs = [
        vars(m.transformer.config) if m.transformer else m._init_transformer_config for m in models
    ]
    keys = {output: (f"output_{output}", f"_output_{output}") for output in Output}
    return {output for output in Output for config in configs if any(map(config.get, keys[output]))}


def _loaded(source: str | Path, name: str) -> "Encoder":
    with needing_full_install("This method", "use the method small"):
        from ...encoders.devices import default_device
        from ...encoders.encoder import Encoder
    return Encoder.load(source, name=name, device=default_device())


class Encoders:
    def __init__(self, parser: object) -> None:
        self.parser = parser
        self._private: Encoder | None = None
        self._borrowed: Encoder | None = None
        # By name, those that other parsers have loaded, if it is to share them.
        self.shared: dict[str, Encoder] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_borrowed": None, "shared": None}

    def upstream(
        self, pipelines: Sequence[Language], name: str | None, output: Output | None
    ) -> Any:
        """Return the last pipeline's transformer, if it gives `output`. A named one must."""
        earlier = earlier_transformers(pipelines[-1], self.parser, name)
        giving = [component for component in earlier if output in outputs_of(component)]
        if name and output and earlier and not giving:
            raise ConfigError(
                f"The upstream {name!r} gives no {output}. Set output_{output} = true in "
                f"[components.{name}.model.transformer_config], or leave `upstream` out."
            )
        # A parser that was taken from another pipeline has brought its encoder along.
        if name and not (earlier or self._private or len(pipelines) > 1):
            raise ConfigError(
                f"upstream is {name!r}, but no spacy-transformers component of that name comes "
                "before the parser. Add one, or leave `upstream` out and it runs its own encoder."
            )
        return giving[-1] if giving else None

    def giving(
        self,
        pipelines: Sequence[Language],
        settings: Settings,
        is_fitted: bool,
        output: Output | None,
    ) -> "Encoder":
        """Return the encoder for the last of the pipelines that the parser has been in."""
        with _loading:
            for count in range(len(pipelines), 0, -1):
                if component := self.upstream(pipelines[:count], settings.upstream, output):
                    return self._borrow(component)
            name = settings.encoder or default_encoder(pipelines[-1].lang)
            # What has been learned belongs to its encoder, whatever the language is now.
            if self._private is None or (self._private.name != name and not is_fitted):
                shared = {} if self.shared is None else self.shared
                self._private = shared[name] = shared.get(name) or _loaded(name, name)
            self._private.int8 = settings.int8
            return self._private

    def load(self, folder: Path, name: str) -> None:
        self._private = _loaded(folder, name)

    def _borrow(self, upstream: Any) -> "Encoder":
        """Wrap an upstream component's model, to fit on and to stand in where it has not run."""
        from ...encoders.encoder import Encoder

        model = upstream.model
        if model.transformer is None:
            raise EncoderError(
                f"{upstream.name!r} has no weights yet. Call nlp.initialize() first."
            )
        if self._borrowed is None or self._borrowed.model is not model.transformer:
            self._borrowed = Encoder(model.attrs["name"], model.transformer, model.tokenizer)
        return self._borrowed
