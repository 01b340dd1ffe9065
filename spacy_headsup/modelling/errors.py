"""The error of a training run."""

from ..errors import HeadsupError


class TrainingError(HeadsupError):
    """Training cannot start or go on."""
