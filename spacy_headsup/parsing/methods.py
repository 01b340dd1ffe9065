"""The one table of methods. Each imports torch and numba only when it is about to run."""

from ..errors import ConfigError
from .attention.method import AttentionMethod
from .cued.method import Cued
from .method import Method
from .refined.method import Refined
from .small.method import Small

# For each value of the setting `method`: the methods that may run, best first.
METHODS: dict[str, tuple[type[Method], ...]] = {
    "auto": (Refined, Cued),
    AttentionMethod.name: (AttentionMethod,),
    Cued.name: (Cued,),
    Refined.name: (Refined,),
    Small.name: (Small,),
}


def methods_named(name: str) -> tuple[type[Method], ...]:
    if name not in METHODS:
        raise ConfigError(f"method must be one of {', '.join(METHODS)}, not {name!r}.")
    return METHODS[name]
