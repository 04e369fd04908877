"""The one session of a model that carries state from run to run, which threads take in turn."""

import os
import threading
import weakref

from lichen import _native
from lichen._pool import Action, Feed, Result, Selection


class StatefulSession:
    """Takes the place of a SessionPool."""

    def __init__(self, model: _native.Model) -> None:
        self._session = _native.Session(model)
        self._selection: Selection | None = None
        self._turn = _native.Turn()
        with _forking:
            _living.add(self)

    def use(self, selection: Selection, action: Action[Result], feed: Feed) -> Result:
        result: Result = self._turn.call(self._act, selection, action, feed)
        return result

    def reset_state(self) -> None:
        self._turn.call(self._session.reset_state)

    def held_bytes(self) -> int:
        return self._turn.call(self._session.held_bytes)

    def _act(self, selection: Selection, action: Action[Result], feed: Feed) -> Result:
        if selection is not self._selection and selection != self._selection:
            self._selection = None  # A failure may leave it half made.
            self._session.select(*selection)
            self._selection = selection
        return action(self._session, feed)


_living: weakref.WeakSet[StatefulSession] = weakref.WeakSet()
_paused: list[StatefulSession] = []
_forking = threading.RLock()


def _pause_all() -> None:
    """Waits for the runs in progress, so that a child inherits each state whole."""
    _forking.acquire()
    for session in list(_living):
        if session._turn.hold():
            _paused.append(session)


def _resume_all() -> None:
    while _paused:
        _paused.pop()._turn.release()
    _forking.release()


def _resume_in_child() -> None:
    for session in _living:
        session._turn.forget_line()
    _resume_all()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_pause_all, after_in_parent=_resume_all, after_in_child=_resume_in_child
    )
