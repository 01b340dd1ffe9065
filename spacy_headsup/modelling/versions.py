"""Settings that version 1 of the stored formats did not have.

Their defaults do what that version did. What leaves them all alone is still stored as version 1.
"""

from dataclasses import field, fields, is_dataclass, replace
from typing import Any, TypeVar

T = TypeVar("T")


def since_version_2(default: T) -> T:
    return field(default=default, kw_only=True, metadata={"version": 2})


def described(settings: Any) -> Any:
    """Return `asdict(settings)`, without the later settings that are at their defaults."""
    if not is_dataclass(settings):
        return settings
    values = ((own, getattr(settings, own.name)) for own in fields(settings))
    return {
        own.name: described(value)
        for own, value in values
        if not own.metadata or value != own.default
    }


def in_version_1(settings: T) -> T:
    """Return a copy with the later settings at their defaults."""
    if not is_dataclass(settings) or isinstance(settings, type):
        return settings
    changes = {
        own.name: own.default if own.metadata else in_version_1(getattr(settings, own.name))
        for own in fields(settings)
    }
    return replace(settings, **changes)


def version_of(settings: Any) -> int:
    return 1 if in_version_1(settings) == settings else 2
