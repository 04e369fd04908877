"""Lends the library's sessions, each of which serves one thread at a time."""

import os
from collections.abc import Callable
from typing import TypeAlias

from lichen import _native

Selection: TypeAlias = tuple[str, ...]
Loan: TypeAlias = tuple[Selection, _native.Session]

# Only runs that overlap make the pool larger than this, since each session holds working memory.
_USUAL_SIZE = 4
_LARGEST_SIZE = max(2 * _USUAL_SIZE, os.cpu_count() or 1)


class SessionPool:
    """Keeps idle sessions with their plans, by the outputs that they compute.

    There is no lock, which a forked child could inherit while it is held. Each change to the list
    is atomic, and a session belongs to the thread that removed it.
    """

    def __init__(self, create: Callable[[Selection], _native.Session]) -> None:
        self._create = create
        self._idle: list[Loan] = []  # The most recently used comes last.

    def borrow(self, selection: Selection) -> Loan:
        for loan in self._idle[::-1]:
            if loan[0] == selection and self._claim(loan):
                return loan
        session = self._create(selection)
        if len(self._idle) >= _USUAL_SIZE:
            del self._idle[:1]
        return selection, session

    def give_back(self, loan: Loan) -> None:
        self._idle.append(loan)
        del self._idle[:-_LARGEST_SIZE]

    def held_bytes(self) -> int:
        total = 0
        for loan in self._idle.copy():
            if self._claim(loan):
                total += loan[1].held_bytes()
                self.give_back(loan)
        return total

    def _claim(self, loan: Loan) -> bool:
        try:
            self._idle.remove(loan)
        except ValueError:
            return False
        return True
