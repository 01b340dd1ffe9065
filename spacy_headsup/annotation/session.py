"""One person's work: which sentence is shown, what they do to it, and learning in between."""

import random
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Literal, NamedTuple, Protocol

from ..errors import HeadsupError
from ..parsing.parser import Parser
from ..trees import Sentence, Tree
from ..trees.brackets import unescape
from .accepted import AcceptedTrees, Key, key_of
from .draft import Draft
from .guessing import Guesser

Order = Literal["random", "unsure", "text"]

# The least sure sentence is looked for among so many, which are parsed so many at a time.
POOL, _AT_ONCE = 200, 16
_LOST = "You accepted this tree, but it is not in the file. Accept it to put it back."
_EDITED = "This sentence's tree was changed in the file meanwhile. That version is shown now."


class Learner(Protocol):
    def learn(self, trees: list[Tree]) -> Parser: ...

    def save(self) -> str:
        """Save what was learnt, and return where."""


class Shown(NamedTuple):
    key: Key
    draft: Draft
    # The tree that the file had for it then.
    stored: Tree | None = None
    note: str = ""


class Session:
    """Callers hold `lock`. Only `work`, which is slow and runs beside them, takes it itself."""

    def __init__(
        self,
        sentences: Iterable[Sentence],
        accepted: AcceptedTrees,
        guesser: Guesser,
        learner: Learner,
        order: Order,
    ) -> None:
        listed = list(sentences)
        if order != "text":
            random.Random(0).shuffle(listed)
        self.sentences = {key_of(sentence): sentence for sentence in listed}
        self.accepted, self.guesser, self._learner, self._order = accepted, guesser, learner, order
        self.lock, self.has_work = threading.RLock(), threading.Event()
        # It counts the changes of what is shown, so that a page can tell when it is out of date.
        self.revision = 0
        self.is_learning, self.learning_note = False, ""
        self.shown: Shown | None = None
        self.trees = accepted.read()
        # The sentences that were shown, the present one's place among them, and unsaved work.
        self._trail, self._place = list(self.trees), len(self.trees) - 1
        self._unfinished: dict[Key, Shown] = {}
        self._doubts: dict[Key, float] = {}

    @property
    def can_go_back(self) -> bool:
        return self._place > 0

    @property
    def left(self) -> int:
        return len(self.sentences) - sum(key in self.sentences for key in self.trees)

    def correct(self, change: Callable[[Draft], Draft | None]) -> None:
        shown = self._present()
        self._show(shown._replace(draft=change(shown.draft) or shown.draft))

    def accept(self) -> None:
        key, draft, stored, _ = self._present()
        self.trees = self.accepted.read()
        if self.trees.get(key, stored) != stored:
            return self._show(self._opened(key)._replace(note=_EDITED))
        earlier = self.accepted.journal.corrections.get(key, 0) if stored else 0
        self.accepted.put(replace(draft.tree, tokens=key), earlier + draft.corrections)
        self.shown = None
        self.go_on()

    def skip(self) -> None:
        if (key := self._present().key) not in self.trees:
            self.accepted.journal.add(skipped=key)
        self.go_on()

    def go_on(self) -> None:
        self._read_again()
        if self._place + 1 >= len(self._trail):
            self._trail += islice(self._by_priority(), 1)
        self._move(1)

    def go_back(self) -> None:
        self._read_again()
        self._move(-1 if self.can_go_back else 0)

    def _read_again(self) -> None:
        with suppress(HeadsupError):  # A slip in the file is reported when a tree is accepted.
            self.trees = self.accepted.read()

    def _present(self) -> Shown:
        if self.shown is None:
            raise HeadsupError("Every sentence has a tree.")
        return self.shown

    def _move(self, step: int) -> None:
        if self.shown and self.shown.draft.earlier:
            self._unfinished[self.shown.key] = self.shown
        self._place = min(self._place + step, len(self._trail))
        key = self._trail[self._place] if self._place < len(self._trail) else None
        self._show(self._unfinished.pop(key, None) or self._opened(key) if key else None)
        self.has_work.set()

    def _show(self, shown: Shown | None) -> None:
        self.shown, self.revision = shown, self.revision + 1

    def _opened(self, key: Key) -> Shown:
        """A tree that was accepted is the user's own, so it is not parsed again."""
        sentence = self.sentences.get(key) or Sentence.from_tokens(list(map(unescape, key)))
        stored, journal = self.trees.get(key), self.accepted.journal
        if (tree := stored or journal.trees.get(key)) is None:
            return Shown(key, self.guesser.draft(sentence))
        draft = Draft(sentence, replace(tree, tokens=sentence.tokens))
        if stored:
            return Shown(key, draft, stored, "You have accepted this tree.")
        return Shown(key, replace(draft, corrections=journal.corrections[key]), None, _LOST)

    def _pool(self) -> list[Key]:
        skipped = self.accepted.journal.skipped
        waiting = (key for key in self.sentences if key not in self.trees and key not in skipped)
        return list(islice(waiting, POOL))

    def _by_priority(self) -> Iterator[Key]:
        journal = self.accepted.journal
        lost = (key for key in journal.trees if key not in journal.skipped)
        pool = sorted(self._pool(), key=lambda key: -self._doubts.get(key, -1))
        skipped = (key for key in journal.skipped if key in self.sentences)
        return (key for key in chain(lost, pool, skipped) if key not in self.trees)

    def ask_to_learn(self) -> None:
        if not (trees := self.accepted.read()):
            raise HeadsupError("Accept some trees first. Ten are enough to start with.")
        if not self.is_learning:
            self.trees, self.is_learning = trees, True
            self.learning_note = f"Learning from {_counted(trees)}. You can go on meanwhile."
            self.has_work.set()

    def work(self) -> bool:
        """Learn, or find how unsure some more sentences are. Return whether there was work."""
        with self.lock:
            pool = self._pool() if self._order == "unsure" else []
        if self.is_learning:
            self._learn(pool)
            return True
        new = [key for key in pool if key not in self._doubts][:_AT_ONCE]
        self._doubts = self._doubts | self._doubts_of(new, self.guesser)
        return bool(new)

    def _doubts_of(self, keys: list[Key], guesser: Guesser) -> dict[Key, float]:
        return dict(zip(keys, guesser.doubts([self.sentences[key] for key in keys]), strict=True))

    def _learn(self, pool: list[Key]) -> None:
        trees, outcome = self.trees, "Nothing was learnt."
        try:
            guesser = replace(self.guesser, parser=self._learner.learn(list(trees.values())))
            self.guesser, self._doubts = guesser, self._doubts_of(pool, guesser)
            outcome = f"The next sentences use what was learnt from {_counted(trees)}."
            self.learning_note = f"{outcome} Saving the parser."
            with self.lock:
                self.accepted.journal.add(learnt=len(trees))
            self.learning_note = f"{outcome} The parser is saved in {self._learner.save()}."
        except (HeadsupError, OSError, MemoryError) as error:
            self.learning_note = f"{outcome} {error}"
        finally:
            self.is_learning = False


def _counted(trees: dict[Key, Tree]) -> str:
    return f"{len(trees):,} tree{'s' * (len(trees) != 1)}"
