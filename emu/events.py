"""Everything that reaches the machine from outside."""

from typing import NamedTuple


class KeyEvent(NamedTuple):
    scan_code: int  # the make code of set 1, as E0xxh for an extended key
    pressed: bool
    character: int = 0  # what the host's layout makes of it in code page 437; 0 for a US layout


class MouseEvent(NamedTuple):
    """The mouse's whole state: where it is, in pixels of the frame, and what is held down."""

    x: int
    y: int
    buttons: int  # 1 left, 2 right, 4 middle


class DeviceEvent(NamedTuple):
    """Input for any other device, such as a byte on a serial line or a turn of a knob."""

    device: str  # its name in the machine's list
    name: str
    value: int


Event = KeyEvent | MouseEvent | DeviceEvent
EVENT_TYPES: dict[str, type[Event]] = {"key": KeyEvent, "mouse": MouseEvent, "device": DeviceEvent}
_KINDS = {event_type: kind for kind, event_type in EVENT_TYPES.items()}


def kind_of(event: Event) -> str:
    return _KINDS[type(event)]
