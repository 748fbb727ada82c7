"""Pickles that later releases can open: a public class name and a versioned, plain state."""

from collections.abc import Callable
from typing import Any

type State = dict[str, Any]

STATE_VERSION = 1
# By class, the function that upgrades a state of release 0.1, which has no version.
MIGRATIONS: dict[type, Callable[[State], State]] = {}


class VersionedState:
    """A base class. Override `_get_state` and `_set_state` if attributes hold private classes."""

    def _get_state(self) -> State:
        return vars(self)

    def _set_state(self, state: State) -> None:
        vars(self).update(state)

    def __getstate__(self) -> State:
        return {"version": STATE_VERSION, **self._get_state()}

    def __setstate__(self, state: State) -> None:
        state = dict(state)
        version = state.pop("version", 0)
        if version > STATE_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was saved in format version {version}, and this "
                f"polylab reads up to version {STATE_VERSION}. Upgrade polylab."
            )
        for cls, migrate in MIGRATIONS.items():
            if version == 0 and isinstance(self, cls):
                state = migrate(state)
        self._set_state(state)
