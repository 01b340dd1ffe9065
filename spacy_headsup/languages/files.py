"""The language of each paragraph of a file. What is in doubt goes with the rest."""

from collections.abc import Sequence

from .codes import UNKNOWN, are_twins
from .telling import Evidence, language_of

# The size of text that can show a file to have gone over to another language.
_TURNING_SIZE = 300
# A short text's chance must be above this, to be in a language that the file has elsewhere.
_FAMILIAR = 0.5


class FileLanguages:
    """Takes one file's paragraphs, some at a time."""

    def __init__(self, otherwise: str) -> None:
        """The file is in the language `otherwise` if its text does not tell."""
        self.usual = otherwise
        self._found: dict[str, None] = {}

    def of(self, texts: Sequence[str], are_minor: Sequence[bool]) -> list[str]:
        """A minor text, such as a heading, brings no new language into the file."""
        samples = list(map(Evidence, texts))
        self._settle(samples)
        firm = [
            None if is_minor else self._as_found(sample.firm_language(self.usual))
            for sample, is_minor in zip(samples, are_minor, strict=True)
        ]
        if len(self._found) == 1:
            return [self.usual] * len(samples)
        before, after = _carried(firm), _carried(firm[::-1])[::-1]
        return [
            code or self._in_doubt(sample, earlier if earlier == later else None)
            for sample, code, earlier, later in zip(samples, firm, before, after, strict=True)
        ]

    def _settle(self, samples: Sequence[Evidence]) -> None:
        if not self._found:
            self.usual = language_of(samples) or self.usual
        elif sum(sample.size for sample in samples) >= _TURNING_SIZE:
            code = language_of(samples)
            self.usual = code if code and code != UNKNOWN else self.usual
        self.usual = self._as_found(self.usual) or self.usual

    def _as_found(self, code: str | None) -> str | None:
        """Of twins, the one that the file had first stands for both."""
        if code is not None and code not in self._found:
            code = next((found for found in self._found if are_twins(found, code)), code)
            self._found[code] = None
        return code

    def _in_doubt(self, sample: Evidence, surrounding: str | None) -> str:
        """Choose among the languages that the file is known to have."""
        likely = (code for code in self._found if sample.chance_of(code) > _FAMILIAR)
        return next(likely, surrounding or self.usual)


def _carried(codes: Sequence[str | None]) -> list[str | None]:
    """Fill each gap with the code before it."""
    last = None
    return [last := code or last for code in codes]
