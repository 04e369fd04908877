"""Lends the library's sessions, each of which serves one thread at a time."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from lichen import _native

Result = TypeVar("Result")
Feed: TypeAlias = dict[str, Any]
Action: TypeAlias = Callable[[_native.Session, Feed], Result]

# Only runs that overlap make the pool larger than this, since each session holds working memory.
_USUAL_SIZE = 4
_LARGEST_SIZE = max(2 * _USUAL_SIZE, os.cpu_count() or 1)


class Selection(NamedTuple):
    """What a session computes: the arguments of `_native.Session.select`."""

    signature: str | None
    outputs: tuple[str, ...]
    convert: Callable[[str, Any], _native.Value]


class Sessions(Protocol):
    """Whatever lends a session for one action."""

    def use(self, selection: Selection, action: Action[Result], feed: Feed) -> Result: ...
    def reset_state(self) -> None: ...
    def held_bytes(self) -> int: ...


_Loan: TypeAlias = tuple[Selection, _native.Session]


class SessionPool:
    """Keeps a stateless model's idle sessions with their plans, by what they compute.

    There is no lock, which a forked child could inherit while it is held. Each change to the list
    is atomic, and a session belongs to the thread that removed it.
    """

    def __init__(self, model: _native.Model) -> None:
        self._model = model
        self._idle: list[_Loan] = []  # The most recently used comes last.

    def use(self, selection: Selection, action: Action[Result], feed: Feed) -> Result:
        loan = self._borrow(selection)
        try:
            return action(loan[1], feed)
        finally:
            self._give_back(loan)

    def reset_state(self) -> None:
        """There is none."""

    def held_bytes(self) -> int:
        total = 0
        for loan in self._idle.copy():
            if self._claim(loan):
                total += loan[1].held_bytes()
                self._give_back(loan)
        return total

    def _borrow(self, selection: Selection) -> _Loan:
        try:
            latest = self._idle.pop()
        except IndexError:
            pass
        else:
            if latest[0] is selection:  # The usual case, which a tiny model's run would feel.
                return latest
            self._idle.append(latest)
        for loan in self._idle[::-1]:
            if loan[0] == selection and self._claim(loan):
                return loan
        session = _native.Session(self._model)
        session.select(*selection)
        if len(self._idle) >= _USUAL_SIZE:
            del self._idle[:1]
        return selection, session

    def _give_back(self, loan: _Loan) -> None:
        self._idle.append(loan)
        del self._idle[:-_LARGEST_SIZE]

    def _claim(self, loan: _Loan) -> bool:
        try:
            self._idle.remove(loan)
        except ValueError:
            return False
        return True
