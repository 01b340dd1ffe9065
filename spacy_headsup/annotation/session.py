"""One person's work: which sentence is shown, what they do to it, and learning in between."""

import random
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any, Literal, NamedTuple, Protocol

from ..errors import HeadsupError
from ..parsing.parser import Parser
from ..trees import Sentence, Tree
from .accepted import AcceptedTrees
from .draft import MAX_TOKENS, Draft
from .guessing import Guesser
from .keys import Key, key_of, sentence_of, unwrapped, written
from .text import Text

Order = Literal["random", "unsure", "text"]

# The least sure sentence is looked for among so many, which are parsed so many at a time.
POOL, _AT_ONCE = 200, 16
_LOST = "You accepted this tree, but it is not in the file. Accept it to put it back."
_OUTDATED = (
    "You accepted this tree, but the file has an older form of it. "
    "Accept it to put it back, or skip it to keep the file's."
)
_EDITED = "This sentence's tree was changed in the file meanwhile. That version is shown now."


class Learner(Protocol):
    def learn(self, trees: list[Tree]) -> Parser: ...

    def save(self) -> str:
        """Save what was learnt, and return where."""


class Shown(NamedTuple):
    key: Key
    draft: Draft
    # The draft before any change.
    opened: Draft
    # The tree that the file had for each sentence, when the draft took that sentence in.
    stored: dict[Key, Tree | None]
    note: str = ""

    @property
    def is_changed(self) -> bool:
        return not self.draft.is_like(self.opened)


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
        self.accepted, self.guesser, self._learner, self._order = accepted, guesser, learner, order
        self.lock, self.has_work = threading.RLock(), threading.Event()
        # It counts the changes of what is shown, so that a page can tell when it is out of date.
        self.revision = 0
        self.is_learning, self.learning_note = False, ""
        self.shown: Shown | None = None
        self.text, self._recuts_made = Text(sentences), 0
        # The text's sentences, in the order in which they are offered.
        self.sentences: dict[Key, None] = {}
        # Changes that were left without being accepted.
        self._unfinished: list[Shown] = []
        self._read()
        self.text.follow(self.trees.keys() - accepted.journal.retired.keys())
        listed = [key for key in self.text.keys if len(key) <= MAX_TOKENS]
        if order != "text":
            random.Random(0).shuffle(listed)
        self.sentences = dict.fromkeys(listed)
        for covers, trees in accepted.journal.unfinished.items():
            self._leave_unfinished(covers, list(map(_draft_of, trees)))
        # The sentences that were shown or come next, and the present one's place among them.
        self._trail = [*self.trees, *(shown.key for shown in self._unfinished)]
        self._place = len(self.trees) - 1
        self._doubts: dict[Key, float] = {}

    @property
    def can_go_back(self) -> bool:
        return self._place > 0

    @property
    def is_looking_back(self) -> bool:
        return self.shown is not None and self.shown.key in self.trees

    @property
    def left(self) -> int:
        return len(self.sentences) - sum(key in self.sentences for key in self.trees)

    @property
    def unsaved(self) -> list[Shown]:
        """The drafts whose changes are not in the treebank."""
        return [shown for shown in (*self._unfinished, self.shown) if shown and shown.is_changed]

    def correct(self, change: Callable[[Draft], Draft | None]) -> None:
        shown = self._present()
        self._show(shown._replace(draft=change(shown.draft) or shown.draft))

    def join(self, *, is_before: bool) -> None:
        """Join the sentence with the one before it in the text, or the one after."""
        shown = self._present()
        if shown.draft.rest and not is_before:
            return self.correct(Draft.rejoined)
        if (key := self.text.beside(shown.draft.covers)[not is_before]) is None:
            raise HeadsupError("The text has no sentence there.")
        other = self._begun(key) or self._opened(key)
        if other.draft.rest or len(other.draft.covers) > 1:
            raise HeadsupError("You have split or joined that sentence. Accept it first.")
        draft = shown.draft.joined(other.draft, is_before=is_before)
        self._show(shown._replace(draft=draft, stored=shown.stored | other.stored))

    def accept(self) -> None:
        key, draft, _, stored, _ = self._present()
        self._read()
        if any(self._is_edited(covered, stored[covered]) for covered in draft.covers):
            again = self._opened(self._heir(key))
            if again.key == key:  # Undo brings the user's own version back.
                again = again._replace(draft=replace(again.draft, earlier=draft))
            now = {covered: self.trees.get(covered) for covered in stored}
            return self._show(again._replace(stored=now | again.stored, note=_EDITED))
        # A treebank may spell a token in another way than we would.
        is_as_opened = draft.sentence.tokens == self.text.sentence(key).tokens
        new = key if is_as_opened else key_of(draft.sentence)
        rest = [
            part
            for part in draft.rest
            if key_of(part.sentence) in draft.covers or key_of(part.sentence) not in self.trees
        ]
        earlier = self.accepted.journal.corrections.get(key, 0) if stored[key] else 0
        tree, recut = replace(draft.tree, tokens=new), self._recut(draft, new, rest)
        self.accepted.put(tree, earlier + draft.corrections, **recut)
        self.shown = None
        self._forget_unfinished([*draft.covers, new])
        self._read_again()
        following = [key_of(part.sentence) for part in rest]
        for covered, part in zip(following, rest, strict=True):
            self._leave_unfinished((covered,), [part])
        self._trail[self._place : self._place + 1] = [new, *following]
        self._go(self._place + 1)

    def _is_edited(self, key: Key, stored: Tree | None) -> bool:
        if stored and key not in self.trees:
            return self._heir(key) != key
        return self.trees.get(key) != stored

    def _recut(self, draft: Draft, first: Key, rest: list[Draft]) -> dict[str, Any]:
        """Say what has become of the text's sentences, if they were cut anew."""
        into = (first, *(key_of(part.sentence) for part in draft.rest))
        if into == draft.covers == (first,):
            return {}
        return {
            "replaces": draft.covers,
            "into": into,
            "keeps": self.text.also_elsewhere(draft.covers),
            "rest": [written(part.tree) for part in rest],
        }

    def skip(self) -> None:
        key, journal = self._present().key, self.accepted.journal
        self._read_again()
        if self._present().note == _OUTDATED and self.accepted.let_older_stand(key):
            self.shown = None
        elif key not in self.trees:
            journal.add(skipped=key)
        self.go_on()

    def go_on(self) -> None:
        self._read_again()
        self._go(self._place + 1)

    def go_back(self) -> None:
        self._read_again()
        self._go(max(self._place - 1, 0), step=-1)

    def go_to(self, key: Key) -> None:
        self._read_again()
        if key not in self._trail:
            self._trail.insert(0, key)
        self._go(self._trail.index(key))

    def go_to_work(self) -> None:
        """Go to the sentence that was offered last, or to a new one if that has its tree."""
        self._read_again()
        is_open = bool(self._trail) and self._is_wanted(self._trail[-1])
        self._go(len(self._trail) - is_open)

    def note_unfinished(self) -> None:
        """Put the shown draft's changes in the journal, so that they outlast the program."""
        if not (shown := self.shown):
            return
        journal, draft = self.accepted.journal, shown.draft
        if shown.is_changed:
            journal.add(unfinished=list(map(written, draft.trees)), replaces=draft.covers)
        elif any(shown.key in covers for covers in journal.unfinished):
            journal.add(unfinished=[], replaces=draft.covers)

    def _read(self) -> None:
        self.trees = self.accepted.read()
        journal = self.accepted.journal
        for recut in (recuts := journal.recuts[self._recuts_made :]):
            self.text.recut(recut)
        self._recuts_made = len(journal.recuts)
        if recuts:
            keys = dict.fromkeys(key for key in self.text.keys if len(key) <= MAX_TOKENS)
            self._forget_unfinished([key for key in self.sentences if key not in keys])
            self.sentences = {key: None for key in chain(self.sentences, keys) if key in keys}

    def _read_again(self) -> None:
        with suppress(HeadsupError):  # A slip in the file is reported when a tree is accepted.
            self._read()

    def _present(self) -> Shown:
        if self.shown is None:
            raise HeadsupError("Every sentence has a tree.")
        return self.shown

    def _heir(self, key: Key) -> Key:
        return key if key in self.sentences else self.accepted.journal.heirs(key)[0]

    def _go(self, place: int, step: int = 1) -> None:
        self.note_unfinished()
        if self.shown and self.shown.is_changed:
            self._forget_unfinished(self.shown.draft.covers)
            self._unfinished.append(self.shown)
        # What has become part of another sentence is passed over.
        while max(-step, 0) <= place < len(self._trail) and self._is_gone(place):
            place += step
        if place >= len(self._trail):
            place = len(self._trail)
            self._trail += islice(self._by_priority(), 1)
        self._place, shown = place, None
        if place < len(self._trail):
            key = self._heir(self._trail[place])
            shown = self._begun(key) or self._opened(key)
            self._forget_unfinished([key])
        self._show(shown)
        self.has_work.set()

    def _is_gone(self, place: int) -> bool:
        heir = self._heir(self._trail[place])
        return heir != self._trail[place] and heir in self._trail

    def _show(self, shown: Shown | None) -> None:
        self.shown, self.revision = shown, self.revision + 1

    def _begun(self, key: Key) -> Shown | None:
        return next((shown for shown in self._unfinished if key in shown.draft.covers), None)

    def _forget_unfinished(self, keys: Iterable[Key]) -> None:
        gone = set(keys)
        self._unfinished = [each for each in self._unfinished if gone.isdisjoint(each.draft.covers)]

    def _leave_unfinished(self, covers: tuple[Key, ...], parts: list[Draft]) -> None:
        shown = self._opened(covers[0])
        draft = replace(parts[0], rest=tuple(parts[1:]), covers=covers, earlier=shown.draft)
        shown = shown._replace(draft=draft, stored={key: self.trees.get(key) for key in covers})
        if shown.is_changed:
            self._unfinished.append(shown)

    def _opened(self, key: Key) -> Shown:
        """A tree that was accepted is the user's own, so it is not parsed again."""
        sentence, journal = self.text.sentence(key), self.accepted.journal
        stored, last = self.trees.get(key), journal.trees.get(key)
        if last and self.accepted.older(key, self.trees):
            draft, note = _draft_of(last, sentence), _OUTDATED
        elif stored:
            draft, note = _draft_of(stored, sentence), "You have accepted this tree."
        elif last:
            count = journal.corrections.get(key, 0)
            draft, note = replace(_draft_of(last, sentence), corrections=count), _LOST
        else:
            draft, note = self.guesser.draft(sentence), ""
        draft = replace(draft, covers=(key,))
        return Shown(key=key, draft=draft, opened=draft, stored={key: stored}, note=note)

    def _is_wanted(self, key: Key) -> bool:
        return self._heir(key) not in self.trees or bool(self.accepted.older(key, self.trees))

    def _pool(self) -> list[Key]:
        begun = {key for shown in self._unfinished for key in shown.draft.covers}
        passed = begun | self.accepted.journal.skipped.keys()
        waiting = (key for key in self.sentences if key not in self.trees and key not in passed)
        return list(islice(waiting, POOL))

    def _by_priority(self) -> Iterator[Key]:
        journal = self.accepted.journal
        yield from filter(self._is_wanted, (k for k in journal.trees if k not in journal.skipped))
        yield from sorted(self._pool(), key=lambda key: -self._doubts.get(key, -1))
        yield from (k for k in journal.skipped if k in self.sentences and k not in self.trees)
        yield from (shown.key for shown in self._unfinished)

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
        sentences = list(map(self.text.sentence, keys))
        return dict(zip(keys, guesser.doubts(sentences), strict=True))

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


def _draft_of(tree: Tree, sentence: Sentence | None = None) -> Draft:
    sentence = sentence or sentence_of(tree.tokens)
    return Draft(sentence, replace(unwrapped(tree), tokens=sentence.tokens))
