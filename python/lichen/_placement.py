"""Follows where a model runs, since the CPU may take over from a device that fails."""

import warnings
from functools import partial

from lichen import _native
from lichen._errors import DeviceWarning
from lichen._pool import Action, Feed, Result, Selection, Sessions


class Placement:
    """The device of the latest run and, if that is the CPU for want of another, why."""

    def __init__(self, model: _native.Model) -> None:
        self.device, self.note = _native.Session(model).device()

    def warn(self, stacklevel: int) -> None:
        warnings.warn(f"the CPU runs the model: {self.note}", DeviceWarning, stacklevel + 1)


class WatchedSessions:
    """Keeps a Placement up to date, and warns when a run moves to the CPU."""

    def __init__(self, sessions: Sessions, placement: Placement) -> None:
        self._sessions = sessions
        self._placement = placement

    def use(self, selection: Selection, action: Action[Result], feed: Feed) -> Result:
        earlier_note = self._placement.note
        result = self._sessions.use(selection, partial(self._watch, action), feed)
        if earlier_note is None and self._placement.note is not None:
            self._placement.warn(stacklevel=3)
        return result

    def reset_state(self) -> None:
        self._sessions.reset_state()

    def held_bytes(self) -> int:
        return self._sessions.held_bytes()

    def _watch(self, action: Action[Result], session: _native.Session, feed: Feed) -> Result:
        result = action(session, feed)
        self._placement.device, self._placement.note = session.device()
        return result
