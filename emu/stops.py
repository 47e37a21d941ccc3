"""What the machine has to tell whoever runs it: why it stopped, and what it lacked."""

from typing import Literal, NamedTuple

Cause = Literal["", "astray", "last return", "return", "timeout", "default"]
"""Tells apart the stops that share a reason.

    astray: a fault in empty memory.
    last return: an EXE's RET, with no caller.  return: that of a procedure which a test called.
    timeout: the limit of real time.            default: a limit that nobody chose.
"""


class Stop(NamedTuple):
    """Why a run came back early.

    exit: the program ended, with `code`.   fault: it cannot go on.
    halt: HLT with nothing to wake it.      break: Ctrl+Break.
    limit: its time is up.                  starved: it waits for input that will never come.
    pause: a watcher or `stop` asked, and the run can go on.
    """

    reason: Literal["exit", "fault", "halt", "break", "limit", "starved", "pause"]
    message: str = ""
    code: int = 0
    address: int | None = None  # of the instruction to name, if the machine has gone on from it
    cause: Cause = ""

    @property
    def is_own_ending(self) -> bool:
        """Whether the program has finished, and was not stopped."""
        return self.reason in ("exit", "halt")


NoticeKind = Literal["service", "moved file", "other"]
"""`service` is an interrupt service that is not supported, or that was called wrongly."""


class Notice(NamedTuple):
    """Something that a program asked for and did not get, and the instruction that asked."""

    message: str
    segment: int
    offset: int
    kind: NoticeKind = "other"
