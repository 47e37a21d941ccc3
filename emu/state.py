"""State as plain data, so that a snapshot is a copy."""

from __future__ import annotations

from typing import Any, ClassVar

State = dict[str, Any]
"""Holds only None, bool, int, float, str, bytes, lists, and dictionaries keyed by str or int."""


_UNCHANGING = frozenset((type(None), bool, int, float, str, bytes))


def _copied(value: Any) -> Any:
    if type(value) in _UNCHANGING:
        return value
    if isinstance(value, (list, tuple)):
        return [each if type(each) in _UNCHANGING else _copied(each) for each in value]
    if isinstance(value, dict):
        return {key: _copied(each) for key, each in value.items()}
    return bytes(value) if isinstance(value, bytearray) else value


class Device:
    """A part of the PC, which `Machine.attach` adds to the machine's list under a name.

    It saves the attributes named in `STATE`, whose names are part of the snapshot format.
    A tuple comes back as a list. A bytearray is refilled in place.
    """

    STATE: ClassVar[tuple[str, ...]] = ()

    def reset(self) -> None:
        """Undo what a program has set up, so that the prompt can run the next one."""

    def receive(self, name: str, value: int) -> None:
        """Take a `DeviceEvent`. A name that the device does not know is passed over."""

    def save(self) -> State:
        return {name: _copied(getattr(self, name)) for name in self.STATE}

    def restore(self, state: State) -> None:
        for name in self.STATE:
            value = state[name]
            kind = type(value)
            if kind is bytes and type(current := getattr(self, name)) is bytearray:
                current[:] = value
            else:
                setattr(self, name, value if kind in _UNCHANGING else _copied(value))
