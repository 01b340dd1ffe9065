"""The numbers by which a vocabulary knows strings."""

from spacy.vocab import Vocab


class Hashes(dict[str, int]):
    """It adds each string once. Keep it for one batch: a vocabulary's memory zone may end."""

    def __init__(self, vocab: Vocab) -> None:
        super().__init__()
        self._strings = vocab.strings

    def __missing__(self, string: str) -> int:
        self[string] = found = self._strings.add(string)
        return found
